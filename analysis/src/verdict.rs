//! The verdict: which of the settings in a table to use, if any.

use std::cmp::Reverse;

use raisweep_common::{Kind, ModelVariant, Treatment};

use crate::results::ResultTable;
use crate::row::{Effect, Row};

/// The answer for one dataset, at one `k` or under one ranked model. Ties go to the mildest setting.
/// With validation, only the chosen settings can be named.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verdict<'a> {
    /// The `better` cut that improves the score most.
    pub recommended: Option<&'a Row>,
    /// The `harmless` cut that removes the most ratings, if it removes any. In the ranking test, a
    /// `better` cut counts too.
    pub harmless: Option<&'a Row>,
    /// The `better` half-life that improves the score most.
    pub half_life: Option<&'a Row>,
}

impl ResultTable {
    /// The table's verdict.
    pub fn verdict(&self) -> Verdict<'_> {
        let chosen = [self.chosen, self.chosen_half_life];
        let has = |row: &Row, effect| {
            row.effect() == Some(effect)
                && (!self.is_validated || chosen.contains(&Some(row.setting)))
        };
        let is_better = |row: &&Row| has(row, Effect::Better);
        let does_no_harm =
            |row: &&Row| has(row, Effect::Harmless) || (self.is_ranking() && is_better(row));
        let removing = self.cuts().filter(|row| self.removes_some(row));
        Verdict {
            recommended: self.highest_gain(self.cuts().filter(is_better)),
            harmless: removing.filter(does_no_harm).min_by_key(|row| row.ratings_kept),
            half_life: self.highest_gain(self.half_lives().filter(is_better)),
        }
    }

    /// The rows of the half-lives.
    pub fn half_lives(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| matches!(row.setting, Treatment::Fade(_)))
    }

    /// The half-life that gains most.
    pub fn best_half_life(&self) -> Option<&Row> {
        self.highest_gain(self.half_lives())
    }

    /// The half-life to show where there is room for just one: the one that the verdict names or
    /// validation chose, or else the best.
    pub fn leading_half_life(&self) -> Option<&Row> {
        let chosen = self.chosen_half_life.and_then(|setting| self.row(setting));
        self.verdict().half_life.or(chosen).or(self.best_half_life())
    }

    /// The rows of the cuts that one could use: neither the baseline, nor a control, nor a
    /// half-life, nor another predictor.
    pub fn cuts(&self) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(|row| row.setting.kind().is_some_and(|kind| Kind::CUTS.contains(&kind)))
    }

    /// The rows of `drift` and `drift-untimed`, if they were tried.
    pub fn drift(&self) -> Option<[&Row; 2]> {
        let row = |variant| self.row(Treatment::Rival(variant));
        Some([row(ModelVariant::Drift)?, row(ModelVariant::UntimedDrift)?])
    }

    /// The row of the cut that validation chose.
    pub fn chosen_row(&self) -> Option<&Row> {
        self.row(self.chosen?)
    }

    /// The cut that gains most among those that keep coverage, of one kind or of any.
    pub fn best(&self, kind: Option<Kind>) -> Option<&Row> {
        let of_kind = self.cuts().filter(|row| kind.is_none() || row.setting.kind() == kind);
        self.highest_gain(of_kind.filter(|row| row.keeps_coverage(self.full())))
    }

    /// The cut to show where there is room for just one: the one that the verdict names or
    /// validation chose, or else the best that removes any rating, if possible keeping coverage.
    pub fn leading_cut(&self) -> Option<&Row> {
        let Verdict { recommended, harmless, .. } = self.verdict();
        let removing = || self.cuts().filter(|row| self.removes_some(row));
        let covering = removing().filter(|row| row.keeps_coverage(self.full()));
        let best = self.highest_gain(covering).or_else(|| self.highest_gain(removing()));
        recommended.or(harmless).or(self.chosen_row()).or(best).or(self.cuts().next())
    }

    /// Whether the row's setting keeps fewer ratings than the full history.
    pub fn removes_some(&self, row: &Row) -> bool {
        row.ratings_kept < self.full().ratings_kept
    }

    /// The row with the best paired change. Ties go to the row that keeps more ratings, and then to
    /// the earlier row.
    fn highest_gain<'a>(&self, rows: impl Iterator<Item = &'a Row>) -> Option<&'a Row> {
        let loss = |row: &Row| Some(-self.metric.gain(row.delta()?));
        let keyed = rows.filter_map(|row| Some((loss(row)?, Reverse(row.ratings_kept), row)));
        keyed.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(.., row)| row)
    }
}

#[cfg(test)]
mod tests {
    use raisweep_common::{Census, Moments, Paired, Plan, Scores, ScoresAtK, SettingScores};

    use super::*;

    /// Scores for 1,000 cases, on each of which `full` has the value 1. Each setting is given by
    /// its ratings kept, its cases predicted, and the mean and spread of their changes.
    fn scores(settings: &[(i64, usize, f64, f64)]) -> (Plan, Scores) {
        let mut plan = Plan::default();
        plan.set("rai", &format!("1..{}:1", settings.len())).unwrap();
        let setting = |&(ratings_kept, predicted, mean, spread): &(i64, usize, f64, f64)| {
            let mut own = SettingScores { ratings_kept, ..SettingScores::default() };
            for change in [mean - spread, mean + spread].into_iter().cycle().take(predicted) {
                own.errors += Moments::of(1.0 + change);
                own.cut += Paired { cases: 1, users: Moments::of(change) };
            }
            own
        };
        let by_series =
            vec![[(100, 1_000, 0.0, 0.0)].iter().chain(settings).map(setting).collect()];
        let by_k = vec![ScoresAtK { by_pause: Default::default(), by_series, lists: Vec::new() }];
        (plan, Scores { census: Census { tests: 1_000, ..Census::default() }, by_k })
    }

    fn table(settings: &[(i64, usize, f64, f64)]) -> ResultTable {
        let (plan, scores) = scores(settings);
        ResultTable::all(&plan, &scores, None).remove(0)
    }

    #[test]
    fn validation_chooses_without_a_test_and_its_choice_is_tested_alone() {
        // The second's p is .035, which Holm's correction doubles.
        let (plan, test) =
            scores(&[(90, 1_000, -0.5, 0.1), (80, 1_000, -0.02, 0.3), (70, 1_000, 0.0, 0.1)]);
        for (third, recommended) in [((70, 948, -0.9, 0.1), Some(2)), ((70, 950, -0.9, 0.1), None)]
        {
            let (_, inner) = scores(&[(90, 1_000, 0.1, 0.1), (80, 1_000, -0.001, 0.9), third]);
            let table = ResultTable::all(&plan, &test, Some(&inner)).remove(0);
            assert_eq!(table.chosen, Some(table.rows[recommended.unwrap_or(3)].setting));
            assert_eq!(table.verdict().recommended, recommended.map(|at| &table.rows[at]));
            assert_eq!(table.rows[2].comparison.unwrap().change.shown(), None);
        }
    }

    #[test]
    fn the_first_effect_that_holds_is_given() {
        for (setting, effect, applicable) in [
            ((90, 950, -0.1, 0.1), Effect::Better, true),
            ((90, 948, -0.1, 0.1), Effect::Harmful, false),
            ((90, 990, 0.005, 0.01), Effect::Harmless, false),
            ((90, 988, 0.005, 0.01), Effect::Harmful, false),
            ((90, 1_000, 0.01, 0.0), Effect::Harmless, false),
            ((90, 1_000, 0.011, 0.0), Effect::Undecided, false),
            ((90, 1_000, -0.001, 0.9), Effect::Undecided, true),
            ((90, 1_000, 0.1, 0.1), Effect::Harmful, false),
            ((90, 0, 0.0, 0.0), Effect::Harmful, false),
        ] {
            let found = table(&[setting]).rows[1].comparison.unwrap();
            assert_eq!((found.effect, found.applicable), (effect, applicable), "{setting:?}");
        }
    }

    #[test]
    fn the_leading_cut_removes_something_and_keeps_coverage_if_it_can() {
        let (idle, worse, sparse) =
            ((100, 1_000, 0.0, 0.0), (90, 1_000, 0.1, 0.1), (80, 500, 0.05, 0.1));
        for (settings, at) in [(&[idle, worse, sparse][..], 2), (&[idle, sparse], 2), (&[idle], 1)]
        {
            let table = table(settings);
            assert_eq!(table.leading_cut(), Some(&table.rows[at]));
        }
    }

    #[test]
    fn ties_go_to_the_mildest_setting() {
        let (good, best, same) =
            ((90, 1_000, -0.1, 0.1), (80, 1_000, -0.2, 0.1), (70, 1_000, 0.0, 0.0));
        let table = table(&[good, best, best, same, same]);
        let expected = Verdict {
            recommended: Some(&table.rows[2]),
            harmless: Some(&table.rows[4]),
            half_life: None,
        };
        assert_eq!(table.verdict(), expected);
    }

    #[test]
    fn a_setting_that_removes_nothing_is_not_named() {
        assert_eq!(
            table(&[(100, 1_000, 0.0, 0.0)]).verdict(),
            Verdict { recommended: None, harmless: None, half_life: None }
        );
    }
}
