//! The votes behind one score, from the very ballots that make the list.

use std::cmp::Reverse;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Interval, Ranker, Result, Timestamp, Trial, Vote, VoteSource, Weight};

use super::ballots::{Ballot, UserVoting, Voting, item_ballots};
use super::target::ListTarget;
use crate::ranking::items::NeighboursOnDemand;
use crate::ranking::training::{Label, TrainingSet, fade_as_share};
use crate::simd::Backend;

/// A user's voters, and perhaps how they make one item's score.
#[derive(Debug, Clone)]
pub struct ScoreParts {
    /// The length of the half-life, if there is one.
    pub half_life: Option<Interval>,
    /// With an item, the voters who have a vote for it, from the largest vote. Otherwise all voters.
    pub votes: Vec<Vote>,
    /// The item's popularity, faded by any half-life. `None` if no training row has the item.
    pub popularity: Option<f64>,
}

/// Finds a user's voters in a trial for lists, and their votes for any `item`.
pub fn score_parts(
    trial: &Trial,
    ranker: Ranker,
    user: UserId,
    item: Option<ItemId>,
    backend: Backend,
) -> Result<ScoreParts> {
    let set = &TrainingSet::new(trial, 1)?;
    let half_life = set.fadings.first().map(|fading| fading.half_life);
    let label = match item.map(|item| set.histories.label(item)) {
        Some(None) => return Ok(ScoreParts { half_life, votes: Vec::new(), popularity: None }),
        label => label.flatten(),
    };
    let target = ListTarget::new(trial, &set.histories, user)?;
    let mut votes = match Voting::new(trial, set, ranker, false)? {
        Voting::UserKnn(voting) => neighbours_votes(&voting, (trial, set), &target, label)?,
        Voting::ItemKnn(neighbours) => own_items_votes(&neighbours, set, &target, label, backend),
        Voting::Popular => Vec::new(),
    };
    votes.retain(|vote| label.is_none() || vote.value.is_some());
    votes.sort_by(|a, b| b.value.unwrap_or(0.0).total_cmp(&a.value.unwrap_or(0.0)));
    let popularity = label.and_then(|label| set.only_popularity().in_users(label));
    Ok(ScoreParts { half_life, votes, popularity })
}

/// Every neighbour from the closest, with their vote for any `label`.
fn neighbours_votes(
    voting: &UserVoting,
    (trial, set): (&Trial, &TrainingSet),
    target: &ListTarget,
    label: Option<Label>,
) -> Result<Vec<Vote>> {
    let mut neighbours = voting.scan(trial, set, target);
    neighbours.sort_unstable_by_key(|neighbour| Reverse(neighbour.rank()));
    let now = match set.fadings.first() {
        None if label.is_some() => trial.now()?,
        fading => fading.map(|fading| fading.now),
    };
    let ballots = voting.ballots((trial, set), &neighbours)?;
    let votes = neighbours.iter().zip(&ballots).map(|(neighbour, ballot)| {
        let times = trial.split(neighbour.user)?.unwrap_or_default().training.times;
        let found = find(ballot, label);
        Ok(Vote {
            source: VoteSource::User(neighbour.user),
            overlap: Some(neighbour.overlap),
            weight: Some(Weight::as_similarity(neighbour.weight.0.into())),
            age: found.zip(now).map(|((place, ..), now)| age(times[place], now)),
            fade: found.map(|(_, fade, _)| fade_as_share(fade)),
            value: found.map(|(.., value)| value),
        })
    });
    votes.collect()
}

/// Every own item from the newest, with its vote for any `label`.
fn own_items_votes(
    neighbours: &NeighboursOnDemand,
    set: &TrainingSet,
    target: &ListTarget,
    label: Option<Label>,
    backend: Backend,
) -> Vec<Vote> {
    let ballots = item_ballots(neighbours, set, target, &mut Default::default(), backend);
    let own = target.query.iter().zip(&target.times).zip(&ballots);
    let votes = own.map(|((&own, &time), ballot)| {
        let found = find(ballot, label);
        Vote {
            source: VoteSource::Item(set.histories.ids[own as usize]),
            overlap: None,
            weight: found.map(|(_, weight, _)| Weight::as_similarity(weight.into())),
            age: Some(age(time, target.newest)),
            fade: Some(fade_as_share(ballot.factor)),
            value: found.map(|(.., value)| value),
        }
    });
    votes.collect()
}

/// An item's place on a ballot, the fade or weight in its entry, and its vote.
fn find(ballot: &Ballot, label: Option<Label>) -> Option<(usize, u32, f64)> {
    let (place, (_, vote)) = ballot.votes().enumerate().find(|(_, of)| Some(of.0) == label)?;
    Some((place, ballot.entries[place].1, Weight::as_similarity(vote)))
}

fn age(time: Timestamp, now: Timestamp) -> Interval {
    time.min(now).gap(now)
}
