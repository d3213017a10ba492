//! The model that fades old ratings, where pruning drops them. `docs/drift.md` defines it.

pub(super) mod coefficients;
pub(super) mod formula;

use raisweep_common::store::{History, UserId};
use raisweep_common::{
    Case, Coefficients, Cut, Evidence, Example, Outcome, Plan, Result, Run, Span, Split, Target,
    Trial,
};

use self::formula::DriftFormula;
use super::model::Model;
use super::predictor::Predictor;
use crate::parallel::try_map;
use crate::shard::Search;

/// The `--shrink` of the similarity by which the model weighs an item's raters.
const SHRINK: u32 = 50;

/// Predicts from biases, the user's recent ratings and the residuals of all similar raters.
pub struct Drift {
    formula: DriftFormula,
    /// The options for finding neighbours, which are the model's own.
    search_plan: Plan,
    /// The level that each user's bias predicts, in the units of a deviation.
    centres: Vec<i64>,
}

impl Drift {
    /// Estimates the biases. The coefficients are the prior until they are set.
    pub fn new(trial: &Trial) -> Result<Self> {
        let training = |user| Ok(trial.split(user)?.unwrap_or_default().training);
        let histories = try_map(trial.store.par_users(), training)?;
        let formula = DriftFormula::new(&histories, trial.store.summary().items as usize);
        let search_plan = Plan { shrink: SHRINK, ..Plan::default() };
        Ok(Self { centres: formula.centres(), formula, search_plan })
    }

    /// Sets the coefficients, unless they have been set.
    pub fn set_coefficients(&self, coefficients: Coefficients) {
        self.formula.fitted.get_or_init(|| coefficients);
    }

    /// Turns a target's only case into an example, on which to fit the model `outer`.
    pub fn example(
        &self,
        trial: &Trial,
        target: &Target,
        evidence: &Evidence,
        outer: &Self,
    ) -> Example {
        let (Self { formula, .. }, Split { training, hidden, .. }) = (self, target.split);
        let (profile, level) = (formula.profile(target.user, training), hidden.levels[0]);
        let rating = trial.scale().rating(level);
        Example {
            features: formula.features(profile, hidden.items[0], &evidence.first_tally()),
            target: f64::from(level) - formula.mean,
            is_at_end: [rating <= trial.bounds().low, rating >= trial.bounds().high],
            spread: outer.formula.spread,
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

    fn predictor(&self, user: UserId, training: History, _: &Cut) -> Predictor<'_> {
        Predictor::Drift(&self.formula, self.formula.profile(user, training))
    }
}
