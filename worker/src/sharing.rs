//! Decides which cuts go into panels that all of a block's cases share.
//!
//! A long cut has rated many of a block's hidden items. It is cheaper to fill its lane once and stream
//! all users through it, than to fill it for each item's group.

use crate::cost::{self, Extent};
use crate::neighbourhood::Neighbourhood;
use crate::panel_limits::LANES;
use crate::shard::Shard;

/// Cases that have the same hidden item.
pub type Group<'g, 'a> = &'g mut [Neighbourhood<'a>];

/// The choice of which cuts to share, with what streaming through them costs.
pub struct Sharing {
    /// Cuts with at least this many ratings are shared.
    pub shortest: u32,
    /// The number of shared panels, divided by the mean number of cases per user, since a user is
    /// streamed once for all their cases.
    panels_per_case: f64,
}

impl Sharing {
    /// Finds the length from which sharing a cut among `groups` is cheaper. Returns `None` if no
    /// cut is that long.
    pub fn among(shard: &Shard, groups: &[Group]) -> Option<Self> {
        let mut cases = Vec::from_iter(groups.iter().flat_map(|group| group.iter()));
        cases.sort_unstable_by_key(|target| target.case.user);
        let users = cases.chunk_by(|a, b| a.case.user == b.case.user);
        let cases_per_user = cases.len() as f64 / users.clone().count() as f64;
        let stream_all: f64 = users.map(|of| cost::stream_user(shard, of[0], of.len())).sum();

        // For each group: its item's share of all ratings, and the cost of streaming it.
        let groups = Vec::from_iter(groups.iter().map(|group| {
            let raters = shard.raters.column(group[0].case.item).len();
            (raters as f64 / shard.raters.total() as f64, cost::stream_each(shard, group))
        }));
        let is_shared = |&length: &u32| {
            let fill = Extent { lists: 1, ratings: length as usize }.fill(shard);
            let apart = groups.iter().map(|(share, stream)| {
                // The chance that the cut has the group's item, if users chose items by popularity
                // alone.
                let chance = 1.0 - (-share * f64::from(length)).exp();
                chance * (fill + stream / LANES as f64)
            });
            apart.sum::<f64>() > fill + stream_all / LANES as f64
        };
        let lengths = shard.cut_lengths();
        let shared = &lengths[lengths.partition_point(|length| !is_shared(length))..];
        let panels_per_case = shared.len().div_ceil(LANES) as f64 / cases_per_user;
        Some(Self { shortest: *shared.first()?, panels_per_case })
    }

    /// Returns the cost of weighing a group against raters whose histories have `lengths`. Filling
    /// the shared panels is not counted, since other groups need them anyway.
    pub fn cost(
        &self,
        shard: &Shard,
        lengths: impl Iterator<Item = usize>,
        group: &[Neighbourhood],
    ) -> f64 {
        let own = lengths.filter(|&length| length < self.shortest as usize).collect();
        cost::dense(shard, own, group) + self.panels_per_case * cost::stream_each(shard, group)
    }
}
