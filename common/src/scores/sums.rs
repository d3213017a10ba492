//! Predictions reduced to counts and integer sums.

use derive_more::{Add, AddAssign, SubAssign};

use crate::{GAP_BINS, Moments, ReasonCounts, Series, Trial};

/// Changes in absolute error, or in NDCG, against a baseline, on the cases that both predict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Add, AddAssign, SubAssign)]
pub struct Paired {
    /// The number of cases that both predict.
    pub cases: i64,
    /// The moments of each user's mean change. Tests use these means, because one user's cases
    /// aren't independent.
    pub users: Moments,
}

/// The scores of one setting at one `k`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, AddAssign)]
pub struct SettingScores {
    /// The training ratings that stay. The ranking test counts every row.
    pub ratings_kept: i64,
    /// The cases without a prediction.
    pub missing: ReasonCounts,
    /// The absolute errors of the predicted cases. In the ranking test, the NDCG of every case.
    pub errors: Moments,
    /// The changes from `full`, for the users who lost ratings.
    pub cut: Paired,
    /// The changes from `full`, for the users who lost no rating.
    pub uncut: Paired,
    /// For an interval with a control: the changes from the control.
    pub control: Paired,
}

/// What the ranking test adds to a setting's [`SettingScores`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, AddAssign, SubAssign)]
pub struct ListScores {
    /// The cases' recalls.
    pub recall: Moments,
    /// For each case, 1 if its list has a hit, and otherwise 0.
    pub hit_rate: Moments,
    /// The NDCG of `full`, on the cases of the users who lost rows.
    pub cut_baseline: Moments,
    /// The scores for each of the [`HISTORY_LENGTHS`](crate::HISTORY_LENGTHS).
    pub by_length: ByLength,
}

/// The scores of some of the ranking test's cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, AddAssign, SubAssign)]
pub struct GroupScores {
    /// The NDCG of `full`.
    pub baseline: Moments,
    /// The changes in NDCG from `full`.
    pub changes: Paired,
}

/// The scores for short, middling and long histories.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, AddAssign, SubAssign)]
pub struct ByLength(pub GroupScores, pub GroupScores, pub GroupScores);

impl ByLength {
    /// The groups, in the order of the [`HISTORY_LENGTHS`](crate::HISTORY_LENGTHS).
    pub fn groups(self) -> [GroupScores; 3] {
        [self.0, self.1, self.2]
    }

    /// The group at a place among the [`HISTORY_LENGTHS`](crate::HISTORY_LENGTHS).
    pub fn group_mut(&mut self, place: usize) -> &mut GroupScores {
        match place {
            0 => &mut self.0,
            1 => &mut self.1,
            _ => &mut self.2,
        }
    }
}

/// The scores at one `k`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScoresAtK {
    /// Users' mean absolute errors with the full history, by the pause before the test rating.
    pub by_pause: [Moments; GAP_BINS.len()],
    /// For each of the trial's series, the scores of each treatment.
    pub by_series: Vec<Vec<SettingScores>>,
    /// In the ranking test, the further scores for each entry of `by_series`. Otherwise empty.
    pub lists: Vec<Vec<ListScores>>,
}

/// Who was tested, whatever the setting.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Census {
    /// The users who have a case.
    pub users: u64,
    /// The number of the tested users' ratings, hidden or not.
    pub ratings: u64,
    /// The number of cases.
    pub tests: u64,
    /// The cases, by the time since their user's newest training rating, in the [`GAP_BINS`].
    pub pauses: [u64; GAP_BINS.len()],
    /// The gaps between a user's consecutive training rows, in the [`GAP_BINS`].
    pub gaps: [u64; GAP_BINS.len()],
}

/// The scores of some users, for the whole plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scores {
    /// How many users and cases were scored.
    pub census: Census,
    /// The scores for each of the plan's `k`.
    pub by_k: Vec<ScoresAtK>,
}

impl Scores {
    /// Scores that are all zero, in the shape of the trial's results.
    pub fn empty(trial: &Trial) -> Self {
        fn zeros<T: Clone + Default>(series: &[Series]) -> Vec<Vec<T>> {
            series.iter().map(|series| vec![T::default(); series.size().into()]).collect()
        }
        let lists = zeros(if trial.plan.ranker().is_some() { &trial.series } else { &[] });
        let at_k =
            ScoresAtK { by_pause: Default::default(), by_series: zeros(&trial.series), lists };
        Self { census: Census::default(), by_k: vec![at_k; trial.plan.ks.len()] }
    }

    /// Adds the scores of other users.
    pub fn merge(&mut self, other: &Self) {
        let Census { users, ratings, tests, pauses, gaps } = &other.census;
        self.census.users += users;
        self.census.ratings += ratings;
        self.census.tests += tests;
        add_each(&mut self.census.pauses, pauses);
        add_each(&mut self.census.gaps, gaps);
        for (ours, theirs) in self.by_k.iter_mut().zip(&other.by_k) {
            add_each(&mut ours.by_pause, &theirs.by_pause);
            ours.by_series
                .iter_mut()
                .zip(&theirs.by_series)
                .for_each(|(ours, theirs)| add_each(ours, theirs));
            ours.lists.iter_mut().zip(&theirs.lists).for_each(|(a, b)| add_each(a, b));
        }
    }
}

fn add_each<T: Copy + std::ops::AddAssign>(ours: &mut [T], theirs: &[T]) {
    ours.iter_mut().zip(theirs).for_each(|(ours, &theirs)| *ours += theirs);
}
