//! The search for a target with rare items: through the lists of those items' lanes.
//!
//! Most lanes that the lists meet share just one item with the target, so their closeness follows
//! from their length. Counting them by panel gives each pool its floors before any lane is offered.

use super::bit_counts::LANES_PER_PANEL;
use super::index::UserIndex;
use super::lanes::ZONES;
use super::pool::{Pool, ZoneCounts, count_in};
use crate::ranking::cosine::closeness_factor;
use crate::ranking::training::Label;
use crate::simd::prefetch;

/// One thread's buffers. Between two targets, all counts and bits are 0.
#[derive(Default)]
pub struct Sparse {
    /// A bit for each lane that shares an item with the target.
    met: Vec<u64>,
    /// For each lane, the number of shared items beyond the first.
    further: Vec<u32>,
    /// The lanes that share several items.
    several: Vec<u32>,
    /// For each panel, the number of lanes that were met, less those that can't be neighbours.
    met_in_panel: Vec<u16>,
    /// Room for the lanes of one list that had been met before.
    met_again: Vec<u32>,
}

impl Sparse {
    /// Offers a target's pools, shortest cut first, every lane that can enter them. With `relevant`,
    /// a pool is left empty if none of its best lanes can have one of those items.
    #[inline(always)]
    pub fn search(
        &mut self,
        index: &UserIndex,
        history: &[Label],
        pools: &mut [Pool],
        relevant: Option<&[Label]>,
    ) {
        let lanes = index.lanes.all.len();
        if self.further.len() != lanes {
            (self.met, self.further) = (vec![0; lanes.div_ceil(64)], vec![0; lanes]);
            self.met_in_panel = vec![0; index.lanes.panels.len()];
        }
        let mut lists = Vec::from_iter(history.iter().map(|&label| index.list(label)));
        lists.iter().for_each(|list| prefetch(list));
        let (mut walked, mut entries) = (0, 0);
        for pool in pools {
            // The later pools are for milder settings, so no later lane matters to them either.
            let end = index.lanes.ends[usize::from(pool.zones.last)];
            for list in &mut lists[std::mem::replace(&mut walked, pool.length as usize)..walked] {
                if list.last().is_some_and(|&last| last >= end) {
                    *list = &list[..list.partition_point(|&lane| lane < end)];
                }
                entries += list.len();
                self.walk(index, list);
            }
            let may_vote = |this: &Self, pool: &Pool| {
                relevant.is_none_or(|relevant| this.may_vote_for(index, pool, relevant))
            };
            if !may_vote(self, pool) {
                continue;
            }
            if entries > index.k.max(index.lanes.panels.len() / 4) {
                self.raise_floors(index, pool);
                if !may_vote(self, pool) {
                    continue;
                }
            }
            self.offer(index, pool, &lists[..walked], entries);
        }
        self.clear(&lists[..walked], entries);
    }

    #[inline(always)]
    fn walk(&mut self, index: &UserIndex, list: &[u32]) {
        self.met_again.resize(self.met_again.len().max(list.len()), 0);
        let (met, in_panel) = (&mut self.met[..], &mut self.met_in_panel[..]);
        let (again, mut count) = (&mut self.met_again[..], 0);
        for &lane in list {
            let word = &mut met[lane as usize / 64];
            let was_met = *word >> (lane % 64) & 1;
            *word |= 1 << (lane % 64);
            in_panel[lane as usize / LANES_PER_PANEL] += 1 - was_met as u16;
            again[count] = lane;
            count += was_met as usize;
        }
        for &lane in &again[..count] {
            let (further, panel) =
                (&mut self.further[lane as usize], lane as usize / LANES_PER_PANEL);
            *further += 1;
            if *further == 1 {
                self.several.push(lane);
            }
            let overlap = *further + 1;
            let adds_no_item = index.must_add_item
                && overlap >= index.lanes.panels[panel].shortest
                && overlap == index.lanes.all[lane as usize].length;
            in_panel[panel] -= u16::from(adds_no_item);
        }
    }

    /// Whether some lane with a relevant item reaches the pool's floor.
    #[inline(always)]
    fn may_vote_for(&self, index: &UserIndex, pool: &Pool, relevant: &[Label]) -> bool {
        let reaches = |place: u32| {
            let (lane, overlap) =
                (&index.lanes.all[place as usize], 1 + self.further[place as usize]);
            overlap as f32 * lane.factor >= pool.floor(lane.zones)
        };
        let is_met = |lane: u32| self.met[lane as usize / 64] >> (lane % 64) & 1 == 1;
        let votes = |&label: &Label| index.list(label).iter().any(|&at| is_met(at) && reaches(at));
        relevant.iter().any(votes)
    }

    /// Sets the floors that the lanes met would give if each shared just one item.
    #[inline(always)]
    fn raise_floors(&self, index: &UserIndex, pool: &mut Pool) {
        // One of the lanes may be the target's own.
        let (needed, mut counts) = (index.k as u16 + 1, ZoneCounts::default());
        let mut open = ((2u32 << pool.zones.last) - (1 << pool.zones.first)) as u16;
        for panels in index.by_longest.chunks(4) {
            for &panel in panels {
                let covered = index.lanes.panels[panel as usize].zones.covered;
                count_in(&mut counts, covered & open, self.met_in_panel[panel as usize]);
            }
            if counts.iter().fold(false, |any, &count| any | (count >= needed)) {
                let longest = index.lanes.panels[panels[panels.len() - 1] as usize].longest;
                for zone in (0..ZONES).filter(|&zone| counts[zone] >= needed).collect::<Vec<_>>() {
                    pool.raise_floor(zone, closeness_factor(longest));
                    (counts[zone], open) = (0, open & !(1 << zone));
                }
                if open == 0 {
                    return;
                }
            }
        }
    }

    #[inline(always)]
    fn offer(&self, index: &UserIndex, pool: &mut Pool, lists: &[&[u32]], entries: usize) {
        let panels = &index.lanes.panels;
        for &lane in &self.several {
            let (panel, overlap) =
                (&panels[lane as usize / LANES_PER_PANEL], 1 + self.further[lane as usize]);
            let floor = pool.floor(panel.zones);
            if overlap as f32 >= floor * (panel.shortest as f32).sqrt() {
                pool.offer(index, lane, overlap, floor);
                pool.thin_if_full(index);
            }
        }
        let is_open = |pool: &Pool, panel: usize| {
            closeness_factor(panels[panel].shortest) >= pool.floor(panels[panel].zones)
        };
        let is_tabled = entries > panels.len();
        let table =
            Vec::from_iter((0..panels.len()).take_while(|_| is_tabled).map(|at| is_open(pool, at)));
        for &lane in lists.iter().copied().flatten() {
            let panel = lane as usize / LANES_PER_PANEL;
            if table.get(panel) != Some(&false) && self.further[lane as usize] == 0 {
                pool.offer(index, lane, 1, pool.floor(panels[panel].zones));
                pool.thin_if_full(index);
            }
        }
    }

    #[inline(always)]
    fn clear(&mut self, lists: &[&[u32]], entries: usize) {
        self.several.drain(..).for_each(|lane| self.further[lane as usize] = 0);
        if entries > self.met.len() / 8 {
            self.met.fill(0);
            return self.met_in_panel.fill(0);
        }
        for &lane in lists.iter().copied().flatten() {
            self.met[lane as usize / 64] = 0;
            self.met_in_panel[lane as usize / LANES_PER_PANEL] = 0;
        }
    }
}
