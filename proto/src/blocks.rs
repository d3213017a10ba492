//! Finished blocks, to messages and back.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    CaseOutcomes, FinishedBlock, Moments, Outcome, Rating, Reason, Run, Scores, SettingScores,
};

use crate::work::{ensure, narrow, wide};
use crate::{Expected, Invalid, wire};

impl From<&FinishedBlock> for wire::FinishedBlock {
    fn from(FinishedBlock { scores, outcomes }: &FinishedBlock) -> Self {
        let moments = |of: Moments| {
            Some(wire::Moments { count: of.count, sum: wide(of.sum), squares: wide(of.squares) })
        };
        let setting = |of: &SettingScores| wire::SettingScores {
            errors: moments(of.errors),
            changes: moments(of.changes),
        };
        let case = |case: &CaseOutcomes| wire::CaseOutcomes {
            item: case.item.0,
            rating: case.rating.0,
            runs: case.runs.iter().flatten().map(Into::into).collect(),
        };
        Self {
            within_hour: scores.within_hour,
            ratings_kept: scores.ratings_kept.clone(),
            scores: scores.by_k.iter().flatten().map(setting).collect(),
            outcomes: outcomes.iter().map(case).collect(),
        }
    }
}

impl From<&Run> for wire::Run {
    fn from(run: &Run) -> Self {
        let (reason, value, neighbours) = match run.outcome {
            Outcome::Predicted { value, neighbours } => {
                (wire::Reason::Predicted, value, neighbours)
            }
            Outcome::Missing(Reason::NoHistory) => (wire::Reason::NoHistory, 0.0, 0),
            Outcome::Missing(Reason::UnseenItem) => (wire::Reason::UnseenItem, 0.0, 0),
            Outcome::Missing(Reason::NoNeighbour) => (wire::Reason::NoNeighbour, 0.0, 0),
        };
        Self { end: run.span.end.into(), reason: reason.into(), value, neighbours }
    }
}

impl Expected<'_> {
    /// The task's block, finished. Outcomes that the task doesn't want are dropped.
    pub fn block(&self, block: wire::FinishedBlock) -> Result<FinishedBlock, Invalid> {
        let wire::FinishedBlock { within_hour, ratings_kept, scores, outcomes } = block;
        let (settings, targets) = (usize::from(self.plan.grid.size()), &self.task.targets);
        let tests = targets.len() as u64;
        ensure(within_hour <= tests, "number of cases")?;
        ensure(
            ratings_kept.len() == settings && scores.len() == settings * self.plan.ks.len(),
            "settings",
        )?;
        ensure(
            ratings_kept[0] <= self.summary.ratings && ratings_kept.is_sorted_by(|a, b| a >= b),
            "ratings kept",
        )?;

        let setting = |of: &wire::SettingScores| {
            let errors = self.moments(of.errors, tests as i64)?;
            ensure(errors.sum >= 0, "scores")?;
            Ok(SettingScores { errors, changes: self.moments(of.changes, errors.count)? })
        };
        let by_k = scores.chunks(settings).map(|of_k| of_k.iter().map(setting).collect());
        let scores =
            Scores { tests, within_hour, ratings_kept, by_k: by_k.collect::<Result<_, _>>()? };
        if !self.task.keep_outcomes {
            return Ok(FinishedBlock { scores, outcomes: Vec::new() });
        }
        ensure(outcomes.len() == targets.len(), "number of cases")?;
        let outcomes = targets.iter().zip(outcomes).map(|(&user, case)| self.case(user, case));
        Ok(FinishedBlock { scores, outcomes: outcomes.collect::<Result<_, _>>()? })
    }

    /// The moments of at most `most` errors or changes.
    fn moments(&self, moments: Option<wire::Moments>, most: i64) -> Result<Moments, Invalid> {
        let wire::Moments { count, sum, squares } = moments.unwrap_or_default();
        let (sum, squares) = (narrow(sum), narrow(squares));
        let bounds = self.plan.bounds(&self.summary.scale);
        let largest = Moments::of(bounds.high.value() - bounds.low.value() + 1e-6);
        ensure((0..=most).contains(&count), "scores")?;
        ensure(sum.unsigned_abs() <= count as u128 * largest.sum as u128, "scores")?;
        ensure((0..=i128::from(count) * largest.squares).contains(&squares), "scores")?;
        Ok(Moments { count, sum, squares })
    }

    fn case(&self, user: UserId, case: wire::CaseOutcomes) -> Result<CaseOutcomes, Invalid> {
        let (bounds, rating) = (self.plan.bounds(&self.summary.scale), Rating(case.rating));
        ensure(u64::from(case.item) < self.summary.items, "item")?;
        ensure((bounds.low..=bounds.high).contains(&rating), "rating")?;
        let (size, mut start) = (u32::from(self.plan.grid.size()), 0);
        let mut run = |run: &wire::Run| {
            let wire::Run { end, value, neighbours, .. } = *run;
            let outcome = match run.reason.try_into().map_err(|_| Invalid("reason"))? {
                wire::Reason::Predicted => {
                    let is_on_scale = (bounds.low.value()..=bounds.high.value()).contains(&value);
                    ensure(is_on_scale && neighbours > 0, "prediction")?;
                    Outcome::Predicted { value, neighbours }
                }
                wire::Reason::NoHistory => Outcome::Missing(Reason::NoHistory),
                wire::Reason::UnseenItem => Outcome::Missing(Reason::UnseenItem),
                wire::Reason::NoNeighbour => Outcome::Missing(Reason::NoNeighbour),
            };
            Ok(Run { span: self.span(std::mem::replace(&mut start, end % size), end)?, outcome })
        };
        let by_k = case.runs.split_inclusive(|run| run.end == size);
        let runs: Vec<Vec<_>> =
            by_k.map(|runs| runs.iter().map(&mut run).collect()).collect::<Result<_, _>>()?;
        ensure(runs.len() == self.plan.ks.len() && start == 0, "settings")?;
        Ok(CaseOutcomes { user, item: ItemId(case.item), rating, runs })
    }
}
