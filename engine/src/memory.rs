//! Estimates a worker's memory, and chooses the shards for `--memory`.

use std::sync::Arc;

use raisweep_common::{Error, Result};
use raisweep_coordinator::{Schedule, Scheduled};
use raisweep_report::size;

use crate::Resources;
use crate::resources::thread_count;

impl Resources {
    /// The bytes of the datasets that a worker holds in memory throughout. A remote worker maps a
    /// copy of each, but this process holds those that it has read from other files than stores.
    pub(crate) fn data_bytes(&self, trials: &[Scheduled]) -> u64 {
        let works_here = self.listen.as_ref().is_none_or(|listen| listen.local_threads > 0);
        let datasets = trials.chunk_by(|a, b| Arc::ptr_eq(&a.trial.store, &b.trial.store));
        let held = datasets.map(|trials| &trials[0]).filter(|of| works_here && of.file.is_none());
        let bytes = |of: &Scheduled| {
            let summary = of.trial.store.summary();
            16 * (summary.ratings + summary.repeats) + 24 * (summary.users + summary.items)
        };
        held.map(bytes).sum()
    }

    /// Estimates a worker's memory in one trial, beside the [data](Self::data_bytes).
    pub(crate) fn trial_bytes(&self, Scheduled { trial, schedule, .. }: &Scheduled) -> Result<u64> {
        schedule.worker_bytes(trial, thread_count(self.threads))
    }

    /// Gives each trial the shards that were asked for, or the fewest more that fit the memory.
    pub(crate) fn choose_shards(&self, trials: &mut [Scheduled]) -> Result<()> {
        trials.iter_mut().for_each(|of| of.schedule.set_shards(&of.trial, self.shards.get()));
        let Some(memory) = self.memory else { return Ok(()) };
        let (data, mut needed) = (self.data_bytes(trials), 0);
        for scheduled in trials {
            needed = needed.max(data + self.shrink(scheduled, memory.saturating_sub(data))?);
        }
        if needed <= memory {
            return Ok(());
        }
        let store = if data > 0 { ", import the data as a store" } else { "" };
        // The size is rounded to two digits, and must then still be enough.
        let needed = size(needed as f64 * 1.06);
        Err(Error::Request(format!(
            "a worker needs about {needed} with any shards; raise --memory{store}, or use fewer \
             --threads"
        )))
    }

    /// Adds shards to a trial until it fits into `room`. Returns the least that it would need.
    fn shrink(&self, scheduled: &mut Scheduled, room: u64) -> Result<u64> {
        let mut least = u64::MAX;
        for count in self.shards.get()..=Schedule::MOST_SHARDS {
            scheduled.schedule.set_shards(&scheduled.trial, count);
            least = least.min(self.trial_bytes(scheduled)?);
            if least <= room || scheduled.schedule.shards().len() < count as usize {
                break;
            }
        }
        Ok(least)
    }
}
