//! The dense regime: write 64 cuts side by side into a table, the *panel*, with a row per item, and
//! stream each target's ratings through it. It wins where most pairs of users share items.

mod bytes;
mod cell;
mod compare;
mod finish;
mod panel;
mod route;
mod row_offsets;
mod words;

use raisweep_common::{Monitor, Result, Span};

use self::bytes::Bytes;
use self::cell::{Cells, Line};
use self::compare::{Pairs, Similarities};
use self::finish::{EligibleLanes, PanelNeighbours};
use self::panel::Panel;
use self::route::Routes;
use self::words::Words;
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::panel_limits::{BYTE_LEVELS, LANES};
use crate::shard::{Lane, Shard};
use crate::simd::{Backend, Kernel, Simd};
use crate::similarity::Sums;

/// The dense regime's buffers.
pub struct Dense {
    pub backend: Backend,
    routes: Routes,
    /// The memory of the current panel. It is all zero between calls.
    table: Vec<Line>,
}

impl Dense {
    pub fn new(backend: Backend) -> Self {
        Self { backend, routes: Routes::default(), table: Vec::new() }
    }

    /// Weighs targets against the lanes that `pass` covers. No target or lane may be stray. It is
    /// fastest if each user's cases are adjacent, and the lanes are in the order of [`Lane::sort`].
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
        let (backend, levels) = (self.backend, shard.panel_scale.levels);
        let job = Job { buffers: self, shard, lanes, targets, pass, monitor };
        if levels <= BYTE_LEVELS {
            backend.run((job, Bytes::new(levels)))
        } else {
            backend.run((job, Words::new(levels)))
        }
    }
}

/// The arguments of [`Dense::weigh`], bundled to be run on a SIMD back end.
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
        let mut eligible = Vec::new();
        for lanes in lanes.chunks(LANES) {
            monitor.check()?;

            simd.enable(
                #[inline(always)]
                || {
                    let mut panel = Panel::<C>::fill(table, shard, lanes, routes);
                    stream_all(simd, &cells, &panel, routes, targets, pass, &mut eligible);
                    panel.clear();
                },
            );
        }
        Ok(())
    }
}

/// Streams each user's ratings through one panel, and adds the neighbours found to their cases.
#[inline(always)]
fn stream_all<S: Simd, C: Cells>(
    simd: S,
    cells: &C,
    panel: &Panel<C>,
    routes: &Routes,
    targets: &mut [&mut Neighbourhood],
    pass: Pass,
    eligible: &mut Vec<EligibleLanes>,
) {
    let (mut found, mut hidden) = (Similarities::ZERO, routes.hidden());
    for (user, cases) in targets.chunk_by_mut(Neighbourhood::have_one_user).enumerate() {
        let rows;
        (rows, hidden) = hidden.split_at(cases.len());
        let open = cases.iter().filter_map(|target| target.open_span(pass)).reduce(Span::hull);
        let Some(open) = open.and_then(|open| open.overlap(panel.span)) else { continue };
        eligible.clear();
        for &row in rows {
            eligible.push(EligibleLanes::new(simd, panel, row, pass));
        }
        let any_eligible = eligible.iter().fold(0, |mask, of_case| mask | of_case.mask);
        let needs_weights = cases[0].totals.is_some() || cases[0].all_neighbours.is_some();

        let mut sums = Sums::all([C::Sum::default(); LANES]);
        let mut route = routes.of(user);
        for (at, cut) in cases[0].case.cuts.iter().enumerate() {
            let Some(span) = cut.span.overlap(open) else { continue };
            let wanted @ 1.. = any_eligible & panel.lanes_over(span) else { continue };
            cells.stream(simd, panel.rows(), route.advance_through(at), &mut sums);
            let pairs = &Pairs { panel, sums: &sums, cut };
            if needs_weights {
                pairs.compare::<true>(wanted, &mut found);
            } else {
                pairs.compare::<false>(wanted, &mut found);
            }
            for (target, eligible) in cases.iter_mut().zip(&*eligible) {
                if let wanted @ 1.. = wanted & eligible.mask {
                    PanelNeighbours { pairs, found: &found, eligible, wanted, span }.add_to(target);
                }
            }
        }
    }
}
