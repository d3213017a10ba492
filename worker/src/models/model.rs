//! What a sweep and a list need of a model.

use raisweep_common::store::{History, UserId};
use raisweep_common::{Case, Cut, Evidence, Monitor, Result, Run, Scope, Trial};

use super::predictor::Predictor;
use crate::kernels::Kernels;
use crate::lists::neighbour_set::NeighbourSet;
use crate::neighbourhood::Neighbourhood;
use crate::shard::{Search, Shard};
use crate::weighted_neighbour::WeightedNeighbour;

/// A way to predict ratings, ready for one trial.
///
/// A test has two steps, so that the candidates can be split into shards. [`Self::weigh`] gathers
/// one shard's evidence on each case, and [`Self::predict`] reads the merged evidence of all shards.
pub trait Model: Send + Sync {
    /// How a shard is prepared for the model.
    fn search<'a>(&'a self, trial: &'a Trial) -> Search<'a> {
        Search::of_plan(&trial.plan)
    }

    /// Adds what a shard's candidates say to each case. The cases are in order of hidden item.
    /// By default, candidates are weighed by their similarity, as [`Self::search`] asks.
    fn weigh(
        &self,
        kernels: &mut Kernels,
        shard: &Shard,
        cases: &mut [Neighbourhood],
        monitor: &Monitor,
    ) -> Result<()> {
        kernels.weigh_raters(shard, cases, monitor)?;
        match shard.search.plan.scope {
            Scope::Raters => Ok(()),
            Scope::Global => kernels.weigh_others(shard, cases, monitor),
        }
    }

    /// A case's outcomes in the trial's series number `series`. There is a list for each `k`, or
    /// for each [variant](raisweep_common::ModelKind::variants), and its runs cover the grid.
    fn predict(
        &self,
        trial: &Trial,
        series: usize,
        case: Case,
        evidence: Evidence,
    ) -> Vec<Vec<Run>>;

    /// The numbers that fitting found, from which a worker rebuilds the model without fitting.
    fn parameters(&self) -> Vec<f64> {
        Vec::new()
    }

    /// For lists: the users whose ratings count toward each case's predictions. `spare` holds
    /// vectors to reuse.
    fn neighbour_sets(
        &self,
        kernels: &mut Kernels,
        shard: &Shard,
        cases: &[Case],
        spare: &mut Vec<Vec<WeightedNeighbour>>,
        monitor: &Monitor,
    ) -> Result<Vec<NeighbourSet>> {
        NeighbourSet::of_similar_users(kernels, shard, cases, spare, monitor)
    }

    /// For lists: how the neighbours' ratings become predictions for one user, given the user's
    /// training ratings and cut.
    fn predictor(&self, _user: UserId, _training: History, cut: &Cut) -> Predictor<'_> {
        Predictor::Mean(cut.mean())
    }
}

impl dyn Model + '_ {
    /// Each case's evidence from a shard's candidates. `cases` must be sorted by hidden item.
    pub fn evidence<'a>(
        &self,
        kernels: &mut Kernels,
        shard: &Shard,
        cases: Vec<Case<'a>>,
        monitor: &Monitor,
    ) -> Result<impl Iterator<Item = Evidence> + use<'a>> {
        let mut cases =
            Vec::from_iter(cases.into_iter().map(|case| Neighbourhood::new(case, shard)));
        self.weigh(kernels, shard, &mut cases, monitor)?;
        Ok(cases.into_iter().map(Neighbourhood::into_evidence))
    }
}
