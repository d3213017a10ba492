//! The search for a target with rare items: through the lists of those items' lanes.
//!
//! Most lanes that the lists meet share just one item with the target, so their closeness follows
//! from their length. Counting them by panel gives each pool its floors before any lane is offered.

use raisweep_common::Span;

use super::bit_counts::LANES_PER_PANEL;
use super::index::UserIndex;
use super::lanes::Panel;
use super::pool::Pool;
use super::prospects::{Prospects, Shortcuts};
use super::zones::ZoneCounts;
use crate::ranking::bit_set::BitSet;
use crate::ranking::training::Label;
use crate::simd::{bits, loading_ahead, prefetch, prefetch_at, select};

/// How many lanes ahead of their use the lanes' records are loaded.
const AHEAD: usize = 12;

/// The number of a [`BitSet`]'s words that hold a panel's lanes.
const PANEL_WORDS: usize = LANES_PER_PANEL / 64;

/// One thread's buffers. Between two targets, all counts and sets are empty.
#[derive(Default)]
pub struct Sparse {
    /// The lanes that share an item with the target.
    met: BitSet,
    /// The lanes that share several items, as a set and as a list.
    met_again: BitSet,
    several: Vec<u32>,
    /// For each lane, the number of shared items beyond the first.
    further: Vec<u32>,
    /// For each panel, the number of lanes that were met, but have no item that the target lacks.
    useless: Vec<u16>,
    /// Room for some of the lanes of the target's lists.
    picked: Vec<u32>,
}

impl Sparse {
    /// Offers a target's pools, shortest cut first, every lane that can enter them.
    ///
    /// With `relevant`, each pool learns which of its lanes have one of those items. With `shortcuts`
    /// too, it gives up the settings in which those lanes can't lift an item into the list.
    #[inline(always)]
    pub fn search(
        &mut self,
        index: &UserIndex,
        history: &[Label],
        pools: &mut [Pool],
        relevant: Option<&[Label]>,
        shortcuts: Option<Shortcuts>,
    ) {
        let (lanes, panels) = (index.lanes.all.len(), index.lanes.panels.len());
        if self.further.len() != lanes {
            let empty = || BitSet::new(panels * LANES_PER_PANEL);
            let (further, useless) = (vec![0; lanes], vec![0; panels]);
            *self = Self { met: empty(), met_again: empty(), further, useless, ..Self::default() };
        }
        let mut lists = Vec::from_iter(history.iter().map(|&label| index.list(label)));
        let relevant =
            relevant.map(|all| Vec::from_iter(all.iter().map(|&label| index.list(label))));
        for list in lists.iter().chain(relevant.iter().flatten()) {
            prefetch_at(list, 0);
        }
        let (mut walked, mut entries) = (0, 0);
        for pool in pools {
            // The later pools are for milder settings, so no later lane matters to them either.
            let end = index.lanes.ends[usize::from(pool.zones.last)];
            let more = &mut lists[std::mem::replace(&mut walked, pool.length as usize)..walked];
            entries += self.walk(index, more, end);
            let mut with_relevant = relevant.as_ref().map(|lists| self.met_among(lists, end));
            if shortcuts.is_some() && with_relevant.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            if entries > index.k.max(panels / 4) {
                self.raise_floors(index, pool);
            }
            if let Some(lanes) = &mut with_relevant {
                let panels = &index.lanes.panels;
                lanes.retain(|&lane| {
                    pool.may_take(&panels[lane as usize / LANES_PER_PANEL], self.overlap(lane))
                });
                lanes.iter().for_each(|&lane| prefetch_at(&index.lanes.all, lane as usize));
                if let Some(shortcuts) = shortcuts {
                    let Some(span) = self.span_with_hits(index, pool, lanes, shortcuts) else {
                        continue;
                    };
                    pool.narrow_to(index, span);
                }
                lanes.sort_unstable();
            }
            pool.with_relevant = with_relevant;
            self.offer(index, pool, &lists[..walked], entries);
        }
        self.met.clear(lists[..walked].iter().copied().flatten(), entries);
        self.met_again.clear(self.several.iter(), self.several.len());
        for lane in self.several.drain(..) {
            (self.further[lane as usize], self.useless[lane as usize / LANES_PER_PANEL]) = (0, 0);
        }
    }

    /// The number of items that a lane that was met shares with the target.
    #[inline(always)]
    fn overlap(&self, lane: u32) -> u32 {
        if self.met_again.has(lane) { 1 + self.further[lane as usize] } else { 1 }
    }

    /// Meets the lanes of `lists`, and returns their number. The lanes from `end` on may be left
    /// out, in which case the lists are shortened.
    #[inline(always)]
    fn walk(&mut self, index: &UserIndex, lists: &mut [&[u32]], end: u32) -> usize {
        self.make_room(lists.iter().map(|list| list.len()).sum());
        let (again, mut count) = (&mut self.picked[..], 0);
        for at in 0..lists.len() {
            if let Some(next) = lists.get(at + 1) {
                prefetch(&next[..next.len().min(128)]);
            }
            // Cutting a short list would cost more than it saves.
            if lists[at].len() > 64 && (end as usize) < index.lanes.all.len() {
                lists[at] = &lists[at][..lists[at].partition_point(|&lane| lane < end)];
            }
            count += self.met.insert_all(lists[at], &mut again[count..]);
        }
        for (at, &lane) in again[..count].iter().enumerate() {
            prefetch_at(&self.further, again[(at + AHEAD).min(count - 1)] as usize);
            if !self.met_again.insert(lane) {
                self.several.push(lane);
            }
            let (further, panel) =
                (&mut self.further[lane as usize], lane as usize / LANES_PER_PANEL);
            *further += 1;
            let adds_no_item = index.must_add_item
                && *further + 1 >= index.lanes.panels[panel].shortest
                && *further + 1 == index.lanes.all[lane as usize].length;
            self.useless[panel] += u16::from(adds_no_item);
        }
        lists.iter().map(|list| list.len()).sum()
    }

    fn make_room(&mut self, lanes: usize) {
        self.picked.resize(self.picked.len().max(lanes + 1), 0);
    }

    /// The lanes of `lists` that were met. The lanes from `end` on may be left out.
    #[inline(always)]
    fn met_among(&self, lists: &[&[u32]], end: u32) -> Vec<u32> {
        let mut lanes = Vec::new();
        for list in lists {
            for line in list.chunks(16).take_while(|line| line[0] < end) {
                prefetch_at(line, 128);
                let found = line
                    .iter()
                    .rev()
                    .fold(0, |found, &lane| 2 * found + u64::from(self.met.has(lane)));
                for at in bits(found) {
                    lanes.push(line[at]);
                }
            }
        }
        lanes
    }

    /// The pool's settings in which the list may have a hit. `with_relevant` are the lanes with a
    /// relevant item that may enter the pool.
    #[inline(always)]
    fn span_with_hits(
        &self,
        index: &UserIndex,
        pool: &Pool,
        with_relevant: &[u32],
        Shortcuts { top, seen, has_fades }: Shortcuts,
    ) -> Option<Span> {
        let lanes = with_relevant.iter().map(|&lane| (lane, self.overlap(lane)));
        let mut prospects = Prospects::new(index, pool, lanes, has_fades);
        // A lane with this many items beyond its overlap has enough that the target hasn't seen.
        let spare = top + seen - pool.length;
        let panel = |number: usize| &index.lanes.panels[number];
        let first =
            index.by_longest.partition_point(|&(at, _)| panel(at as usize).longest <= spare);
        for &(at, covered) in &index.by_longest[first..] {
            let Panel { shortest, least_factor, .. } = *panel(at as usize);
            if !prospects.may_close(least_factor) {
                break;
            } else if covered & prospects.open != 0
                && shortest > spare
                && self.met_once(at as usize) != [0; _]
            {
                prospects.close(covered, least_factor);
            }
        }
        let several = if prospects.may_close(f32::MAX) { &self.several[..] } else { &[] };
        for &lane in several {
            let (panel, overlap) =
                (panel(lane as usize / LANES_PER_PANEL), 1 + self.further[lane as usize]);
            let closeness = overlap as f32 * panel.least_factor;
            if prospects.may_close(closeness) && panel.shortest >= overlap + spare {
                prospects.close(panel.zones.covered, closeness);
            }
        }
        prospects.span()
    }

    /// A panel's lanes that share exactly one item with the target.
    #[inline(always)]
    fn met_once(&self, panel: usize) -> [u64; PANEL_WORDS] {
        let [met, again] =
            [&self.met, &self.met_again].map(|set| &set.groups::<PANEL_WORDS>()[panel]);
        std::array::from_fn(|word| met[word] & !again[word])
    }

    /// Sets the floors that the lanes met would give if each shared just one item.
    #[inline(always)]
    fn raise_floors(&self, index: &UserIndex, pool: &mut Pool) {
        // One of the lanes may be the target's own.
        let (needed, mut counts) = (index.k as u16 + 1, ZoneCounts::default());
        let mut open = pool.zones.met();
        for panels in index.by_longest.chunks(4) {
            for &(panel, covered) in panels {
                if covered & open != 0 {
                    let met: u32 = self.met.groups::<PANEL_WORDS>()[panel as usize]
                        .iter()
                        .map(|word| word.count_ones())
                        .sum();
                    counts.add(covered, met as u16 - self.useless[panel as usize]);
                }
            }
            let full = counts.reaching(needed) & open;
            for zone in bits(full.into()) {
                let last = &index.lanes.panels[panels[panels.len() - 1].0 as usize];
                pool.raise_floor(zone, last.least_factor);
            }
            open &= !full;
            if open == 0 {
                return;
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, index: &UserIndex, pool: &mut Pool, lists: &[&[u32]], entries: usize) {
        let panels = &index.lanes.panels;
        let panel_of = |lane: u32| &panels[lane as usize / LANES_PER_PANEL];
        self.make_room(entries);
        let mut count = 0;
        select(
            &self.several,
            |&lane| pool.may_take(panel_of(lane), 1 + self.further[lane as usize]),
            |lane| (self.picked[count], count) = (lane, count + 1),
        );
        if entries > panels.len() {
            let end = index.lanes.ends[usize::from(pool.zones.last)] as usize;
            let (mut zones, mut floor, several) = (0, 0.0, count);
            for (at, panel) in panels[..end.div_ceil(LANES_PER_PANEL)].iter().enumerate() {
                if zones != panel.zones.met() {
                    (zones, floor) = (panel.zones.met(), pool.floor(panel.zones));
                }
                if panel.factor < floor {
                    continue;
                }
                // With one setting, the lanes go by length and then by user. So those that share one
                // item come in their order of rank. One of them may be the target's own.
                if index.lanes.zoning.has_one_setting()
                    && count - several > index.k
                    && pool.tells_lengths_apart(panel.shortest)
                {
                    break;
                }
                let once = self.met_once(at);
                let found = (0..once.len())
                    .fold(0, |found, word| found | u64::from(once[word] != 0) << word);
                for word in bits(found) {
                    for bit in bits(once[word]) {
                        self.picked[count] = (at * LANES_PER_PANEL + 64 * word + bit) as u32;
                        count += 1;
                    }
                }
            }
        } else {
            for &lane in lists.iter().copied().flatten() {
                self.picked[count] = lane;
                count += usize::from(pool.may_take(panel_of(lane), 1) & !self.met_again.has(lane));
            }
        }
        let load = |&lane: &u32| prefetch_at(&index.lanes.all, lane as usize);
        for &lane in loading_ahead(&self.picked[..count], AHEAD, load) {
            pool.offer(index, lane, self.overlap(lane), 0.0);
        }
    }
}
