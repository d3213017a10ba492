//! The histories and cuts of a shard's users.

use std::ops::Range;

use raisweep_common::store::{History, ItemId, UserId};
use raisweep_common::{Cut, Grid, Level, Result, Trial};
use rayon::prelude::*;

use crate::simd::prefetch_at;

/// A user's training ratings, newest first. They are empty for a user who is left out of the sweep.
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

    /// Yields the ratings that each cut adds to the next shorter cut, with their *depth*: they
    /// survive in the settings below that number. The deepest come first.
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

/// The shard's users as candidate neighbours, numbered from 0.
pub struct Candidates<'a> {
    pub ratings: Vec<Ratings<'a>>,
    /// The cuts of all candidates, one candidate after another, each candidate's shortest first.
    pub cuts: Vec<Cut>,
    cut_starts: Vec<u32>,
}

impl<'a> Candidates<'a> {
    /// Cuts the histories of `users` for every setting of `grid`.
    pub fn prune(trial: &'a Trial, grid: &Grid, users: Range<u32>) -> Result<Self> {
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

    /// Prefetches the offset that [`Self::cuts_of`] reads first.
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
