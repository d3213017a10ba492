//! Whose ratings count toward a user's predictions, and how much.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    Case, Category, Cut, Level, Monitor, Rank, Result, Scope, Span, Tally, Target, Trial, Weight,
};

use crate::kernels::Kernels;
use crate::neighbourhood::Neighbourhood;
use crate::shard::{Shard, deviation};
use crate::sparse::Sparse;

/// In a trial for lists, all settings are the same.
const SETTING: Span = Span { start: 0, end: 1 };

/// A neighbour or an influencer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WeightedNeighbour {
    /// Who it is.
    pub user: UserId,
    /// Eq. 3. Only an influencer's may be negative or zero.
    pub similarity: Weight,
    /// The number of co-rated items.
    pub overlap: u32,
    /// The count of an influencer's tie, or 1.
    pub count: u32,
}

impl WeightedNeighbour {
    #[inline]
    pub(crate) fn neighbour(user: UserId, similarity: Weight, overlap: u32) -> Self {
        Self { user, similarity, overlap, count: 1 }
    }

    /// What their deviations are multiplied by.
    #[inline]
    pub fn weight(&self) -> i64 {
        i64::from(self.similarity.0) * i64::from(self.count)
    }

    /// Orders neighbours or influencers from the weightiest down.
    pub fn standing(&self) -> impl Ord + use<> {
        (Reverse((self.weight().abs(), self.overlap)), self.user)
    }

    /// Puts neighbours in that order.
    pub(crate) fn sort_neighbours(voices: &mut [Self]) {
        radsort::sort_by_key(voices, |voice| !voice.similarity.0);
        let ties =
            voices.chunk_by_mut(|a, b| a.similarity == b.similarity).filter(|tied| tied.len() > 1);
        ties.for_each(|tied| tied.sort_unstable_by_key(Self::place));
    }

    /// The same order, for neighbours alone.
    #[inline]
    fn place(&self) -> Reverse<Rank> {
        Reverse(Rank::new(self.similarity, self.overlap, self.user))
    }
}

/// A voice's rating of an item.
#[derive(Debug, Clone, Copy)]
pub struct Contribution {
    /// Who gave it.
    pub voice: WeightedNeighbour,
    /// The rating.
    pub level: Level,
    /// What pruning left of their history.
    pub cut: Cut,
    /// What it adds to the prediction.
    pub tally: Tally,
}

/// Whether a voice with this [scope](NeighbourSet::scope_of) counts for an item.
#[inline(always)]
pub(super) fn speaks_for(scope: Option<&[Category]>, trial: &Trial, item: ItemId) -> bool {
    scope.is_none_or(|scope| {
        trial.side_data.categories_of(item).iter().any(|one| scope.contains(one))
    })
}

/// A user, with all their neighbours or influencers.
#[derive(Debug, Clone)]
pub struct NeighbourSet {
    /// The target.
    pub user: UserId,
    /// What pruning left of their history.
    pub cut: Cut,
    /// In no order.
    pub voices: Vec<WeightedNeighbour>,
    /// Where influencers are chosen by category: those in which each was chosen.
    pub categories: Option<BTreeMap<UserId, Vec<Category>>>,
}

impl NeighbourSet {
    /// One user's circle, in a trial whose goal is to recommend.
    pub fn of(trial: &Trial, user: UserId) -> Result<Self> {
        let shards = Shard::prepare(trial, 0..trial.store.summary().users as u32)?;
        let target = &Target::all(trial, &[user])?[0];
        Self::by_histories(&mut Sparse::default(), &shards[0], target.any_case())
    }

    /// Those who predict an item, from the weightiest down.
    pub fn raters(&self, trial: &Trial, item: ItemId) -> Result<Vec<Contribution>> {
        let mut votes = Vec::new();
        for &voice in self.voices.iter().filter(|voice| voice.weight() != 0) {
            let history = trial.split(voice.user)?.unwrap_or_default().training;
            if let Some(at) = history.items.iter().position(|&rated| rated == item)
                && speaks_for(self.scope_of(&voice), trial, item)
            {
                let cut = Target::all(trial, &[voice.user])?[0].any_case().cuts[0];
                let (level, drift) = (history.levels[at], trial.drift.as_ref());
                let tally = Tally::of(voice.weight(), deviation(drift, voice.user, &cut, level));
                votes.push(Contribution { voice, level, cut, tally });
            }
        }
        votes.sort_unstable_by_key(|vote| vote.voice.standing());
        votes.truncate(trial.plan.ranking_length().map_or(usize::MAX, |k| k as usize));
        Ok(votes)
    }

    /// The categories for which a voice counts, unless it counts for all items.
    #[inline]
    pub(crate) fn scope_of(&self, voice: &WeightedNeighbour) -> Option<&[Category]> {
        Some(&self.categories.as_ref()?[&voice.user])
    }

    /// It fills `spare` lists, since fresh memory for so many voices is slow.
    pub(crate) fn all(
        kernels: &mut Kernels,
        shard: &Shard,
        targets: &[Target],
        spare: &mut Vec<Vec<WeightedNeighbour>>,
        monitor: &Monitor,
    ) -> Result<Vec<Self>> {
        let cases = targets.iter().map(Target::any_case);
        if !shard.is_indexed() {
            let one = |case| {
                monitor.check().and_then(|()| Self::by_histories(&mut kernels.sparse, shard, case))
            };
            return cases.map(one).collect();
        }
        let mut targets: Vec<_> = cases
            .map(|case| Neighbourhood::for_lists(case, spare.pop().unwrap_or_default()))
            .collect();
        kernels.weigh_everybody(shard, &mut targets, monitor)?;
        let circle = |target: Neighbourhood| {
            Self::of_neighbours(shard, target.case, target.voices.unwrap_or_default())
        };
        Ok(targets.into_iter().map(circle).collect())
    }

    /// It needs no index.
    fn by_histories(sparse: &mut Sparse, shard: &Shard, case: Case) -> Result<Self> {
        let mut marked = sparse.mark(shard, case);
        let mut voice = |user: UserId| {
            let mut voice = WeightedNeighbour::neighbour(user, Weight(0), 0);
            marked.compare(user.0, SETTING, |pair| {
                voice = WeightedNeighbour::neighbour(user, pair.weight, pair.overlap)
            });
            voice
        };
        let (trial, user) = (shard.trial, case.user);
        if trial.side_data.network.is_none() {
            let is_neighbour = |one: &WeightedNeighbour| {
                one.similarity.0 > 0 && one.overlap >= shard.plan.min_overlap.get()
            };
            let voices = shard.users.clone().map(UserId).map(voice).filter(is_neighbour);
            return Ok(Self::of_neighbours(shard, case, voices.collect()));
        }
        let by_category = trial.side_data.categories.is_some();
        let topics = if by_category {
            trial.interests(user)?.into_iter().map(Some).collect()
        } else {
            vec![None]
        };
        let (mut voices, mut categories) = (Vec::new(), BTreeMap::new());
        for topic in topics {
            for tie in trial.influencers(user, topic, shard.grid)?.into_iter().map(|one| one.tie) {
                let chosen_in = categories.entry(tie.user).or_insert_with(|| {
                    voices.push(WeightedNeighbour { count: tie.count, ..voice(tie.user) });
                    Vec::new()
                });
                chosen_in.extend(topic);
            }
        }
        Ok(Self { user, cut: case.cuts[0], voices, categories: by_category.then_some(categories) })
    }

    fn of_neighbours(shard: &Shard, case: Case, mut voices: Vec<WeightedNeighbour>) -> Self {
        voices.iter().position(|voice| voice.user == case.user).map(|own| voices.swap_remove(own));
        if let (Scope::Global, Some(k)) = (shard.plan.scope, shard.plan.ranking_length())
            && voices.len() > k as usize
        {
            voices.select_nth_unstable_by_key(k as usize, WeightedNeighbour::place);
            voices.truncate(k as usize);
        }
        Self { user: case.user, cut: case.cuts[0], voices, categories: None }
    }
}
