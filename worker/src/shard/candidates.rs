//! The histories and cuts of a shard's users.

use std::ops::Range;

use raisweep_common::store::{History, ItemId, UserId};
use raisweep_common::{Cut, Grid, Level, Result, Trial};
use rayon::prelude::*;

use crate::parallel::Jagged;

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
    /// The number of each candidate's ratings, which is far quicker to read from here.
    lengths: Vec<u32>,
    /// Each candidate's cuts, shortest first.
    cuts: Jagged<Cut>,
}

impl<'a> Candidates<'a> {
    /// Cuts the histories of `users` for every setting of `grid`.
    pub fn prune(trial: &'a Trial, grid: &Grid, users: Range<u32>) -> Result<Self> {
        let mut ratings: Vec<_> = rayon::iter::repeat_n(Ratings::default(), users.len()).collect();
        let users = users.into_par_iter().map(UserId).zip(&mut ratings);
        let cuts = Jagged::collect(users, |(user, ratings), cuts| {
            let split = trial.split(user)?.unwrap_or_default();
            *ratings = Ratings::of(split.training);
            cuts.extend(trial.cuts(user, split, grid)?.filter(|cut| cut.length > 0));
            Ok(())
        })?;
        let lengths = ratings.par_iter().map(|ratings| ratings.items.len() as u32).collect();
        Ok(Self { ratings, lengths, cuts })
    }

    /// The cuts of all candidates, one candidate after another, each candidate's shortest first.
    #[inline]
    pub fn cuts(&self) -> &[Cut] {
        self.cuts.values()
    }

    pub fn count(&self) -> u32 {
        self.ratings.len() as u32
    }

    /// The number of a candidate's training ratings.
    #[inline]
    pub fn length(&self, candidate: u32) -> usize {
        self.lengths[candidate as usize] as usize
    }

    /// Prefetches the offset that [`Self::cuts_of`] reads first.
    #[inline]
    pub fn prefetch_start(&self, candidate: u32) {
        self.cuts.prefetch_start(candidate as usize);
    }

    /// Where a candidate's cuts are in [`Self::cuts`].
    #[inline]
    pub fn cut_places(&self, candidate: u32) -> Range<usize> {
        self.cuts.places(candidate as usize)
    }

    #[inline]
    pub fn cuts_of(&self, candidate: u32) -> &[Cut] {
        self.cuts.list(candidate as usize)
    }

    /// A candidate's ratings by depth, deepest first.
    #[inline]
    pub fn by_depth(&self, candidate: u32) -> impl Iterator<Item = (u16, Ratings<'a>)> {
        self.ratings[candidate as usize].by_depth(self.cuts_of(candidate))
    }
}
