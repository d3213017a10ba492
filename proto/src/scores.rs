//! Scores, to messages and back. Paired changes without a case are left out of a message.

use raisweep_common::{
    ByLength, Census, GroupScores, ListScores, Metric, Moments, Paired, ReasonCounts, Scores,
    ScoresAtK, Series, SettingScores,
};

use crate::expected::ensure;
use crate::wide::{narrow, wide};
use crate::{Expected, Invalid, wire};

impl From<&Census> for wire::Census {
    fn from(&Census { users, ratings, tests, pauses, gaps }: &Census) -> Self {
        Self { users, ratings, tests, pauses: pauses.into(), gaps: gaps.into() }
    }
}

impl From<&ScoresAtK> for wire::ScoresAtK {
    fn from(scores: &ScoresAtK) -> Self {
        let moments = |of: Moments| wire::Moments {
            count: of.count,
            sum: wide(of.sum),
            squares: wide(of.squares),
        };
        let paired = |Paired { cases, users }| {
            (cases > 0).then(|| wire::Paired { cases, users: Some(moments(users)) })
        };
        let setting = |of: &SettingScores| {
            let ReasonCounts([no_history, unseen_item, no_influencer]) = of.missing;
            wire::SettingScores {
                ratings_kept: of.ratings_kept,
                no_history,
                unseen_item,
                no_influencer,
                errors: Some(moments(of.errors)),
                cut: paired(of.cut),
                uncut: paired(of.uncut),
                control: paired(of.control),
            }
        };
        let group = |GroupScores { baseline, changes }| wire::GroupScores {
            baseline: Some(moments(baseline)),
            changes: paired(changes),
        };
        let list = |of: &ListScores| wire::ListScores {
            recall: Some(moments(of.recall)),
            hit_rate: Some(moments(of.hit_rate)),
            cut_baseline: Some(moments(of.cut_baseline)),
            by_length: of.by_length.groups().map(group).into(),
        };
        Self {
            lists: scores.lists.iter().flatten().map(list).collect(),
            by_pause: scores.by_pause.map(moments).into(),
            settings: scores.by_series.iter().flatten().map(setting).collect(),
        }
    }
}

impl Expected<'_> {
    pub(crate) fn scores(
        &self,
        census: wire::Census,
        by_k: &[wire::ScoresAtK],
    ) -> Result<Scores, Invalid> {
        let wire::Census { users, ratings, tests, pauses, gaps } = census;
        let is_possible = |&count: &u64| count <= self.summary().rows();
        ensure(tests == self.cases as u64 && users <= tests, "number of cases")?;
        ensure(pauses.iter().chain(&gaps).chain([&ratings]).all(is_possible), "census")?;
        let [pauses, gaps] =
            [pauses, gaps].map(|bins| bins.try_into().map_err(|_| Invalid("census")));
        ensure(by_k.len() == self.trial.plan.ks.len(), "settings")?;
        Ok(Scores {
            census: Census { users, ratings, tests, pauses: pauses?, gaps: gaps? },
            by_k: by_k.iter().map(|scores| self.at_k(scores)).collect::<Result<_, _>>()?,
        })
    }

    fn at_k(&self, scores: &wire::ScoresAtK) -> Result<ScoresAtK, Invalid> {
        let mut rest = &scores.settings[..];
        let of_series = |series: &Series| {
            let settings = rest.split_off(..series.size().into()).ok_or(Invalid("settings"))?;
            ensure(settings.is_sorted_by(|a, b| a.ratings_kept >= b.ratings_kept), "ratings kept")?;
            settings.iter().map(|setting| self.setting(setting)).collect()
        };
        let by_series = self.trial.series.iter().map(of_series).collect::<Result<_, _>>()?;
        ensure(rest.is_empty(), "settings")?;
        let by_pause = scores.by_pause.iter().map(|&of| self.moments(Some(of), self.cases as i64));
        let by_pause = by_pause.collect::<Result<Vec<_>, _>>()?;
        Ok(ScoresAtK {
            by_pause: by_pause.try_into().map_err(|_| Invalid("pauses"))?,
            by_series,
            lists: self.lists(&scores.lists)?,
        })
    }

    fn lists(&self, lists: &[wire::ListScores]) -> Result<Vec<Vec<ListScores>>, Invalid> {
        let cases = self.cases as i64;
        let list = |of: &wire::ListScores| {
            let group = |at: usize| {
                let &wire::GroupScores { baseline, changes } =
                    of.by_length.get(at).ok_or(Invalid("scores"))?;
                Ok(GroupScores {
                    baseline: self.moments(baseline, cases)?,
                    changes: self.paired(changes, cases)?,
                })
            };
            Ok(ListScores {
                recall: self.moments(of.recall, cases)?,
                hit_rate: self.moments(of.hit_rate, cases)?,
                cut_baseline: self.moments(of.cut_baseline, cases)?,
                by_length: ByLength(group(0)?, group(1)?, group(2)?),
            })
        };
        let mut rest = lists;
        let of_series = |series: &Series| {
            let settings = rest.split_off(..series.size().into()).ok_or(Invalid("settings"))?;
            settings.iter().map(list).collect()
        };
        let is_ranked = self.trial.plan.ranker().is_some();
        self.trial.series.iter().filter(|_| is_ranked).map(of_series).collect()
    }

    /// Decodes paired changes, and checks that they could be those of at most `most` cases.
    fn paired(&self, of: Option<wire::Paired>, most: i64) -> Result<Paired, Invalid> {
        let wire::Paired { cases, users } = of.unwrap_or_default();
        ensure((0..=most).contains(&cases), "scores")?;
        Ok(Paired { cases, users: self.moments(users, cases)? })
    }

    fn setting(&self, of: &wire::SettingScores) -> Result<SettingScores, Invalid> {
        let ratings_kept = of.ratings_kept;
        ensure((0..=self.summary().ratings as i64).contains(&ratings_kept), "ratings kept")?;
        let errors = self.moments(of.errors, self.cases as i64)?;
        let missing = ReasonCounts([of.no_history, of.unseen_item, of.no_influencer]);
        ensure(errors.sum >= 0 && missing.fit_within(self.cases as i64 - errors.count), "scores")?;
        let paired = |of| self.paired(of, errors.count);
        let (cut, uncut, control) = (paired(of.cut)?, paired(of.uncut)?, paired(of.control)?);
        Ok(SettingScores { ratings_kept, missing, errors, cut, uncut, control })
    }

    /// Decodes moments, and checks that they could be those of at most `most` errors or changes.
    fn moments(&self, moments: Option<wire::Moments>, most: i64) -> Result<Moments, Invalid> {
        let wire::Moments { count, sum, squares } = moments.unwrap_or_default();
        let (sum, squares) = (narrow(sum), narrow(squares));
        let plan = &self.trial.plan;
        let error = || Metric::MAE.largest(plan.bounds(self.trial.scale()));
        let largest = Moments::of(if plan.ranker().is_some() { 1.0 } else { error() + 1e-6 });
        ensure((0..=most).contains(&count), "scores")?;
        ensure(sum.unsigned_abs() <= count as u128 * largest.sum as u128, "scores")?;
        ensure((0..=i128::from(count) * largest.squares).contains(&squares), "scores")?;
        Ok(Moments { count, sum, squares })
    }
}
