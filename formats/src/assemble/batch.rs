//! One thread's rows, on their way from text to a block.

use std::sync::atomic::Ordering;

use raisweep_common::store::Pages;

use super::block::{BLOCK_ROWS, Block, CodedRow, Run};
use super::collector::Collector;
use super::ids::{Code, Coder, Spelling, Spellings};
use super::moment::{self, Moment};
use super::palette::Palette;

/// So many rows' ids are looked up together. They fit the cache.
const BATCH_ROWS: usize = BLOCK_ROWS / 8;

/// Takes rows for a [`Collector`], which has them all once the batch is [finished](Self::finish).
// The threads' batches lie side by side, and each row writes to one, so they share no cache line.
#[repr(align(128))]
pub struct Batch<'c> {
    collector: &'c Collector,
    /// The latest rows, which still lack their items and hashes, and have no runs.
    rows: Vec<CodedRow>,
    /// The next block's complete rows: room for them once there is one, their number and their runs.
    room: Pages<CodedRow>,
    length: usize,
    runs: Vec<Run>,
    palette: Palette,
    has_unrated: bool,
    /// `user TAB item` for each incomplete row, and where the item lies in that text.
    pairs: Spellings,
    items: Vec<Spelling>,
    /// The user of each run among the incomplete rows.
    users: Vec<Spelling>,
    user_coder: Coder<'c>,
    item_coder: Coder<'c>,
}

impl<'c> Batch<'c> {
    pub fn new(collector: &'c Collector) -> Self {
        Self {
            collector,
            rows: Vec::new(),
            room: Pages::default(),
            length: 0,
            runs: Vec::new(),
            palette: Palette::default(),
            has_unrated: false,
            pairs: Spellings::default(),
            items: Vec::new(),
            users: Vec::new(),
            user_coder: Coder::new(&collector.users),
            item_coder: Coder::new(&collector.items),
        }
    }

    /// Ids are 1 to [`LONGEST_ID`](raisweep_common::store::LONGEST_ID) bytes long, and times are within
    /// [`Timestamp::LIMIT`](raisweep_common::Timestamp::LIMIT).
    #[inline(always)]
    pub fn push(&mut self, crate::Row { user, item, rating, time }: crate::Row) {
        self.items.push(self.pairs.push_pair(user, item));
        let rating = match rating {
            Some(rating) => self.palette.code(rating),
            None => {
                self.has_unrated = true;
                0
            }
        };
        self.rows.push(CodedRow { moment: Moment::new(time), item: Code(0), rating });
        if self.items.len() == BATCH_ROWS {
            self.complete_rows();
        }
    }

    /// Tells the batch that its next rows may come from far away in the file. A block that holds
    /// only neighbouring rows has few users, and so can be freed early.
    pub fn end_stretch(&mut self) {
        if self.length >= BLOCK_ROWS / 4 {
            self.complete_rows();
            self.hand_over();
        }
    }

    pub fn finish(mut self) {
        self.complete_rows();
        self.hand_over();
        self.collector.has_unrated.fetch_or(self.has_unrated, Ordering::Relaxed);
        self.user_coder.finish();
        self.item_coder.finish();
    }

    /// Gives the latest rows their ids' codes and their hashes. Reading text just after it is
    /// written would stall the CPU, so rows wait until there is a whole batch.
    #[inline(never)]
    fn complete_rows(&mut self) {
        let Self { rows, pairs, items, users, runs, .. } = self;
        if rows.is_empty() {
            return;
        }
        let (first_run, mut start) = (runs.len(), 0);
        for ((row, item), at) in rows.iter_mut().zip(&*items).zip(0..) {
            let hash = moment::hash(pairs.get(Spelling { start, end: item.end }));
            row.moment = row.moment.with_hash(hash);
            let user = Spelling { start, end: item.start - 1 };
            if !users.last().is_some_and(|&last| pairs.are_same(last, user)) {
                users.push(user);
                // A run holds its start until the next run's start gives its length.
                runs.push(Run { user: Code(0), rows: at });
            }
            start = item.end;
        }
        let (runs, mut end) = (&mut runs[first_run..], rows.len() as u16);
        for run in runs.iter_mut().rev() {
            (run.rows, end) = (end - run.rows, run.rows);
        }
        self.user_coder.code(pairs, users, |at, user| runs[at].user = user);
        self.item_coder.code(pairs, items, |at, item| rows[at].item = item);

        if self.length == 0 {
            self.room = Pages::zeroed(BLOCK_ROWS);
        }
        self.room[self.length..][..rows.len()].copy_from_slice(rows);
        self.length += rows.len();
        rows.clear();
        pairs.clear();
        items.clear();
        users.clear();
        if self.length == BLOCK_ROWS {
            self.hand_over();
        }
    }

    /// Gives the complete rows, if any, to the collector.
    fn hand_over(&mut self) {
        if self.length == 0 {
            return;
        }
        let block = Block {
            room: std::mem::take(&mut self.room),
            length: std::mem::take(&mut self.length),
            runs: Pages::copy_of(&self.runs),
            ratings: self.palette.take(),
        };
        self.collector.blocks.lock().expect("no reader panics").push(block);
        self.runs.clear();
    }
}
