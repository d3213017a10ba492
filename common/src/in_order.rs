//! Turns batches of rows into output on many threads, while the calling thread writes it in order.

use rayon::prelude::*;

use crate::{Monitor, Result};

/// About the most rows that are worked on at once, unless that leaves fewer than [`FEWEST_BATCHES`].
const MOST_ROWS: usize = 1 << 21;
const FEWEST_BATCHES: usize = 8;

/// Calls `render` with the numbers of so many `batches` on the current Rayon pool, and `take` with
/// the results in order. A batch has about `rows` rows, which limits how many are in memory.
pub fn render_in_order<T: Send>(
    (batches, rows): (usize, usize),
    monitor: &Monitor,
    render: impl Fn(usize) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let at_once = (MOST_ROWS / rows.max(1)).max(FEWEST_BATCHES).min(rayon::current_num_threads());
    let mut ready = Vec::new();
    for start in (0..batches).step_by(at_once) {
        monitor.check()?;
        let (group, mut next) = (start..batches.min(start + at_once), Ok(Vec::new()));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = group.into_par_iter().map(&render).collect());
            ready.drain(..).try_for_each(&mut take)
        })?;
        ready = next?;
    }
    ready.into_iter().try_for_each(take)
}
