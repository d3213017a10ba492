//! What a table comes down to.

use std::cmp::Reverse;

use raisweep_common::{Kind, Setting};

use crate::results::{Effect, ResultTable, Row};

/// The answer for one dataset and `k`. Ties go to the mildest setting. With validation, only the
/// chosen setting can be named.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verdict<'a> {
    /// The `better` setting that lowers the error most.
    pub recommended: Option<&'a Row>,
    /// The `harmless` setting that removes the most ratings, if it removes any.
    pub harmless: Option<&'a Row>,
}

impl ResultTable {
    /// The table's verdict.
    pub fn verdict(&self) -> Verdict<'_> {
        let with = |effect| {
            let named =
                self.cuts().filter(|row| !self.is_validated || self.chosen == Some(row.setting));
            named.filter(move |row| row.comparison.is_some_and(|c| c.effect == effect))
        };
        let removes_some = |row: &&Row| row.ratings_kept < self.full().ratings_kept;
        Verdict {
            recommended: lowest(with(Effect::Better)),
            harmless: with(Effect::Harmless)
                .filter(removes_some)
                .min_by_key(|row| row.ratings_kept),
        }
    }

    /// The rows of the settings that one could use: neither the baseline, nor a control, nor
    /// another predictor.
    pub fn cuts(&self) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(|row| row.setting.kind().is_some_and(|kind| Kind::CUTS.contains(&kind)))
    }

    /// The rows of `drift` and `drift-untimed`, if they were tried.
    pub fn drift(&self) -> Option<[&Row; 2]> {
        let row = |setting| self.rows.iter().find(|row| row.setting == setting);
        Some([row(Setting::Drift)?, row(Setting::UntimedDrift)?])
    }

    /// The row of the setting that validation chose.
    pub fn chosen_row(&self) -> Option<&Row> {
        self.rows.iter().find(|row| Some(row.setting) == self.chosen)
    }

    /// Of the cuts that keep coverage, of one kind or of any, the one with the lowest change in
    /// MAE.
    pub fn lowest(&self, kind: Option<Kind>) -> Option<&Row> {
        let of_kind = self.cuts().filter(|row| kind.is_none() || row.setting.kind() == kind);
        lowest(of_kind.filter(|row| row.keeps_coverage(self.full())))
    }
}

fn lowest<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<&'a Row> {
    let keyed = rows.filter_map(|row| Some((row.delta_mae()?, Reverse(row.ratings_kept), row)));
    keyed.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(.., row)| row)
}

#[cfg(test)]
mod tests {
    use raisweep_common::{Census, Moments, Paired, Plan, Scores, ScoresAtK, SettingScores};

    use super::*;

    /// Of 1,000 cases, which `full` predicts with an error of 1: a setting's ratings kept, its
    /// cases predicted, and the mean and spread of their changes.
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
        let grids = vec![[(100, 1_000, 0.0, 0.0)].iter().chain(settings).map(setting).collect()];
        let by_k = vec![ScoresAtK { by_pause: Default::default(), grids }];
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
    fn ties_go_to_the_mildest_setting() {
        let (good, best, same) =
            ((90, 1_000, -0.1, 0.1), (80, 1_000, -0.2, 0.1), (70, 1_000, 0.0, 0.0));
        let table = table(&[good, best, best, same, same]);
        let expected =
            Verdict { recommended: Some(&table.rows[2]), harmless: Some(&table.rows[4]) };
        assert_eq!(table.verdict(), expected);
    }

    #[test]
    fn a_setting_that_removes_nothing_is_not_named() {
        assert_eq!(
            table(&[(100, 1_000, 0.0, 0.0)]).verdict(),
            Verdict { recommended: None, harmless: None }
        );
    }
}
