//! What each setting of a grid keeps of every history.

use std::ops::Range;

use bytemuck::Zeroable;
use raisweep_common::store::UserId;
use raisweep_common::{AppliesTo, Grid, Result, Span, Split, Trial};

use crate::parallel::{Jagged, accumulate};

/// A user's newest `length` items, which the settings of `span` keep. No cut is empty.
#[derive(Debug, Clone, Copy, Zeroable)]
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
    /// Each user's cuts, shortest first.
    by_user: Jagged<UserCut>,
    /// The number of the grid's settings.
    pub settings: u16,
    /// For each setting, the number of cuts whose span starts there.
    pub starting: Vec<usize>,
}

impl Cuts {
    pub fn new(trial: &Trial, grid: &Grid, is_pruned: bool) -> Result<Self> {
        let by_user = Jagged::collect(trial.store.par_users(), |user, cuts| {
            let Some(split) = trial.split(user)? else { return Ok(()) };
            UserCut::list(trial, (user, split), grid, is_pruned, cuts)
        })?;
        let starting = count_by(by_user.values(), grid.size(), |span| span.start);
        Ok(Self { by_user, settings: grid.size(), starting })
    }

    /// The *stages*, which are the spans in which no cut changes, from the mildest.
    pub fn stages(&self) -> Vec<Span> {
        let ending = count_by(self.all(), self.settings, |span| span.end - 1);
        let ends = (1..=self.settings).zip(ending);
        let ends = ends.filter(|&(end, cuts)| cuts > 0 || end == self.settings);
        let mut start = 0;
        ends.map(|(end, _)| Span { start: std::mem::replace(&mut start, end), end }).collect()
    }

    /// The cuts by user, and each user's shortest first.
    #[inline(always)]
    pub fn all(&self) -> &[UserCut] {
        self.by_user.values()
    }

    /// The places of a user's cuts in [`Self::all`].
    #[inline(always)]
    pub fn places(&self, user: UserId) -> Range<usize> {
        self.by_user.places(user.0 as usize)
    }

    /// A user's cuts, shortest first.
    #[inline(always)]
    pub fn of(&self, user: UserId) -> &[UserCut] {
        self.by_user.list(user.0 as usize)
    }

    /// The place in [`Self::all`] of what a setting keeps of a user, unless it keeps nothing.
    #[inline(always)]
    pub fn place_at(&self, user: UserId, setting: u16) -> Option<usize> {
        let place = self.places(user).find(|&at| self.all()[at].span.start <= setting)?;
        (setting < self.all()[place].span.end).then_some(place)
    }

    /// The [layers](UserCut::layers) of a user's history.
    pub fn layers(&self, user: UserId) -> impl Iterator<Item = (Range<usize>, u16)> {
        UserCut::layers(self.of(user))
    }
}

/// For each of so many settings, the number of cuts whose span `setting_of` maps to the setting.
fn count_by(
    cuts: &[UserCut],
    settings: u16,
    setting_of: impl Fn(Span) -> u16 + Sync,
) -> Vec<usize> {
    accumulate(settings.into(), cuts.len(), cuts.len(), |at, counts| {
        counts[usize::from(setting_of(cuts[at].span))] += 1
    })
}
