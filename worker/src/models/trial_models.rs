//! The models of one trial, and how their outcomes become a finished block.

use std::sync::{Arc, OnceLock};

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    CaseOutcomes, Evidence, FinishedBlock, ModelKind, Monitor, Outcome, RankedCase, Result, Run,
    Scorer, Series, Span, Target, Trial,
};

use super::drift::Drift;
use super::external::External;
use super::external_lists::ExternalLists;
use super::model::Model;
use super::pearson::Pearson;
use super::predictor::Predictor;
use super::social::Social;
use crate::footprint::can_be_sharded;
use crate::kernels::Kernels;
use crate::lists::neighbour_set::{Contribution, NeighbourSet};
use crate::shard::Shard;
use crate::simd::Backend;

/// What a trial's tasks need of its models. The built-in ranked models need nothing, and the others
/// are built when a task first needs them.
#[derive(Clone, Default)]
pub struct Models {
    /// The model that predicts ratings in each series.
    by_series: OnceLock<Vec<Arc<dyn Model>>>,
    /// The drift predictor, which is among those too.
    drift: OnceLock<Arc<Drift>>,
    pub(crate) external_lists: Option<Arc<ExternalLists>>,
}

impl Models {
    /// Builds the trial's built-in models, in parallel, unless they are there.
    pub(crate) fn build(&self, trial: &Trial) -> Result<()> {
        if self.by_series.get().is_some() {
            return Ok(());
        }
        let model = |series: &Series| -> Result<Arc<dyn Model>> {
            Ok(match trial.model_of(series) {
                ModelKind::Pearson => Arc::new(Pearson),
                ModelKind::Social | ModelKind::SocialByCategory => Arc::new(Social),
                ModelKind::Drift => {
                    let drift = Arc::new(Drift::new(trial)?);
                    self.drift.get_or_init(|| drift).clone()
                }
                ModelKind::External => unreachable!("only its caller can fit an external model"),
                ModelKind::Ranker => unreachable!("a ranked model predicts no rating"),
            })
        };
        let series = trial.series.iter().filter(|_| trial.model != ModelKind::Ranker);
        let built = series.map(model).collect::<Result<_>>()?;
        self.by_series.get_or_init(|| built);
        Ok(())
    }

    /// The one model of a trial that is [for a fit](Trial::is_for_fit).
    pub(crate) fn of_drift(drift: Drift) -> Self {
        let drift = Arc::new(drift);
        let by_series: Vec<Arc<dyn Model>> = vec![drift.clone()];
        Self { by_series: by_series.into(), drift: drift.into(), external_lists: None }
    }

    /// A caller's own model, for each series of its trial.
    pub fn external(trial: &Trial, model: External) -> Self {
        let model: Arc<dyn Model> = Arc::new(model);
        Self { by_series: vec![model; trial.series.len()].into(), ..Self::default() }
    }

    /// A caller's own ranked model, given its cases in the order of their users.
    pub fn external_lists(cases: Vec<RankedCase>) -> Self {
        Self { external_lists: Some(Arc::new(ExternalLists(cases))), ..Self::default() }
    }

    pub(crate) fn of_series(&self, series: usize) -> &dyn Model {
        &*self.by_series.get().expect("the models are built")[series]
    }

    /// The drift predictor, if the trial has it and the models are built.
    pub(crate) fn drift(&self) -> Option<&Drift> {
        self.drift.get().map(Arc::as_ref)
    }

    /// Prunes a range of users as candidates, once for each series, and indexes them if that pays.
    pub(crate) fn prepare<'a>(
        &'a self,
        trial: &'a Trial,
        users: std::ops::Range<u32>,
        pool: Option<&'a rayon::ThreadPool>,
    ) -> Result<Vec<Shard<'a>>> {
        let searches = (0..trial.series.len()).map(|at| self.of_series(at).search(trial));
        Shard::prepare(trial, users, searches, can_be_sharded(trial), pool)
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
        Ok(self
            .of_series(0)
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
            (self.of_series(0), trial.split(set.user)?.unwrap_or_default().training);
        let contributions = set.contributions(trial, model.search(trial), item)?;
        Ok((model.predictor(set.user, training, &set.cut), contributions))
    }

    /// Predicts and scores some targets' cases. Each target's `evidence` is by case and series.
    pub(crate) fn finish(
        &self,
        trial: &Trial,
        targets: &[Target],
        evidence: Vec<Vec<Evidence>>,
        keep_outcomes: bool,
    ) -> FinishedBlock {
        let (mut scorer, mut outcomes) = (Scorer::new(trial), Vec::new());
        for (target, evidence) in targets.iter().zip(evidence) {
            let evidence = &mut evidence.into_iter();
            let predict = |case| self.outcomes(trial, target, case, evidence);
            let cases = Vec::from_iter((0..target.case_count()).map(predict));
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
                self.of_series(place).predict(trial, place, target.case(case, place), evidence);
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
