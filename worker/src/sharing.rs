//! Which lanes a block's groups of cases share.
//!
//! A long cut has rated many of a block's hidden items. It is cheaper to fill its lane once and stream
//! all users through it, than to fill it for each item's group.

use crate::cost::{self, Extent};
use crate::neighbourhood::Neighbourhood;
use crate::panel_limits::LANES;
use crate::shard::Shard;

/// Cases with one hidden item.
pub type Group<'g, 'a> = &'g mut [Neighbourhood<'a>];

pub struct Sharing {
    /// The length from which cuts are shared.
    pub shortest: u32,
    /// The shared panels, over the number of cases that one user's streaming serves.
    panels_per_case: f64,
}

impl Sharing {
    /// `None` if no cut is long enough.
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
                // As if users drew items by popularity alone.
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

    /// The cost of weighing a group against raters with histories of these lengths, if the shared
    /// panels are filled anyway.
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
