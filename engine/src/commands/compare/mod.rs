//! A sweep in which the caller's own model predicts. The holdout, the cuts, the statistics and the
//! report are those of any other sweep.

mod round;
mod score_check;

use arrow_array::RecordBatch;
use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    CaseOutcomes, Error, FinishedBlock, Goal, Grid, Monitor, Outcome, Plan, Progress, Reason,
    Result, Run, Setting, Span, Split, Stage, Target, Trial,
};
use raisweep_formats::SideFiles;
use raisweep_report::{PredictionRows, Report};

pub use self::round::TrainTest;
use self::score_check::ScoreCheck;
use crate::{Sweep, resources};

/// Gives a prediction, or NaN, for each of a round's test pairs.
type Model<'a> = dyn FnMut(TrainTest) -> Result<Vec<f64>> + 'a;

/// What came of a model's sweep.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The results.
    pub report: Report,
    /// For each dataset, the rows of a predictions file.
    pub predictions: Vec<RecordBatch>,
}

impl Sweep {
    /// Sweeps with `model`, which gives a prediction, or NaN, for each of a round's test pairs.
    /// Settings of one kind that keep the same ratings share a round. It writes no file.
    /// Predictions are clipped to the scale, and refused if most lie outside it.
    pub fn compare(
        &self,
        name: &str,
        mut model: impl FnMut(TrainTest) -> Result<Vec<f64>>,
        monitor: &Monitor,
    ) -> Result<Comparison> {
        self.check_for_model()?;
        let pool = resources::pool(self.resources.threads)?;
        let (mut datasets, mut scores, mut predictions) = (Vec::new(), Vec::new(), Vec::new());
        let mut clippings = Vec::new();
        for (dataset, (data, input)) in self.data.iter().zip(self.open()?).enumerate() {
            let (loaded, trials) = pool.install(|| self.load(data, &input, monitor))?;
            let mut check = ScoreCheck::new(trials[0].trial.bounds);
            let mut checked_model = |round: TrainTest| {
                let (setting, pairs) = (round.setting, round.test.num_rows());
                let values = model(round)?;
                check.accept(&values, pairs, setting).map(|()| values)
            };
            for trial in trials.iter().map(|scheduled| &scheduled.trial) {
                let users = pool.install(|| trial.each(|user, split| Ok((user, split))))?;
                let mut block = Exam { dataset, trial, users, monitor }.run(&mut checked_model)?;
                if trial.goal == Goal::Test {
                    block.outcomes.sort_unstable_by_key(CaseOutcomes::order);
                    let rows = PredictionRows::new(&data.name, trial);
                    predictions.push(rows.batch(&block.outcomes)?);
                }
                scores.push(block.scores);
            }
            datasets.push(loaded);
            let clipping = check.clipping();
            if let Some(clipping) = clipping {
                monitor.warn(format!("{}: {clipping}", data.name));
            }
            clippings.push(clipping);
        }
        let mut report = self.report(datasets, scores.into_iter());
        for (dataset, clipping) in report.datasets.iter_mut().zip(clippings) {
            (dataset.model, dataset.clipping) = (Some(name.into()), clipping);
        }
        Ok(Comparison { report, predictions })
    }

    fn check_for_model(&self) -> Result<()> {
        let Self { plan, output, resources, data, .. } = self;
        let knn = |of: &Plan| (of.ks.clone(), of.scope, of.min_overlap, of.measure, of.drift);
        let problem = if knn(plan) != knn(&Plan::default()) {
            "--k, --neighbours, --min-overlap, --similarity, --shrink and --drift don't apply"
        } else if data.iter().any(|data| data.side != SideFiles::default()) {
            "--social and --categories don't apply"
        } else if resources.listen.is_some() {
            "--listen doesn't apply"
        } else if output.folder.is_some() || output.predictions.is_some() {
            "--out and --predictions don't apply; save the result"
        } else {
            return Ok(());
        };
        Err(Error::Request(format!("with a model of your own, {problem}")))
    }
}

/// One trial, put to a model setting by setting.
struct Exam<'a> {
    dataset: usize,
    trial: &'a Trial,
    /// Those who aren't left out.
    users: Vec<(UserId, Split<'a>)>,
    monitor: &'a Monitor,
}

impl Exam<'_> {
    fn run(&self, model: &mut Model) -> Result<FinishedBlock> {
        let Self { trial, users, monitor, .. } = self;
        let settings = trial.grids.iter().map(|grid| grid.values().len() as u64).sum::<u64>();
        monitor.tell(Progress::Begin(Stage::Sweeping, Some(1 + settings)));
        let whole = Vec::from_iter(users.iter().map(|(_, split)| split.training.items.len()));
        let full = self.ask(model, Setting::Full, &whole)?;
        monitor.tell(Progress::Advance(1));

        let mut cases = self.cases();
        for (place, grid) in trial.grids.iter().enumerate() {
            let (mut lengths, mut outcomes) = (whole.clone(), full.clone());
            for (start, setting) in (0..).zip(grid.settings()) {
                let kept = self.lengths(grid, start)?;
                if kept != lengths {
                    (outcomes, lengths) = (self.ask(model, setting, &kept)?, kept);
                }
                for (case, &outcome) in cases.iter_mut().zip(&outcomes) {
                    case.runs[0][place].push(Run { span: Span { start, end: start + 1 }, outcome });
                }
                monitor.tell(Progress::Advance((start > 0).into()));
            }
        }
        monitor.tell(Progress::End);
        let targets = Target::all(trial, &Vec::from_iter(users.iter().map(|&(user, _)| user)))?;
        Ok(FinishedBlock::of_outcomes(trial, &targets, cases))
    }

    /// By user, newest first, and as yet without outcomes.
    fn cases(&self) -> Vec<CaseOutcomes> {
        let (scale, grids) = (self.trial.scale, self.trial.grids.len());
        let cases = self.users.iter().flat_map(|&(user, Split { hidden, .. })| {
            hidden.items.iter().zip(hidden.levels).map(move |(&item, &level)| {
                let runs = vec![vec![Vec::new(); grids]];
                CaseOutcomes { user, item, rating: scale.rating(level), runs }
            })
        });
        cases.collect()
    }

    /// How many training ratings each user keeps in the setting at this place of the grid.
    fn lengths(&self, grid: &Grid, setting: u16) -> Result<Vec<usize>> {
        self.monitor.check()?;
        let length = |&(user, split): &(UserId, Split)| {
            let cut = self.trial.cuts(user, split, grid)?.find(|cut| cut.span.start <= setting);
            Ok(cut.expect("the cuts cover the grid").length as usize)
        };
        self.users.iter().map(length).collect()
    }

    /// The outcome of each [case](Self::cases), where users keep so many ratings.
    fn ask(&self, model: &mut Model, setting: Setting, lengths: &[usize]) -> Result<Vec<Outcome>> {
        let (store, users) = (&*self.trial.store, || self.users.iter().zip(lengths));
        let kept = Vec::from_iter(
            users().map(|(&(user, split), &length)| (user, split.training.split_at(length).0)),
        );
        let hidden = Vec::from_iter(self.users.iter().map(|&(user, split)| (user, split.hidden)));
        let (train, test) =
            (round::train(store, self.trial.scale, &kept)?, round::test(store, &hidden)?);
        let pairs = test.num_rows();
        let values = model(TrainTest { dataset: self.dataset, setting, train, test })?;

        let mut is_rated = vec![false; store.summary().items as usize];
        let rated = kept.iter().flat_map(|(_, history)| history.items);
        rated.for_each(|item| is_rated[item.index()] = true);
        let outcome = |length: usize, item: ItemId, value: f64| {
            if !value.is_nan() {
                Outcome::Predicted { value: self.trial.bounds.clip(value), neighbours: 0 }
            } else if length == 0 {
                Outcome::Missing(Reason::NoHistory)
            } else if !is_rated[item.index()] {
                Outcome::Missing(Reason::UnseenItem)
            } else {
                Outcome::Missing(Reason::NoNeighbour)
            }
        };
        let (mut outcomes, mut rest) = (Vec::with_capacity(pairs), &values[..]);
        for ((_, Split { hidden, .. }), &length) in users() {
            let oldest_first = rest.split_off(..hidden.items.len()).expect("they were counted");
            let cases = hidden.items.iter().zip(oldest_first.iter().rev());
            outcomes.extend(cases.map(|(&item, &value)| outcome(length, item, value)));
        }
        Ok(outcomes)
    }
}
