//! Who rated what and when, in the order of a frame's rows. For most users that decides where their
//! history is cut, at a fraction of the cost of a store.

use foldhash::HashMap;
use raisweep_common::{Monitor, Result, Timestamp};
use rayon::prelude::*;

use crate::decode::Decoder;
use crate::read::mistaken_unit;
use crate::schema::Role;
use crate::table::{ArrowChunk, Chunk};
use crate::{Frame, Input, Options, numbers};

/// A frame's users, items and times.
pub struct FrameTimes {
    users: Codes,
    items: Codes,
    times: Vec<Timestamp>,
    /// With these, any part of the frame is read as the whole was.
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
                let mut lines = Self {
                    users: Codes::new(rows as u32),
                    items: Codes::new(rows as u32),
                    times: Vec::with_capacity(rows as usize),
                    options: options.clone(),
                };
                lines.options.time = Some(decoder.time.clone());
                while let Some(Chunk::Arrow(chunk)) = table.next(None)? {
                    monitor.check()?;
                    if lines.extend(&chunk, decoder).is_none() {
                        return Ok(None);
                    }
                }
                Ok(Some(lines))
            });
        let is_sound = |lines: &Self| {
            let oldest = *lines.times.par_iter().min().expect("there is a row");
            mistaken_unit(oldest, lines.newest()).is_none()
        };
        Ok(read?.flatten().filter(is_sound))
    }

    fn extend(&mut self, chunk: &ArrowChunk, decoder: &Decoder) -> Option<()> {
        self.times.extend(numbers::times(chunk, &decoder.time)?);
        numbers::ratings(chunk)?;
        self.users.extend(chunk, Role::User)?;
        self.items.extend(chunk, Role::Item)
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
        let (ends, rows) = self.users.grouped();
        // For each item, the last user who was seen with it, counted from 1.
        let items = self.items.end();
        let scratch = || (vec![0; items], Vec::new());
        let oldest_kept = |(raters, times): &mut (Vec<u32>, Vec<Timestamp>), user: usize| {
            let (mark, mut repeats) = (user as u32 + 1, false);
            times.clear();
            times.extend(rows[ends[user] as usize..ends[user + 1] as usize].iter().map(|&row| {
                let rater = &mut raters[self.items.codes[row as usize] as usize];
                repeats |= std::mem::replace(rater, mark) == mark;
                self.times[row as usize]
            }));
            times.sort_unstable_by(|a, b| b.cmp(a));
            let (kept, dropped) = times.split_at(length(times));
            let oldest = kept.last().copied().unwrap_or(Timestamp(i64::MAX));
            (!repeats && dropped.first() != Some(&oldest)).then_some(oldest)
        };
        let users = 0..ends.len() - 1;
        let share = users.len().div_ceil(8 * rayon::current_num_threads());
        let oldest: Vec<_> =
            users.into_par_iter().with_min_len(share).map_init(scratch, oldest_kept).collect();
        let survives = |(&user, &time): (&u32, &Timestamp)| Some(time >= oldest[user as usize]?);
        self.users.codes.par_iter().zip(&self.times).map(survives).collect()
    }
}

/// A number for each row's id. A small integer is its own, which spares a look-up.
struct Codes {
    codes: Vec<u32>,
    /// Integers below this are small.
    small: u32,
    others: HashMap<Box<[u8]>, u32>,
}

impl Codes {
    fn new(rows: u32) -> Self {
        Self { codes: Vec::with_capacity(rows as usize), small: rows, others: HashMap::default() }
    }

    fn extend(&mut self, chunk: &ArrowChunk, role: Role) -> Option<()> {
        let Self { codes, small, others } = self;
        let mut other = |id: &[u8]| match others.get(id) {
            Some(&code) => code,
            None => {
                let code = others.len() as u32;
                others.insert(id.into(), code);
                code
            }
        };
        let values = chunk.values(role)?.ok()?;
        if values.data_type().is_integer() {
            let whole = numbers::whole(&values)?;
            codes.extend(whole.values().iter().map(|&id| {
                let own = u32::try_from(id).ok().filter(|id| id < small);
                own.unwrap_or_else(|| *small + other(&id.to_le_bytes()))
            }));
        } else {
            let ids = numbers::ids(chunk, role)?;
            codes.extend((0..ids.count()).map(|at| other(ids.get(at))));
        }
        Some(())
    }

    /// All codes are below this.
    fn end(&self) -> usize {
        self.codes.iter().copied().fold(0, u32::max) as usize + 1
    }

    /// A counting sort: the rows of code `n` are `rows[ends[n]..ends[n + 1]]`.
    fn grouped(&self) -> (Vec<u32>, Vec<u32>) {
        let runs =
            || self.codes.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len() as u32));
        let (mut ends, mut rows) = (vec![0; self.end() + 1], vec![0; self.codes.len()]);
        runs().for_each(|(code, length)| ends[code + 1] += length);
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let mut next = 0..;
        for (code, length) in runs() {
            let place = &mut rows[ends[code + 1] as usize..][..length as usize];
            place.iter_mut().zip(&mut next).for_each(|(to, row)| *to = row);
            ends[code + 1] += length;
        }
        (ends, rows)
    }
}
