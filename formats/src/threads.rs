//! Starts threads that share out some work among themselves.

/// The number of threads that so many tasks can keep busy.
pub fn for_tasks(tasks: usize) -> usize {
    tasks.clamp(1, rayon::current_num_threads())
}

/// Calls `work` with each state, all at once on the pool's threads. Returns the results in order.
///
/// Only as many threads are woken as there are states. Waking a large pool would cost more than
/// reading a small file.
pub fn run_each<S: Send, T: Send>(
    states: impl IntoIterator<Item = S>,
    work: impl Fn(S) -> T + Sync,
) -> Vec<T> {
    let (states, work) = (Vec::from_iter(states), &work);
    let mut results = Vec::from_iter(states.iter().map(|_| None));
    rayon::in_place_scope(|scope| {
        let mut jobs = states.into_iter().zip(&mut results);
        let own = jobs.next();
        for (state, result) in jobs {
            scope.spawn(move |_| *result = Some(work(state)));
        }
        if let Some((state, result)) = own {
            *result = Some(work(state));
        }
    });
    results.into_iter().flatten().collect()
}
