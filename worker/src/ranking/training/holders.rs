//! Who has each item, in every setting of a grid.

use raisweep_common::Span;
use raisweep_common::store::UserId;

use super::cuts::Cuts;
use super::histories::{Histories, Label};
use crate::ranking::grouping::{Grouping, starts_of};

/// For each item, its pairs from the deepest to the shallowest. So a setting keeps a prefix of them.
pub struct Holders {
    /// The item with label `l` has the pairs `starts[l]..starts[l + 1]`.
    starts: Vec<usize>,
    /// Each pair's depth. Empty if there is one setting, and the users weren't asked for.
    depths: Vec<u16>,
    /// Each pair's user. Empty unless they were asked for.
    users: Vec<UserId>,
}

impl Holders {
    /// Calls `visit` for each span in which no cut changes, from the harshest to the mildest, with
    /// the number of users who have each item there.
    pub fn new(
        histories: &Histories,
        cuts: &Cuts,
        with_users: bool,
        mut visit: impl FnMut(Span, &[u32]),
    ) -> Self {
        let starts = starts_of(&histories.popularity);
        if cuts.settings == 1 && !with_users {
            visit(Span::only(0), &histories.popularity);
            return Self { starts, depths: Vec::new(), users: Vec::new() };
        }
        let mut layers = vec![Vec::new(); usize::from(cuts.settings) + 1];
        for user in (0..histories.users()).map(UserId) {
            for (places, depth) in cuts.layers(user) {
                layers[usize::from(depth)].push((user, places.start as u32, places.end as u32));
            }
        }
        let (mut depths, mut users) =
            (Grouping::new(&starts), with_users.then(|| Grouping::new(&starts)));
        let (mut counts, mut end) = (vec![0; histories.items()], cuts.settings);
        for depth in (0..=cuts.settings).rev() {
            let layers = &layers[usize::from(depth)];
            if depth < end && (depth == 0 || !layers.is_empty()) {
                visit(Span { start: depth, end: std::mem::replace(&mut end, depth) }, &counts);
            }
            for &(user, start, end) in layers {
                let labels = &histories.of(user)[start as usize..end as usize];
                labels.iter().for_each(|&label| counts[label as usize] += 1);
                depths.add(labels, depth);
                users.iter_mut().for_each(|users| users.add(labels, user));
            }
        }
        let (depths, users) = (depths.finish(), users.map(Grouping::finish).unwrap_or_default());
        Self { starts, depths, users }
    }

    /// The number of users who have an item in a setting.
    #[inline]
    pub fn count(&self, label: Label, setting: u16) -> u32 {
        let pairs = self.starts[label as usize]..self.starts[label as usize + 1];
        let within = |depths: &[u16]| depths.partition_point(|&depth| depth > setting);
        self.depths.get(pairs.clone()).map_or(pairs.len(), within) as u32
    }

    /// The users who have an item in a setting, and the depths of their pairs.
    #[inline]
    pub fn of(&self, label: Label, setting: u16) -> (&[UserId], &[u16]) {
        let start = self.starts[label as usize];
        let pairs = start..start + self.count(label, setting) as usize;
        (&self.users[pairs.clone()], &self.depths[pairs])
    }
}
