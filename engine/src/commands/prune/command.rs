//! The options of `prune`, and its passes over the rows.

use std::num::NonZeroU32;
use std::path::PathBuf;

use raisweep_common::store::Store;
use raisweep_common::{Activity, Error, Grid, Kind, Monitor, Pruner, Result, Setting, Timestamp};
use raisweep_formats::{FrameTimes, Input, Options, Tally, mask, read_as_log, split};
use raisweep_report::Pruning;
use rayon::prelude::*;

use super::anchor::{Anchor, AsOf, eligible_times};
use super::judge::{Judge, Rule};
use super::limit::RemovalLimit;
use super::outputs::{Destinations, Outputs};
use crate::{Data, data, resources};

/// Cuts each user's history. Nothing is held out.
#[derive(Debug, Clone)]
pub struct Prune {
    /// The ratings or the log.
    pub data: Data,
    /// The cut: one grid, of one value.
    pub cuts: Vec<Grid>,
    /// No history is cut below this many items.
    pub keep_at_least: u32,
    /// Users with fewer items keep all their rows.
    pub min_ratings: NonZeroU32,
    /// The time from which ages count, if not from the newest row's.
    pub as_of: Option<AsOf>,
    /// If more would be dropped, nothing is written.
    pub max_removed: Option<RemovalLimit>,
    /// The file for the surviving rows, or `-` for standard output.
    pub out: Option<PathBuf>,
    /// The file for the other rows, or `-` for standard output.
    pub dropped: Option<PathBuf>,
    /// Whether `out` and `dropped` may be replaced.
    pub overwrite: bool,
    /// Whether to write nothing.
    pub dry_run: bool,
    /// `None` uses every core.
    pub threads: Option<NonZeroU32>,
}

impl Prune {
    /// Whether rows go to standard output.
    pub fn prints_rows(&self) -> bool {
        self.destinations().prints_rows()
    }

    fn destinations(&self) -> Destinations<'_> {
        Destinations {
            out: self.out.as_deref(),
            dropped: self.dropped.as_deref(),
            overwrite: self.overwrite,
            dry_run: self.dry_run,
        }
    }

    /// Writes the files, whole or not at all.
    pub fn run(&self, monitor: &Monitor) -> Result<Pruning> {
        let (_, setting) = self.cut()?;
        let input = self.data.open(true)?;
        let outputs = Outputs::check(self.destinations(), &self.data, &input)?;
        let pool = resources::pool(self.threads, input.bytes())?;
        pool.install(|| self.write(setting, &input, &outputs, monitor))
    }

    fn write(
        &self,
        setting: Setting,
        input: &Input,
        outputs: &Outputs,
        monitor: &Monitor,
    ) -> Result<Pruning> {
        let options = &self.data.options;
        let (store, summary, reading) = data::load_as_log(input, options, monitor)?;
        let rule = self.rule_for_store(&store, input, monitor)?;
        let judge = Judge::new(&store, rule)?;
        let mut report = Pruning::new(setting, &summary, &reading, judge.cuts, self.dry_run);
        report.as_of = rule.age_anchor();
        report.bytes_before = input.bytes().unwrap_or_default();
        let pass = |exports| {
            let (written, Tally { seen, dropped }) =
                split(input, options, exports, monitor, |row| judge.keeps(row))?;
            if seen != judge.first_reading {
                let problem = "it changed while it was being pruned";
                return Err(Error::data(&self.data.path)(problem.into()));
            }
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
        let by_store = |input: &Input, options: &Options, store: &Store, rule| {
            let judge = Judge::new(store, rule)?;
            mask(input, options, monitor, |row| judge.keeps(row))
        };
        let kept = resources::pool(self.threads, None)?.install(|| {
            // Times alone don't say how many items a user has, and so who is eligible.
            let frame = frame.as_ref().filter(|_| self.as_of != Some(AsOf::Eligible));
            let times = frame.map(|frame| FrameTimes::read(frame, options, monitor));
            let (Some(frame), Some(times)) = (frame, &times.transpose()?.flatten()) else {
                let (store, ..) = data::load_as_log(&input, options, monitor)?;
                let rule = self.rule_for_store(&store, &input, monitor)?;
                return by_store(&input, options, &store, rule);
            };
            // Times alone decide most users' rows. The others are read in full.
            let rule = self.rule(
                times.newest(),
                times.times().par_chunks(1 << 16).map(Ok),
                &input,
                monitor,
            )?;
            let clear = times.survivors(|times| rule.length(Activity::without_repeats(times)));
            let mut others = Vec::new().into_iter();
            if clear.contains(&None) {
                let input = Input::of_frame(&frame.select(clear.iter().map(Option::is_none))?);
                let (store, ..) = read_as_log(&input, &times.options, monitor)?;
                others = by_store(&input, &times.options, &store, rule)?.into_iter();
            }
            Ok(clear.into_iter().map(|row| row.or_else(|| others.next()) == Some(true)).collect())
        })?;
        let dropped = kept.iter().filter(|&&is_kept| !is_kept).count();
        self.check_removal(dropped as u64, kept.len() as u64).map(|()| kept)
    }

    fn cut(&self) -> Result<(&Grid, Setting)> {
        let refuse = |problem: &str| Err(Error::Request(problem.into()));
        match &self.cuts[..] {
            [grid] if self.as_of.is_some() && grid.kind != Kind::Age => {
                refuse("--as-of says from when ages count, so it needs --max-age")
            }
            [grid] if let [value] = *grid.values() => Ok((grid, Setting::Cut(grid.kind, value))),
            _ => refuse("give one cut with one value, as in --rai 60d or --keep-last 50"),
        }
    }

    fn rule_for_store(&self, store: &Store, input: &Input, monitor: &Monitor) -> Result<Rule<'_>> {
        if self.as_of == Some(AsOf::Eligible) {
            let (newest, times) = eligible_times(store, self.min_ratings.get() as usize)?;
            return self.rule(newest, times, input, monitor);
        }
        let times = store.par_users().map(|user| store.times(user));
        self.rule(store.summary().newest, times, input, monitor)
    }

    /// The rule for an input whose rows have these `times`, in any groups, up to `newest`.
    fn rule<'t>(
        &self,
        newest: Timestamp,
        times: impl ParallelIterator<Item = Result<&'t [Timestamp]>>,
        input: &Input,
        monitor: &Monitor,
    ) -> Result<Rule<'_>> {
        let (grid, options) = (self.cut()?.0, &self.data.options);
        let newest =
            Anchor { grid, as_of: self.as_of, input, options }.find(newest, times, monitor)?;
        let pruner = Pruner { floor: self.keep_at_least, newest };
        Ok(Rule { grid, pruner, min_ratings: self.min_ratings.get() as usize })
    }

    fn check_removal(&self, dropped: u64, rows: u64) -> Result<()> {
        let checked = self.max_removed.map_or(Ok(()), |limit| limit.check(dropped, rows));
        checked.map_err(Error::data(&self.data.path))
    }
}
