//! A dataset that is ready to give lists: what `recommend`, `explain` and `survey create` share.

use std::num::NonZeroU32;
use std::path::Path;
use std::sync::{Arc, Once};

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    Error, Goal, Grid, Kind, Listing, Monitor, Plan, Recommendation, Result, Trial, Window, listed,
    render_in_order,
};
use raisweep_coordinator::{Checkpoint, Coordinator, Listener, Part, Schedule, Scheduled, Work};
use raisweep_files::{Privacy, Scratch};
use raisweep_formats::{Input, read_exclusions};
use raisweep_worker::Models;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::commands::prune::why_stray;
use crate::dataset::Dataset;
use crate::output::spooled;
use crate::reach::reach;
use crate::{Data, Resources, data, resources};

/// The most users whose lists are made without an index. Building an index takes about as long as
/// finding that many users' neighbours without one.
const FEW_USERS: usize = 8;

const NO_RATINGS: &str = "it was read as a log, which has no ratings to predict. Use a ranked model, \
                          such as --model trend-knn, or name any ratings with --columns rating=NAME";

/// Who gets a list.
pub(crate) struct Audience<'a> {
    /// The users' ids. `None` means all users.
    pub ids: Option<&'a [String]>,
    /// Whether an id that the dataset lacks gets a list too. Otherwise it is an error.
    pub serves_unknown: bool,
}

/// A loaded dataset, and the threads that make its lists.
pub(crate) struct Recommender<'a> {
    pub dataset: Dataset<'a>,
    pub pool: ThreadPool,
    /// The number of tasks to run at once. `None` uses every core.
    threads: Option<NonZeroU32>,
    /// The users who get a list, each once and in the order asked for.
    pub users: Vec<UserId>,
    /// The ids of those `users` whom the dataset lacks. They are numbered after the dataset's users.
    pub unknown_users: Vec<String>,
    /// Warns once of users without influencers, who are the same in each of a survey's variants.
    reach_warning: Once,
}

impl<'a> Recommender<'a> {
    pub fn load(
        data: &'a Data,
        input: &Input,
        plan: &Plan,
        Audience { ids, serves_unknown }: Audience,
        threads: Option<NonZeroU32>,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let pool = resources::pool(threads, data.bytes())?;
        let dataset = pool.install(|| {
            let store = match plan.ranker() {
                Some(_) => data::load_as_log(input, &data.options, monitor)?.0,
                None => data::load(input, &data.options, monitor)?,
            };
            if store.summary().scale.is_none() && plan.ranker().is_none() {
                return Err(Error::data(&data.path)(NO_RATINGS.into()));
            }
            Dataset::with_store(store, data, input, plan, monitor)
        })?;
        let (users, unknown_users, reach_warning) = (Vec::new(), Vec::new(), Once::new());
        let mut recommender = Self { dataset, pool, threads, users, unknown_users, reach_warning };
        recommender.choose_users(data, ids, serves_unknown).map(|()| recommender)
    }

    /// Finds the users with `ids`, and reads which items their lists must leave out.
    fn choose_users(
        &mut self,
        data: &Data,
        ids: Option<&[String]>,
        serves_unknown: bool,
    ) -> Result<()> {
        let Self {
            dataset: Dataset { store, side_data, monitor, .. },
            pool,
            users,
            unknown_users,
            ..
        } = self;
        let (known, mut seen) = (store.summary().users as u32, foldhash::HashSet::default());
        if ids.is_none() {
            users.extend(store.users());
        }
        for id in ids.into_iter().flatten().filter(|&id| seen.insert(id)) {
            users.push(store.find_user(id.as_bytes())?.unwrap_or_else(|| {
                unknown_users.push(id.clone());
                UserId(known + unknown_users.len() as u32 - 1)
            }));
        }
        if let Some(path) = &data.side.exclude {
            let read = || read_exclusions(path, &data.options, store, unknown_users, monitor);
            Arc::make_mut(side_data).excluded = Some(pool.install(read)?);
        }
        let Some(first) = self.unknown_users.first() else { return Ok(()) };
        // If no id is known, they are more likely misspelled than new. A user whose whole history was
        // pruned is known from the excluded rows.
        let Dataset { store, side_data, monitor, .. } = &self.dataset;
        let is_known = |&user: &UserId| user.0 < known || !side_data.excluded_for(user).is_empty();
        if !serves_unknown || !self.users.iter().any(is_known) {
            return Err(self.unknown("user", first, store.user_name(UserId(0))?));
        }
        let users = if self.unknown_users.len() == 1 { "user" } else { "users" };
        monitor.warn(format!(
            "The data has no row of the unknown {users} {}, so they get the most popular items",
            listed(&self.unknown_users)
        ));
        Ok(())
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

    /// The trial that hides nothing and prunes by the plan's one setting.
    pub fn trial(&self, plan: &Plan, listing: Listing) -> Result<Trial> {
        let cuts = if plan.cuts.is_empty() { vec![Grid::full()] } else { plan.cuts.clone() };
        let plan = Plan { cuts, ..plan.clone() };
        let (Self { dataset, pool, .. }, goal) = (self, Goal::Recommend(listing));
        pool.install(|| {
            if listing.as_of.is_none() {
                refuse_stray_time(dataset, &plan)?;
            }
            let model = plan.model_for_lists(dataset.side_data.model());
            dataset.trial(&plan, model, Window::Whole, goal)
        })
    }

    /// Makes the users' lists on the threads of this process.
    pub fn lists(&self, plan: &Plan, listing: Listing) -> Result<SpooledLists<'a>> {
        self.compute(plan, listing, (&Resources::default(), None), None, Part::WHOLE)
    }

    /// Makes the lists of a `part` into the `checkpoint` folder, unless they are there already.
    /// Without that folder, they go into a temporary one.
    pub fn compute(
        &self,
        plan: &Plan,
        listing: Listing,
        (resources, listener): (&Resources, Option<Listener>),
        checkpoint: Option<(&Path, &Privacy)>,
        part: Part,
    ) -> Result<SpooledLists<'a>> {
        let Dataset { file, monitor, .. } = &self.dataset;
        let (users, unknown_users) = (&self.users[..], self.unknown_users.len() as u32);
        let listing = Listing { is_for_many: users.len() > FEW_USERS, unknown_users, ..listing };
        let trial = self.trial(plan, listing)?;
        if let Some(words) = reach(&trial, users)?.and_then(|reach| reach.warning(plan)) {
            self.reach_warning.call_once(|| monitor.warn(words));
        }
        let schedule = self.pool.install(|| Schedule::of_lists(&trial, listing, users))?;
        let rows_per_block = users.len() / schedule.blocks().max(1) * listing.top.get() as usize;
        let (models, file) = (Models::default(), file.clone());
        let mut trials = vec![Scheduled { trial, models, file, schedule, keep_outcomes: false }];
        resources.choose_shards(&mut trials)?;
        let spool = checkpoint.is_none().then(Scratch::create).transpose()?;
        let opened = checkpoint.map(|(folder, privacy)| Checkpoint::open(folder, privacy));
        let checkpoint = opened.or_else(|| spool.as_ref().map(spooled)).transpose()?;
        let work = Work { trials, checkpoint };
        let resources = resources::worker_resources(&self.pool, self.threads)?;
        let coordinator = Coordinator::run(work, part, resources, listener, monitor)?;
        Ok(SpooledLists { coordinator, monitor, rows_per_block, _spool: spool })
    }
}

/// Refuses an age limit that would count from a stray time, and so empty nearly every history.
fn refuse_stray_time(Dataset { store, path, .. }: &Dataset, plan: &Plan) -> Result<()> {
    let Some(ages) = plan.cuts.iter().find(|grid| grid.kind == Kind::Age) else { return Ok(()) };
    let (newest, times) = (store.summary().newest, store.par_users().map(|user| store.times(user)));
    why_stray(newest, ages, times)?.map_or(Ok(()), |problem| {
        Err(Error::data(path)(format!(
            "the newest time, {newest}, {problem}, and --max-age would count from it; say from \
             when ages count with --as-of DATE, or leave such rows out with --where 'time<DATE'"
        )))
    })
}

/// Finished lists, which wait on disk so that they need never all be in memory.
pub(crate) struct SpooledLists<'a> {
    coordinator: Arc<Coordinator>,
    monitor: &'a Monitor,
    rows_per_block: usize,
    _spool: Option<Scratch>,
}

impl SpooledLists<'_> {
    /// Removes the checkpoint that holds the lists.
    pub fn discard(&self) {
        self.coordinator.work().checkpoint.iter().for_each(Checkpoint::remove);
    }

    /// Calls `render` on a few users' lists at a time, on the current Rayon pool, and hands the lists
    /// and the results to `take` in the users' order.
    pub fn each<T: Send>(
        &self,
        render: impl Fn(&[Recommendation]) -> Result<T> + Sync,
        mut take: impl FnMut(&[Recommendation], T) -> Result<()>,
    ) -> Result<()> {
        let load = |block| {
            let lists = self.coordinator.finished(0, block)?.recommendations;
            render(&lists).map(|rendered| (lists, rendered))
        };
        let size = (self.coordinator.work().trials[0].schedule.blocks(), self.rows_per_block);
        render_in_order(size, self.monitor, load, |(lists, rendered)| take(&lists, rendered))
    }
}
