//! `raisweep prune`: Listing 1, or another cut, as a step before any other recommender.
//!
//! A first reading finds where each history is cut. A second one passes the rows on.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use raisweep_common::store::{Store, UserId};
use raisweep_common::{
    Error, Grid, Monitor, Pruner, Rating, Result, Setting, Timestamp, WholeFile,
};
use raisweep_formats::{Export, Input, Options, Row, Timelines, export_store, filter, mask, read};
use raisweep_report::Pruning;

use crate::output::start_file;
use crate::{Data, data, resources};

/// The places of the two files among the exports.
const KEPT: usize = 0;
const DROPPED: usize = 1;

/// Cuts each user's history. Nothing is held out.
#[derive(Debug, Clone)]
pub struct Prune {
    /// The ratings.
    pub data: Data,
    /// The cut: one grid, of one value.
    pub cuts: Vec<Grid>,
    /// No history is cut below this.
    pub keep_at_least: u32,
    /// Users with fewer ratings keep them all.
    pub min_ratings: NonZeroU32,
    /// The file for the surviving rows. An earlier file there is replaced.
    pub out: Option<PathBuf>,
    /// The file for the other rows, older rows of repeated pairs among them.
    pub dropped: Option<PathBuf>,
    /// Whether to write nothing.
    pub dry_run: bool,
    /// `None` uses every core.
    pub threads: Option<NonZeroU32>,
}

impl Prune {
    /// Writes the files, whole or not at all.
    pub fn run(&self, monitor: &Monitor) -> Result<Pruning> {
        self.cut()?;
        let path = self.data.path.as_path();
        let input = self.data.open(true)?;
        let inputs = data::files(&[path], [&input]);
        // Whatever can be refused is refused before the reading.
        drop(self.exports(&inputs)?);
        let (store, reading) = resources::pool(self.threads)?
            .install(|| data::load(&input, &self.data.options, monitor))?;

        let (mut judge, mut report) = self.judge(&store, store.summary().newest)?;
        let (exports, choose) = (self.exports(&inputs)?, |row: Row| Some(judge.place(row)));
        let written = match input.store()? {
            Some(_) => export_store(&store, exports, monitor, choose),
            None => filter(&input, &self.data.options, exports, monitor, choose),
        }?;
        if judge.rows
            != [
                report.ratings_after,
                report.ratings_before - report.ratings_after + report.superseded,
            ]
        {
            return Err(Error::data(path)("it changed while it was being pruned".into()));
        }

        (report.bytes_before, report.bytes_after) =
            (input.bytes().unwrap_or_default(), written[KEPT].bytes);
        report.skipped = reading.skipped;
        if let marked @ 1.. = written.iter().map(|file| file.marked).sum::<u64>() {
            monitor.warn(format!(
                "{marked} cells got an apostrophe in front, so that no spreadsheet runs them as formulas. \
                 Write .parquet, or the input's own format, to keep them as they are"
            ));
        }
        for file in written.into_iter().filter_map(|written| written.file) {
            WholeFile::tidy_beside(file.path());
            file.commit()?;
        }
        for path in [&self.out, &self.dropped].into_iter().flatten().filter(|_| !self.dry_run) {
            monitor.note(format!("Wrote {}", path.display()));
        }
        Ok(report)
    }

    /// Says of each row of a table or file, in their order, whether it survives. It writes nothing.
    pub fn mask(&self, monitor: &Monitor) -> Result<Vec<bool>> {
        let (Data { frame, options, .. }, (grid, _)) = (&self.data, self.cut()?);
        let by_store =
            |input: &Input, options: &Options, store: Store, newest: Option<Timestamp>| {
                let (mut judge, _) =
                    self.judge(&store, newest.unwrap_or(store.summary().newest))?;
                mask(input, options, monitor, |row| judge.place(row) == KEPT)
            };
        resources::pool(self.threads)?.install(|| {
            let lines = frame.as_ref().map(|frame| Timelines::read(frame, options, monitor));
            let (Some(frame), Some(lines)) = (frame, &lines.transpose()?.flatten()) else {
                let input = self.data.open(true)?;
                return by_store(&input, options, data::load(&input, options, monitor)?.0, None);
            };
            // Times alone decide most users' rows. The others' go through a store.
            let newest = lines.newest();
            let clear = lines.survivors(|times| self.length(times, grid, newest));
            let mut others = Vec::new().into_iter();
            if clear.contains(&None) {
                let input = Input::of_frame(&frame.select(clear.iter().map(Option::is_none))?);
                let (store, _) = read(&input, &lines.options, monitor)?;
                others = by_store(&input, &lines.options, store, Some(newest))?.into_iter();
            }
            Ok(clear.into_iter().map(|row| row.or_else(|| others.next()) == Some(true)).collect())
        })
    }

    /// How much stays of a history with these times, if anybody's newest rating is at `newest`.
    fn length(&self, times: &[Timestamp], grid: &Grid, newest: Timestamp) -> usize {
        let pruner = Pruner { floor: self.keep_at_least, newest };
        let is_cut = times.len() >= self.min_ratings.get() as usize;
        if is_cut {
            pruner.shortest(raisweep_common::Activity::without_repeats(times), grid)
        } else {
            times.len()
        }
    }

    fn cut(&self) -> Result<(&Grid, Setting)> {
        match &self.cuts[..] {
            [grid] if let [value] = *grid.values() => Ok((grid, Setting::Cut(grid.kind, value))),
            _ => Err(Error::Request(
                "give one cut with one value, as in --rai 60d or --keep-last 50".into(),
            )),
        }
    }

    fn exports(&self, inputs: &[&Path]) -> Result<Vec<Export>> {
        let export = |path: &Option<PathBuf>| {
            let file =
                path.as_ref().filter(|_| !self.dry_run).map(|path| start_file(path, inputs, true));
            Ok(Export { path: path.clone(), file: file.transpose()? })
        };
        let wanted =
            [Some(&self.out), Some(&self.dropped).filter(|path| path.is_some() && !self.dry_run)];
        let exports = wanted.into_iter().flatten().map(export).collect::<Result<Vec<_>>>()?;
        match &exports[..] {
            [Export { file: Some(out), .. }, Export { file: Some(dropped), .. }]
                if out.path() == dropped.path() =>
            {
                Err(Error::Request("--out and --dropped name the same file".into()))
            }
            _ => Ok(exports),
        }
    }

    /// Finds the cuts, and what they come to.
    fn judge<'s>(&self, store: &'s Store, newest: Timestamp) -> Result<(Judge<'s>, Pruning)> {
        let (summary, (grid, setting)) = (store.summary(), self.cut()?);
        let mut judge = Judge::default();
        let mut report = Pruning::new(setting, summary, self.dry_run);
        for user in (0..summary.users as u32).map(UserId) {
            let times = store.times(user)?;
            let length = self.length(times, grid, newest);
            report.ratings_after += length as u64;
            report.users_with_one += u64::from(length == 1);
            if length < times.len() {
                report.users_cut += 1;
                report.users_cut_to_one += u64::from(length == 1);
                report.users_with_none += u64::from(length == 0);
                judge.users.insert(store.user_name(user)?, Losses::beyond(length, store, user)?);
            }
        }
        for row in store.superseded()? {
            judge.users.entry(store.user_name(row.user)?).or_default().list(
                store.item_name(row.item)?,
                row.rating,
                row.time,
            );
        }
        Ok((judge, report))
    }
}

/// Says of each row, in any order, whether it survives.
#[derive(Default)]
struct Judge<'s> {
    /// Those who lose any row.
    users: HashMap<&'s [u8], Losses>,
    /// The rows kept and dropped so far.
    rows: [u64; 2],
}

#[derive(Default)]
struct Losses {
    /// All rows up to this time go.
    newest_dropped: Option<Timestamp>,
    /// So do these, with how many of each are still to come: the older rows of repeated pairs, and
    /// the ratings that have the same time as one that stays.
    listed: HashMap<(Vec<u8>, Rating, Timestamp), u64>,
}

impl Judge<'_> {
    #[inline]
    fn place(&mut self, row: Row) -> usize {
        let is_lost = self.users.get_mut(row.user).is_some_and(|losses| losses.take(row));
        let place = if is_lost { DROPPED } else { KEPT };
        self.rows[place] += 1;
        place
    }
}

impl Losses {
    /// All but the user's newest `length` ratings.
    fn beyond(length: usize, store: &Store, user: UserId) -> Result<Self> {
        let times = store.times(user)?;
        let tied = length
            ..times.partition_point(|time| Some(time) >= times[..length].last() && length > 0);
        let mut losses = Self { newest_dropped: times.get(tied.end).copied(), ..Self::default() };
        for at in tied {
            let history = store.history(user)?;
            losses.list(
                store.item_name(history.items[at])?,
                store.summary().scale.rating(history.levels[at]),
                times[at],
            );
        }
        Ok(losses)
    }

    fn list(&mut self, item: &[u8], rating: Rating, time: Timestamp) {
        *self.listed.entry((item.into(), rating, time)).or_default() += 1;
    }

    #[inline]
    fn take(&mut self, row: Row) -> bool {
        if Some(row.time) <= self.newest_dropped {
            return true;
        }
        let left = (!self.listed.is_empty())
            .then(|| self.listed.get_mut(&(row.item.into(), row.rating, row.time)));
        left.flatten().filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }
}
