//! A range of users as candidate neighbours, pruned for one grid.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use raisweep_common::store::{History, ItemId, Store, UserId};
use raisweep_common::{Cut, Drift, Grid, Level, Plan, Result, Trial};
use rayon::prelude::*;

use crate::dense::{Lane, Packed};
use crate::lists::ByRarity;
use crate::raters::Raters;
use crate::simd::prefetch_at;

/// A user's training ratings, newest first. One who is left out of the sweep has none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ratings<'a> {
    pub items: &'a [ItemId],
    pub levels: &'a [Level],
}

impl<'a> Ratings<'a> {
    #[inline]
    pub fn of(History { items, levels, .. }: History<'a>) -> Self {
        Self { items, levels }
    }

    /// The ratings by depth, deepest first: what each cut adds to the one before.
    #[inline]
    pub fn by_depth(self, cuts: &[Cut]) -> impl Iterator<Item = (u16, Self)> {
        let mut from = 0;
        cuts.iter().map(move |cut| {
            let range = std::mem::replace(&mut from, cut.length as usize)..cut.length as usize;
            (cut.span.end, Self { items: &self.items[range.clone()], levels: &self.levels[range] })
        })
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (ItemId, Level)> + 'a {
        self.items.iter().copied().zip(self.levels.iter().copied())
    }
}

/// The shard's users, numbered from 0.
pub struct Candidates<'a> {
    pub ratings: Vec<Ratings<'a>>,
    /// Each candidate's cuts, shortest first, end to end.
    pub cuts: Vec<Cut>,
    cut_starts: Vec<u32>,
}

impl<'a> Candidates<'a> {
    fn prune(trial: &'a Trial, grid: &Grid, users: Range<u32>) -> Result<Self> {
        let prune_some = |users: Vec<u32>| {
            let mut some = Self { ratings: Vec::new(), cuts: Vec::new(), cut_starts: Vec::new() };
            for user in users {
                let split = trial.split(UserId(user))?.unwrap_or_default();
                some.ratings.push(Ratings::of(split.training));
                some.cuts
                    .extend(trial.cuts(UserId(user), split, grid)?.filter(|cut| cut.length > 0));
                some.cut_starts.push(some.cuts.len() as u32);
            }
            Ok(some)
        };
        let parts: Result<Vec<_>> = users.into_par_iter().chunks(4096).map(prune_some).collect();
        let mut all = Self { ratings: Vec::new(), cuts: Vec::new(), cut_starts: vec![0] };
        for part in parts? {
            all.cut_starts.extend(part.cut_starts.iter().map(|end| end + all.cuts.len() as u32));
            all.cuts.extend(part.cuts);
            all.ratings.extend(part.ratings);
        }
        Ok(all)
    }

    pub fn count(&self) -> u32 {
        self.ratings.len() as u32
    }

    /// The number of a candidate's training ratings.
    #[inline]
    pub fn length(&self, candidate: u32) -> usize {
        self.ratings[candidate as usize].items.len()
    }

    /// Asks for what [`Self::cuts_of`] reads first.
    #[inline]
    pub fn prefetch_start(&self, candidate: u32) {
        prefetch_at(&self.cut_starts, candidate as usize);
    }

    /// Where a candidate's cuts are in `cuts`.
    #[inline]
    pub fn cut_places(&self, candidate: u32) -> Range<usize> {
        let ends = &self.cut_starts[candidate as usize..][..2];
        ends[0] as usize..ends[1] as usize
    }

    #[inline]
    pub fn cuts_of(&self, candidate: u32) -> &[Cut] {
        &self.cuts[self.cut_places(candidate)]
    }

    /// A candidate's ratings by depth, deepest first.
    #[inline]
    pub fn by_depth(&self, candidate: u32) -> impl Iterator<Item = (u16, Ratings<'a>)> {
        self.ratings[candidate as usize].by_depth(self.cuts_of(candidate))
    }
}

/// How far a neighbour's rating is from what is usual for them.
#[inline]
pub fn deviation(drift: Option<&Drift>, user: UserId, cut: &Cut, level: Level) -> i64 {
    drift.map_or_else(|| cut.deviation(level), |drift| drift.deviation(user, level))
}

/// What all tasks on one shard share. It reads only the shard's part of the store.
pub struct Shard<'a> {
    pub trial: &'a Trial,
    pub store: &'a Store,
    pub plan: &'a Plan,
    pub grid: &'a Grid,
    drift: Option<&'a Drift>,
    pub users: Range<u32>,
    pub candidates: Candidates<'a>,
    /// Empty for lists that have no use for it.
    pub raters: Raters,
    /// These are made when a task first needs them. All grids share `packed`.
    packed: Arc<OnceLock<Packed>>,
    lanes: OnceLock<Vec<Lane>>,
    cut_lengths: OnceLock<Vec<u32>>,
    by_rarity: OnceLock<ByRarity>,
    origins: OnceLock<Vec<i64>>,
}

impl<'a> Shard<'a> {
    /// Prunes these users' histories, and indexes them by item, for each of the trial's grids.
    pub fn prepare(trial: &'a Trial, users: Range<u32>) -> Result<Vec<Self>> {
        let (store, packed) = (&*trial.store, Arc::default());
        let prepare = |grid| {
            let candidates = Candidates::prune(trial, grid, users.clone())?;
            let raters = match trial.does_without_index() {
                true => Raters::default(),
                false => Raters::index(&candidates, store.summary()),
            };
            let (users, packed, lanes) = (users.clone(), Arc::clone(&packed), OnceLock::new());
            Ok(Self {
                trial,
                store,
                plan: trial.plan_for(grid),
                drift: trial.drift_in(grid),
                grid,
                users,
                candidates,
                raters,
                packed,
                lanes,
                by_rarity: OnceLock::new(),
                origins: OnceLock::new(),
                cut_lengths: OnceLock::new(),
            })
        };
        trial.grids.iter().map(prepare).collect()
    }

    /// Whether every user is a candidate.
    pub fn is_whole(&self) -> bool {
        self.users.len() as u64 == self.store.summary().users
    }

    #[inline]
    pub fn deviation(&self, candidate: u32, cut: &Cut, level: Level) -> i64 {
        deviation(self.drift, self.user(candidate), cut, level)
    }

    pub fn packed(&self) -> &Packed {
        self.packed.get_or_init(|| Packed::new(self))
    }

    /// Every cut, in the order of [`Lane::of_everybody`].
    pub fn lanes(&self) -> &[Lane] {
        self.lanes.get_or_init(|| Lane::of_everybody(self))
    }

    /// For lists, whose items need at least so many raters.
    pub fn by_rarity(&self, least: i64) -> &ByRarity {
        self.by_rarity.get_or_init(|| ByRarity::new(self, least))
    }

    /// The lengths of all cuts, in order.
    pub fn cut_lengths(&self) -> &[u32] {
        self.cut_lengths.get_or_init(|| {
            let mut lengths = Vec::from_iter(self.candidates.cuts.iter().map(|cut| cut.length));
            radsort::sort(&mut lengths);
            lengths
        })
    }

    pub fn is_indexed(&self) -> bool {
        self.raters.total() > 0
    }

    /// For lists, where a candidate has one cut at most: each one's deviation of level 0.
    pub fn origins(&self) -> &[i64] {
        let origin =
            |one| self.candidates.cuts_of(one).first().map_or(0, |cut| self.deviation(one, cut, 0));
        self.origins.get_or_init(|| (0..self.candidates.count()).map(origin).collect())
    }

    /// `None` for a user of another shard.
    pub fn candidate(&self, user: UserId) -> Option<u32> {
        self.users.contains(&user.0).then(|| user.0 - self.users.start)
    }

    pub fn user(&self, candidate: u32) -> UserId {
        UserId(self.users.start + candidate)
    }

    /// The highest level of the scale.
    pub fn levels(&self) -> Level {
        self.store.summary().scale.levels as Level
    }
}
