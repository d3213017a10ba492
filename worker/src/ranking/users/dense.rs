//! The search for targets with popular items: every panel in turn, against many targets.

use std::f64::consts::GOLDEN_RATIO;

use foldhash::HashMap;
use raisweep_common::{Monitor, Result};
use wide::{f32x8, i32x8};

use super::bit_counts::{BitCounts, LANES_PER_PANEL, ROWS_AT_ONCE, Row, WORDS};
use super::index::UserIndex;
use super::lanes::Panel;
use super::pool::Pool;
use crate::ranking::training::Label;
use crate::simd::{Backend, Kernel, Simd, bits};

/// A target's items and pools, shortest cut first.
pub struct DenseTarget<'a> {
    pub history: &'a [Label],
    pub pools: Vec<Pool>,
}

/// One thread's buffers.
#[derive(Default)]
pub struct Dense {
    /// For each of the targets' items, the place of its row in `rows`.
    places: HashMap<Label, u32>,
    /// An empty row, and then the present panel's row for each of the targets' items.
    rows: Vec<Row>,
    /// For each panel, the bits of the targets' rarer items: the place of a row, and a lane.
    rare_bits: Vec<Vec<(u32, u32)>>,
}

impl Dense {
    /// Offers each target's pools every lane that can enter them.
    pub fn search(
        &mut self,
        index: &UserIndex,
        targets: &mut [DenseTarget],
        backend: Backend,
        monitor: &Monitor,
    ) -> Result<()> {
        let labels = self.give_rows(index, targets);
        let common = &labels[..labels.partition_point(|&label| (label as usize) < index.common)];
        let streams = Vec::from_iter(targets.iter().map(|target| self.stream(target)));
        let Self { rows, rare_bits, .. } = self;
        backend.run(Pass { index, targets, streams, common, rows, rare_bits, monitor })
    }

    /// Gives each of the targets' items a row, and returns their labels in the order of the rows.
    fn give_rows(&mut self, index: &UserIndex, targets: &[DenseTarget]) -> Vec<Label> {
        self.places.clear();
        let all = targets.iter().flat_map(|target| target.history).copied();
        let mut labels =
            Vec::from_iter(all.filter(|&label| self.places.insert(label, 0).is_none()));
        labels.sort_unstable();
        self.rare_bits.resize(index.lanes.panels.len(), Vec::new());
        self.rare_bits.iter_mut().for_each(Vec::clear);
        for (row, &label) in (1..).zip(&labels) {
            self.places.insert(label, row);
            if label as usize >= index.common {
                for &lane in index.list(label) {
                    self.rare_bits[lane as usize / LANES_PER_PANEL].push((row, lane));
                }
            }
        }
        self.rows.clear();
        self.rows.resize(labels.len() + 1, Row::default());
        labels
    }

    fn stream(&self, target: &DenseTarget) -> Stream {
        let (mut stream, mut start) = (Stream { places: Vec::new(), ends: Vec::new() }, 0);
        for pool in &target.pools {
            let more = &target.history[std::mem::replace(&mut start, pool.length as usize)..start];
            for labels in more.chunks(ROWS_AT_ONCE) {
                let place = |at| labels.get(at).map_or(0, |label| self.places[label]);
                stream.places.push(std::array::from_fn(place));
            }
            stream.ends.push(stream.places.len());
        }
        stream
    }
}

/// The places of a target's rows, with each cut padded by the empty row.
struct Stream {
    places: Vec<[u32; ROWS_AT_ONCE]>,
    /// Where each cut ends in `places`.
    ends: Vec<usize>,
}

/// One pass of some targets over all panels.
struct Pass<'a, 'b> {
    index: &'a UserIndex,
    targets: &'a mut [DenseTarget<'b>],
    streams: Vec<Stream>,
    /// The common items among the targets', in the order of their rows.
    common: &'a [Label],
    rows: &'a mut [Row],
    rare_bits: &'a [Vec<(u32, u32)>],
    monitor: &'a Monitor,
}

impl Kernel for Pass<'_, '_> {
    type Output = Result<()>;

    fn run<S: Simd>(self, simd: S) -> Result<()> {
        let Self { index, targets, streams, common, rows, rare_bits, monitor } = self;
        let mut counts = BitCounts::default();
        for panel in scattered(index.lanes.panels.len()) {
            monitor.check()?;
            let (stored, rare) = (index.rows(panel), &rare_bits[panel]);
            simd.enable(
                #[inline(always)]
                || {
                    rows[1..]
                        .iter_mut()
                        .zip(common)
                        .for_each(|(row, &at)| *row = stored[at as usize]);
                    rare.iter().for_each(|&(row, lane)| rows[row as usize].set(lane as usize));
                    for (target, stream) in targets.iter_mut().zip(&streams) {
                        weigh(simd, (index, panel), rows, stream, &mut target.pools, &mut counts);
                    }
                    rare.iter().for_each(|&(row, _)| rows[row as usize] = Row::default());
                },
            );
        }
        Ok(())
    }
}

/// The numbers below `count`, in an order that soon samples their whole range. The panels are sorted
/// by length, and floors would rise slowly if a search met the best lanes last.
fn scattered(count: usize) -> impl Iterator<Item = usize> {
    let size = count.next_power_of_two();
    let step = (size as f64 / GOLDEN_RATIO) as usize | 1;
    (0..size).map(move |at| at * step % size).filter(move |&panel| panel < count)
}

/// Counts one target's overlaps with a panel, only as far as some pool could take a lane.
#[inline(always)]
fn weigh<S: Simd>(
    simd: S,
    (index, number): (&UserIndex, usize),
    rows: &[Row],
    stream: &Stream,
    pools: &mut [Pool],
    counts: &mut BitCounts,
) {
    let (panel, mut added) = (&index.lanes.panels[number], 0);
    let most = pools[pools.len() - 1].length.min(panel.longest);
    for (pool, &end) in pools.iter_mut().zip(&stream.ends) {
        let floor = pool.floor(panel.zones);
        if floor.is_infinite() {
            continue;
        }
        let Some(least) = least_overlaps(pool, panel, &index.lanes.roots[number], floor) else {
            continue;
        };
        if added == 0 {
            counts.reset(most);
        }
        counts.add(simd, rows, &stream.places[std::mem::replace(&mut added, end)..end]);
        let words = counts.reaching(simd, least).long_words();
        let found = (0..words.len()).fold(0, |found, at| found | u64::from(words[at] != 0) << at);
        for word in bits(found) {
            for lane in bits(words[word]).map(|bit| 64 * word + bit) {
                let place = (number * LANES_PER_PANEL + lane) as u32;
                pool.offer(index, place, counts.count(lane), floor);
            }
        }
        pool.thin_if_full(index);
    }
}

/// For each word of a panel, the least overlap with which one of its lanes could enter a pool.
/// `None` if no lane can have that overlap.
#[inline(always)]
fn least_overlaps(
    pool: &Pool,
    panel: &Panel,
    roots: &[f32; WORDS],
    floor: f32,
) -> Option<[u32; WORDS]> {
    let most = pool.length.min(panel.longest);
    // Rounding up is adding nearly 1, and rounding down.
    let of_word = |root: f32x8| root * floor + 0.999;
    let mut fewest = ((floor / panel.factor + 0.999) as u32).max(1);
    if fewest <= most && pool.loses_ties(panel, fewest) {
        fewest += 1;
    }
    let (low, high) = (f32x8::splat(fewest as f32), f32x8::splat((most + 1) as f32));
    let clamp = |roots| of_word(roots).fast_max(low).fast_min(high).fast_trunc_int();
    let [first, second]: [f32x8; 2] = bytemuck::cast(*roots);
    (fewest <= most).then(|| bytemuck::cast::<[i32x8; 2], _>([clamp(first), clamp(second)]))
}
