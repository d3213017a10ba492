//! What a table comes down to.

use crate::{Effect, Row, Table};

/// The answer for one dataset and `k`. Ties go to the mildest setting.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verdict<'a> {
    /// The `better` setting that lowers the error most.
    pub recommended: Option<&'a Row>,
    /// The `harmless` setting that removes the most ratings, if it removes any.
    pub harmless: Option<&'a Row>,
}

impl Table {
    /// The table's verdict.
    pub fn verdict(&self) -> Verdict<'_> {
        let with = |effect| {
            self.rows.iter().filter(move |row| row.comparison.is_some_and(|c| c.effect == effect))
        };
        let change = |row: &Row| row.comparison.and_then(|c| c.delta_mae).unwrap_or(0.0);
        let removes_some = |row: &&Row| row.ratings_kept < self.full().ratings_kept;
        Verdict {
            recommended: with(Effect::Better).min_by(|a, b| change(a).total_cmp(&change(b))),
            harmless: with(Effect::Harmless)
                .filter(removes_some)
                .min_by_key(|row| row.ratings_kept),
        }
    }
}

#[cfg(test)]
mod tests {
    use raisweep_common::{Moments, Plan, Scores, SettingScores};

    use super::*;

    /// Of 1,000 cases, which `full` predicts with an error of 1: a setting's ratings kept, its cases
    /// predicted, and the mean and spread of their changes.
    fn table(settings: &[(u64, usize, f64, f64)]) -> Table {
        let plan =
            Plan { grid: format!("1..{}:1", settings.len()).parse().unwrap(), ..Plan::default() };
        let mut scores = Scores {
            tests: 1_000,
            ratings_kept: vec![],
            by_k: vec![vec![]],
            ..Scores::empty(&plan)
        };
        for &(kept, predicted, mean, spread) in [(100, 1_000, 0.0, 0.0)].iter().chain(settings) {
            let mut own = SettingScores::default();
            for change in [mean - spread, mean + spread].into_iter().cycle().take(predicted) {
                own += SettingScores {
                    errors: Moments::of(1.0 + change),
                    changes: Moments::of(change),
                };
            }
            scores.ratings_kept.push(kept);
            scores.by_k[0].push(own);
        }
        Table::all(&plan, &scores).remove(0)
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
