//! A finished test's outcomes, ordered by item and then by user, without holding them all.
//!
//! Blocks are ordered by their users' newest hidden items. If no user has a second case, the
//! blocks are therefore in order as they are. Otherwise the cases go to a temporary file, from which
//! they are read in order.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::Path;

use prost::Message;
use raisweep_common::{CaseOutcomes, Error, FinishedBlock, Monitor, Result, render_in_order};
use raisweep_proto::wire;
use rayon::prelude::*;

use crate::Scheduled;
use crate::merge::{BlockId, Merge, checkpoint_changed};

/// Reads one trial's outcomes from the checkpoint, in as many batches as the trial has blocks.
pub struct Outcomes<'a> {
    pub(crate) merge: &'a Merge,
    pub(crate) trial: usize,
}

/// Where a case's message is in the temporary file. Places compare as their cases do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CasePlace {
    item: u32,
    user: u32,
    start: u64,
    length: u32,
}

impl Outcomes<'_> {
    /// Calls `render` on the batches in parallel, and `take` on the results in order.
    pub fn each<T: Send>(
        &self,
        monitor: &Monitor,
        render: impl Fn(&[CaseOutcomes]) -> Result<T> + Sync,
        take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        if self.merge.work.trials[self.trial].schedule.has_one_case_per_user() {
            return render_in_order(
                self.size(),
                monitor,
                |at| render(&self.load(at)?.outcomes),
                take,
            );
        }
        let folder = self.merge.work.checkpoint.as_ref().ok_or_else(checkpoint_changed)?.folder();
        let (file, places) = self.spill(folder, monitor)?;
        let read = |place: &CasePlace| {
            let mut message = vec![0; place.length as usize];
            file.read_exact_at(&mut message, place.start)
                .map_err(Error::io("read from", folder))?;
            Ok(message)
        };
        let start = |batch: usize| batch * places.len() / self.size().0;
        let batch = |at: usize| {
            let messages: Result<Vec<_>> =
                places[start(at)..start(at + 1)].iter().map(read).collect();
            render(&self.decode(&messages?)?)
        };
        render_in_order(self.size(), monitor, batch, take)
    }

    /// The number of batches, and about how many rows each has.
    fn size(&self) -> (usize, usize) {
        let Scheduled { trial, schedule, .. } = &self.merge.work.trials[self.trial];
        let settings: usize = trial.series.iter().map(|series| usize::from(series.size())).sum();
        (schedule.blocks(), schedule.tests() / schedule.blocks() * settings * trial.plan.ks.len())
    }

    fn load(&self, number: usize) -> Result<FinishedBlock> {
        self.merge.finished(BlockId { trial: self.trial, number })
    }

    /// Writes all cases to a file that has no name, and so never outlives the process. Returns the
    /// file, and the cases' places in their order.
    fn spill(&self, folder: &Path, monitor: &Monitor) -> Result<(File, Vec<CasePlace>)> {
        let mut file = tempfile::tempfile_in(folder).map_err(Error::io("write in", folder))?;
        let (mut places, mut written) = (Vec::new(), 0);
        let add = |(bytes, within): (Vec<u8>, Vec<CasePlace>)| {
            let moved = |place: CasePlace| CasePlace { start: written + place.start, ..place };
            places.extend(within.into_iter().map(moved));
            written += bytes.len() as u64;
            file.write_all(&bytes).map_err(Error::io("write in", folder))
        };
        render_in_order(self.size(), monitor, |at| Ok(encode(&self.load(at)?)), add)?;
        places.par_sort_unstable();
        Ok((file, places))
    }

    fn decode(&self, messages: &[Vec<u8>]) -> Result<Vec<CaseOutcomes>> {
        // A case is checked against its trial alone, so any block's expectations serve.
        let block = self.merge.whole(BlockId { trial: self.trial, number: 0 });
        let task = self.merge.task(&block);
        let expected = self.merge.expected(&block, &task);
        let case = |bytes: &Vec<u8>| expected.case(&Message::decode(&bytes[..]).ok()?).ok();
        messages.iter().map(case).collect::<Option<_>>().ok_or_else(checkpoint_changed)
    }
}

/// The messages of a block's cases, end to end, and their places among those bytes.
fn encode(block: &FinishedBlock) -> (Vec<u8>, Vec<CasePlace>) {
    let mut bytes = Vec::new();
    let add = |case: wire::CaseOutcomes| {
        let (start, length) = (bytes.len() as u64, case.encoded_len() as u32);
        case.encode(&mut bytes).expect("a vector has room");
        CasePlace { item: case.item, user: case.user, start, length }
    };
    let places = wire::FinishedBlock::from(block).outcomes.into_iter().map(add).collect();
    (bytes, places)
}
