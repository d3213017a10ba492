//! `raisweep prune`: Listing 1, or another cut, as a step before any other recommender.
//!
//! A first reading finds where each history is cut. A second one passes every row on, to one
//! output or the other.

mod anchor;
mod judge;
mod limit;
mod outputs;

use std::num::NonZeroU32;
use std::path::PathBuf;

use raisweep_common::{Activity, Error, Grid, Monitor, Pruner, Result, Setting, Timestamp};
use raisweep_formats::{FrameTimes, Input, Options, Timelines, mask, read_timelines, split};
use raisweep_report::Pruning;

use self::judge::{Judge, Rule};
pub use self::limit::RemovalLimit;
use self::outputs::Outputs;
use crate::{Data, data, resources};

/// Cuts each user's history. Nothing is held out.
#[derive(Debug, Clone)]
pub struct Prune {
    /// The ratings.
    pub data: Data,
    /// The cut: one grid, of one value.
    pub cuts: Vec<Grid>,
    /// No history is cut below this many items.
    pub keep_at_least: u32,
    /// Users with fewer items keep all their rows.
    pub min_ratings: NonZeroU32,
    /// The time from which ages count, if not from the newest row's.
    pub as_of: Option<Timestamp>,
    /// If more would be dropped, nothing is written.
    pub max_removed: Option<RemovalLimit>,
    /// The file for the surviving rows, or `-` for standard output.
    pub out: Option<PathBuf>,
    /// Likewise for the other rows.
    pub dropped: Option<PathBuf>,
    /// Whether those files may be replaced.
    pub overwrite: bool,
    /// Whether to write nothing.
    pub dry_run: bool,
    /// `None` uses every core.
    pub threads: Option<NonZeroU32>,
}

impl Prune {
    /// Whether rows go to standard output.
    pub fn prints_rows(&self) -> bool {
        !self.dry_run && [&self.out, &self.dropped].into_iter().flatten().any(|path| path == "-")
    }

    /// Writes the files, whole or not at all.
    pub fn run(&self, monitor: &Monitor) -> Result<Pruning> {
        let (Data { options, .. }, (_, setting)) = (&self.data, self.cut()?);
        let input = self.data.open(true)?;
        let outputs = Outputs::check(self, &input)?;
        let (lines, reading) = resources::pool(self.threads)?
            .install(|| data::load_timelines(&input, options, monitor))?;

        let rule = self.rule(self.anchor_of(&lines, &input, monitor)?)?;
        let mut report = Pruning::new(setting, lines.summary(), &reading, self.dry_run);
        report.as_of = rule.age_anchor();
        report.bytes_before = input.bytes().unwrap_or_default();
        let judge = Judge::new(&lines, rule, |user| report.add(user))?;
        let pass = |exports| {
            let mut tally = judge.tally();
            let written = split(&input, options, exports, monitor, |row| tally.keeps(row))?;
            let dropped = tally.dropped().ok_or_else(|| {
                Error::data(&self.data.path)("it changed while it was being pruned".into())
            })?;
            self.check_removal(dropped, report.rows_before).map(|()| (written, dropped))
        };
        // What is printed can't be taken back.
        if self.max_removed.is_some() && self.prints_rows() {
            pass(Vec::new())?;
        }
        let (written, dropped) = pass(outputs.start()?)?;
        (report.rows_after, report.bytes_after) = (report.rows_before - dropped, written[0].bytes);
        outputs.commit(written, monitor).map(|()| report)
    }

    /// Says of each row of a table or file, in their order, whether it survives. It writes nothing.
    pub fn mask(&self, monitor: &Monitor) -> Result<Vec<bool>> {
        let (Data { frame, options, .. }, input) = (&self.data, self.data.open(true)?);
        self.cut()?;
        let by_timelines = |input: &Input, options: &Options, lines: &Timelines, rule| {
            let judge = Judge::new(lines, rule, |_| {})?;
            mask(input, options, monitor, |row| judge.keeps(row))
        };
        let kept = resources::pool(self.threads)?.install(|| {
            let times = frame.as_ref().map(|frame| FrameTimes::read(frame, options, monitor));
            let (Some(frame), Some(times)) = (frame, &times.transpose()?.flatten()) else {
                let (lines, _) = data::load_timelines(&input, options, monitor)?;
                let rule = self.rule(self.anchor_of(&lines, &input, monitor)?)?;
                return by_timelines(&input, options, &lines, rule);
            };
            // Times alone decide most users' rows. The others are read in full.
            let all = [Ok(Activity::without_repeats(times.times()))];
            let rule = self.rule(self.anchor(times.newest(), all, &input, monitor)?)?;
            let clear = times.survivors(|times| rule.length(Activity::without_repeats(times)));
            let mut others = Vec::new().into_iter();
            if clear.contains(&None) {
                let input = Input::of_frame(&frame.select(clear.iter().map(Option::is_none))?);
                let (lines, _) = read_timelines(&input, &times.options, monitor)?;
                others = by_timelines(&input, &times.options, &lines, rule)?.into_iter();
            }
            Ok(clear.into_iter().map(|row| row.or_else(|| others.next()) == Some(true)).collect())
        })?;
        let dropped = kept.iter().filter(|&&is_kept| !is_kept).count();
        self.check_removal(dropped as u64, kept.len() as u64).map(|()| kept)
    }

    fn cut(&self) -> Result<(&Grid, Setting)> {
        let refuse = |problem: &str| Err(Error::Request(problem.into()));
        match &self.cuts[..] {
            [grid] if self.as_of.is_some() && !anchor::is_needed(grid) => {
                refuse("--as-of says from when ages count, so it needs --max-age")
            }
            [grid] if let [value] = *grid.values() => Ok((grid, Setting::Cut(grid.kind, value))),
            _ => refuse("give one cut with one value, as in --rai 60d or --keep-last 50"),
        }
    }

    /// Ages count from `newest`.
    fn rule(&self, newest: Timestamp) -> Result<Rule<'_>> {
        let pruner = Pruner { floor: self.keep_at_least, newest };
        Ok(Rule { grid: self.cut()?.0, pruner, min_ratings: self.min_ratings.get() as usize })
    }

    fn check_removal(&self, dropped: u64, rows: u64) -> Result<()> {
        let checked = self.max_removed.map_or(Ok(()), |limit| limit.check(dropped, rows));
        checked.map_err(Error::data(&self.data.path))
    }
}
