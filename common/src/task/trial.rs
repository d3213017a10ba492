//! A plan applied to one dataset. The coordinator and each worker work it out alike.

use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::store::{Store, UserId};
use crate::{
    Activity, Bounds, Cut, Drift, Error, Goal, Grid, Holdout, Kind, Level, Listing, Plan, Pruner,
    Result, Scale, SideData, Split, Splits, Timestamp, Window,
};

/// One holdout of one dataset, with all that its users' cuts depend on.
pub struct Trial {
    /// The ratings.
    pub store: Arc<Store>,
    /// What other files say of their users and items.
    pub side_data: Arc<SideData>,
    /// What to compute.
    pub plan: Plan,
    /// What for.
    pub goal: Goal,
    /// The plan's [grids](Plan::grids). For lists, whose histories are pruned beforehand, one that
    /// keeps everything.
    pub grids: Vec<Grid>,
    /// Where predictions are clipped.
    pub bounds: Bounds,
    /// The drift predictor, if the plan has it. Validation has no use for it.
    pub drift: Option<Drift>,
    /// For fitting that: the last of the training ratings are the hidden ones.
    is_for_fit: bool,
    pruner: Pruner,
    /// Every user's rows, before `--min-ratings` and any pruning.
    pub splits: Splits,
    /// The scale of the splits' levels.
    pub scale: Scale,
    /// For the controls: whose cuts each user gets.
    donors: Vec<UserId>,
}

impl Trial {
    /// The version of the method. It rises whenever the same data and plan can give other numbers.
    pub const METHOD: u32 = 2;

    /// It reads every history only if the plan has ages, controls, drift or a split at a date.
    pub fn new(
        store: Arc<Store>,
        side_data: Arc<SideData>,
        plan: &Plan,
        goal: Goal,
    ) -> Result<Self> {
        let summary = *store.summary();
        let splits = Splits::new(Arc::clone(&store), window(plan, goal), None)?;
        let scale = splits.scale().ok_or_else(|| Error::Request("it has no ratings".into()))?;
        plan.check_scale(&scale)?;
        let mut trial = Self {
            store,
            side_data,
            plan: plan.clone(),
            goal,
            grids: plan.grids(),
            drift: None,
            is_for_fit: false,
            bounds: plan.bounds(&scale),
            pruner: Pruner { floor: plan.keep_at_least, newest: summary.newest },
            splits,
            scale,
            donors: Vec::new(),
        };
        match goal {
            Goal::Test => {}
            Goal::Validate(_) => trial.grids.retain(|grid| grid.kind != Kind::Drift),
            Goal::Recommend(_) => {
                trial.grids = vec![if plan.drift { Grid::drift() } else { Grid::full() }]
            }
        }
        if trial.grids.iter().any(|grid| grid.kind == Kind::Age) {
            let newest = trial.each(|_, split| Ok(split.training.times.first().copied()))?;
            trial.pruner.newest = newest.into_iter().flatten().max().unwrap_or(summary.newest);
        }
        if plan.controls {
            trial.donors = trial.shuffle()?;
        }
        if let (Some(Holdout::After(_)), None) = (goal.holdout(plan), plan.scale) {
            trial.bounds = trial.training_bounds()?.unwrap_or(trial.bounds);
        }
        trial.with_drift()
    }

    /// The first [version of the method](Self::METHOD) that gives this trial today's numbers.
    pub fn first_right_method(&self) -> u32 {
        // Version 1 measured gaps between ratings alone.
        if self.splits.has_repeats() { 2 } else { 1 }
    }

    /// The time from which ages count, if the plan cuts by age.
    pub fn age_anchor(&self) -> Option<Timestamp> {
        self.plan.cuts.iter().any(|grid| grid.kind == Kind::Age).then_some(self.pruner.newest)
    }

    /// The inner trial whose cases fit the drift predictor, if there is one to fit.
    pub fn for_fit(&self) -> Result<Option<Self>> {
        let inner = |_| Self {
            store: Arc::clone(&self.store),
            side_data: Arc::clone(&self.side_data),
            plan: self.plan.clone(),
            grids: vec![Grid::drift()],
            drift: None,
            is_for_fit: true,
            splits: self.splits.clone(),
            donors: Vec::new(),
            ..*self
        };
        self.drift.as_ref().map(inner).map(Self::with_drift).transpose()
    }

    fn with_drift(mut self) -> Result<Self> {
        if self.grids.iter().any(|grid| grid.kind == Kind::Drift) {
            let (summary, training) = (self.store.summary(), |user| {
                Ok(self.split(UserId(user))?.unwrap_or_default().training)
            });
            let histories: Result<Vec<_>> =
                (0..summary.users as u32).into_par_iter().map(training).collect();
            self.drift = Some(Drift::new(&histories?, summary.items as usize));
        }
        Ok(self)
    }

    /// The drift predictor, if this grid is its.
    pub fn drift_in(&self, grid: &Grid) -> Option<&Drift> {
        self.drift.as_ref().filter(|_| grid.kind == Kind::Drift)
    }

    /// How neighbours are found for a grid.
    pub fn plan_for(&self, grid: &Grid) -> &Plan {
        self.drift_in(grid).map_or(&self.plan, |drift| &drift.plan)
    }

    /// Whether its tasks have no use for an index of the ratings by item.
    pub fn does_without_index(&self) -> bool {
        let is_few = |listing: Listing| !listing.is_for_many || self.side_data.network.is_some();
        matches!(self.goal, Goal::Recommend(listing) if is_few(listing) && !self.is_for_fit)
    }

    /// A user's training and hidden ratings. `None` for one who is left out.
    pub fn split(&self, user: UserId) -> Result<Option<Split<'_>>> {
        Ok(match self.split_for_goal(user)? {
            Some(split) if self.is_for_fit => (!split.training.items.is_empty()).then(|| {
                let (hidden, training) = split.training.split_at(1);
                Split { training, hidden, ..split }
            }),
            split => split,
        })
    }

    fn split_for_goal(&self, user: UserId) -> Result<Option<Split<'_>>> {
        if let Goal::Recommend(_) = self.goal {
            let whole = self.splits.get(user)?;
            let length =
                self.plan.cuts.first().map(|grid| self.pruner.shortest(whole.activity(), grid));
            let (training, _) =
                whole.training.split_at(length.unwrap_or(whole.training.times.len()));
            return Ok(Some(Split { training, ..whole }));
        }
        let least = self.plan.min_ratings.get() as usize;
        if self.store.length(user)? < least {
            return Ok(None);
        }
        let split = self.splits.get(user)?;
        let (training, hidden) = (split.training.items.len(), split.hidden.items.len());
        Ok(match (self.plan.holdout, self.goal) {
            (Holdout::After(_), _) => (training >= least).then_some(split),
            _ if training + hidden < least => None,
            // The window hides the test's ratings too, which validation sets aside.
            (Holdout::Last(outer), Goal::Validate(_)) => (hidden > outer.get() as usize)
                .then(|| Split { hidden: split.hidden.split_at(outer.get() as usize).1, ..split }),
            _ => Some(split),
        })
    }

    /// Before any pruning.
    pub(crate) fn has_training_ratings(&self, user: UserId) -> Result<bool> {
        Ok(matches!(self.goal, Goal::Recommend(_))
            || self.split(user)?.is_some_and(|split| !split.training.items.is_empty()))
    }

    /// Something of each user who isn't left out, in id order.
    pub fn each<'a, T: Send>(
        &'a self,
        of: impl Fn(UserId, Split<'a>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let one = |user| Some(self.split(user).transpose()?.and_then(|split| of(user, split)));
        (0..self.store.summary().users as u32).into_par_iter().map(UserId).filter_map(one).collect()
    }

    /// The distinct cuts of a user's training ratings, shortest first.
    pub fn cuts<'a>(
        &'a self,
        user: UserId,
        split: Split<'a>,
        grid: &'a Grid,
    ) -> Result<impl Iterator<Item = Cut>> {
        let activity = match (grid.kind, self.goal) {
            (Kind::Control, _) => {
                let donor = self.donors[user.0 as usize];
                self.split(donor)?.unwrap_or(split).activity()
            }
            // The history is pruned already, and the grid keeps all of it.
            (_, Goal::Recommend(_)) => Activity::without_repeats(split.training.times),
            _ => split.activity(),
        };
        Ok(Cut::all(self.pruner.kept(activity, grid), split.training.levels))
    }

    /// Users with equally long histories stand in a ring, in the order of a seeded hash of their
    /// ids, and each gets the cuts of the next. One who is alone keeps their own.
    fn shuffle(&self) -> Result<Vec<UserId>> {
        let mut users = self.each(|user, split| {
            let hash = xxh3_64_with_seed(self.store.user_name(user)?, self.plan.seed);
            Ok((split.training.times.len(), hash, user))
        })?;
        users.par_sort_unstable();
        let mut donors: Vec<_> = (0..self.store.summary().users as u32).map(UserId).collect();
        for ring in users.chunk_by(|a, b| a.0 == b.0) {
            for ((.., user), &(.., next)) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                donors[user.0 as usize] = next;
            }
        }
        Ok(donors)
    }

    /// The lowest and highest rating by a date, so that no later one informs a prediction.
    fn training_bounds(&self) -> Result<Option<Bounds>> {
        let (mut low, mut high) = (Level::MAX, 0);
        for user in self.store.users() {
            for &level in self.splits.get(user)?.training.levels {
                (low, high) = (low.min(level), high.max(level));
            }
        }
        let scale = &self.scale;
        Ok((low <= high).then(|| Bounds { low: scale.rating(low), high: scale.rating(high) }))
    }
}

/// The window that hides a goal's ratings.
fn window(plan: &Plan, goal: Goal) -> Window {
    match (goal.holdout(plan), plan.holdout, goal) {
        (None, ..) => Window::Whole,
        (Some(Holdout::Last(inner)), Holdout::Last(outer), Goal::Validate(_)) => {
            Window::Last(inner.saturating_add(outer.get()))
        }
        (Some(Holdout::After(start)), Holdout::After(end), Goal::Validate(_)) => {
            Window::Between { start, end: Some(end) }
        }
        (Some(Holdout::Last(count)), ..) => Window::Last(count),
        (Some(Holdout::After(start)), ..) => Window::Between { start, end: None },
    }
}
