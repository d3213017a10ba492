//! The plan of each test of a sweep. The two tests have different defaults, so a trial gets a plan
//! of its own, with only the options that bear on its test.

use std::fmt;
use std::num::NonZeroU32;

use super::choices::Tolerance;
use super::half_life::HalfLives;
use super::holdout::Holdout;
use super::model::ModelKind;
use super::option::Declaration;
use super::options::Plan;
use super::ranker::{NamedModel, Ranker};
use crate::Grid;

/// The rating test's default for `--min-ratings`, which is the paper's.
const USUAL_MIN_RATINGS: NonZeroU32 = NonZeroU32::new(10).unwrap();

/// One of a sweep's two tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestKind {
    /// Judges predicted ratings by their error.
    Rating,
    /// Judges lists of items by what the users went on to choose.
    Ranking,
}

impl TestKind {
    /// Both tests, in the order in which a sweep has them.
    pub const BOTH: [Self; 2] = [Self::Rating, Self::Ranking];

    /// The distinct tests among `tests`, in order.
    pub fn among(tests: impl Iterator<Item = Self>) -> Vec<Self> {
        let tests = Vec::from_iter(tests);
        Self::BOTH.into_iter().filter(|test| tests.contains(test)).collect()
    }

    /// The name of the file that has all of the test's results.
    pub fn csv_name(self) -> &'static str {
        match self {
            Self::Rating => "results.csv",
            Self::Ranking => "ranking.csv",
        }
    }

    /// What a message says after a flag that only this test has.
    pub fn only_for(self) -> &'static str {
        match self {
            Self::Rating => "applies only to the rating test (--model pearson)",
            Self::Ranking => "applies only to the ranking test (such as --model user-knn)",
        }
    }
}

impl fmt::Display for TestKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rating => "rating test",
            Self::Ranking => "ranking test",
        })
    }
}

impl Plan {
    /// A plan for each model that a sweep tests, if its data allows: the rating test's first, and
    /// then the ranked models' in the order named. `has_network` changes the default models.
    pub fn per_model(&self, has_network: bool) -> Vec<Self> {
        let models = self.models.as_deref().unwrap_or(match has_network {
            true => &[NamedModel::Pearson],
            false => &[NamedModel::Pearson, NamedModel::Ranker(Ranker::USER_KNN)],
        });
        let mut plans = Vec::from_iter(models.iter().map(|model| match *model {
            NamedModel::Pearson => self.for_rating_test(),
            NamedModel::Ranker(ranker) => self.for_ranker(ranker),
        }));
        plans.sort_by_key(|plan| plan.test() == TestKind::Ranking);
        plans
    }

    /// The plan of the rating test: this plan without the options of the ranking test.
    pub fn for_rating_test(&self) -> Self {
        Self { models: None, ..self.narrowed_to(TestKind::Rating) }
    }

    /// The plan of the ranking test of one model: this plan without the options of the rating test,
    /// and with the default settings filled in.
    pub fn for_ranker(&self, ranker: Ranker) -> Self {
        let (cuts, half_lives) = match (&self.cuts[..], &self.half_lives) {
            _ if self.has_only_half_lives() => (vec![Grid::full()], self.half_lives.clone()),
            ([], None) => (vec![Grid::paper()], Some(HalfLives::usual())),
            ([], Some(_)) => (vec![Grid::paper()], None),
            (cuts, given) => (cuts.to_vec(), given.clone().filter(|of| !of.values().is_empty())),
        };
        let models = Some(vec![NamedModel::Ranker(ranker)]);
        Self { cuts, half_lives, models, ..self.narrowed_to(TestKind::Ranking) }
    }

    /// The plan of the ranking test of a caller's model. It has no half-life by default, since the
    /// model must be written to fade.
    pub fn for_external_ranker(&self, name: &str) -> Self {
        let plan = self.for_ranker(Ranker::External);
        let half_lives = plan.half_lives.filter(|_| self.half_lives.is_some());
        Self { half_lives, external_name: Some(name.into()), ..plan }
    }

    /// What results call the model of a plan from [`Self::per_model`], as in `user-knn:200`, or the
    /// name that a caller gave their ranked model.
    pub fn model_name(&self) -> String {
        let built_in = self.ranker().map_or(NamedModel::Pearson, NamedModel::Ranker);
        self.external_name.clone().unwrap_or_else(|| built_in.to_string())
    }

    /// The model of a plan from [`Self::for_ranker`]. `None` for the rating test's plan.
    pub fn ranker(&self) -> Option<Ranker> {
        if let Some([NamedModel::Ranker(one)]) = self.models.as_deref() { Some(*one) } else { None }
    }

    /// The test of a plan from [`Self::per_model`].
    pub fn test(&self) -> TestKind {
        if self.ranker().is_some() { TestKind::Ranking } else { TestKind::Rating }
    }

    /// The holdout that was set, or else the default of the plan's [test](Self::test).
    pub fn holdout(&self) -> Holdout {
        self.holdout_in(self.test())
    }

    /// The `--min-ratings` that was set, or else the default of the plan's [test](Self::test).
    pub fn min_ratings(&self) -> NonZeroU32 {
        let usual = if self.ranker().is_some() { NonZeroU32::MIN } else { USUAL_MIN_RATINGS };
        self.min_ratings.unwrap_or(usual)
    }

    /// If an option is set that bears on none of `tests`, says so.
    pub fn unused_option(&self, tests: &[TestKind]) -> Option<String> {
        self.given_options().find_map(|(option, _)| {
            let reasons = tests.iter().map(|&test| self.why_unused(option, test));
            Some(format!("--{} {}", option.key, reasons.collect::<Option<Vec<_>>>()?.pop()?))
        })
    }

    /// By default, the rating test has windows only for an age limit, because most users' last
    /// ratings are themselves older than the limit.
    fn holdout_in(&self, test: TestKind) -> Holdout {
        let has_windows = test == TestKind::Ranking || self.cuts_by_age();
        let usual = || if has_windows { Holdout::rolling() } else { Holdout::LAST };
        self.holdout.clone().unwrap_or_else(usual)
    }

    fn has_only_half_lives(&self) -> bool {
        self.cuts.is_empty() && self.half_lives.as_ref().is_some_and(|of| !of.values().is_empty())
    }

    /// The same plan, with the default for each option that has no bearing on `test`.
    fn narrowed_to(&self, test: TestKind) -> Self {
        let mut plan = Self { cuts: self.cuts.clone(), ..Self::default() };
        for (option, text) in self.given_options() {
            if self.why_unused(option, test).is_none() {
                plan.set(option.key, &text).expect("the values of a checked plan read back");
            }
        }
        plan
    }

    /// Why an option has no bearing on `test`, in words that follow the flag. `None` if it has one.
    fn why_unused(&self, option: Declaration, test: TestKind) -> Option<&'static str> {
        let is_ranking = test == TestKind::Ranking;
        let is_for_test = option.models.is_none_or(|models| {
            models.iter().any(|&model| (model == ModelKind::Ranker) == is_ranking)
        });
        Some(match option.key {
            "k" if is_ranking => {
                "applies only to the rating test (--model pearson); a ranked model has its \
                 neighbours in its name, as in user-knn:50"
            }
            _ if !is_for_test && is_ranking => TestKind::Rating.only_for(),
            _ if !is_for_test => TestKind::Ranking.only_for(),
            "horizon" if matches!(self.holdout_in(test), Holdout::Last(_)) => {
                "ends windows, so it needs --holdout rolling or after:DATE"
            }
            "tolerance" if is_ranking && matches!(self.tolerance, Tolerance::Points(_)) => {
                "in rating points applies only to the rating test; write a share, as in 1%"
            }
            "controls" | "seed" | "keep-at-least" | "applies-to"
                if is_ranking && self.has_only_half_lives() =>
            {
                "needs a cut, such as --rai 60d; with only --half-life, the ranking test has none"
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn plan(options: &str) -> Plan {
        let mut plan = Plan::default();
        for (key, text) in options.split_whitespace().map(|word| word.split_once('=').unwrap()) {
            plan.set(key, text).unwrap();
        }
        plan
    }

    fn typed(plan: &Plan) -> String {
        Vec::from_iter(plan.given_entries().iter().map(|(key, text)| format!("{key}={text}")))
            .join(" ")
    }

    #[test]
    fn each_model_gets_the_options_of_its_test_and_its_plan_reads_back() {
        for (options, expected) in [
            ("", &["", "rai=paper model=user-knn:200 half-life=20%,10%,5%,2%"][..]),
            ("model=popular,pearson half-life=none", &["", "rai=paper model=popular"]),
            ("model=item-knn keep-last=5 top=3", &["keep-last=5 model=item-knn:100 top=3"]),
            (
                "half-life=30 controls=true horizon=7 tolerance=0.01 k=5",
                &[
                    "controls=true tolerance=0.01 k=5",
                    "rai=full model=user-knn:200 horizon=7d half-life=30d",
                ],
            ),
        ] {
            let plans = plan(options).per_model(false);
            assert_eq!(Vec::from_iter(plans.iter().map(typed)), expected);
            assert_eq!(plan(&typed(&plan(options))), plan(options));
            for sent in plans {
                let received = Plan::try_from(BTreeMap::from(sent.clone())).unwrap();
                assert_eq!(received.entries(), sent.entries());
                assert_eq!((received.series(), received.test()), (sent.series(), sent.test()));
            }
        }
    }

    #[test]
    fn an_option_must_bear_on_some_test() {
        use TestKind::{Ranking, Rating};
        for (options, is_used_in) in [
            ("top=5", [false, true]),
            ("scale=1..5", [true, false]),
            ("horizon=7", [false, true]),
            ("horizon=7 max-age=1y", [true, true]),
            ("tolerance=0.01", [true, false]),
            ("tolerance=2%", [true, true]),
            ("controls=true half-life=5%", [false, false]),
            ("controls=true half-life=5% rai=60", [false, true]),
        ] {
            let is_used = |test| plan(options).unused_option(&[test]).is_none();
            assert_eq!([Rating, Ranking].map(is_used), is_used_in, "{options}");
            assert_eq!(plan(options).unused_option(&[Rating, Ranking]), None, "{options}");
        }
    }
}
