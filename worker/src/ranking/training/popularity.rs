//! The order of the items by popularity, which breaks ties in a list and fills it up.

use std::cmp::Reverse;

use raisweep_common::store::ItemId;

use super::histories::Histories;
use super::holders::Holders;
use super::labels::Label;

/// The popularity of a pair that isn't faded.
pub const UNFADED: u64 = 1 << 24;

/// Orders items from the most popular to the least, ties by id.
pub type Standing = (Reverse<u64>, ItemId);

/// Where the items' popularity comes from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// The number of each item's users.
    Counts(&'a [u32]),
    /// Those numbers in a setting of a grid.
    Setting(&'a Holders, u16),
    /// The sum of each item's fades.
    Fades(&'a [u64]),
}

/// The items' popularity in one setting.
#[derive(Clone, Copy)]
pub struct Popularity<'a> {
    pub(super) histories: &'a Histories<'a>,
    pub(super) source: Source<'a>,
    /// The most popular items, in order.
    pub leading: &'a [Label],
}

impl<'a> Popularity<'a> {
    /// Popularity whose leading items are still to be found.
    pub(super) fn new(histories: &'a Histories, source: Source<'a>) -> Self {
        Self { histories, source, leading: &[] }
    }

    /// An item's place in the order. `None` if nobody has the item in this setting.
    #[inline]
    pub fn standing(&self, label: Label) -> Option<Standing> {
        let of_count = |count: u32| (count > 0).then(|| u64::from(count) * UNFADED);
        let popularity = match self.source {
            Source::Counts(counts) => of_count(counts[label as usize])?,
            Source::Setting(holders, setting) => of_count(holders.count(label, setting))?,
            Source::Fades(sums) => sums[label as usize],
        };
        Some((Reverse(popularity), self.histories.ids[label as usize]))
    }

    /// An item's popularity as a number of users, of whom a faded one counts in part.
    pub fn in_users(&self, label: Label) -> Option<f64> {
        self.standing(label).map(|(Reverse(sum), _)| sum as f64 / UNFADED as f64)
    }

    /// The `count` most popular items, in order, or all that somebody has.
    pub fn most_popular(&self, count: usize) -> Vec<Label> {
        let (mut best, mut last) = (Vec::new(), None);
        for (label, &full) in (0..).zip(&self.histories.popularity) {
            // No setting makes an item more popular than it is in the full history.
            if last.is_some_and(|(Reverse(least), _)| u64::from(full) * UNFADED < least) {
                break;
            }
            let standing = self.standing(label).filter(|&own| last.is_none_or(|last| own < last));
            best.extend(standing.map(|standing| (standing, label)));
            if best.len() == 2 * count {
                last = Some(best.select_nth_unstable(count - 1).1.0);
                best.truncate(count);
            }
        }
        best.sort_unstable();
        best.into_iter().take(count).map(|(_, label)| label).collect()
    }
}
