//! Finished blocks, to messages and back.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{CaseOutcomes, FinishedBlock, Goal, Outcome, Rating, Reason, Run, Series};

use crate::expected::{ensure, span};
use crate::{Expected, Invalid, wire};

impl From<&FinishedBlock> for wire::FinishedBlock {
    fn from(
        FinishedBlock { scores, outcomes, ranked_cases, recommendations }: &FinishedBlock,
    ) -> Self {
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
            ranked_cases: ranked_cases.iter().map(Into::into).collect(),
            recommendations: (!recommendations.is_empty()).then(|| recommendations[..].into()),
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
            Outcome::Missing(Reason::NoInfluencer) => (wire::Reason::NoInfluencer, 0.0, 0),
            Outcome::Missing(Reason::NoNeighbour) => (wire::Reason::NoNeighbour, 0.0, 0),
        };
        Self { end: run.span.end.into(), reason: reason.into(), value, neighbours }
    }
}

impl Expected<'_> {
    /// Decodes and checks the task's finished block. Outcomes that the task doesn't want are
    /// dropped.
    pub fn block(&self, block: wire::FinishedBlock) -> Result<FinishedBlock, Invalid> {
        let wire::FinishedBlock { census, by_k, outcomes, ranked_cases, recommendations } = block;
        if let Goal::Recommend(_) = self.trial.goal {
            let recommendations = self.recommendations(recommendations.unwrap_or_default())?;
            return Ok(FinishedBlock { recommendations, ..FinishedBlock::empty(self.trial) });
        }
        let scores = self.scores(census.unwrap_or_default(), &by_k)?;
        if self.trial.plan.ranker().is_some() {
            let ranked_cases = self.kept_cases(&ranked_cases)?;
            return Ok(FinishedBlock { scores, ranked_cases, ..FinishedBlock::empty(self.trial) });
        }
        let outcomes = if self.task.keep_outcomes { &outcomes[..] } else { &[] };
        ensure(outcomes.len() == self.cases || !self.task.keep_outcomes, "number of cases")?;
        self.check_order(outcomes.iter().map(|case| case.user))?;
        let outcomes = outcomes.iter().map(|case| self.case(case)).collect::<Result<_, _>>()?;
        Ok(FinishedBlock {
            scores,
            outcomes,
            ranked_cases: Vec::new(),
            recommendations: Vec::new(),
        })
    }

    /// Checks that `users` are among the task's targets and in the same order. A user may repeat.
    pub(crate) fn check_order(&self, mut users: impl Iterator<Item = u32>) -> Result<(), Invalid> {
        let mut targets = self.task.targets.iter().peekable();
        let reach = |user| {
            while targets.next_if(|target| target.0 != user).is_some() {}
            targets.peek().is_some()
        };
        ensure(users.all(reach), "user")
    }

    /// Decodes and checks one case's outcomes. The case may be from any block of the trial.
    pub fn case(&self, case: &wire::CaseOutcomes) -> Result<CaseOutcomes, Invalid> {
        let (plan, rating) = (&self.trial.plan, Rating(case.rating));
        let bounds = plan.bounds(self.trial.scale());
        ensure(u64::from(case.item) < self.summary().items, "item")?;
        ensure((bounds.low..=bounds.high).contains(&rating), "rating")?;
        let mut rest = case.runs.iter();
        let at_k = |_| self.trial.series.iter().map(|of| self.runs(&mut rest, of)).collect();
        let runs = plan.ks.iter().map(at_k).collect::<Result<_, _>>()?;
        ensure(rest.len() == 0, "settings")?;
        Ok(CaseOutcomes { user: UserId(case.user), item: ItemId(case.item), rating, runs })
    }

    /// Decodes and checks the runs that cover `series`, and removes them from the front of `rest`.
    fn runs(
        &self,
        rest: &mut std::slice::Iter<wire::Run>,
        series: &Series,
    ) -> Result<Vec<Run>, Invalid> {
        let (bounds, mut runs, mut start) = (self.trial.bounds(), Vec::new(), 0);
        while start < series.size().into() {
            let &wire::Run { end, reason, value, neighbours } =
                rest.next().ok_or(Invalid("settings"))?;
            let outcome = match reason.try_into().map_err(|_| Invalid("reason"))? {
                wire::Reason::Predicted => {
                    let has_basis =
                        neighbours > 0 || !self.trial.model_of(series).needs_neighbours();
                    ensure(bounds.clip(value) == value && has_basis, "prediction")?;
                    Outcome::Predicted { value, neighbours }
                }
                wire::Reason::NoHistory => Outcome::Missing(Reason::NoHistory),
                wire::Reason::UnseenItem => Outcome::Missing(Reason::UnseenItem),
                wire::Reason::NoInfluencer => Outcome::Missing(Reason::NoInfluencer),
                wire::Reason::NoNeighbour => Outcome::Missing(Reason::NoNeighbour),
            };
            runs.push(Run { span: span(start, end, series.size())?, outcome });
            start = end;
        }
        Ok(runs)
    }
}
