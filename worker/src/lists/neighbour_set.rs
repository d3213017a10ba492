//! Whose ratings count toward a user's predictions, and how much.

use std::collections::BTreeMap;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    Case, Category, Cut, Level, Monitor, Result, Scope, Span, Tally, Target, Trial, Weight,
};

use crate::kernels::Kernels;
use crate::neighbourhood::Neighbourhood;
use crate::shard::{Search, Shard};
use crate::sparse::Sparse;
use crate::sparse::chosen::Marked;
use crate::weighted_neighbour::WeightedNeighbour;

/// An item, with the sums behind its prediction.
pub(super) type ItemTally = (ItemId, Tally);

/// One neighbour's part in the prediction of an item.
#[derive(Debug, Clone, Copy)]
pub struct Contribution {
    /// The neighbour who rated the item.
    pub neighbour: WeightedNeighbour,
    /// The neighbour's rating of the item.
    pub level: Level,
    /// What pruning left of the neighbour's history.
    pub cut: Cut,
    /// What the rating adds to the prediction's sums.
    pub tally: Tally,
}

/// Whether a neighbour with this [scope](NeighbourSet::scope_of) counts for an item.
#[inline(always)]
pub(super) fn counts_for(scope: Option<&[Category]>, trial: &Trial, item: ItemId) -> bool {
    scope.is_none_or(|scope| {
        trial.side_data.categories_of(item).iter().any(|one| scope.contains(one))
    })
}

/// Compares the marked user with a user of the same shard.
#[inline]
pub(crate) fn similarity_to(marked: &mut Marked, user: UserId) -> WeightedNeighbour {
    let mut neighbour = WeightedNeighbour::new(user, Weight(0), 0);
    marked.compare(user.0 - marked.shard.users.start, Span::only(0), |pair| {
        neighbour = WeightedNeighbour::new(user, pair.weight, pair.overlap)
    });
    neighbour
}

/// A user, with all their neighbours or influencers.
#[derive(Debug, Clone)]
pub struct NeighbourSet {
    /// The target.
    pub user: UserId,
    /// What pruning left of the target's history.
    pub cut: Cut,
    /// The neighbours or influencers, in no particular order.
    pub neighbours: Vec<WeightedNeighbour>,
    /// The categories in which each influencer was chosen. `None` unless they are chosen by category.
    pub categories: Option<BTreeMap<UserId, Vec<Category>>>,
}

impl NeighbourSet {
    /// Returns the ratings that an item's prediction is made from, largest absolute weight first.
    pub(crate) fn contributions(
        &self,
        trial: &Trial,
        search: Search,
        item: ItemId,
    ) -> Result<Vec<Contribution>> {
        let mut contributions = Vec::new();
        for &neighbour in self.neighbours.iter().filter(|neighbour| neighbour.weight() != 0) {
            let history = trial.split(neighbour.user)?.unwrap_or_default().training;
            if let Some(at) = history.items.iter().position(|&rated| rated == item)
                && counts_for(self.scope_of(&neighbour), trial, item)
            {
                let cut = Target::all(trial, &[neighbour.user])?[0].any_case().cuts[0];
                let level = history.levels[at];
                let tally =
                    Tally::of(neighbour.weight(), search.deviation(neighbour.user, &cut, level));
                contributions.push(Contribution { neighbour, level, cut, tally });
            }
        }
        contributions.sort_unstable_by_key(|contribution| contribution.neighbour.sort_key());
        contributions.truncate(trial.plan.ranking_length().map_or(usize::MAX, |k| k as usize));
        Ok(contributions)
    }

    /// Returns the categories for which a neighbour counts, or `None` if they count for all items.
    #[inline]
    pub(crate) fn scope_of(&self, neighbour: &WeightedNeighbour) -> Option<&[Category]> {
        Some(&self.categories.as_ref()?[&neighbour.user])
    }

    /// Finds the users who are similar to each case's user. It reuses the vectors in `spare`, since
    /// allocating such long ones is slow.
    pub(crate) fn of_similar_users(
        kernels: &mut Kernels,
        shard: &Shard,
        cases: &[Case],
        spare: &mut Vec<Vec<WeightedNeighbour>>,
        monitor: &Monitor,
    ) -> Result<Vec<Self>> {
        let cases = cases.iter().copied();
        if !shard.is_indexed() {
            let one = |case| {
                monitor.check().map(|()| Self::by_histories(&mut kernels.sparse, shard, case))
            };
            return cases.map(one).collect();
        }
        let mut targets: Vec<_> = cases
            .map(|case| Neighbourhood::for_lists(case, spare.pop().unwrap_or_default()))
            .collect();
        kernels.weigh_everybody(shard, &mut targets, monitor)?;
        let set = |target: Neighbourhood| {
            Self::of_neighbours(shard, target.case, target.all_neighbours.unwrap_or_default())
        };
        Ok(targets.into_iter().map(set).collect())
    }

    /// Finds a user's neighbours by scanning the candidates' histories, which needs no index.
    fn by_histories(sparse: &mut Sparse, shard: &Shard, case: Case) -> Self {
        let (mut marked, least) = (sparse.mark(shard, case), shard.search.plan.min_overlap.get());
        let everybody = shard.users.clone().map(|user| similarity_to(&mut marked, UserId(user)));
        let neighbours = everybody.filter(|one| one.similarity.0 > 0 && one.overlap >= least);
        Self::of_neighbours(shard, case, neighbours.collect())
    }

    fn of_neighbours(shard: &Shard, case: Case, mut neighbours: Vec<WeightedNeighbour>) -> Self {
        neighbours
            .iter()
            .position(|neighbour| neighbour.user == case.user)
            .map(|own| neighbours.swap_remove(own));
        let mut set = Self { user: case.user, cut: case.cuts[0], neighbours, categories: None };
        set.keep_best(shard);
        set
    }

    /// Adds the same user's neighbours from other shards.
    pub(crate) fn join(&mut self, mut others: Self, shard: &Shard) {
        others.neighbours.append(&mut self.neighbours);
        self.neighbours = others.neighbours;
        self.keep_best(shard);
    }

    /// With `--neighbours global`, drops all but the best `k`.
    fn keep_best(&mut self, shard: &Shard) {
        if let (Scope::Global, Some(k)) =
            (shard.search.plan.scope, shard.search.plan.ranking_length())
            && self.neighbours.len() > k as usize
        {
            self.neighbours.select_nth_unstable_by_key(k as usize, WeightedNeighbour::rank_key);
            self.neighbours.truncate(k as usize);
        }
    }
}
