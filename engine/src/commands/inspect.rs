//! `raisweep inspect`: what a dataset holds. Of a store without repeats it reads only the times.

use std::num::NonZeroU32;

use raisweep_common::store::Store;
use raisweep_common::{Grid, Interval, Monitor, Pruner, Result, Timestamp, UserRows};
use raisweep_report::{Counts, Inspection, Removal};

use crate::{Data, data, resources};

/// Describes a dataset and its pauses.
#[derive(Debug, Clone)]
pub struct Inspect {
    /// The ratings or the log.
    pub data: Data,
    /// The intervals whose effect is shown.
    pub grid: Grid,
    /// `None` uses every core.
    pub threads: Option<NonZeroU32>,
}

impl Inspect {
    /// Nothing is held out, and every user counts.
    pub fn run(&self, monitor: &Monitor) -> Result<Inspection> {
        let input = self.data.open(false)?;
        let (store, summary, reading) = resources::pool(self.threads, input.bytes())?
            .install(|| data::load_as_log(&input, &self.data.options, monitor))?;
        let (counts, removals) = self.count(&store, monitor)?;
        Ok(Inspection { name: self.data.name.clone(), reading, summary, counts, removals })
    }

    fn count(&self, store: &Store, monitor: &Monitor) -> Result<(Counts, Vec<Removal>)> {
        let (mut counts, mut lengths) =
            (Counts { has_dates_only: true, ..Counts::default() }, Vec::new());
        // What each setting removes beyond the one before it.
        let mut further = vec![[0; 3]; self.grid.size().into()];
        let pruner = Pruner { floor: 0, newest: store.summary().newest };
        let mut rows = UserRows::new(store);
        for user in store.users() {
            monitor.check()?;
            rows.load(user)?;
            let activity = rows.activity();
            let times = activity.ratings;
            lengths.push(times.len() as u32);
            count_ties(times, &mut counts);
            count_gaps(rows.times(), &mut counts);
            let mut cuts = pruner.kept(activity, &self.grid).peekable();
            while let (Some((span, length)), Some(&(_, milder))) = (cuts.next(), cuts.peek()) {
                let [ratings, users_cut, users_cut_to_one] = &mut further[usize::from(span.start)];
                *ratings += (milder - length) as u64;
                *users_cut += u64::from(milder == times.len());
                *users_cut_to_one += u64::from(length == 1);
            }
        }
        lengths.sort_unstable();
        let (middle, last) = (|at: usize| f64::from(lengths[at / 2]), lengths.len() - 1);
        (counts.shortest, counts.longest) = (lengths[0].into(), lengths[last].into());
        counts.median = f64::midpoint(middle(last), middle(last + 1));
        counts.users_with_ten = lengths.iter().filter(|&&length| length >= 10).count() as u64;

        let mut total = [0; 3];
        let removal = |(&interval, further): (_, &[u64; 3])| {
            total = std::array::from_fn(|at| total[at] + further[at]);
            Removal {
                interval: Interval(interval),
                ratings: total[0],
                users_cut: total[1],
                users_cut_to_one: total[2],
            }
        };
        Ok((counts, self.grid.values().iter().zip(&further[1..]).map(removal).collect()))
    }
}

fn gaps(times: &[Timestamp]) -> impl Iterator<Item = Interval> {
    times.windows(2).map(|pair| pair[0].gap(pair[1]))
}

fn count_gaps(rows: &[Timestamp], counts: &mut Counts) {
    gaps(rows).for_each(|gap| counts.gaps[gap.bin()] += 1);
    counts.has_dates_only = counts.has_dates_only && gaps(rows).all(is_whole_days);
}

fn count_ties(ratings: &[Timestamp], counts: &mut Counts) {
    // Ties come at random, so they are counted without a branch.
    let (mut tied, mut was_tie) = (0, false);
    for is_tie in gaps(ratings).map(|gap| gap.0 == 0) {
        tied += u64::from(is_tie) + u64::from(is_tie & !was_tie);
        was_tie = is_tie;
    }
    counts.tied_ratings += tied;
    counts.users_tied_at_last += u64::from(gaps(ratings).next() == Some(Interval(0)));
}

/// Local midnights are an hour off where summer time begins or ends.
fn is_whole_days(gap: Interval) -> bool {
    matches!(gap.0 % Interval::DAY.0, 0 | 3_600_000 | 82_800_000)
        && !(1..82_800_000).contains(&gap.0)
}
