//! Who has each item, in every setting of a grid.

use bytemuck::Zeroable;
use raisweep_common::store::UserId;

use super::cuts::Cuts;
use super::histories::Histories;
use super::labels::Label;
use crate::parallel::{Grouped, accumulate};

/// The number of each item's users in each setting, and if they were asked for, the users.
pub enum Holders {
    /// The numbers by setting, and then by label. On dense data they take far less room than pairs.
    Table { counts: Vec<u32>, items: usize },
    /// Each label's pairs from the deepest to the shallowest, so that a setting keeps a prefix of
    /// them. A pair has its depth, and its user if the users were asked for.
    Pairs(Grouped<u16, UserId>),
}

impl Holders {
    pub fn new(histories: &Histories, cuts: &Cuts, with_users: bool) -> Self {
        let (items, settings) = (histories.items(), usize::from(cuts.settings));
        if with_users {
            Self::Pairs(pairs(histories, cuts, |user| user))
        } else if settings == 1 {
            Self::Table { counts: histories.popularity.clone(), items }
        } else if items * settings * size_of::<u32>() <= histories.pairs() * size_of::<u16>() {
            Self::Table { counts: table(histories, cuts), items }
        } else {
            let Grouped { starts, firsts, .. } = pairs(histories, cuts, |_| ());
            Self::Pairs(Grouped { starts, firsts, seconds: Vec::new() })
        }
    }

    /// The number of users who have an item in a setting.
    #[inline]
    pub fn count(&self, label: Label, setting: u16) -> u32 {
        match self {
            Self::Table { counts, items } => counts[usize::from(setting) * items + label as usize],
            Self::Pairs(pairs) => {
                let depths = &pairs.firsts[pairs.places(label as usize)];
                depths.partition_point(|&depth| depth > setting) as u32
            }
        }
    }

    /// The users who have an item in a setting, and the depths of their pairs. The users must have
    /// been asked for.
    #[inline]
    pub fn of(&self, label: Label, setting: u16) -> (&[UserId], &[u16]) {
        let Self::Pairs(pairs) = self else { unreachable!("a table has no users") };
        let start = pairs.starts[label as usize];
        let places = start..start + self.count(label, setting) as usize;
        (&pairs.seconds[places.clone()], &pairs.firsts[places])
    }
}

/// The counts of [`Holders::Table`].
fn table(histories: &Histories, cuts: &Cuts) -> Vec<u32> {
    let (items, users) = (histories.items(), histories.users() as usize);
    // A pair is first counted only in the harshest setting that keeps it.
    let add = |user: usize, counts: &mut [u32]| {
        let user = UserId(user as u32);
        for (places, depth) in cuts.layers(user) {
            let row = &mut counts[usize::from(depth - 1) * items..];
            histories.of(user).at(places).for_each(|label| row[label] += 1);
        }
    };
    let mut counts = accumulate(items * usize::from(cuts.settings), users, histories.pairs(), add);
    for setting in (1..usize::from(cuts.settings)).rev() {
        let (milder, harsher) = counts[(setting - 1) * items..].split_at_mut(items);
        milder.iter_mut().zip(harsher).for_each(|(count, more)| *count += *more);
    }
    counts
}

/// Each label's pairs, deepest first: their depths, and what `keep` makes of their users.
fn pairs<T: Zeroable + Copy + Send>(
    histories: &Histories,
    cuts: &Cuts,
    keep: impl Fn(UserId) -> T + Sync,
) -> Grouped<u16, T> {
    let deepest_first = |user: usize| {
        let user = UserId(user as u32);
        cuts.layers(user).map(move |(places, depth)| {
            let layer = (user, places.start as u32, places.end as u32, depth);
            (u32::from(cuts.settings - depth), layer, ())
        })
    };
    let layers =
        Grouped::new(cuts.settings.into(), histories.users() as usize, deepest_first).firsts;
    Grouped::new(histories.items(), layers.len(), |at| {
        let (user, start, end, depth) = layers[at];
        let (labels, kept) = (histories.of(user).at(start as usize..end as usize), keep(user));
        labels.iter().map(move |label| (label, depth, kept))
    })
}
