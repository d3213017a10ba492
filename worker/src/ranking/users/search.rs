//! Finds the voters of a block's cases, each by the search that suits it.

use raisweep_common::store::UserId;
use raisweep_common::{Monitor, Result, Span, Voter};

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
    user: UserId,
    /// The target's items, newest first.
    history: &'a [Label],
    /// The number of further items, which no training row has.
    unlabelled: u32,
    /// What the settings keep of `history`, shortest first.
    cuts: Vec<UserCut>,
    /// In the ranking test, the case, whose lists matter only if they have a hit.
    case: Option<&'a Case<'a>>,
    /// Between two shards, a pool for each cut with the best of the earlier shards.
    pools: Vec<Pool>,
}

impl<'a> Query<'a> {
    /// The query of a case whose history has these `cuts`.
    pub fn of_case(case: &'a Case, cuts: Vec<UserCut>) -> Self {
        let (user, history) = (case.user, &*case.history);
        Self { user, history, unlabelled: 0, cuts, case: Some(case), pools: Vec::new() }
    }

    /// The query for a whole list, in a grid with one setting.
    pub fn for_list(user: UserId, history: &'a [Label], unlabelled: u32) -> Self {
        let cut = UserCut { length: history.len() as u32, span: Span::only(0) };
        let cuts = Vec::from_iter((cut.length > 0).then_some(cut));
        Self { user, history, unlabelled, cuts, case: None, pools: Vec::new() }
    }

    fn take_pools(&mut self, index: &UserIndex) -> Vec<Pool> {
        let new = |&cut| Pool::new(index, self.user, cut, self.unlabelled);
        match self.pools.is_empty() {
            true => self.cuts.iter().map(new).collect(),
            false => std::mem::take(&mut self.pools),
        }
    }
}

impl UserIndex {
    /// Searches this shard for each query's neighbours. If the shard `is_last`, it calls `take` with
    /// each query's place and voters from all shards, in any order.
    ///
    /// The voters include the best `k` in each setting. In a setting in which a case's list surely
    /// has no hit, there may be none, and `take` may not be called at all.
    pub fn search(
        &self,
        queries: &mut [Query],
        is_last: bool,
        (buffers, backend): (&mut UserBuffers, Backend),
        monitor: &Monitor,
        mut take: impl FnMut(usize, Vec<Voter>),
    ) -> Result<()> {
        let mut finish = |at: usize, query: &mut Query, mut pools: Vec<Pool>| {
            let (relevant, mut voters) =
                (query.case.map_or(&[][..], |case| &case.relevant), Vec::new());
            backend.enable(
                #[inline(always)]
                || {
                    for pool in &mut pools {
                        match is_last {
                            true => pool.finish(self, relevant, &mut voters),
                            false => pool.end_shard(self, relevant),
                        }
                    }
                },
            );
            if is_last { take(at, voters) } else { query.pools = pools }
        };
        let mut dense = Vec::new();
        for (at, query) in queries.iter_mut().enumerate() {
            let Query { history, case, .. } = *query;
            if case.is_some_and(|case| case.relevant.is_empty()) {
                continue;
            }
            let (entries, cuts) = (self.entries(history), query.cuts.len());
            if cuts > 0 && self.is_dense_cheaper(history, entries, cuts) {
                dense.push((at, query));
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
            let mut pools = query.take_pools(self);
            backend.enable(
                #[inline(always)]
                || buffers.sparse.search(self, history, &mut pools, relevant, shortcuts),
            );
            finish(at, query, pools);
        }
        let all_pools: usize = dense.iter().map(|(_, query)| query.cuts.len()).sum();
        let batches = (all_pools * self.k).div_ceil(NEIGHBOURS_AT_ONCE).max(1);
        let size = dense.len().div_ceil(batches).max(1);
        for batch in dense.chunks_mut(size) {
            let mut targets = Vec::from_iter(batch.iter_mut().map(|(_, query)| DenseTarget {
                history: query.history,
                pools: query.take_pools(self),
            }));
            buffers.dense.search(self, &mut targets, backend, monitor)?;
            for ((at, query), target) in batch.iter_mut().zip(targets) {
                finish(*at, query, target.pools);
            }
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
