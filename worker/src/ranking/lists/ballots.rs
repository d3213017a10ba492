//! Who votes for a target's list, and for which items.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::num::NonZeroU32;
use std::ops::Range;

use raisweep_common::store::UserId;
use raisweep_common::{Listing, Monitor, Ranker, Result, Span, Timestamp, Trial, Voter, Weight};

use super::target::ListTarget;
use crate::ranking::cosine::weight;
use crate::ranking::items::{ItemBuffers, NeighboursOnDemand};
use crate::ranking::training::{Label, TrainingSet, UNFADED, UserCut, faded, fades};
use crate::ranking::users::{Query, UserBuffers, UserIndex};
use crate::simd::{Backend, prefetch_at};

/// An item, with the fade of a neighbour's event or with its similarity to an own item.
pub type Entry = (Label, u32);

/// One voter's votes. Each is the product of a weight and a fade, of which `factor` is one and an
/// entry has the other.
pub struct Ballot<'a> {
    pub factor: u32,
    pub entries: Cow<'a, [Entry]>,
}

impl Ballot<'_> {
    /// Each item with its vote.
    #[inline(always)]
    pub fn votes(&self) -> impl ExactSizeIterator<Item = (Label, i64)> {
        let factor = Weight(self.factor as i32);
        self.entries.iter().map(move |&(label, other)| (label, faded(factor, other)))
    }
}

/// A ranked model, ready to find any target's voters.
pub enum Voting {
    UserKnn(UserVoting),
    ItemKnn(NeighboursOnDemand),
    Popular,
}

impl Voting {
    pub fn new(trial: &Trial, set: &TrainingSet, ranker: Ranker, listing: Listing) -> Result<Self> {
        Ok(match ranker {
            Ranker::UserKnn(k) | Ranker::TrendKnn(k) => {
                let indexed = listing.is_for_many.then(|| Indexed::new(trial, set, k));
                Self::UserKnn(UserVoting { k: k.get() as usize, indexed: indexed.transpose()? })
            }
            Ranker::ItemKnn(k) => Self::ItemKnn(NeighboursOnDemand::new(set, k)),
            Ranker::Popular => Self::Popular,
            Ranker::External => unreachable!("a plan for lists has a built-in model"),
        })
    }
}

/// The model `user-knn` for lists.
pub struct UserVoting {
    k: usize,
    /// `None` if there are so few targets that a pass over the histories for each is faster.
    indexed: Option<Box<Indexed>>,
}

/// What the lists of many targets share in `user-knn`.
struct Indexed {
    index: UserIndex,
    /// Every user's entries, from the shortest history. Most neighbours have short histories, which
    /// so share the cache.
    entries: Vec<Entry>,
    /// For each user, the places of their entries.
    places: Vec<Range<u32>>,
}

impl Indexed {
    fn new(trial: &Trial, set: &TrainingSet, k: NonZeroU32) -> Result<Box<Self>> {
        let mut users = Vec::from_iter(trial.store.users());
        radsort::sort_by_cached_key(&mut users, |&user| set.histories.of(user).len() as u32);
        let (mut entries, mut places) =
            (Vec::with_capacity(set.histories.pairs()), vec![0..0; users.len()]);
        let add = |user: UserId| {
            let start = entries.len() as u32;
            push_entries(trial, set, user, &mut entries)?;
            places[user.0 as usize] = start..entries.len() as u32;
            Ok(())
        };
        let (index, added) = rayon::join(
            || UserIndex::new(trial, set, 0, &(0..set.histories.users()), k),
            || users.into_iter().try_for_each(add),
        );
        added.map(|()| Box::new(Self { index, entries, places }))
    }
}

impl UserVoting {
    /// Calls `take` with each target's place and best neighbours, both in any order.
    pub fn search(
        &self,
        (trial, set): (&Trial, &TrainingSet),
        targets: &[ListTarget],
        buffers: &mut UserBuffers,
        backend: Backend,
        monitor: &Monitor,
        mut take: impl FnMut(usize, Vec<Voter>),
    ) -> Result<()> {
        let mut take_best = |at, mut voters: Vec<Voter>| {
            if voters.len() > self.k {
                voters.select_nth_unstable_by_key(self.k, |voter| Reverse(voter.rank()));
                voters.truncate(self.k);
            }
            take(at, voters);
        };
        let Some(Indexed { index, .. }) = self.indexed.as_deref() else {
            (0..).zip(targets).for_each(|(at, target)| take_best(at, scan(trial, set, target)));
            return Ok(());
        };
        let queries = targets.iter().map(|&ListTarget { user, ref query, unlabelled, .. }| {
            let cut = UserCut { length: query.len() as u32, span: Span::only(0) };
            let cuts = Vec::from_iter((cut.length > 0).then_some(cut));
            Query { user, history: query, unlabelled, cuts, case: None }
        });
        index.search(&Vec::from_iter(queries), buffers, backend, monitor, take_best)
    }

    /// The ballot of each of `neighbours`.
    #[inline(always)]
    pub fn ballots(
        &self,
        (trial, set): (&Trial, &TrainingSet),
        neighbours: &[Voter],
    ) -> Result<Vec<Ballot<'_>>> {
        let ballot = |voter: &Voter, entries| Ballot { factor: voter.weight.0 as u32, entries };
        let Some(Indexed { entries, places, .. }) = self.indexed.as_deref() else {
            let made = |voter: &Voter| {
                let mut entries = Vec::new();
                push_entries(trial, set, voter.user, &mut entries)
                    .map(|()| ballot(voter, entries.into()))
            };
            return neighbours.iter().map(made).collect();
        };
        neighbours.iter().for_each(|voter| prefetch_at(places, voter.user.0 as usize));
        let kept = |voter: &Voter| {
            let Range { start, end } = places[voter.user.0 as usize];
            ballot(voter, entries[start as usize..end as usize].into())
        };
        Ok(neighbours.iter().map(kept).collect())
    }
}

/// Every candidate neighbour of a target, from a pass over all histories.
fn scan(trial: &Trial, set: &TrainingSet, target: &ListTarget) -> Vec<Voter> {
    let mut is_own = vec![false; set.histories.items()];
    target.query.iter().for_each(|&label| is_own[label as usize] = true);
    let size = target.query.len() as u32 + target.unlabelled;
    let voter = |user| {
        let labels = set.histories.of(user);
        let overlap = labels.iter().map(|&label| u32::from(is_own[label as usize])).sum();
        let adds_item = overlap < labels.len() as u32;
        (overlap > 0 && user != target.user && (adds_item || trial.plan.repeats)).then(|| Voter {
            user,
            weight: weight(overlap, size, labels.len() as u32),
            overlap,
            span: Span::only(0),
            may_have_relevant: false,
        })
    };
    trial.store.users().filter_map(voter).collect()
}

/// Appends a user's items, each with its fade.
fn push_entries(
    trial: &Trial,
    set: &TrainingSet,
    user: UserId,
    entries: &mut Vec<Entry>,
) -> Result<()> {
    let labels = set.histories.of(user);
    if let Some(trends) = set.fadings.first().and_then(|fading| fading.trends.as_ref()) {
        entries.extend(labels.iter().map(|&label| (label, trends[label as usize])));
        return Ok(());
    }
    let times = trial.split(user)?.unwrap_or_default().training.times;
    let now = set.fadings.first().map_or(Timestamp(0), |fading| fading.now);
    each_fade(set, times, now, |places, fade| {
        entries.extend(labels[places].iter().map(|&label| (label, fade)));
    });
    Ok(())
}

/// In `item-knn`, the ballot of each of a target's own items.
pub fn item_ballots<'a>(
    neighbours: &'a NeighboursOnDemand,
    set: &TrainingSet,
    target: &ListTarget,
    buffers: &mut ItemBuffers,
    backend: Backend,
) -> Vec<Ballot<'a>> {
    let mut ballots = Vec::with_capacity(target.query.len());
    each_fade(set, &target.times, target.newest, |places, fade| {
        for &item in &target.query[places] {
            ballots
                .push(Ballot { factor: fade, entries: neighbours.of(set, item, buffers, backend) });
        }
    });
    ballots
}

/// Splits all of `times`, which are newest first, into runs of one fade. Ages count back from `now`.
#[inline(always)]
fn each_fade(
    set: &TrainingSet,
    times: &[Timestamp],
    now: Timestamp,
    mut take: impl FnMut(Range<usize>, u32),
) {
    let Some(fading) = set.fadings.first() else { return take(0..times.len(), UNFADED as u32) };
    let mut end = 0;
    for (places, fade) in fades(times, now, fading.half_life) {
        end = places.end;
        take(places, fade);
    }
    take(end..times.len(), 0);
}
