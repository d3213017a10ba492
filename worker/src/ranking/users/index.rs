//! For each item, the lanes of a shard that have it.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::OnceLock;

use raisweep_common::Trial;
use raisweep_common::store::UserId;

use super::bit_counts::{LANES_PER_PANEL, Row};
use super::lanes::Lanes;
use crate::ranking::grouping::{Grouping, starts_of};
use crate::ranking::training::{Cuts, Histories, Label, TrainingSet};
use crate::simd::{bits, prefetch};

/// An item is *common* if at least one in so many users has it. Its rows of bits then take about 32
/// bytes for each bit that is set, at most.
const COMMON: u32 = 256;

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
    rows: Vec<Row>,
    /// The lanes of the items that aren't common, end to end, and where each item's start.
    lists: Vec<u32>,
    starts: Vec<usize>,
    /// The number of lanes that have each common item.
    common_counts: Vec<u32>,
    /// The lanes of each common item, once a search has needed them as a list.
    common_lists: Vec<OnceLock<Vec<u32>>>,
    /// Each panel's number and the zones that it covers, in the order of the panels' longest lanes.
    pub(super) by_longest: Vec<(u32, u16)>,
}

impl UserIndex {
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
        let (lanes, mut counts) = rayon::join(
            || Lanes::new(cuts, users, fewest),
            || count_lanes(histories, cuts, users, fewest),
        );
        let has_lanes = |user| cuts.of(UserId(user)).last().is_some_and(|cut| cut.length >= fewest);
        let candidates = (0..histories.users()).filter(|&user| has_lanes(user)).count();
        let least = (candidates as u32 / COMMON).max(2);
        let common = histories.popularity.partition_point(|&count| count >= least);

        let mut rows = bytemuck::zeroed_vec::<Row>(lanes.panels.len() * common);
        let starts = starts_of(&counts[common..]);
        let mut lists = Grouping::new(&starts);
        let mut rare = Vec::new();
        for (place, lane) in lanes.all.iter().enumerate() {
            if let Some(next) = lanes.all.get(place + 16) {
                histories.prefetch(next.user);
            }
            if let Some(next) = lanes.all.get(place + 8) {
                prefetch(&histories.of(next.user)[..next.length as usize]);
            }
            let rows = &mut rows[place / LANES_PER_PANEL * common..][..common];
            rare.resize(rare.len().max(lane.length as usize), 0);
            let (mut count, mut nowhere) = (0, Row::default());
            // Each item is written both ways, and one write is void, which spares a branch.
            for &label in &histories.of(lane.user)[..lane.length as usize] {
                let is_common = (label as usize) < common;
                if is_common { &mut rows[label as usize] } else { &mut nowhere }.set(place);
                rare[count] = label.wrapping_sub(common as Label);
                count += usize::from(!is_common);
            }
            lists.add(&rare[..count], place as u32);
        }
        let panels = (0..).zip(&lanes.panels);
        let mut by_longest = Vec::from_iter(panels.map(|(at, panel)| (at, panel.zones.covered)));
        by_longest.sort_by_key(|&(at, _)| lanes.panels[at as usize].longest);
        counts.truncate(common);
        Self {
            lanes,
            k: k.get() as usize,
            must_add_item,
            top: trial.plan.top.get(),
            has_fades: series == 0 && !set.fadings.is_empty(),
            is_whole: users.len() == histories.users() as usize,
            common,
            rows,
            lists: lists.finish(),
            starts,
            common_counts: counts,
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
            Some(rare) => &self.lists[self.starts[rare]..self.starts[rare + 1]],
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

/// For each label, the number of lanes that have the item.
fn count_lanes(histories: &Histories, cuts: &Cuts, users: &Range<u32>, fewest: u32) -> Vec<u32> {
    let mut counts = vec![0u32; histories.items()];
    for user in users.clone().map(UserId) {
        let own = cuts.of(user);
        let lanes = own.iter().filter(|cut| cut.length >= fewest).count();
        for (at, (places, _)) in cuts.layers(user).enumerate() {
            let having = lanes.min(own.len() - at) as u32;
            histories.of(user)[places].iter().for_each(|&label| counts[label as usize] += having);
        }
    }
    counts
}
