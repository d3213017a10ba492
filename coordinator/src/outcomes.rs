//! A finished test's outcomes, ordered by item and then by user, without holding them all.
//!
//! Blocks are ordered by their users' newest hidden items. If no user has a second case, the
//! blocks are therefore in order as they are. Otherwise each is sorted into a temporary file, and
//! the sorted blocks are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use prost::Message;
use raisweep_common::{CaseOutcomes, Error, FinishedBlock, Monitor, Result};
use raisweep_proto::wire;
use rayon::prelude::*;

use crate::merge::{BlockId, Merge, checkpoint_changed};

/// The most batches that are in memory at once. A batch has as many cases as a block.
const MOST_BATCHES: usize = 16;

/// Reads one trial's outcomes from the checkpoint, in as many batches as the trial has blocks.
pub struct Outcomes<'a> {
    pub(crate) merge: &'a Merge,
    pub(crate) trial: usize,
}

impl Outcomes<'_> {
    /// The number of batches.
    pub fn batches(&self) -> usize {
        self.merge.work.trials[self.trial].schedule.blocks()
    }

    /// Calls `render` on the batches in parallel, and `take` on the results in order.
    pub fn each<T: Send>(
        &self,
        monitor: &Monitor,
        render: impl Fn(&[CaseOutcomes]) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let schedule = &self.merge.work.trials[self.trial].schedule;
        let needs_sorting = !schedule.has_one_case_per_user();
        let mut sorted = needs_sorting.then(|| self.sort_blocks(monitor)).transpose()?;
        for blocks in self.groups() {
            monitor.check()?;
            let rendered: Result<Vec<T>> = match &mut sorted {
                None => blocks.into_par_iter().map(|at| render(&self.load(at)?.outcomes)).collect(),
                Some(sorted) => {
                    let batches = blocks.map(|at| sorted.take(schedule.cases(schedule.places(at))));
                    let batches = batches.collect::<Result<Vec<_>>>()?;
                    batches.into_par_iter().map(|batch| render(&self.decode(&batch)?)).collect()
                }
            };
            rendered?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }

    /// The blocks' numbers, in groups that are worked on in parallel.
    fn groups(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let blocks = self.batches();
        let size = rayon::current_num_threads().min(MOST_BATCHES);
        (0..blocks).step_by(size).map(move |start| start..blocks.min(start + size))
    }

    fn load(&self, number: usize) -> Result<FinishedBlock> {
        self.merge.finished(BlockId { trial: self.trial, number })
    }

    fn sort_blocks(&self, monitor: &Monitor) -> Result<SortedBlocks<'_>> {
        let checkpoint = self.merge.work.checkpoint.as_ref().ok_or_else(checkpoint_changed)?;
        let mut sorted = SortedBlocks::create(checkpoint.folder())?;
        for blocks in self.groups() {
            monitor.check()?;
            let encoded = blocks.into_par_iter().map(|at| self.load(at).map(encode_sorted));
            encoded.collect::<Result<Vec<_>>>()?.iter().try_for_each(|block| sorted.add(block))?;
        }
        Ok(sorted)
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

/// A block's cases in order, each as a [`CaseHeader`] and a message, and then [`CaseHeader::END`].
fn encode_sorted(mut block: FinishedBlock) -> Vec<u8> {
    block.outcomes.sort_unstable_by_key(CaseOutcomes::order);
    let mut bytes = Vec::new();
    for case in wire::FinishedBlock::from(&block).outcomes {
        let header =
            CaseHeader { item: case.item, user: case.user, length: case.encoded_len() as u32 };
        bytes.extend(bytemuck::bytes_of(&header));
        case.encode(&mut bytes).expect("a vector has room");
    }
    bytes.extend(bytemuck::bytes_of(&CaseHeader::END));
    bytes
}

/// What precedes a case's message in the temporary file. Headers compare as their cases do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct CaseHeader {
    item: u32,
    user: u32,
    /// The message's length in bytes.
    length: u32,
}

impl CaseHeader {
    const SIZE: usize = size_of::<Self>();
    /// Ends a block. No case has an empty message, since each has its runs.
    const END: Self = Self { item: 0, user: 0, length: 0 };
}

/// Sorted blocks, end to end in a file that has no name and so never outlives the process.
struct SortedBlocks<'a> {
    /// The file's folder, for error messages.
    folder: &'a Path,
    file: File,
    length: u64,
    /// For each block that has cases left: the next one's header, and the offset of its message.
    heads: BinaryHeap<Reverse<(CaseHeader, u64)>>,
}

impl<'a> SortedBlocks<'a> {
    fn create(folder: &'a Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(Error::io("write in", folder))?;
        Ok(Self { folder, file, length: 0, heads: BinaryHeap::new() })
    }

    /// Adds a block from [`encode_sorted`].
    fn add(&mut self, block: &[u8]) -> Result<()> {
        self.file.write_all(block).map_err(Error::io("write in", self.folder))?;
        self.push_head(&block[..CaseHeader::SIZE], self.length);
        self.length += block.len() as u64;
        Ok(())
    }

    /// Removes the first `count` cases among all blocks, and returns their messages.
    fn take(&mut self, count: usize) -> Result<Vec<Vec<u8>>> {
        let folder = self.folder;
        let messages: io::Result<_> = (0..count).map_while(|_| self.pop().transpose()).collect();
        messages.map_err(Error::io("read from", folder))
    }

    fn pop(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Some(Reverse((header, offset))) = self.heads.pop() else { return Ok(None) };
        // One read gets the message and the header that follows it.
        let length = header.length as usize;
        let mut bytes = vec![0; length + CaseHeader::SIZE];
        self.file.read_exact_at(&mut bytes, offset)?;
        self.push_head(&bytes[length..], offset + length as u64);
        bytes.truncate(length);
        Ok(Some(bytes))
    }

    /// Queues a block's next case, whose header lies at `offset` in the file, unless the block has
    /// ended.
    fn push_head(&mut self, header: &[u8], offset: u64) {
        let header: CaseHeader = bytemuck::pod_read_unaligned(header);
        if header != CaseHeader::END {
            self.heads.push(Reverse((header, offset + CaseHeader::SIZE as u64)));
        }
    }
}
