//! How a ranked model's score adds up.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Ranker, Result, Trial, Vote, VoteSource};
use raisweep_formats::Labels;
use raisweep_report::{Barred, NamedVote, ScoredItem, VoteBasis};
use raisweep_worker::{Backend, ScoreParts, score_parts};

/// Finds a user's voters, and their votes for any `item`.
pub fn basis(
    trial: &Trial,
    ranker: Ranker,
    user: UserId,
    item: Option<ItemId>,
    labels: &Labels,
) -> Result<VoteBasis> {
    let (store, text) = (&trial.store, |bytes| String::from_utf8_lossy(bytes).into_owned());
    let ScoreParts { half_life, votes, popularity } =
        score_parts(trial, ranker, user, item, Backend::from_env()?)?;
    let named = |vote: Vote| {
        let (id, title) = match vote.source {
            VoteSource::User(user) => (store.user_name(user)?, None),
            VoteSource::Item(item) => (store.item_name(item)?, labels.title(item)),
        };
        Ok(NamedVote { id: text(id), title: title.map(text), vote })
    };
    let scored = |item| {
        let (id, title) = (text(store.item_name(item)?), labels.title(item).map(text));
        let barred = barred(trial, user, item)?.or(popularity.is_none().then_some(Barred::Pruned));
        Ok(ScoredItem { id, title, popularity: popularity.unwrap_or(0.0), barred })
    };
    Ok(VoteBasis {
        ranker,
        half_life,
        votes: votes.into_iter().map(named).collect::<Result<_>>()?,
        item: item.map(scored).transpose()?,
    })
}

/// Why the user's list can't hold an item, whatever its score.
fn barred(trial: &Trial, user: UserId, item: ItemId) -> Result<Option<Barred>> {
    Ok(if !trial.plan.repeats && trial.unpruned(user)?.training.items.contains(&item) {
        Some(Barred::Seen)
    } else if trial.side_data.excluded_for(user).contains(&item) {
        Some(Barred::Excluded)
    } else {
        (!trial.side_data.is_on_offer(item)).then_some(Barred::NotOnOffer)
    })
}
