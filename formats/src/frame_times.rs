//! Who rated what and when, in the order of a frame's rows. For most users, the times alone
//! decide where the history is cut, and building a store would cost several times as much.

use raisweep_common::store::{ItemId, SeenItems};
use raisweep_common::{Monitor, Result, Timestamp};
use rayon::prelude::*;

use crate::assemble::{ByUser, ColumnNumbers};
use crate::decode::Decoder;
use crate::read::mistaken_unit;
use crate::schema::Role;
use crate::table::{ArrowChunk, Chunk};
use crate::{Frame, Input, Options, numbers};

/// A frame's users, items and times.
pub struct FrameTimes {
    users: ColumnNumbers,
    items: ColumnNumbers,
    times: Vec<Timestamp>,
    /// The options with which any part of the frame is read as the whole frame was.
    pub options: Options,
}

impl FrameTimes {
    /// `None` unless the ratings and times are numbers, and every row is sound and is to be read.
    pub fn read(frame: &Frame, options: &Options, monitor: &Monitor) -> Result<Option<Self>> {
        let Ok(rows @ 1..) = i32::try_from(frame.rows()) else { return Ok(None) };
        if options.has_conditions() {
            return Ok(None);
        }
        let (input, unheard) = (Input::of_frame(frame), Monitor::default());
        let read =
            Decoder::open(&input.members[0], options, false, &unheard, |mut table, decoder| {
                let mut read_so_far = Self {
                    users: ColumnNumbers::new(rows as u32),
                    items: ColumnNumbers::new(rows as u32),
                    times: Vec::with_capacity(rows as usize),
                    options: options.clone(),
                };
                read_so_far.options.time = Some(decoder.time.clone());
                while let Some(Chunk::Arrow(chunk)) = table.next(None)? {
                    monitor.check()?;
                    if read_so_far.extend(&chunk, decoder).is_none() {
                        return Ok(None);
                    }
                }
                Ok(Some(read_so_far))
            });
        let is_sound = |all: &Self| {
            let oldest = *all.times.par_iter().min().expect("there is a row");
            mistaken_unit(oldest, all.newest()).is_none()
        };
        Ok(read?.flatten().filter(is_sound))
    }

    fn extend(&mut self, chunk: &ArrowChunk, decoder: &Decoder) -> Option<()> {
        self.times.extend(numbers::times(chunk, &decoder.time)?);
        if !decoder.layout.is_log() {
            numbers::ratings(chunk)?;
        }
        number_ids(&mut self.users, chunk, Role::User)?;
        number_ids(&mut self.items, chunk, Role::Item)
    }

    /// Each row's time.
    pub fn times(&self) -> &[Timestamp] {
        &self.times
    }

    /// The time of anybody's newest rating.
    pub fn newest(&self) -> Timestamp {
        *self.times.par_iter().max().expect("there is a row")
    }

    /// Whether each row survives, where `length` says how much stays of a history with these times.
    /// `None` for the rows of a user who repeats an item, or whose cut falls among tied times.
    pub fn survivors(&self, length: impl Fn(&[Timestamp]) -> usize + Sync) -> Vec<Option<bool>> {
        let (by_user, item_end) = (self.rows_by_user(), self.items.end() as u64);
        let scratch = || (SeenItems::new(item_end), Vec::new(), Vec::new());
        let oldest_kept = |(seen, items, times): &mut (SeenItems, Vec<_>, Vec<_>), user: usize| {
            let rows = by_user.rows_of(user).iter().map(|&row| row as usize);
            items.clear();
            items.extend(rows.clone().map(|row| ItemId(self.items.numbers[row])));
            if seen.count_distinct(items) < items.len() {
                return None;
            }
            times.clear();
            times.extend(rows.map(|row| self.times[row]));
            times.sort_unstable_by(|a: &Timestamp, b| b.cmp(a));
            let (kept, dropped) = times.split_at(length(times));
            let oldest = kept.last().copied().unwrap_or(Timestamp(i64::MAX));
            (dropped.first() != Some(&oldest)).then_some(oldest)
        };
        let users = 0..by_user.ends.len();
        let share = users.len().div_ceil(8 * rayon::current_num_threads());
        let oldest: Vec<_> =
            users.into_par_iter().with_min_len(share).map_init(scratch, oldest_kept).collect();
        let survives = |(&user, &time): (&u32, &Timestamp)| Some(time >= oldest[user as usize]?);
        self.users.numbers.par_iter().zip(&self.times).map(survives).collect()
    }

    fn rows_by_user(&self) -> ByUser {
        let runs = || self.users.numbers.chunk_by(|a, b| a == b);
        let mut lengths = vec![0; self.users.end()];
        runs().for_each(|run| lengths[run[0] as usize] += run.len() as u32);
        let (mut by_user, mut end) = (ByUser::new(lengths), 0);
        by_user.extend(runs().map(|run| {
            end += run.len();
            (run[0] as usize, end - run.len()..end)
        }));
        by_user
    }
}

/// Numbers a chunk's users or items. `None` if any id is bad.
fn number_ids(numbers: &mut ColumnNumbers, chunk: &ArrowChunk, role: Role) -> Option<()> {
    let values = chunk.values(role)?.ok()?;
    if values.data_type().is_integer() {
        numbers.push_integers(numbers::whole(&values)?.values());
    } else {
        let ids = numbers::ids(chunk, role)?;
        numbers.push_text((0..ids.count()).map(|at| ids.get(at)));
    }
    Some(())
}
