//! A case, and the neighbours found for it so far.

use std::cell::Cell;

use raisweep_common::{Case, Evidence, Neighbour, Span, Tally};

use crate::shard::{Ratings, Shard};
use crate::shortlist::Shortlist;
use crate::weighted_neighbour::WeightedNeighbour;

/// With up to so many settings, a tally for each takes about as much memory as a list of the changes.
const FEW_SETTINGS: u16 = 16;

/// Which candidates a pass weighs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// The candidates with a surviving rating of the hidden item.
    Raters,
    /// The candidates without a surviving rating of the hidden item. They matter only to
    /// `--neighbours global`, where they push raters out of the best `k`.
    Others,
    /// All candidates. Lists use this pass, since they hide no item.
    Everybody,
}

/// Collects one case's neighbours while the kernels find them.
pub struct Neighbourhood<'a> {
    pub case: Case<'a>,
    /// The sums over all neighbours, if the plan has `k = all`.
    pub totals: Option<Totals>,
    /// The best neighbours, if the plan has a finite `k`.
    pub shortlist: Option<Box<Shortlist>>,
    /// Every neighbour, if the task makes lists.
    pub all_neighbours: Option<Vec<WeightedNeighbour>>,
    pub evidence: Evidence,
    /// The number of ratings of the target's items in one shard, once they have been counted.
    pub column_ratings: Cell<Option<usize>>,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(case: Case<'a>, shard: &Shard) -> Self {
        let (plan, settings) = (shard.search.plan, shard.grid.size());
        Self {
            case,
            totals: plan.uses_all_neighbours().then(|| Totals { settings, changes: Vec::new() }),
            shortlist: plan.ranking_length().map(|k| Shortlist::new(k, settings).into()),
            all_neighbours: None,
            evidence: Evidence::default(),
            column_ratings: Cell::new(None),
        }
    }

    /// Returns a neighbourhood that collects every neighbour, reusing the given vector's memory.
    pub fn for_lists(case: Case<'a>, mut all_neighbours: Vec<WeightedNeighbour>) -> Self {
        all_neighbours.clear();
        Self {
            case,
            totals: None,
            shortlist: None,
            all_neighbours: Some(all_neighbours),
            evidence: Evidence::default(),
            column_ratings: Cell::new(None),
        }
    }

    /// Whether two cases belong to the same user, and so have the same similarity to each
    /// candidate.
    #[inline]
    pub fn have_one_user(a: &&mut Self, b: &&mut Self) -> bool {
        a.case.user == b.case.user
    }

    /// Returns the settings in which a candidate from `pass` could still matter, if there are any.
    #[inline]
    pub fn open_span(&self, pass: Pass) -> Option<Span> {
        match pass {
            Pass::Raters | Pass::Everybody => Some(Span { start: 0, end: u16::MAX }),
            Pass::Others => self.shortlist.as_ref()?.open_span(),
        }
    }

    /// The target's training ratings.
    pub fn ratings(&self) -> Ratings<'a> {
        Ratings::of(self.case.history)
    }

    #[inline]
    pub fn add(&mut self, neighbour: Neighbour) {
        if let Some(totals) = &mut self.totals {
            totals.add(neighbour.span, neighbour.tally());
        }
        if let Some(shortlist) = &mut self.shortlist {
            shortlist.offer(neighbour);
        }
    }

    /// Records that some rating of the hidden item survives in the settings below `depth`.
    pub fn note_depth(&mut self, depth: u16) {
        self.evidence.item_depth = self.evidence.item_depth.max(depth);
    }

    /// In a large grid, frees the memory of the totals until more are added.
    pub fn shrink_totals(&mut self) {
        if self.totals.as_ref().is_some_and(|totals| totals.settings > FEW_SETTINGS) {
            self.flush_totals();
        }
    }

    /// Moves the totals so far into the evidence, which keeps only the settings at which they change.
    pub fn flush_totals(&mut self) {
        let Some(Totals { changes, settings }) = &mut self.totals else { return };
        if !changes.is_empty() {
            let earlier = &mut self.evidence.changes;
            earlier.drain(..).for_each(|(setting, change)| changes[usize::from(setting)] += change);
            let changes = (0..*settings).zip(std::mem::take(changes));
            earlier.extend(changes.filter(|change| change.1 != Tally::default()));
        }
    }

    /// Declares that no more raters of the hidden item will come, from any shard.
    pub fn end_raters(&mut self) {
        self.flush_totals();
        self.totals = None;
        self.shortlist.iter_mut().for_each(|shortlist| shortlist.end_raters());
    }

    pub fn into_evidence(mut self) -> Evidence {
        self.flush_totals();
        Evidence {
            best: self.shortlist.map(|shortlist| shortlist.finish()).unwrap_or_default(),
            ..self.evidence
        }
    }
}

/// The tally of all neighbours in each setting, as its difference from the setting before.
pub struct Totals {
    settings: u16,
    /// Empty until it is needed, so that a block doesn't hold one for every case at once.
    changes: Vec<Tally>,
}

impl Totals {
    #[inline(always)]
    pub fn add(&mut self, span: Span, tally: Tally) {
        if self.changes.is_empty() {
            self.changes = vec![Tally::default(); usize::from(self.settings) + 1];
        }
        self.changes[usize::from(span.start)] += tally;
        self.changes[usize::from(span.end)] -= tally;
    }
}
