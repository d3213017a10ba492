//! What a sweep and a list need of a model.

use raisweep_common::store::{History, UserId};
use raisweep_common::{Case, Cut, Evidence, Monitor, Result, Run, Trial};

use super::predictor::Predictor;
use crate::kernels::Kernels;
use crate::lists::neighbour_set::NeighbourSet;
use crate::neighbourhood::Neighbourhood;
use crate::shard::{Search, Shard};
use crate::weighted_neighbour::WeightedNeighbour;

/// A way to predict ratings, ready for one trial.
///
/// A test has two steps, so that the candidates can be split into shards. [`Self::weigh`] adds one
/// shard's evidence to each case, and [`Self::predict`] reads the evidence of all shards.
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
        kernels.weigh_raters(shard, cases, monitor)
    }

    /// Whether users who didn't rate an item can push its raters out of the best `k`.
    fn weighs_others(&self, _trial: &Trial) -> bool {
        false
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
