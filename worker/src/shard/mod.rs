//! A range of users as candidate neighbours, pruned for one grid.

mod by_rarity;
mod candidates;
mod lane;
mod packed;
mod panel_scale;
mod raters;
mod search;
mod slots;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use raisweep_common::store::{Store, UserId};
use raisweep_common::{Cut, Goal, Grid, Level, Result, Series, Trial};
use rayon::ThreadPool;
use rayon::prelude::*;

pub use self::by_rarity::ByRarity;
use self::candidates::Candidates;
pub use self::candidates::Ratings;
pub use self::lane::Lane;
pub use self::packed::Packed;
pub use self::panel_scale::PanelScale;
use self::raters::Raters;
pub use self::search::Search;
use crate::panel_limits::levels_fit;
use crate::parallel::sorted_by_key;

/// The candidates of a task, and the indexes over them, which all tasks on the same users share.
/// Building a shard reads only its users' part of the store.
pub struct Shard<'a> {
    pub trial: &'a Trial,
    pub store: &'a Store,
    pub search: Search<'a>,
    pub grid: &'a Grid,
    pub users: Range<u32>,
    pub candidates: Candidates<'a>,
    /// The candidates' ratings by item. Empty if the shard has no index.
    pub raters: Raters,
    /// All grids share one.
    pub panel_scale: Arc<PanelScale>,
    /// Where the fields below are built. `None` stands for the current Rayon pool.
    pool: Option<&'a ThreadPool>,
    /// Built when a task first needs it, like the fields below. All grids share one `Packed`.
    packed: Arc<OnceLock<Packed>>,
    lanes: OnceLock<Vec<Lane>>,
    cut_lengths: OnceLock<Vec<u32>>,
    by_rarity: OnceLock<ByRarity>,
    origins: OnceLock<Vec<i64>>,
}

impl<'a> Shard<'a> {
    /// Cuts the histories of `users`, and may index them by item. Returns a shard for each of the
    /// trial's series, with the search at the same place.
    ///
    /// Further indexes are built on `pool` when they are first needed. Only plain threads may share a
    /// shard, since a Rayon job that waited for an index might have interrupted the job that builds it.
    pub fn prepare(
        trial: &'a Trial,
        users: Range<u32>,
        searches: impl IntoIterator<Item = Search<'a>>,
        is_indexed: bool,
        pool: Option<&'a ThreadPool>,
    ) -> Result<Vec<Self>> {
        let (store, packed) = (&*trial.store, Arc::default());
        let mut panel_scale = None;
        let prepare = |(grid, search): (_, Search<'a>)| {
            let candidates = Candidates::prune(trial, grid, users.clone())?;
            let raters = match is_indexed {
                true => Raters::index(&candidates, store.summary(), *trial.scale()),
                false => Raters::default(),
            };
            let choose = || match is_indexed {
                true => PanelScale::choose(&candidates.ratings, store.summary(), trial.scale()),
                false => PanelScale::of_data(trial.scale()),
            };
            let panel_scale = Arc::clone(panel_scale.get_or_insert_with(|| choose().into()));
            let (users, packed, lanes) = (users.clone(), Arc::clone(&packed), OnceLock::new());
            Ok(Self {
                trial,
                store,
                search,
                grid,
                users,
                candidates,
                raters,
                panel_scale,
                pool,
                packed,
                lanes,
                by_rarity: OnceLock::new(),
                origins: OnceLock::new(),
                cut_lengths: OnceLock::new(),
            })
        };
        trial.series.iter().map(Series::grid).zip(searches).map(prepare).collect()
    }

    #[inline]
    pub fn deviation(&self, candidate: u32, cut: &Cut, level: Level) -> i64 {
        self.search.deviation(self.user(candidate), cut, level)
    }

    /// Whether the dense regime can hold the data's items and levels.
    pub fn fits_panels(&self) -> bool {
        levels_fit(self.store.summary(), self.panel_scale.levels)
    }

    /// Whether the data's own levels are few enough for [`ByRarity`] and for split tallies.
    pub fn has_few_levels(&self) -> bool {
        levels_fit(self.store.summary(), self.levels())
    }

    /// Returns the value of `cell`, which `build` makes on the shard's pool if nobody has yet.
    #[inline]
    fn lazily<'s, T: Send>(
        &self,
        cell: &'s OnceLock<T>,
        build: impl FnOnce() -> T + Send,
    ) -> &'s T {
        cell.get_or_init(|| match self.pool {
            Some(pool) => pool.install(build),
            None => build(),
        })
    }

    /// The histories for filling panels, unless they are better read from the store.
    pub fn packed(&self) -> Option<&Packed> {
        let (summary, raters) = (self.store.summary(), &self.raters);
        let new = || Packed::new(&self.candidates, raters, summary, &self.panel_scale);
        let pack = || self.lazily(&self.packed, new);
        Packed::pays(summary, raters.total() as u64).then(pack)
    }

    /// Returns a lane for every cut of the candidates who aren't stray: in id order for lists, and
    /// otherwise in the order of [`Lane::sort_for_search`].
    pub fn lanes(&self) -> &[Lane] {
        self.lazily::<Vec<_>>(&self.lanes, || {
            let mut lanes = Lane::of_everybody(&self.candidates, &self.panel_scale);
            if !matches!(self.trial.goal, Goal::Recommend(_)) {
                Lane::sort_for_search(&mut lanes);
            }
            lanes
        })
    }

    /// Returns the histories sorted by rarity, without the items that have fewer than `least`
    /// raters. Every call must pass the same `least`.
    pub fn by_rarity(&self, least: i64) -> &ByRarity {
        let (scale, has_k) = (*self.trial.scale(), self.search.plan.ranking_length().is_some());
        self.lazily(&self.by_rarity, || {
            ByRarity::new(&self.candidates, &self.raters, scale, least, has_k)
        })
    }

    /// The lengths of all cuts, shortest first.
    pub fn cut_lengths(&self) -> &[u32] {
        self.lazily::<Vec<_>>(&self.cut_lengths, || {
            let cuts = self.candidates.cuts();
            let longest = cuts.par_iter().map(|cut| cut.length).max().unwrap_or(0);
            sorted_by_key(longest as usize + 1, cuts.len(), |at| (cuts[at].length, cuts[at].length))
        })
    }

    pub fn is_indexed(&self) -> bool {
        self.raters.total() > 0
    }

    /// Returns the deviation that level 0 would have, for each candidate. Only for lists, where a
    /// candidate has at most one cut.
    pub fn origins(&self) -> &[i64] {
        let origin =
            |one| self.candidates.cuts_of(one).first().map_or(0, |cut| self.deviation(one, cut, 0));
        self.lazily::<Vec<_>>(&self.origins, || {
            (0..self.candidates.count()).into_par_iter().map(origin).collect()
        })
    }

    /// Returns a user's number among the candidates, or `None` for a user of another shard.
    pub fn candidate(&self, user: UserId) -> Option<u32> {
        self.users.contains(&user.0).then(|| user.0 - self.users.start)
    }

    pub fn user(&self, candidate: u32) -> UserId {
        UserId(self.users.start + candidate)
    }

    /// The highest level of the scale.
    pub fn levels(&self) -> Level {
        self.trial.scale().levels as Level
    }
}
