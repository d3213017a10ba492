//! The ranking test's cases, to messages and back.

use raisweep_common::store::UserId;
use raisweep_common::{ListQuality, RankedCase};

use crate::expected::{ensure, span};
use crate::{Expected, Invalid, wire};

impl From<&RankedCase> for wire::RankedCase {
    fn from(case: &RankedCase) -> Self {
        let mut hits = Vec::new();
        for (series, runs) in (0..).zip(&case.runs) {
            for &(span, ListQuality { ndcg, recall, .. }) in runs.iter().filter(|run| run.1.is_hit)
            {
                let (start, end) = (span.start.into(), span.end.into());
                hits.push(wire::Hit { series, start, end, ndcg, recall });
            }
        }
        Self { user: case.user.0, hits }
    }
}

impl Expected<'_> {
    /// Decodes and checks a finished block's cases. They are dropped if the task doesn't want them.
    pub(crate) fn kept_cases(
        &self,
        cases: &[wire::RankedCase],
    ) -> Result<Vec<RankedCase>, Invalid> {
        let mut cases =
            if self.task.keep_outcomes { self.ranked_cases(cases)? } else { Vec::new() };
        cases.iter_mut().for_each(|case| case.fill_gaps(&self.trial.series));
        Ok(cases)
    }

    /// Decodes and checks the cases' runs in the task's band.
    pub(crate) fn band(&self, cases: &[wire::RankedCase]) -> Result<Vec<RankedCase>, Invalid> {
        let (band, grids) = (self.task.band.ok_or(Invalid("band"))?, self.trial.grids().count());
        let is_in_band = |hit: &wire::Hit| match hit.series as usize {
            series if series >= grids => band.is_first(),
            series => {
                let (start, end) = (band.span.start.into(), band.span.end.into());
                series == band.series && hit.start >= start && hit.end <= end
            }
        };
        ensure(cases.iter().flat_map(|case| &case.hits).all(is_in_band), "band")?;
        self.ranked_cases(cases)
    }

    fn ranked_cases(&self, cases: &[wire::RankedCase]) -> Result<Vec<RankedCase>, Invalid> {
        let users = cases.iter().map(|case| UserId(case.user));
        ensure(users.eq(self.task.targets.iter().copied()), "number of cases")?;
        let case = |case: &wire::RankedCase| {
            let is_in_order =
                |a: &wire::Hit, b: &wire::Hit| (a.series, a.end) <= (b.series, b.start);
            ensure(case.hits.is_sorted_by(is_in_order), "settings")?;
            let mut runs = vec![Vec::new(); self.trial.series.len()];
            for &wire::Hit { series, start, end, ndcg, recall } in &case.hits {
                let size =
                    self.trial.series.get(series as usize).ok_or(Invalid("settings"))?.size();
                ensure(ndcg.max(recall) <= ListQuality::ONE, "scores")?;
                let quality = ListQuality { ndcg, recall, is_hit: true };
                runs[series as usize].push((span(start, end, size)?, quality));
            }
            Ok(RankedCase { user: UserId(case.user), runs })
        };
        cases.iter().map(case).collect()
    }
}
