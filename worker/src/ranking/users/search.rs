//! Finds the voters of a block's cases, each by the search that suits it.

use raisweep_common::{Monitor, Result, Voter};

use super::dense::{Dense, DenseTarget};
use super::index::UserIndex;
use super::pool::Pool;
use super::prospects::Shortcuts;
use super::sparse::Sparse;
use crate::ranking::case::Case;
use crate::ranking::training::{Label, UserCut};
use crate::simd::Backend;

/// The dense search takes about so many pools' worth of neighbours at once.
const NEIGHBOURS_AT_ONCE: usize = 400_000;

/// The most items of a target in the dense search, which has a row for each and counts in floats.
const LONGEST_DENSE: usize = 1 << 20;

/// One thread's buffers.
#[derive(Default)]
pub struct UserBuffers {
    dense: Dense,
    sparse: Sparse,
}

impl UserIndex {
    /// Calls `take` with each case's place and voters, in any order. `queries` has each case's cuts.
    ///
    /// The voters include the shard's best `k` in each setting. In a setting in which the case's list
    /// surely has no hit, there may be none.
    pub fn search(
        &self,
        cases: &[Case],
        queries: &[Vec<UserCut>],
        buffers: &mut UserBuffers,
        backend: Backend,
        monitor: &Monitor,
        mut take: impl FnMut(usize, Vec<Voter>),
    ) -> Result<()> {
        let pools = |at: usize| {
            Vec::from_iter(queries[at].iter().map(|&cut| Pool::new(self, cases[at].user, cut)))
        };
        let mut finish = |at: usize, pools: Vec<Pool>| {
            let mut voters = Vec::new();
            backend.enable(
                #[inline(always)]
                || {
                    for pool in pools {
                        pool.finish(self, &cases[at].relevant, &mut voters);
                    }
                },
            );
            take(at, voters);
        };
        let mut dense = Vec::new();
        for (at, case) in cases.iter().enumerate().filter(|(_, case)| !case.relevant.is_empty()) {
            let entries = self.entries(case.history);
            if self.is_dense_cheaper(case.history, entries, queries[at].len()) {
                dense.push(at);
                continue;
            }
            monitor.check()?;
            let shortcuts = Shortcuts {
                top: self.top,
                seen: case.history.len() as u32,
                has_fades: self.has_fades,
            };
            let shortcuts = (self.is_whole && !case.may_hit_by_popularity).then_some(shortcuts);
            // Going through the relevant items' lists must cost less than counting all votes would.
            let is_cheap = self.entries(&case.relevant) < 4 * entries + 256 * self.k;
            let relevant = is_cheap.then_some(&case.relevant[..]);
            let mut pools = pools(at);
            backend.enable(
                #[inline(always)]
                || buffers.sparse.search(self, case.history, &mut pools, relevant, shortcuts),
            );
            finish(at, pools);
        }
        let all_pools: usize = dense.iter().map(|&at| queries[at].len()).sum();
        let batches = (all_pools * self.k).div_ceil(NEIGHBOURS_AT_ONCE).max(1);
        for batch in dense.chunks(dense.len().div_ceil(batches).max(1)) {
            let target = |&at: &usize| DenseTarget { history: cases[at].history, pools: pools(at) };
            let mut targets = Vec::from_iter(batch.iter().map(target));
            buffers.dense.search(self, &mut targets, backend, monitor)?;
            batch.iter().zip(targets).for_each(|(&at, target)| finish(at, target.pools));
        }
        Ok(())
    }

    /// The total length of some items' lists.
    fn entries(&self, labels: &[Label]) -> usize {
        labels.iter().map(|&label| self.count(label)).sum()
    }

    /// Compares rough counts of CPU cycles. Either search gives the same result.
    fn is_dense_cheaper(&self, history: &[Label], entries: usize, cuts: usize) -> bool {
        if history.len() > LONGEST_DENSE {
            return false;
        }
        let rare = history.iter().filter(|&&label| label as usize >= self.common);
        let rare: usize = rare.map(|&label| self.count(label)).sum();
        let dense = self.lanes.panels.len() * (4 * history.len() + 50 * cuts) + 8 * rare;
        let met_again = (entries as f64 / self.lanes.all.len() as f64).min(1.0);
        (dense as f64) < entries as f64 * (6.0 + 30.0 * met_again)
    }
}
