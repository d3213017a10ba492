//! A dataset that is ready to give lists: what `recommend`, `explain` and `survey create` share.

use std::num::NonZeroU32;
use std::path::Path;
use std::sync::{Arc, Once};

use raisweep_common::store::{ItemId, Store, UserId};
use raisweep_common::{
    Background, Error, Goal, Grid, Listing, Measure, Monitor, Plan, Recommendation, Result, Scope,
    Setting, Trial,
};
use raisweep_coordinator::{Checkpoint, Coordinator, Listener, Part, Schedule, Scheduled, Work};
use raisweep_formats::{Input, Labels};
use raisweep_report::Reach;
use raisweep_worker::{Backend, fit_drift};
use rayon::ThreadPool;

use crate::{Data, Resources, data, resources};

/// The default for `--min-neighbours`, where there are many. `docs/recommend.md` says why.
const MIN_NEIGHBOURS: u32 = 10;
const MOST_TOP: u32 = 10_000;
/// Indexing the ratings takes as long as finding about so many users' neighbours without.
const FEW_USERS: usize = 8;

/// What goes into each user's list.
#[derive(Debug, Clone, Copy)]
pub struct ListOptions {
    /// The most items in it.
    pub top: NonZeroU32,
    /// Whether there is a list for each of the user's interests.
    pub per_category: bool,
    /// An item needs at least this many neighbours behind its prediction. `None` is the default.
    pub min_neighbours: Option<NonZeroU32>,
}

impl Default for ListOptions {
    fn default() -> Self {
        Self {
            top: const { NonZeroU32::new(10).unwrap() },
            per_category: false,
            min_neighbours: None,
        }
    }
}

impl ListOptions {
    /// Refuses a request that is wrong for any data, and returns the listing for one user.
    pub(crate) fn check(self, data: &Data, plan: &Plan) -> Result<Listing> {
        let Self { top, per_category, min_neighbours } = self;
        let (is_social, has_categories) =
            (data.side.social.is_some(), data.side.categories.is_some());
        plan.check()?;
        data.side.check()?;
        plan.check_social(is_social, has_categories)?;
        let most = plan.ranking_length().unwrap_or(u32::MAX);
        let usual = NonZeroU32::new(MIN_NEIGHBOURS.min(match plan.scope {
            _ if is_social => 1,
            Scope::Raters => most,
            Scope::Global => (f64::from(most) / 2.0).sqrt().round() as u32,
        }));
        let min_neighbours = min_neighbours.or(usual).unwrap_or(NonZeroU32::MIN);
        Err(Error::Request(match () {
            _ if plan.ks.len() > 1 => "give --k one value".into(),
            _ if plan.drift && (most, plan.min_overlap.get(), plan.measure) != (u32::MAX, 1, Measure::default()) => {
                "--drift has neighbours of its own, so --k, --min-overlap, --similarity and --shrink don't apply".into()
            }
            _ if plan.drift && plan.scope == Scope::Global => "--neighbours doesn't apply with --drift".into(),
            _ if top.get() > MOST_TOP => format!("--top may be at most {MOST_TOP}"),
            _ if per_category && !has_categories => "--per-category needs --categories".into(),
            _ if min_neighbours.get() > most => {
                format!("with --k {most}, no item can have --min-neighbours {min_neighbours}")
            }
            _ => return Ok(Listing { top, per_category, min_neighbours, is_for_many: false }),
        }))
    }
}

/// The one setting of a plan for lists. Without a cut it is `full`.
pub(crate) fn setting(plan: &Plan) -> Result<Setting> {
    match &plan.cuts[..] {
        [] if plan.keep_at_least > 0 => Err(Error::Request("--keep-at-least needs a cut".into())),
        [] => Ok(Setting::Full),
        [grid] if grid.size() <= 2 => Ok(grid.settings().last().unwrap_or(Setting::Full)),
        _ => Err(Error::Request("give one cut with one value, as in --rai 60d, or none".into())),
    }
}

pub(crate) struct Recommender<'a> {
    pub store: Arc<Store>,
    pub background: Arc<Background>,
    pub labels: Labels,
    pub pool: ThreadPool,
    data: &'a Data,
    input: &'a Input,
    resources: &'a Resources,
    monitor: &'a Monitor,
    /// Who lacks influencers is the same in each of a survey's variants.
    reach_warning: Once,
}

impl<'a> Recommender<'a> {
    pub fn load(
        data: &'a Data,
        input: &'a Input,
        plan: &Plan,
        resources: &'a Resources,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        resources.check()?;
        let pool = resources::pool(resources.threads)?;
        let (store, _) = pool.install(|| data::load(input, &data.options, monitor))?;
        let (background, labels) =
            data.side.read(&store, &data.options, plan.influence.window, monitor)?;
        let (store, background) = (store.into(), background.into());
        let reach_warning = Once::new();
        Ok(Self { store, background, labels, pool, data, input, resources, monitor, reach_warning })
    }

    /// The users with these ids, each once and in this order; or else everybody.
    pub fn users(&self, ids: Option<&[String]>) -> Result<Vec<UserId>> {
        let Some(ids) = ids else {
            return Ok((0..self.store.summary().users as u32).map(UserId).collect());
        };
        let mut seen = foldhash::HashSet::default();
        ids.iter().filter(|&id| seen.insert(id)).map(|id| self.user(id)).collect()
    }

    pub fn user(&self, id: &str) -> Result<UserId> {
        let example = self.store.user_name(UserId(0))?;
        self.store.find_user(id.as_bytes())?.ok_or_else(|| self.unknown("user", id, example))
    }

    pub fn item(&self, id: &str) -> Result<ItemId> {
        let example = self.store.item_name(ItemId(0))?;
        self.store.find_item(id.as_bytes())?.ok_or_else(|| self.unknown("item", id, example))
    }

    fn unknown(&self, noun: &str, id: &str, example: &[u8]) -> Error {
        let example = String::from_utf8_lossy(example);
        Error::data(&self.data.path)(format!(
            "there is no {noun} {id:?}. Ids are compared as text, and these are such as {example:?}"
        ))
    }

    pub fn trial(&self, plan: &Plan, listing: Listing) -> Result<Trial> {
        let cuts = if plan.cuts.is_empty() { vec![Grid::full()] } else { plan.cuts.clone() };
        let (plan, goal) = (Plan { cuts, ..plan.clone() }, Goal::Recommend(listing));
        self.pool.install(|| {
            let trial =
                Trial::new(Arc::clone(&self.store), Arc::clone(&self.background), &plan, goal);
            let mut trial = trial.map_err(data::blame(&self.data.path))?;
            fit_drift(&mut trial, Backend::from_env()?, self.monitor).map(|()| trial)
        })
    }

    /// Hands the users' lists to `take`, a few users at a time and in their order.
    pub fn lists(
        &self,
        plan: &Plan,
        listing: Listing,
        users: &[UserId],
        mut take: impl FnMut(&[Recommendation]) -> Result<()>,
    ) -> Result<()> {
        let listing = Listing { is_for_many: users.len() > FEW_USERS, ..listing };
        let trial = self.trial(plan, listing)?;
        if let Some(words) = Reach::of(&trial, users)?.and_then(|reach| reach.warning(plan)) {
            self.reach_warning.call_once(|| self.monitor.warn(words));
        }
        let schedule = Schedule::of_lists(&trial, listing, users.into());
        let (blocks, file) = (schedule.blocks(), self.input.store()?.map(Path::to_owned));
        // Lists wait on disk until all are in.
        let spool = data::scratch_folder()?;
        let work = Work {
            plan: trial.plan.clone(),
            trials: vec![Scheduled { trial, file, schedule }],
            checkpoint: Some(Checkpoint::open(spool.path())?),
            keep_outcomes: false,
        };
        let listener = self.resources.listen.clone().map(Listener::bind).transpose()?;
        let coordinator =
            self.pool.install(|| Coordinator::new(work, Part::WHOLE, self.monitor))?;
        coordinator.run(self.resources.means(&self.pool)?, listener)?;
        (0..blocks).try_for_each(|block| {
            self.monitor.check()?;
            take(&coordinator.finished(0, block)?.recommendations)
        })
    }
}
