//! The passes over a shard's candidates. Each pass sends a case to the dense or the sparse regime,
//! whichever is estimated to be cheaper.

use raisweep_common::{Monitor, Result};

use crate::cost::{self, Extent};
use crate::kernels::Kernels;
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::panel_limits::LANES;
use crate::shard::{Lane, Shard};
use crate::sharing::{Group, Sharing};

/// The dense search among non-raters goes through all shards in about this many steps. After each
/// step, it drops the targets whose best neighbours are settled.
const STEPS: usize = 24;

impl Kernels {
    /// Weighs each target against the raters of its hidden item. `targets` must be sorted by hidden
    /// item.
    pub fn weigh_raters(
        &mut self,
        shard: &Shard,
        targets: &mut [Neighbourhood],
        monitor: &Monitor,
    ) -> Result<()> {
        let mut groups = Vec::from_iter(targets.chunk_by_mut(|a, b| a.case.item == b.case.item));
        groups.retain_mut(|group| {
            let depth = shard.raters.depth(group[0].case.item);
            group.iter_mut().for_each(|target| target.note_depth(depth));
            depth > 0
        });
        let (sharing, mut dense) = (Sharing::among(shard, &groups), Vec::new());
        let (mut columns, mut by_columns) = (Vec::new(), Vec::new());
        for group in groups {
            let raters = shard.raters.candidates(shard.raters.column(group[0].case.item));
            let lengths = raters.iter().map(|&rater| shard.candidates.length(rater));
            let histories: Extent = lengths.clone().collect();
            columns.clear();
            columns.extend(group.iter().map(|of| Extent::of_columns_beside(shard, of, histories)));
            let sparse: f64 = columns.iter().map(|&of| cost::sparse(shard, of, histories)).sum();
            if cost::dense(shard, histories, group) < sparse
                || sharing.as_ref().is_some_and(|with| with.cost(shard, lengths, group) < sparse)
            {
                dense.push(group);
                continue;
            }
            for (target, columns) in group.iter_mut().zip(&columns) {
                monitor.check()?;
                if columns.walk() < histories.walk() {
                    by_columns.push(target);
                } else {
                    self.sparse.raters_by_histories(shard, target);
                }
            }
            self.sparse.raters_by_columns(shard, &mut by_columns, monitor)?;
            by_columns.clear();
        }
        self.stream_raters(shard, dense, monitor)?;
        targets.iter_mut().for_each(Neighbourhood::shrink_totals);
        Ok(())
    }

    /// Runs the dense regime. Each group goes through its own panels of its raters' short cuts, and
    /// then all groups go through shared panels of the long cuts.
    fn stream_raters(
        &mut self,
        shard: &Shard,
        groups: Vec<Group>,
        monitor: &Monitor,
    ) -> Result<()> {
        if groups.is_empty() {
            return Ok(());
        }
        let shortest = Sharing::among(shard, &groups).map_or(u32::MAX, |sharing| sharing.shortest);
        let (mut all, mut own, mut shared) = (Vec::new(), Vec::new(), Vec::new());
        let (mut is_shared, mut strays) = (vec![false; shard.candidates.cuts().len()], Vec::new());
        for group in groups {
            own.clear();
            strays.clear();
            Lane::of_raters(&shard.candidates, &shard.raters, group[0].case.item, |lane| {
                if shard.panel_scale.is_stray(lane.candidate) {
                    strays.push(lane.candidate);
                } else if lane.length < shortest {
                    own.push(lane);
                } else if !std::mem::replace(&mut is_shared[lane.place as usize], true) {
                    shared.push(lane);
                }
            });
            Lane::sort(&mut own);
            strays.dedup();
            let from = all.len();
            for target in group {
                monitor.check()?;
                if self.sparse.complement_panels(shard, target, &strays, Pass::Raters) {
                    all.push(target);
                }
            }
            self.dense.weigh(shard, &own, &mut all[from..], Pass::Raters, monitor)?;
        }
        // Sorted by place, the lanes' histories are read in the order that they have in memory.
        radsort::sort_by_key(&mut shared, |lane| lane.place);
        Lane::sort(&mut shared);
        all.sort_by_key(|target| target.case.user);
        self.dense.weigh(shard, &shared, &mut all, Pass::Raters, monitor)
    }

    /// Weighs each target against the candidates who didn't rate its hidden item, for as long as
    /// one of them could push a rater out of the best `k`. The raters of all shards must have been weighed.
    pub fn weigh_others(
        &mut self,
        shard: &Shard,
        targets: &mut [Neighbourhood],
        monitor: &Monitor,
    ) -> Result<()> {
        targets.iter_mut().for_each(Neighbourhood::end_raters);
        if shard.candidates.cuts().is_empty() {
            return Ok(());
        }
        let is_open = |target: &&mut Neighbourhood| target.open_span(Pass::Others).is_some();
        let open = targets.iter_mut().filter(is_open);
        let [dense, sparse] = by_regime(shard, open, cost::sparse_others);
        for target in sparse {
            monitor.check()?;
            self.sparse.others(shard, target);
        }
        let mut dense = self.weigh_strays(shard, dense, Pass::Others, monitor)?;
        if dense.is_empty() {
            return Ok(());
        }
        dense.sort_by_key(|target| target.case.user);
        let lanes = shard.lanes();
        let steps = (STEPS * shard.users.len() / shard.store.summary().users as usize).max(1);
        for lanes in lanes.chunks(lanes.len().div_ceil(steps).max(1).next_multiple_of(LANES)) {
            self.dense.weigh(shard, lanes, &mut dense, Pass::Others, monitor)?;
            dense.retain(is_open);
        }
        Ok(())
    }

    /// Finds all of each target's neighbours, as lists need.
    pub fn weigh_everybody(
        &mut self,
        shard: &Shard,
        targets: &mut [Neighbourhood],
        monitor: &Monitor,
    ) -> Result<()> {
        let [dense, sparse] = by_regime(shard, targets, cost::sparse_everybody);
        for target in sparse {
            monitor.check()?;
            self.sparse.everybody(shard, target);
        }
        let mut dense = self.weigh_strays(shard, dense, Pass::Everybody, monitor)?;
        if dense.is_empty() {
            return Ok(());
        }
        self.dense.weigh(shard, shard.lanes(), &mut dense, Pass::Everybody, monitor)
    }

    /// Weighs the pairs that the panels of all candidates can't hold, and returns the targets that
    /// still need those panels.
    pub fn weigh_strays<'t, 'a>(
        &mut self,
        shard: &Shard,
        mut targets: Vec<&'t mut Neighbourhood<'a>>,
        pass: Pass,
        monitor: &Monitor,
    ) -> Result<Vec<&'t mut Neighbourhood<'a>>> {
        let strays = shard.panel_scale.strays();
        targets.retain_mut(|target| {
            monitor.check().is_ok() && self.sparse.complement_panels(shard, target, strays, pass)
        });
        monitor.check().map(|()| targets)
    }
}

/// Splits targets into `[dense, sparse]`. All are sparse unless the dense ones save more than
/// filling the panels costs.
fn by_regime<'t, 'a>(
    shard: &Shard,
    targets: impl IntoIterator<Item = &'t mut Neighbourhood<'a>>,
    sparse_cost: fn(&Shard, Extent) -> f64,
) -> [Vec<&'t mut Neighbourhood<'a>>; 2] {
    let everybody = Extent::of_everybody(shard);
    let (mut dense, mut sparse, mut saved) = (Vec::new(), Vec::new(), 0.0);
    for target in targets {
        let saving = sparse_cost(shard, Extent::of_columns(shard, target))
            - everybody.panels() * cost::stream(shard, target);
        saved += saving.max(0.0);
        if saving > 0.0 { &mut dense } else { &mut sparse }.push(target);
    }
    if saved <= everybody.fill(shard) {
        sparse.append(&mut dense);
    }
    [dense, sparse]
}
