//! What each setting of a grid keeps of every history.

use std::ops::Range;

use raisweep_common::store::UserId;
use raisweep_common::{AppliesTo, Grid, Result, Span, Split, Trial};
use rayon::prelude::*;

use super::histories::USERS_PER_CHUNK;

/// A user's newest `length` items, which the settings of `span` keep. No cut is empty.
#[derive(Debug, Clone, Copy)]
pub struct UserCut {
    pub length: u32,
    pub span: Span,
}

impl UserCut {
    /// What the settings of a grid keep of a user's items as a query, shortest first.
    pub fn of_query(trial: &Trial, user: UserId, split: Split, grid: &Grid) -> Result<Vec<Self>> {
        let (mut cuts, is_pruned) = (Vec::new(), trial.plan.applies_to != AppliesTo::Training);
        Self::list(trial, (user, split), grid, is_pruned, &mut cuts).map(|()| cuts)
    }

    /// For each of one user's cuts: the places in the history that no shorter cut has, and their
    /// depth.
    pub fn layers(cuts: &[Self]) -> impl Iterator<Item = (Range<usize>, u16)> {
        let mut start = 0;
        cuts.iter().map(move |cut| {
            let end = cut.length as usize;
            (std::mem::replace(&mut start, end)..end, cut.span.end)
        })
    }

    /// Appends a user's cuts, shortest first. Unless `is_pruned`, every setting keeps everything.
    fn list(
        trial: &Trial,
        (user, split): (UserId, Split),
        grid: &Grid,
        is_pruned: bool,
        cuts: &mut Vec<Self>,
    ) -> Result<()> {
        let cut = |(span, length)| (length > 0).then_some(Self { length: length as u32, span });
        let everything = (Span { start: 0, end: grid.size() }, split.training.items.len());
        match is_pruned {
            true => cuts.extend(trial.kept(user, split, grid)?.filter_map(cut)),
            false => cuts.extend(cut(everything)),
        }
        Ok(())
    }
}

/// Every user's cuts for one grid.
pub struct Cuts {
    /// User `u` has `all[starts[u]..starts[u + 1]]`.
    starts: Vec<u32>,
    /// The cuts by user, and each user's shortest first.
    pub all: Vec<UserCut>,
    /// The number of the grid's settings.
    pub settings: u16,
}

impl Cuts {
    pub fn new(trial: &Trial, grid: &Grid, is_pruned: bool) -> Result<Self> {
        let of_chunk = |users: Vec<UserId>| {
            let (mut ends, mut cuts) = (Vec::new(), Vec::new());
            for user in users {
                if let Some(split) = trial.split(user)? {
                    UserCut::list(trial, (user, split), grid, is_pruned, &mut cuts)?;
                }
                ends.push(cuts.len() as u32);
            }
            Ok((ends, cuts))
        };
        let chunks = trial.store.par_users().chunks(USERS_PER_CHUNK).map(of_chunk);
        let (mut starts, mut all) = (vec![0], Vec::new());
        for (ends, cuts) in chunks.collect::<Result<Vec<_>>>()? {
            starts.extend(ends.iter().map(|end| end + all.len() as u32));
            all.extend(cuts);
        }
        Ok(Self { starts, all, settings: grid.size() })
    }

    /// The places of a user's cuts in [`Self::all`].
    #[inline(always)]
    pub fn places(&self, user: UserId) -> Range<usize> {
        self.starts[user.0 as usize] as usize..self.starts[user.0 as usize + 1] as usize
    }

    /// A user's cuts, shortest first.
    #[inline(always)]
    pub fn of(&self, user: UserId) -> &[UserCut] {
        &self.all[self.places(user)]
    }

    /// The place in [`Self::all`] of what a setting keeps of a user, unless it keeps nothing.
    #[inline(always)]
    pub fn place_at(&self, user: UserId, setting: u16) -> Option<usize> {
        let place = self.places(user).find(|&at| self.all[at].span.start <= setting)?;
        (setting < self.all[place].span.end).then_some(place)
    }

    /// The [layers](UserCut::layers) of a user's history.
    pub fn layers(&self, user: UserId) -> impl Iterator<Item = (Range<usize>, u16)> {
        UserCut::layers(self.of(user))
    }
}
