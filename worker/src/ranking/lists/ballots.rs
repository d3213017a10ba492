//! Who votes for a target's list, and for which items.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::num::NonZeroU32;
use std::ops::Range;

use raisweep_common::store::UserId;
use raisweep_common::{Ranker, Result, Span, Timestamp, Trial, Voter, Weight};
use rayon::prelude::*;

use super::target::ListTarget;
use crate::parallel::take;
use crate::ranking::cosine::weight;
use crate::ranking::items::{ItemBuffers, NeighboursOnDemand};
use crate::ranking::training::{Label, TrainingSet, UNFADED, faded, fades};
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
    /// With `keeps_ballots`, `user-knn` makes every user's ballot beforehand, which is faster for many
    /// targets, and takes 8 bytes for each training pair.
    pub fn new(
        trial: &Trial,
        set: &TrainingSet,
        ranker: Ranker,
        keeps_ballots: bool,
    ) -> Result<Self> {
        Ok(match ranker {
            Ranker::UserKnn(k) | Ranker::TrendKnn(k) => {
                let kept = keeps_ballots.then(|| KeptBallots::new(trial, set)).transpose()?;
                Self::UserKnn(UserVoting { k, kept })
            }
            Ranker::ItemKnn(k) => Self::ItemKnn(NeighboursOnDemand::new(set, k)),
            Ranker::Popular => Self::Popular,
            Ranker::External => unreachable!("a plan for lists has a built-in model"),
        })
    }
}

/// The model `user-knn` for lists.
pub struct UserVoting {
    pub k: NonZeroU32,
    kept: Option<KeptBallots>,
}

/// Every user's ballot.
struct KeptBallots {
    /// Every user's entries, from the shortest history. Most neighbours have short histories, which
    /// so share the cache.
    entries: Vec<Entry>,
    /// For each user, the places of their entries.
    places: Vec<Range<u32>>,
}

impl KeptBallots {
    fn new(trial: &Trial, set: &TrainingSet) -> Result<Self> {
        let length = |user: UserId| set.histories.of(user).len();
        let mut users = Vec::from_iter(trial.store.users());
        radsort::sort_by_cached_key(&mut users, |&user| length(user) as u32);
        let (mut places, mut end) = (vec![0..0; users.len()], 0);
        let mut entries = vec![(0, 0); set.histories.pairs()];
        let (mut rest, mut parts) = (&mut entries[..], Vec::with_capacity(users.len()));
        for user in users {
            places[user.0 as usize] = end..end + length(user) as u32;
            end += length(user) as u32;
            parts.push((user, take(&mut rest, length(user))));
        }
        parts.into_par_iter().try_for_each_init(Vec::new, |made, (user, part)| {
            made.clear();
            push_entries(trial, set, user, made).map(|()| part.copy_from_slice(made))
        })?;
        Ok(Self { entries, places })
    }
}

impl UserVoting {
    /// A target's best neighbours in any order, from a pass over all histories.
    pub fn scan(&self, trial: &Trial, set: &TrainingSet, target: &ListTarget) -> Vec<Voter> {
        self.best(scan(trial, set, target))
    }

    /// The best `k` of `voters`, in any order.
    pub fn best(&self, mut voters: Vec<Voter>) -> Vec<Voter> {
        let k = self.k.get() as usize;
        if voters.len() > k {
            voters.select_nth_unstable_by_key(k, |voter| Reverse(voter.rank()));
            voters.truncate(k);
        }
        voters
    }

    /// The ballot of each of `neighbours`.
    #[inline(always)]
    pub fn ballots(
        &self,
        (trial, set): (&Trial, &TrainingSet),
        neighbours: &[Voter],
    ) -> Result<Vec<Ballot<'_>>> {
        let ballot = |voter: &Voter, entries| Ballot { factor: voter.weight.0 as u32, entries };
        let Some(KeptBallots { entries, places }) = &self.kept else {
            let made = |voter: &Voter| {
                let mut entries = Vec::with_capacity(set.histories.of(voter.user).len());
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
        let overlap = labels.iter().map(|label| u32::from(is_own[label as usize])).sum();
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
        entries.extend(labels.iter().map(|label| (label, trends[label as usize])));
        return Ok(());
    }
    let times = trial.split(user)?.unwrap_or_default().training.times;
    let now = set.fadings.first().map_or(Timestamp(0), |fading| fading.now);
    each_fade(set, times, now, |places, fade| {
        entries.extend(labels.at(places).iter().map(|label| (label, fade)));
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
