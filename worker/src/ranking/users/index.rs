//! For each item, the lanes of a shard that have it.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::OnceLock;

use raisweep_common::Trial;
use raisweep_common::store::{Pages, UserId};
use rayon::prelude::*;

use super::bit_counts::{LANES_PER_PANEL, Row};
use super::lanes::{Lane, Lanes};
use crate::parallel::{Grouped, accumulate};
use crate::ranking::training::{Cuts, Histories, Label, Labels, TrainingSet};
use crate::simd::bits;

/// An item is *common* if at least one in so many users has it. Its rows of bits then take about 32
/// bytes for each bit that is set, at most.
pub const COMMON: u32 = 256;

/// How many lanes ahead their items are prefetched.
const AHEAD: usize = 8;

/// The candidates of one shard under one grid. The common items, which have the first labels, are
/// held as rows of bits, and the others as lists of lanes.
pub struct UserIndex {
    pub(super) lanes: Lanes,
    /// The number of neighbours.
    pub(super) k: usize,
    /// Whether a neighbour must have an item that the query lacks.
    pub(super) must_add_item: bool,
    /// The length of a list.
    pub(super) top: u32,
    /// Whether the neighbours of the grid's first setting also serve the half-lives.
    pub(super) has_fades: bool,
    /// Whether the shard holds every user.
    pub(super) is_whole: bool,
    /// The number of common items.
    pub(super) common: usize,
    /// By panel, and then by common item.
    rows: Pages<Row>,
    /// The lanes of each item that isn't common, by its label less `common`.
    lists: Grouped<u32>,
    /// The number of lanes that have each common item.
    common_counts: Vec<u32>,
    /// The lanes of each common item, once a search has needed them as a list.
    common_lists: Vec<OnceLock<Vec<u32>>>,
    /// Each panel's number and the zones that it covers, in the order of the panels' longest lanes.
    pub(super) by_longest: Vec<(u32, u16)>,
}

impl UserIndex {
    /// Indexes `users` in parallel. The cost depends on their cuts and on the number of items, but
    /// not on other users.
    pub fn new(
        trial: &Trial,
        set: &TrainingSet,
        series: usize,
        users: &Range<u32>,
        k: NonZeroU32,
    ) -> Self {
        let (histories, cuts) = (&set.histories, &set.grids[series].cuts);
        let must_add_item = !trial.plan.repeats;
        let fewest = 1 + u32::from(must_add_item);
        let too_short = if must_add_item { histories.users_with_one_item } else { 0 };
        let least = ((cuts.starting[0] - too_short) as u32 / COMMON).max(2);
        let common = histories.popularity.partition_point(|&count| count >= least);

        let lanes = Lanes::new(cuts, users, fewest);
        let lists = Grouped::new(histories.items() - common, lanes.all.len(), |place| {
            let labels = labels_of(histories, &lanes.all, place).iter();
            let rare = labels.filter_map(move |label| label.checked_sub(common as Label));
            rare.map(move |rare| (rare, place as u32, ()))
        });
        let rows = rows_of(histories, &lanes.all, common);
        let panels = (0..).zip(&lanes.panels);
        let mut by_longest = Vec::from_iter(panels.map(|(at, panel)| (at, panel.zones.covered)));
        by_longest.sort_by_key(|&(at, _)| lanes.panels[at as usize].longest);
        Self {
            lanes,
            k: k.get() as usize,
            must_add_item,
            top: trial.plan.top.get(),
            has_fades: series == 0 && !set.fadings.is_empty(),
            is_whole: users.len() == histories.users() as usize,
            common,
            rows,
            lists,
            common_counts: count_lanes(histories, cuts, users, fewest, common),
            common_lists: (0..common).map(|_| OnceLock::new()).collect(),
            by_longest,
        }
    }

    /// A panel's row for each common item.
    #[inline(always)]
    pub(super) fn rows(&self, panel: usize) -> &[Row] {
        &self.rows[panel * self.common..][..self.common]
    }

    /// The number of lanes that have an item.
    #[inline(always)]
    pub(super) fn count(&self, label: Label) -> usize {
        self.common_counts
            .get(label as usize)
            .map_or_else(|| self.list(label).len(), |&n| n as usize)
    }

    /// The lanes that have an item, in order.
    #[inline(always)]
    pub(super) fn list(&self, label: Label) -> &[u32] {
        let label = label as usize;
        match label.checked_sub(self.common) {
            Some(rare) => &self.lists.firsts[self.lists.places(rare)],
            None => self.common_lists[label].get_or_init(|| self.list_from_rows(label)),
        }
    }

    fn list_from_rows(&self, label: usize) -> Vec<u32> {
        let words =
            (0..self.lanes.panels.len()).flat_map(|panel| self.rows(panel)[label].long_words());
        let lanes = |(word, first): (u64, u32)| bits(word).map(move |bit| first + bit as u32);
        words.zip((0..).step_by(64)).flat_map(lanes).collect()
    }

    /// Whether a lane has an item.
    #[inline(always)]
    pub(super) fn has(&self, lane: u32, label: Label) -> bool {
        match self.rows(lane as usize / LANES_PER_PANEL).get(label as usize) {
            Some(row) => row.has(lane as usize),
            None => self.list(label).binary_search(&lane).is_ok(),
        }
    }
}

/// The items of the lane at `place`. Prefetches those of the lanes that follow.
#[inline(always)]
fn labels_of<'a>(histories: &'a Histories, lanes: &[Lane], place: usize) -> Labels<'a> {
    let of = |lane: &Lane| histories.of(lane.user).at(0..lane.length as usize);
    if let Some(later) = lanes.get(place + 2 * AHEAD) {
        histories.prefetch(later.user);
        of(&lanes[place + AHEAD]).prefetch();
    }
    of(&lanes[place])
}

/// For each panel of `lanes`, a row for each of the first `common` labels.
fn rows_of(histories: &Histories, lanes: &[Lane], common: usize) -> Pages<Row> {
    let mut rows = Pages::<Row>::zeroed(lanes.len().div_ceil(LANES_PER_PANEL) * common);
    // The panels of long lanes take far longer than the others, so each is a job of its own.
    rows.par_chunks_mut(common.max(1)).with_max_len(1).enumerate().for_each(|(panel, rows)| {
        let mut nowhere = Row::default();
        for place in (panel * LANES_PER_PANEL..lanes.len()).take(LANES_PER_PANEL) {
            for label in labels_of(histories, lanes, place).iter() {
                // A rare item's bit is written too, and never read, which spares a branch.
                rows.get_mut(label as usize).unwrap_or(&mut nowhere).set(place);
            }
        }
    });
    rows
}

/// For each of the first `common` labels, the number of lanes that have the item.
fn count_lanes(
    histories: &Histories,
    cuts: &Cuts,
    users: &Range<u32>,
    fewest: u32,
    common: usize,
) -> Vec<u32> {
    let pairs = histories.pairs() / histories.users() as usize * users.len();
    accumulate(common, users.len(), pairs, |at, counts| {
        let user = UserId(users.start + at as u32);
        let own = cuts.of(user);
        let lanes = own.iter().filter(|cut| cut.length >= fewest).count();
        for (at, (places, _)) in cuts.layers(user).enumerate() {
            let having = lanes.min(own.len() - at) as u32;
            for label in histories.of(user).at(places).iter() {
                if let Some(count) = counts.get_mut(label as usize) {
                    *count += having;
                }
            }
        }
    })
}
