//! The model that fades old ratings, where pruning drops them. `docs/drift.md` defines it.

mod coefficients;
pub(super) mod formula;

use raisweep_common::store::{History, UserId};
use raisweep_common::{
    Case, Cut, Error, Evidence, Monitor, Outcome, Plan, Result, Run, Span, Split, Target, Trial,
};
use rayon::prelude::*;

use self::coefficients::{Coefficients, Example};
use self::formula::DriftFormula;
use super::model::Model;
use super::predictor::Predictor;
use crate::kernels::Kernels;
use crate::parallel::try_map;
use crate::shard::{Search, Shard};
use crate::simd::Backend;

/// The `--shrink` of the similarity by which the model weighs an item's raters.
const SHRINK: u32 = 50;
/// The largest sample of users to fit on. Six coefficients gain nothing from a larger one.
const MOST_EXAMPLES: usize = 10_000;
/// The number of users that a thread weighs at a time while fitting.
const BLOCK: usize = 625;

/// Where a model's parameters come from.
#[derive(Clone, Copy)]
pub enum Fitting<'a> {
    /// The parameters are fitted now, on the given back end.
    Run(Backend, &'a Monitor),
    /// The coordinator has fitted the given parameters.
    Done(&'a [f64]),
}

/// Predicts from biases, the user's recent ratings and the residuals of all similar raters.
pub struct Drift {
    formula: DriftFormula,
    /// The options for finding neighbours, which are the model's own.
    search_plan: Plan,
    /// The level that each user's bias predicts, in the units of a deviation.
    centres: Vec<i64>,
}

impl Drift {
    pub fn new(trial: &Trial, fitting: Fitting) -> Result<Self> {
        let mut drift = Self::with_prior_coefficients(trial)?;
        drift.formula.coefficients = match fitting {
            Fitting::Run(backend, monitor) => {
                Coefficients::fit(&examples(trial, backend, monitor)?, drift.formula.spread)
            }
            Fitting::Done(parameters) => match parameters.as_chunks() {
                (&[timed, untimed], []) => Coefficients { timed, untimed },
                _ => {
                    return Err(Error::Cluster("the coordinator sent invalid coefficients".into()));
                }
            },
        };
        Ok(drift)
    }

    fn with_prior_coefficients(trial: &Trial) -> Result<Self> {
        let training = |user| Ok(trial.split(user)?.unwrap_or_default().training);
        let histories = try_map(trial.store.par_users(), training)?;
        let formula = DriftFormula::new(&histories, trial.store.summary().items as usize);
        let search_plan = Plan { shrink: SHRINK, ..Plan::default() };
        Ok(Self { centres: formula.centres(), formula, search_plan })
    }

    /// Turns a target's only case into an example to fit on.
    fn example(&self, trial: &Trial, target: &Target, evidence: &Evidence) -> Example {
        let (Self { formula, .. }, Split { training, hidden, .. }) = (self, target.split);
        let (profile, level) = (formula.profile(target.user, training), hidden.levels[0]);
        let rating = trial.scale().rating(level);
        Example {
            features: formula.features(profile, hidden.items[0], &evidence.first_tally()),
            target: f64::from(level) - formula.mean,
            is_at_end: [rating <= trial.bounds().low, rating >= trial.bounds().high],
        }
    }
}

impl Model for Drift {
    fn search<'a>(&'a self, _: &'a Trial) -> Search<'a> {
        Search { plan: &self.search_plan, centres: Some(&self.centres) }
    }

    fn predict(&self, trial: &Trial, _: usize, case: Case, evidence: Evidence) -> Vec<Vec<Run>> {
        let (Self { formula, .. }, tally) = (self, evidence.first_tally());
        let features =
            formula.features(formula.profile(case.user, case.history), case.item, &tally);
        let variant = |is_timed| {
            let value = trial.rating(formula.predict(&features, is_timed));
            let outcome = Outcome::Predicted { value, neighbours: tally.neighbours as u32 };
            vec![Run { span: Span::only(0), outcome }]
        };
        vec![variant(true), variant(false)]
    }

    fn parameters(&self) -> Vec<f64> {
        let Coefficients { timed, untimed } = self.formula.coefficients;
        [timed, untimed].concat()
    }

    fn predictor(&self, user: UserId, training: History, _: &Cut) -> Predictor<'_> {
        Predictor::Drift(&self.formula, self.formula.profile(user, training))
    }
}

/// Hides the last training rating of an evenly spaced sample of users, and returns an example for
/// each user. No test rating plays a part.
fn examples(outer: &Trial, backend: Backend, monitor: &Monitor) -> Result<Vec<Example>> {
    let trial = &outer.hiding_last_training_rating();
    let model = &Drift::with_prior_coefficients(trial)?;
    let users = trial.each(|user, Split { training, hidden, .. }| {
        Ok((!training.items.is_empty()).then(|| (hidden.items[0], user)))
    })?;
    let users = Vec::from_iter(users.into_iter().flatten());
    let step = users.len().div_ceil(MOST_EXAMPLES).max(1);
    let mut sample = Vec::from_iter(users.into_iter().step_by(step));
    sample.sort_unstable();

    let everybody = 0..trial.store.summary().users as u32;
    let shard = &Shard::prepare(trial, everybody, [model.search(trial)], true, None)?[0];
    let of_block = |kernels: &mut Kernels, block: &[(_, UserId)]| {
        let targets = Target::all(trial, &Vec::from_iter(block.iter().map(|&(_, user)| user)))?;
        let cases = targets.iter().map(|target| target.case(0, 0)).collect();
        let evidence = (model as &dyn Model).evidence(kernels, shard, cases, monitor)?;
        let example = |(target, evidence)| model.example(trial, target, &evidence);
        Ok(Vec::from_iter(targets.iter().zip(evidence).map(example)))
    };
    let blocks = sample.par_chunks(BLOCK).map_init(|| Kernels::new(backend), of_block);
    Ok(blocks.collect::<Result<Vec<_>>>()?.concat())
}
