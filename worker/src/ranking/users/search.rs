//! Finds the voters of a block's cases, each by the search that suits it.

use raisweep_common::store::UserId;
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

/// A target whose neighbours are wanted.
pub struct Query<'a> {
    pub user: UserId,
    /// The target's items, newest first.
    pub history: &'a [Label],
    /// The number of further items, which no training row has.
    pub unlabelled: u32,
    /// What the settings keep of `history`, shortest first.
    pub cuts: Vec<UserCut>,
    /// In the ranking test, the case, whose lists matter only if they have a hit.
    pub case: Option<&'a Case<'a>>,
}

impl UserIndex {
    /// Calls `take` with each query's place and voters, in any order.
    ///
    /// The voters include the shard's best `k` in each setting. In a setting in which a case's list
    /// surely has no hit, there may be none, and `take` may not be called at all.
    pub fn search(
        &self,
        queries: &[Query],
        buffers: &mut UserBuffers,
        backend: Backend,
        monitor: &Monitor,
        mut take: impl FnMut(usize, Vec<Voter>),
    ) -> Result<()> {
        let pools = |at: usize| {
            let Query { user, unlabelled, ref cuts, .. } = queries[at];
            Vec::from_iter(cuts.iter().map(|&cut| Pool::new(self, user, cut, unlabelled)))
        };
        let mut finish = |at: usize, pools: Vec<Pool>| {
            let mut voters = Vec::new();
            let relevant = queries[at].case.map_or(&[][..], |case| &case.relevant);
            backend.enable(
                #[inline(always)]
                || {
                    for pool in pools {
                        pool.finish(self, relevant, &mut voters);
                    }
                },
            );
            take(at, voters);
        };
        let mut dense = Vec::new();
        for (at, &Query { history, case, ref cuts, .. }) in queries.iter().enumerate() {
            if case.is_some_and(|case| case.relevant.is_empty()) {
                continue;
            }
            let entries = self.entries(history);
            if !cuts.is_empty() && self.is_dense_cheaper(history, entries, cuts.len()) {
                dense.push(at);
                continue;
            }
            monitor.check()?;
            let shortcuts =
                Shortcuts { top: self.top, seen: history.len() as u32, has_fades: self.has_fades };
            let needs_vote = case.is_some_and(|case| !case.may_hit_by_popularity);
            let shortcuts = (self.is_whole && needs_vote).then_some(shortcuts);
            // Going through the relevant items' lists must cost less than counting all votes would.
            let is_cheap = |items: &&[Label]| self.entries(items) < 4 * entries + 256 * self.k;
            let relevant = case.map(|case| &case.relevant[..]).filter(is_cheap);
            let mut pools = pools(at);
            backend.enable(
                #[inline(always)]
                || buffers.sparse.search(self, history, &mut pools, relevant, shortcuts),
            );
            finish(at, pools);
        }
        let all_pools: usize = dense.iter().map(|&at| queries[at].cuts.len()).sum();
        let batches = (all_pools * self.k).div_ceil(NEIGHBOURS_AT_ONCE).max(1);
        for batch in dense.chunks(dense.len().div_ceil(batches).max(1)) {
            let target =
                |&at: &usize| DenseTarget { history: queries[at].history, pools: pools(at) };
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
        let dense = self.lanes.panels.len() * (4 * history.len() + 50 * cuts) + 12 * rare;
        let met_again = (entries as f64 / self.lanes.all.len() as f64).min(1.0);
        (dense as f64) < entries as f64 * (3.0 + 30.0 * met_again)
    }
}
