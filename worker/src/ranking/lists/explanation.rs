//! The votes behind one score, from the very ballots that make the list.

use std::cmp::Reverse;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Interval, Monitor, Result, Timestamp, Vote, VoteSource, Weight};

use super::ballots::{Ballot, Voting, item_ballots};
use super::lister::Lister;
use super::target::ListTarget;
use crate::ranking::training::{Label, fade_as_share, faded};
use crate::simd::Backend;

/// A user's voters, and perhaps how they make one item's score.
#[derive(Debug, Clone, Default)]
pub struct ScoreParts {
    /// The length of the half-life, if there is one.
    pub half_life: Option<Interval>,
    /// With an item, the voters who have a vote for it, from the largest vote. Otherwise all voters.
    pub votes: Vec<Vote>,
    /// The item's popularity, faded by any half-life. `None` if no training row has the item.
    pub popularity: Option<f64>,
}

impl Lister<'_> {
    /// Finds a user's voters, and their votes for any `item`.
    pub fn explain(
        &self,
        user: UserId,
        item: Option<ItemId>,
        backend: Backend,
    ) -> Result<ScoreParts> {
        let (set, target) = (&self.set, ListTarget::new(self.trial, &self.set.histories, user)?);
        let mut parts = ScoreParts {
            half_life: set.fadings.first().map(|of| of.half_life),
            ..Default::default()
        };
        let label = match item.map(|item| set.histories.label(item)) {
            Some(None) => return Ok(parts),
            label => label.flatten(),
        };
        parts.popularity = label.and_then(|label| set.only_popularity().in_users(label));
        parts.votes = self.votes(target, label, backend)?;
        parts.votes.retain(|vote| label.is_none() || vote.value.is_some());
        parts.votes.sort_by(|a, b| b.value.unwrap_or(0.0).total_cmp(&a.value.unwrap_or(0.0)));
        Ok(parts)
    }

    /// Every voter, from the closest neighbour or the newest own item.
    fn votes(
        &self,
        target: ListTarget,
        label: Option<Label>,
        backend: Backend,
    ) -> Result<Vec<Vote>> {
        let Self { trial, set, .. } = self;
        // The item's place on a ballot, the entry's number, and the vote.
        let find = |ballot: &Ballot| {
            let place = ballot.entries.iter().position(|entry| Some(entry.0) == label)?;
            let other = ballot.entries[place].1;
            let vote = faded(Weight(ballot.factor as i32), other);
            Some((place, other, Weight::as_similarity(vote)))
        };
        let age = |time: Timestamp, now: Timestamp| time.min(now).gap(now);
        match &self.voting {
            Voting::UserKnn(voting) => {
                let (mut neighbours, monitor) = (Vec::new(), Monitor::default());
                let (buffers, take) = (&mut Default::default(), |_, found| neighbours = found);
                voting.search((trial, set), &[target], buffers, backend, &monitor, take)?;
                neighbours.sort_unstable_by_key(|neighbour| Reverse(neighbour.rank()));
                let now = match set.fadings.first() {
                    None if label.is_some() => trial.now()?,
                    fading => fading.map(|fading| fading.now),
                };
                let ballots = voting.ballots((trial, set), &neighbours)?;
                let votes = neighbours.iter().zip(&ballots).map(|(neighbour, ballot)| {
                    let times = trial.split(neighbour.user)?.unwrap_or_default().training.times;
                    let found = find(ballot);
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
            Voting::ItemKnn(neighbours) => {
                let ballots =
                    item_ballots(neighbours, set, &target, &mut Default::default(), backend);
                let own = target.query.iter().zip(&target.times).zip(&ballots);
                let votes = own.map(|((&own, &time), ballot)| Vote {
                    source: VoteSource::Item(set.histories.ids[own as usize]),
                    overlap: None,
                    weight: find(ballot).map(|(_, weight, _)| Weight::as_similarity(weight.into())),
                    age: Some(age(time, target.newest)),
                    fade: Some(fade_as_share(ballot.factor)),
                    value: find(ballot).map(|(.., value)| value),
                });
                Ok(votes.collect())
            }
            Voting::Popular => Ok(Vec::new()),
        }
    }
}
