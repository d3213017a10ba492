//! A dataset that is ready to give lists: what `recommend`, `explain` and `survey create` share.

use std::num::NonZeroU32;
use std::sync::{Arc, Once};

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    Error, Goal, Grid, Listing, Monitor, Plan, Recommendation, Result, Trial, Window,
};
use raisweep_coordinator::{Checkpoint, Coordinator, Listener, Part, Schedule, Scheduled, Work};
use raisweep_files::{Privacy, Scratch};
use raisweep_formats::Input;
use raisweep_worker::{Backend, Models};
use rayon::ThreadPool;

use crate::dataset::Dataset;
use crate::reach::reach;
use crate::{Data, resources};

/// The most users whose lists are made without an index. Building an index takes about as long as
/// finding that many users' neighbours without one.
const FEW_USERS: usize = 8;

/// A loaded dataset, and the threads that make its lists.
pub(crate) struct Recommender<'a> {
    pub dataset: Dataset<'a>,
    pub pool: ThreadPool,
    /// Warns once of users without influencers, who are the same in each of a survey's variants.
    reach_warning: Once,
}

impl<'a> Recommender<'a> {
    pub fn load(
        data: &'a Data,
        input: &Input,
        plan: &Plan,
        threads: Option<NonZeroU32>,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let pool = resources::pool(threads)?;
        let dataset = pool.install(|| Dataset::load(data, input, plan, monitor))?;
        Ok(Self { dataset, pool, reach_warning: Once::new() })
    }

    /// Finds the users with `ids`, each once and in the given order. Without `ids`, returns all
    /// users.
    pub fn users(&self, ids: Option<&[String]>) -> Result<Vec<UserId>> {
        let Some(ids) = ids else {
            return Ok(self.dataset.store.users().collect());
        };
        let mut seen = foldhash::HashSet::default();
        ids.iter().filter(|&id| seen.insert(id)).map(|id| self.user(id)).collect()
    }

    pub fn user(&self, id: &str) -> Result<UserId> {
        let store = &self.dataset.store;
        let example = store.user_name(UserId(0))?;
        store.find_user(id.as_bytes())?.ok_or_else(|| self.unknown("user", id, example))
    }

    pub fn item(&self, id: &str) -> Result<ItemId> {
        let store = &self.dataset.store;
        let example = store.item_name(ItemId(0))?;
        store.find_item(id.as_bytes())?.ok_or_else(|| self.unknown("item", id, example))
    }

    fn unknown(&self, noun: &str, id: &str, example: &[u8]) -> Error {
        let example = String::from_utf8_lossy(example);
        Error::data(self.dataset.path)(format!(
            "there is no {noun} {id:?}. Ids are compared as text, and these are such as {example:?}"
        ))
    }

    /// The trial that hides nothing and prunes by the plan's one setting, with its fitted model.
    pub fn trial(&self, plan: &Plan, listing: Listing) -> Result<(Trial, Models)> {
        let cuts = if plan.cuts.is_empty() { vec![Grid::full()] } else { plan.cuts.clone() };
        let plan = Plan { cuts, ..plan.clone() };
        let (Self { dataset, pool, .. }, goal) = (self, Goal::Recommend(listing));
        pool.install(|| {
            let model = plan.model_for_lists(dataset.side_data.model());
            let trial = dataset.trial(&plan, model, Window::Whole, goal)?;
            Models::fit(&trial, Backend::from_env()?, dataset.monitor).map(|models| (trial, models))
        })
    }

    /// Makes the users' lists.
    pub fn lists(
        &self,
        plan: &Plan,
        listing: Listing,
        users: &[UserId],
        listener: Option<Listener>,
    ) -> Result<SpooledLists<'a>> {
        let Dataset { file, monitor, .. } = &self.dataset;
        let listing = Listing { is_for_many: users.len() > FEW_USERS, ..listing };
        let (trial, models) = self.trial(plan, listing)?;
        if let Some(words) = reach(&trial, users)?.and_then(|reach| reach.warning(plan)) {
            self.reach_warning.call_once(|| monitor.warn(words));
        }
        let schedule = Schedule::of_lists(&trial, listing, users.into());
        let spool = Scratch::create()?;
        let work = Work {
            trials: vec![Scheduled {
                trial,
                models,
                file: file.clone(),
                schedule,
                keep_outcomes: false,
            }],
            checkpoint: Some(Checkpoint::open(spool.path(), &Privacy::owner_only())?),
        };
        let resources = resources::worker_resources(&self.pool)?;
        let coordinator = Coordinator::run(work, Part::WHOLE, resources, listener, monitor)?;
        Ok(SpooledLists { coordinator, monitor, _spool: spool })
    }
}

/// Finished lists, which wait on disk so that they need never all be in memory.
pub(crate) struct SpooledLists<'a> {
    coordinator: Arc<Coordinator>,
    monitor: &'a Monitor,
    _spool: Scratch,
}

impl SpooledLists<'_> {
    /// Hands the lists to `take`, a few users at a time and in their order.
    pub fn each(&self, mut take: impl FnMut(&[Recommendation]) -> Result<()>) -> Result<()> {
        (0..self.coordinator.work().trials[0].schedule.blocks()).try_for_each(|block| {
            self.monitor.check()?;
            take(&self.coordinator.finished(0, block)?.recommendations)
        })
    }
}
