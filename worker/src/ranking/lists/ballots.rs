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
use crate::simd::Backend;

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
            Ranker::UserKnn(k) => {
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
    /// `None` if the targets are too few to repay it.
    indexed: Option<Box<Indexed>>,
}

/// What the lists of many targets share in `user-knn`.
struct Indexed {
    index: UserIndex,
    /// Every user's entries, at the places of their history.
    entries: Vec<Entry>,
}

impl Indexed {
    fn new(trial: &Trial, set: &TrainingSet, k: NonZeroU32) -> Result<Box<Self>> {
        let (index, entries) = rayon::join(
            || UserIndex::new(trial, set, 0, &(0..set.histories.users()), k),
            || {
                let mut entries = Vec::with_capacity(set.histories.pairs());
                let mut users = (0..set.histories.users()).map(UserId);
                users
                    .try_for_each(|user| push_entries(trial, set, user, &mut entries))
                    .map(|()| entries)
            },
        );
        Ok(Box::new(Self { index, entries: entries? }))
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
        neighbours.iter().for_each(|neighbour| set.histories.prefetch(neighbour.user));
        let mut ballots = Vec::with_capacity(neighbours.len());
        for &Voter { user, weight, .. } in neighbours {
            let mut entries = Cow::default();
            match &self.indexed {
                Some(indexed) => entries = indexed.entries[set.histories.places(user)].into(),
                None => push_entries(trial, set, user, entries.to_mut())?,
            }
            ballots.push(Ballot { factor: weight.0 as u32, entries });
        }
        Ok(ballots)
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
    let (labels, times) =
        (set.histories.of(user), trial.split(user)?.unwrap_or_default().training.times);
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
pub fn each_fade(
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
