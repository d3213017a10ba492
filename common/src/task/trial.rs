//! One window of one dataset under a plan: who takes part, which of their ratings are hidden, and
//! what each setting keeps of the rest. The coordinator and each worker build the same trial.

use std::sync::Arc;

use rayon::prelude::*;

use super::goal::{Goal, Listing};
use super::splits::{Split, Splits};
use crate::cuts::Donors;
use crate::store::{Store, UserId};
use crate::{
    AppliesTo, Bounds, Cut, Error, Grid, Kind, Level, ModelKind, Plan, Pruner, Result, Scale,
    Series, SideData, Span, Timestamp, Window,
};

const NO_RATINGS: &str = "it was read as a log, which has no ratings to predict. If a column does \
                          hold ratings, name it with --columns rating=NAME";

/// One window of one dataset, with all that its users' cuts depend on.
#[derive(Clone)]
pub struct Trial {
    /// All rows of the dataset. Models read [`Self::split`] instead.
    pub store: Arc<Store>,
    /// What other files say of the users and items.
    pub side_data: Arc<SideData>,
    /// What to compute.
    pub plan: Plan,
    /// The main model, which is evaluated in every setting.
    pub model: ModelKind,
    /// The window that is tested. In a validation, the window of the test that it chooses a setting
    /// for.
    pub window: Window,
    /// What the trial's tasks work out.
    pub goal: Goal,
    /// The plan's [series](Plan::series). Validation has no rival model. Lists, whose histories are
    /// pruned beforehand, have one series that keeps everything.
    pub series: Vec<Series>,
    /// The [scale](Self::scale) and the [bounds](Self::bounds). `None` in the ranking test.
    ratings: Option<(Scale, Bounds)>,
    pub(super) splits: Arc<Splits>,
    hides_last_training_rating: bool,
    pub(super) pruner: Pruner,
    donors: Donors,
}

impl Trial {
    /// The version of the method, which rises whenever the same data and plan can give other
    /// numbers.
    pub const METHOD: u32 = 2;
    /// The oldest version of the method whose blocks are still right. Version 1 differs only on data
    /// with repeated pairs, whose blocks had other names.
    pub const OLDEST_RIGHT_METHOD: u32 = 1;

    /// Splits the dataset. The histories are read only if there are repeated pairs, cuts by age,
    /// controls or a window in time.
    pub fn new(
        (store, side_data): (Arc<Store>, Arc<SideData>),
        plan: &Plan,
        model: ModelKind,
        window: Window,
        goal: Goal,
    ) -> Result<Self> {
        let hiding = match goal {
            // The test's ratings are hidden too, and `split` leaves them out.
            Goal::Validate(Window::Last(count)) => Window::Last(count.saturating_add(count.get())),
            Goal::Validate(inner) => inner,
            Goal::Test | Goal::Recommend(_) => window,
        };
        let splits = Splits::new(Arc::clone(&store), hiding, window.end())?;
        let mut ratings = None;
        if model != ModelKind::Ranker {
            let scale = splits.scale().ok_or_else(|| Error::Request(NO_RATINGS.into()))?;
            plan.check_scale(&scale)?;
            ratings = Some((scale, plan.bounds(&scale)));
        }
        plan.check_half_lives(store.summary().items)?;
        let series = match goal {
            Goal::Test => plan.series(),
            Goal::Validate(_) => {
                plan.series().into_iter().filter(|of| !matches!(of, Series::Rival(_))).collect()
            }
            Goal::Recommend(_) => vec![Series::Cuts(Grid::full())],
        };
        let mut trial = Self {
            pruner: Pruner { floor: plan.keep_at_least, newest: store.summary().newest },
            store,
            side_data,
            plan: plan.clone(),
            model,
            window,
            goal,
            series,
            ratings,
            splits: splits.into(),
            hides_last_training_rating: false,
            donors: Donors::default(),
        };
        if plan.cuts_by_age() && window != Window::Whole {
            let newest = |user| -> Result<_> {
                Ok(trial.split(user)?.and_then(|split| split.training.times.first().copied()))
            };
            let newest =
                trial.store.par_users().map(newest).try_reduce(|| None, |a, b| Ok(a.max(b)))?;
            trial.pruner.newest = newest.unwrap_or(trial.pruner.newest);
        }
        if let Goal::Recommend(Listing { as_of: Some(time), .. }) = goal {
            trial.pruner.newest = time;
        }
        if plan.controls {
            let lengths = trial.each(|user, split| Ok((user, split.training.times.len())))?;
            trial.donors = Donors::shuffle(&trial.store, lengths, plan.seed)?;
        }
        if let (Window::Between { .. }, None, Some((scale, bounds))) = (window, plan.scale, ratings)
        {
            trial.ratings = Some((scale, trial.training_bounds()?.unwrap_or(bounds)));
        }
        Ok(trial)
    }

    /// Returns a trial for fitting a model. The new trial has no cuts, sees only the training set,
    /// and hides each user's last training rating.
    pub fn hiding_last_training_rating(&self) -> Self {
        let series = vec![Series::Cuts(Grid::full())];
        Self { series, hides_last_training_rating: true, ..self.clone() }
    }

    /// Whether the trial comes from [`Self::hiding_last_training_rating`].
    pub fn is_for_fit(&self) -> bool {
        self.hides_last_training_rating
    }

    /// The place of the series that the drift predictor evaluates, if there is one.
    pub fn drift_series(&self) -> Option<usize> {
        self.series.iter().position(|series| self.model_of(series) == ModelKind::Drift)
    }

    /// The model that a series evaluates.
    pub fn model_of(&self, series: &Series) -> ModelKind {
        if let Series::Rival(rival) = series { *rival } else { self.model }
    }

    /// The time from which ages count, if the plan cuts by age.
    pub fn age_anchor(&self) -> Option<Timestamp> {
        self.plan.cuts_by_age().then_some(self.pruner.newest)
    }

    /// A user's training and hidden ratings. `None` for a user who is left out.
    pub fn split(&self, user: UserId) -> Result<Option<Split<'_>>> {
        let split = match self.goal {
            Goal::Recommend(_) => Some(self.for_lists(user, AppliesTo::Training)?),
            _ => self.split_for_test(user)?,
        };
        if !self.hides_last_training_rating {
            return Ok(split);
        }
        Ok(split.filter(|split| !split.training.items.is_empty()).map(|split| {
            let (hidden, training) = split.training.split_at(1);
            Split { training, hidden, ..split }
        }))
    }

    /// A user's training ratings before any pruning, even if the user is left out.
    pub fn unpruned(&self, user: UserId) -> Result<Split<'_>> {
        self.splits.get(user)
    }

    fn split_for_test(&self, user: UserId) -> Result<Option<Split<'_>>> {
        let least = self.plan.min_ratings().get() as usize;
        // Counting rows spares reading the histories that are plainly too short.
        if self.store.length(user)? < least {
            return Ok(None);
        }
        let split = self.splits.get(user)?;
        let (training, hidden) = (split.training.items.len(), split.hidden.items.len());
        Ok(match (self.window, self.goal) {
            (Window::Last(count), Goal::Validate(_)) => {
                let tested = count.get() as usize;
                let inner = || Split { hidden: split.hidden.split_at(tested).1, ..split };
                (training + hidden >= least && hidden > tested).then(inner)
            }
            (Window::Last(_), _) => (training + hidden >= least).then_some(split),
            _ => (training >= least).then_some(split),
        })
    }

    /// In a trial for lists: what the plan's one setting keeps of a history, either as training rows
    /// or as a query.
    pub fn for_lists(&self, user: UserId, role: AppliesTo) -> Result<Split<'_>> {
        let split = self.splits.get(user)?;
        let is_cut = [AppliesTo::Both, role].contains(&self.plan.applies_to);
        let Some(grid) = self.plan.cuts.first().filter(|grid| is_cut && grid.size() > 1) else {
            return Ok(split);
        };
        let (training, _) = split.training.split_at(self.pruner.shortest(split.activity(), grid));
        // Of the older rows of repeated pairs, only a half-life has any use.
        let mut rows = None;
        if self.plan.half_lives.is_some() && !split.repeats.is_empty() {
            self.rows_kept(user, split, grid, |_, kept| _ = rows.get_or_insert(kept))?;
        }
        let repeats = &split.repeats[..rows.map_or(0, |rows| rows - training.items.len())];
        Ok(Split { training, repeats, ..Split::default() })
    }

    /// The number of users who may be targets: the dataset's, and for lists, the unknown ones too.
    pub fn possible_targets(&self) -> u64 {
        let unknown =
            if let Goal::Recommend(listing) = self.goal { listing.unknown_users } else { 0 };
        self.store.summary().users + u64::from(unknown)
    }

    /// Calls `of` on each user who isn't left out, in parallel. The results are in id order.
    pub fn each<'a, T: Send>(
        &'a self,
        of: impl Fn(UserId, Split<'a>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let one = |user| Some(self.split(user).transpose()?.and_then(|split| of(user, split)));
        self.store.par_users().filter_map(one).collect()
    }

    /// The distinct cuts of a user's training ratings, shortest first.
    pub fn cuts<'a>(
        &'a self,
        user: UserId,
        split: Split<'a>,
        grid: &'a Grid,
    ) -> Result<impl Iterator<Item = Cut>> {
        Ok(Cut::all(self.kept(user, split, grid)?, split.training.levels))
    }

    /// Each number of a user's training items that some settings keep, smallest first.
    #[inline]
    pub fn kept<'a>(
        &'a self,
        user: UserId,
        split: Split<'a>,
        grid: &'a Grid,
    ) -> Result<impl Iterator<Item = (Span, usize)>> {
        let activity = match grid.kind {
            Kind::Control => self.split(self.donors.of(user))?.unwrap_or(split).activity(),
            _ => split.activity(),
        };
        Ok(self.pruner.kept(activity, grid))
    }

    /// The scale of the levels in each [`Split`]. Only a trial that predicts ratings has one.
    #[inline]
    pub fn scale(&self) -> &Scale {
        &self.ratings.as_ref().expect("the trial predicts ratings").0
    }

    /// Where predictions are clipped, in a trial that predicts ratings.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.ratings.expect("the trial predicts ratings").1
    }

    /// A predicted level as a rating, clipped to the scale.
    #[inline]
    pub fn rating(&self, level: f64) -> f64 {
        self.bounds().clip(self.scale().value(level))
    }

    /// The lowest and highest rating when the window opens, so that no later rating informs a
    /// prediction. Users who are left out count too.
    fn training_bounds(&self) -> Result<Option<Bounds>> {
        const EMPTY: (Level, Level) = (Level::MAX, 0);
        let hull = |a: (Level, Level), b: (Level, Level)| (a.0.min(b.0), a.1.max(b.1));
        let of_user = |user| -> Result<_> {
            let levels = self.splits.get(user)?.training.levels;
            Ok(levels.iter().map(|&level| (level, level)).fold(EMPTY, hull))
        };
        let (low, high) =
            self.store.par_users().map(of_user).try_reduce(|| EMPTY, |a, b| Ok(hull(a, b)))?;
        let bounds = || Bounds { low: self.scale().rating(low), high: self.scale().rating(high) };
        Ok((low <= high).then(bounds))
    }
}
