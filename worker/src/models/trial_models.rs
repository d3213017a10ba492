//! The models of one trial, and how their outcomes become a finished block.

use std::sync::Arc;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    CaseOutcomes, Evidence, FinishedBlock, Goal, ModelKind, Monitor, Outcome, RankedCase, Result,
    Run, Scorer, Series, Span, Target, Trial,
};

use super::drift::{Drift, Fitting};
use super::external::External;
use super::external_lists::ExternalLists;
use super::model::Model;
use super::pearson::Pearson;
use super::predictor::Predictor;
use super::social::Social;
use crate::kernels::Kernels;
use crate::lists::neighbour_set::{Contribution, NeighbourSet};
use crate::shard::Shard;
use crate::simd::Backend;

/// What a trial's tasks need of its models. The built-in ranked models need nothing.
#[derive(Clone, Default)]
pub struct Models {
    /// The model that predicts ratings in each series.
    by_series: Vec<Arc<dyn Model>>,
    pub(crate) external_lists: Option<Arc<ExternalLists>>,
}

impl Models {
    /// Builds the trial's built-in models, and fits any parameters that they have.
    pub fn fit(trial: &Trial, backend: Backend, monitor: &Monitor) -> Result<Self> {
        Self::build(trial, |_| Fitting::Run(backend, monitor))
    }

    /// Rebuilds the trial's models from their [parameters](Self::parameters), without fitting.
    pub fn with_parameters(trial: &Trial, parameters: &[Vec<f64>]) -> Result<Self> {
        Self::build(trial, |series| {
            Fitting::Done(parameters.get(series).map_or(&[], Vec::as_slice))
        })
    }

    fn build<'a>(trial: &Trial, fitting: impl Fn(usize) -> Fitting<'a>) -> Result<Self> {
        let model = |(place, series): (usize, &Series)| -> Result<Arc<dyn Model>> {
            Ok(match trial.model_of(series) {
                ModelKind::Pearson => Arc::new(Pearson),
                ModelKind::Social | ModelKind::SocialByCategory => Arc::new(Social),
                ModelKind::Drift => Arc::new(Drift::new(trial, fitting(place))?),
                ModelKind::External => unreachable!("only its caller can fit an external model"),
                ModelKind::Ranker => unreachable!("a ranked model predicts no rating"),
            })
        };
        let series = trial.series.iter().filter(|_| trial.model != ModelKind::Ranker);
        let by_series = series.enumerate().map(model).collect::<Result<_>>()?;
        Ok(Self { by_series, external_lists: None })
    }

    /// A caller's own model, for each series of its trial.
    pub fn external(trial: &Trial, model: External) -> Self {
        let model: Arc<dyn Model> = Arc::new(model);
        Self { by_series: vec![model; trial.series.len()], external_lists: None }
    }

    /// A caller's own ranked model, given its cases in the order of their users.
    pub fn external_lists(cases: Vec<RankedCase>) -> Self {
        Self { by_series: Vec::new(), external_lists: Some(Arc::new(ExternalLists(cases))) }
    }

    /// The numbers that fitting found, for each series.
    pub fn parameters(&self) -> Vec<Vec<f64>> {
        self.by_series.iter().map(|model| model.parameters()).collect()
    }

    pub(crate) fn of_series(&self, series: usize) -> &dyn Model {
        &*self.by_series[series]
    }

    /// Prunes and indexes a range of users as candidates, once for each series.
    pub(crate) fn prepare<'a>(
        &'a self,
        trial: &'a Trial,
        users: std::ops::Range<u32>,
        pool: Option<&'a rayon::ThreadPool>,
    ) -> Result<Vec<Shard<'a>>> {
        let searches = self.by_series.iter().map(|model| model.search(trial));
        // Finding a few users' neighbours, or anybody's influencers, is faster without building an
        // index.
        let is_indexed = match trial.goal {
            Goal::Recommend(listing) => listing.is_for_many && trial.side_data.network.is_none(),
            _ => trial.model != ModelKind::External,
        };
        Shard::prepare(trial, users, searches, is_indexed, pool)
    }

    /// In a trial for lists: one user's neighbours or influencers.
    pub fn neighbours(
        &self,
        trial: &Trial,
        user: UserId,
        backend: Backend,
    ) -> Result<NeighbourSet> {
        let shard = &self.prepare(trial, 0..trial.store.summary().users as u32, None)?[0];
        let (target, kernels) = (&Target::all(trial, &[user])?[0], &mut Kernels::new(backend));
        let (cases, monitor) = ([target.any_case()], Monitor::default());
        Ok(self.by_series[0]
            .neighbour_sets(kernels, shard, &cases, &mut Vec::new(), &monitor)?
            .remove(0))
    }

    /// In a trial for lists: how a user's prediction for an item is made, and from which ratings.
    pub fn explain(
        &self,
        trial: &Trial,
        set: &NeighbourSet,
        item: ItemId,
    ) -> Result<(Predictor<'_>, Vec<Contribution>)> {
        let (model, training) =
            (&self.by_series[0], trial.split(set.user)?.unwrap_or_default().training);
        let contributions = set.contributions(trial, model.search(trial), item)?;
        Ok((model.predictor(set.user, training, &set.cut), contributions))
    }

    /// Predicts and scores a block's cases. `evidence` is merged from all shards, and ordered by
    /// target, case and series.
    pub fn finish(
        &self,
        trial: &Trial,
        targets: &[Target],
        evidence: Vec<Evidence>,
        keep_outcomes: bool,
    ) -> FinishedBlock {
        let (mut scorer, mut evidence, mut outcomes) =
            (Scorer::new(trial), evidence.into_iter(), Vec::new());
        for target in targets {
            let predict = |case| self.outcomes(trial, target, case, &mut evidence);
            let cases = Vec::from_iter((0..target.split.hidden.items.len()).map(predict));
            scorer.add(target, &cases);
            outcomes.extend(cases.into_iter().filter(|_| keep_outcomes));
        }
        FinishedBlock {
            scores: scorer.finish(),
            outcomes,
            ranked_cases: Vec::new(),
            recommendations: Vec::new(),
        }
    }

    /// The outcomes of a target's case number `case`. Takes one item from `evidence` for each
    /// series.
    fn outcomes(
        &self,
        trial: &Trial,
        target: &Target,
        case: usize,
        evidence: &mut impl Iterator<Item = Evidence>,
    ) -> CaseOutcomes {
        let mut by_k = vec![Vec::<Vec<Run>>::new(); trial.plan.ks.len()];
        for ((place, series), evidence) in trial.series.iter().enumerate().zip(evidence) {
            let predicted =
                self.by_series[place].predict(trial, place, target.case(case, place), evidence);
            match series {
                Series::Cuts(_) | Series::Fades(_) => {
                    by_k.iter_mut().zip(predicted).for_each(|(at_k, runs)| at_k.push(runs))
                }
                Series::Rival(_) => {
                    for at_k in &mut by_k {
                        let rivals = predicted.iter().map(|runs| runs[0].outcome);
                        at_k.push(one_run_each([at_k[0][0].outcome].into_iter().chain(rivals)));
                    }
                }
            }
        }
        let hidden = target.split.hidden;
        let (item, rating) = (hidden.items[case], trial.scale().rating(hidden.levels[case]));
        CaseOutcomes { user: target.user, item, rating, runs: by_k }
    }
}

fn one_run_each(outcomes: impl Iterator<Item = Outcome>) -> Vec<Run> {
    outcomes.zip(0..).map(|(outcome, at)| Run { span: Span::only(at), outcome }).collect()
}
