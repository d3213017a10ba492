//! The dense regime: write 64 cuts side by side into a table, the *panel*, with a row per item, and
//! stream each target's ratings through it. It wins where most pairs of users share items.

mod bytes;
mod cell;
mod finish;
mod lane;
mod packed;
mod panel;
mod route;
mod words;

pub use lane::Lane;
pub use packed::Packed;
use raisweep_common::{Level, Monitor, Result};

use self::bytes::Bytes;
use self::cell::{Cells, Line};
use self::finish::{Pairs, Similarities, Voters};
use self::panel::Panel;
use self::route::Routes;
use self::words::Words;
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;
use crate::simd::{Backend, Kernel, Simd};
use crate::similarity::Sums;

/// The cuts in a panel.
pub const LANES: usize = 64;
/// The most levels for a panel of bytes.
pub const BYTE_LEVELS: Level = 15;
/// The most levels for a panel of words, and so for this regime.
pub const WORD_LEVELS: Level = i16::MAX as Level;

/// The regime's buffers.
pub struct Dense {
    backend: Backend,
    routes: Routes,
    /// All zero between calls.
    table: Vec<Line>,
}

impl Dense {
    pub fn new(backend: Backend) -> Self {
        Self { backend, routes: Routes::default(), table: Vec::new() }
    }

    /// Weighs the targets, which are in order of hidden item, against those of the lanes that the
    /// pass is about. Lanes are quickest in the order of [`Lane::sort`].
    pub fn weigh(
        &mut self,
        shard: &Shard,
        lanes: &[Lane],
        targets: &mut [&mut Neighbourhood],
        pass: Pass,
        monitor: &Monitor,
    ) -> Result<()> {
        if lanes.is_empty() || targets.is_empty() {
            return Ok(());
        }
        let (backend, levels) = (self.backend, shard.levels());
        let job = Job { buffers: self, shard, lanes, targets, pass, monitor };
        if levels <= BYTE_LEVELS {
            backend.run((job, Bytes::new(levels)))
        } else {
            backend.run((job, Words::new(levels)))
        }
    }
}

struct Job<'j, 't, 'a> {
    buffers: &'j mut Dense,
    shard: &'j Shard<'j>,
    lanes: &'j [Lane],
    targets: &'j mut [&'t mut Neighbourhood<'a>],
    pass: Pass,
    monitor: &'j Monitor,
}

impl<C: Cells> Kernel for (Job<'_, '_, '_>, C) {
    type Output = Result<()>;

    fn run<S: Simd>(self, simd: S) -> Result<()> {
        let (Job { buffers, shard, lanes, targets, pass, monitor }, cells) = self;
        let Dense { routes, table, .. } = buffers;
        routes.plan(shard, targets, &cells);
        for lanes in lanes.chunks(LANES) {
            monitor.check()?;

            simd.enable(
                #[inline(always)]
                || {
                    let mut panel = Panel::<C>::fill(table, shard, lanes, routes);
                    stream_all(simd, &cells, &panel, routes, targets, pass);
                    panel.clear();
                },
            );
        }
        Ok(())
    }
}

#[inline(always)]
fn stream_all<S: Simd, C: Cells>(
    simd: S,
    cells: &C,
    panel: &Panel<C>,
    routes: &Routes,
    targets: &mut [&mut Neighbourhood],
    pass: Pass,
) {
    let mut similarities = Similarities::ZERO;
    let mut places = 0..;
    for group in targets.chunk_by_mut(|a, b| a.case.item == b.case.item) {
        let voters = Voters::new(panel, routes.row(group[0].case.item), pass);
        for (target, place) in group.iter_mut().zip(&mut places) {
            let Some(settings) = voters.settings_for(target) else { continue };
            let mut sums = Sums::all([C::Sum::default(); LANES]);
            let mut route = routes.of(place);
            for (at, cut) in target.case.cuts.iter().enumerate() {
                if cut.span.overlap(settings).is_some() {
                    let (rows, steps) = route.advance_through(at);
                    cells.stream(simd, panel.rows(), rows, steps, &mut sums);
                    Pairs { panel, voters: &voters, sums: &sums, cut }
                        .finish(&mut similarities, target);
                }
            }
        }
    }
}
