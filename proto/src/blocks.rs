//! Finished blocks, to messages and back.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{CaseOutcomes, FinishedBlock, Grid, Outcome, Rating, Reason, Run};

use crate::work::{ensure, span};
use crate::{Expected, Invalid, wire};

impl From<&FinishedBlock> for wire::FinishedBlock {
    fn from(FinishedBlock { scores, outcomes }: &FinishedBlock) -> Self {
        let case = |case: &CaseOutcomes| wire::CaseOutcomes {
            user: case.user.0,
            item: case.item.0,
            rating: case.rating.0,
            runs: case.runs.iter().flatten().flatten().map(Into::into).collect(),
        };
        Self {
            census: Some((&scores.census).into()),
            by_k: scores.by_k.iter().map(Into::into).collect(),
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
        let wire::FinishedBlock { census, by_k, outcomes } = block;
        let scores = self.scores(census.unwrap_or_default(), &by_k)?;
        if !self.task.keep_outcomes {
            return Ok(FinishedBlock { scores, outcomes: Vec::new() });
        }
        ensure(outcomes.len() == self.cases, "number of cases")?;
        let mut targets = self.task.targets.iter();
        let mut by_user = outcomes.chunk_by(|a, b| a.user == b.user);
        ensure(by_user.all(|cases| targets.any(|user| user.0 == cases[0].user)), "user")?;
        let outcomes = outcomes.iter().map(|case| self.case(case));
        Ok(FinishedBlock { scores, outcomes: outcomes.collect::<Result<_, _>>()? })
    }

    fn case(&self, case: &wire::CaseOutcomes) -> Result<CaseOutcomes, Invalid> {
        let (plan, rating) = (&self.trial.plan, Rating(case.rating));
        let bounds = plan.bounds(&self.summary().scale);
        ensure(u64::from(case.item) < self.summary().items, "item")?;
        ensure((bounds.low..=bounds.high).contains(&rating), "rating")?;
        let mut rest = case.runs.iter();
        let at_k = |_| self.trial.grids.iter().map(|grid| self.runs(&mut rest, grid)).collect();
        let runs = plan.ks.iter().map(at_k).collect::<Result<_, _>>()?;
        ensure(rest.len() == 0, "settings")?;
        Ok(CaseOutcomes { user: UserId(case.user), item: ItemId(case.item), rating, runs })
    }

    /// Takes the runs that cover a grid.
    fn runs(
        &self,
        rest: &mut std::slice::Iter<wire::Run>,
        grid: &Grid,
    ) -> Result<Vec<Run>, Invalid> {
        let (bounds, mut runs, mut start) = (self.trial.bounds, Vec::new(), 0);
        while start < grid.size().into() {
            let &wire::Run { end, reason, value, neighbours } =
                rest.next().ok_or(Invalid("settings"))?;
            let outcome = match reason.try_into().map_err(|_| Invalid("reason"))? {
                wire::Reason::Predicted => {
                    let is_on_scale = (bounds.low.value()..=bounds.high.value()).contains(&value);
                    ensure(is_on_scale && neighbours > 0, "prediction")?;
                    Outcome::Predicted { value, neighbours }
                }
                wire::Reason::NoHistory => Outcome::Missing(Reason::NoHistory),
                wire::Reason::UnseenItem => Outcome::Missing(Reason::UnseenItem),
                wire::Reason::NoNeighbour => Outcome::Missing(Reason::NoNeighbour),
            };
            runs.push(Run { span: span(std::mem::replace(&mut start, end), end, grid)?, outcome });
        }
        Ok(runs)
    }
}
