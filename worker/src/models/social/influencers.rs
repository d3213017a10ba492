//! Whose ratings predict a user's, in a social network (Eq. 1 and 2).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Category, Goal, Grid, Result, Span, Tie, Trial};

/// Somebody who is among a user's influencers over some settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Influencer {
    /// The influencer, and the strength of the user's tie to them.
    pub tie: Tie,
    /// The settings in which the person is an influencer.
    pub span: Span,
}

/// A user's influencers for an item. With categories, these are the influencers in any of the
/// item's categories, and no person is listed twice for one setting.
pub fn influencers_for(
    trial: &Trial,
    user: UserId,
    item: ItemId,
    grid: &Grid,
) -> Result<Vec<Influencer>> {
    if trial.side_data.categories.is_none() {
        return influencers(trial, user, None, grid);
    }
    let mut all = Vec::new();
    for &category in trial.side_data.categories_of(item) {
        all.extend(influencers(trial, user, Some(category), grid)?);
    }
    all.sort_unstable_by_key(|one| (one.tie.user, one.span));
    all.dedup_by(|later, first| {
        let joins = later.tie == first.tie && later.span.start <= first.span.end;
        if joins {
            first.span.end = first.span.end.max(later.span.end);
        }
        joins
    });
    Ok(all)
}

/// A user's strongest ties: in general, or among the people who share the user's interest in a
/// category.
///
/// Pruning may take an interest away, and so let a weaker tie in.
pub fn influencers(
    trial: &Trial,
    user: UserId,
    category: Option<Category>,
    grid: &Grid,
) -> Result<Vec<Influencer>> {
    let Some(network) = &trial.side_data.network else { return Ok(Vec::new()) };
    let (plan, sent) = (&trial.plan, network.sent[user.0 as usize]);
    let most = if category.is_some() { plan.influencers_per_category } else { plan.influencers };
    let is_strong = |tie: &&Tie| match category {
        Some(_) => tie.count > 0,
        None => plan.min_influence.is_exceeded_by(tie.count.into(), sent),
    };

    let own_depth = interest_depth(trial, user, category, grid)?;
    // `deepest` holds the `most` greatest depths of interest among the stronger ties.
    let (mut deepest, mut found) = (BinaryHeap::new(), Vec::new());
    for &tie in network.ties.get(user.0).iter().take_while(is_strong) {
        let start = match deepest.peek() {
            Some(&Reverse(depth)) if deepest.len() == most.get() as usize => depth,
            _ => 0,
        };
        if start >= own_depth {
            break;
        }
        if has_training_ratings(trial, tie.user)?
            && let end = interest_depth(trial, tie.user, category, grid)?.min(own_depth)
            && end > start
        {
            found.push(Influencer { tie, span: Span { start, end } });
            deepest.push(Reverse(end));
            if deepest.len() > most.get() as usize {
                deepest.pop();
            }
        }
    }
    Ok(found)
}

/// A user's interests, in order: from `--interests`, or else the categories that the user rated.
pub fn interests(trial: &Trial, user: UserId) -> Result<Vec<Category>> {
    if let Some(interests) = &trial.side_data.interests {
        return Ok(interests.get(user.0).into());
    }
    let items = trial.split(user)?.unwrap_or_default().training.items.iter();
    let mut rated =
        Vec::from_iter(items.flat_map(|&item| trial.side_data.categories_of(item)).copied());
    rated.sort_unstable();
    rated.dedup();
    Ok(rated)
}

/// Splits some entries, each about an item, into a list for each of a user's interests.
pub fn by_interest<T: Copy>(
    trial: &Trial,
    user: UserId,
    entries: &[T],
    item: impl Fn(&T) -> ItemId,
) -> Result<Vec<(Category, Vec<T>)>> {
    let mut lists =
        Vec::from_iter(interests(trial, user)?.into_iter().map(|one| (one, Vec::new())));
    for entry in entries {
        for category in trial.side_data.categories_of(item(entry)) {
            if let Ok(at) = lists.binary_search_by_key(category, |list| list.0) {
                lists[at].1.push(*entry);
            }
        }
    }
    Ok(lists)
}

/// The number of settings, from the mildest, in which a user has an interest in a category.
fn interest_depth(
    trial: &Trial,
    user: UserId,
    category: Option<Category>,
    grid: &Grid,
) -> Result<u16> {
    let Some(category) = category else { return Ok(grid.size()) };
    if let Some(interests) = &trial.side_data.interests {
        return Ok(if interests.get(user.0).contains(&category) { grid.size() } else { 0 });
    }
    let split = trial.split(user)?.unwrap_or_default();
    let is_in = |&item: &ItemId| trial.side_data.categories_of(item).contains(&category);
    let Some(newest) = split.training.items.iter().position(is_in) else { return Ok(0) };
    let shortest = trial.cuts(user, split, grid)?.find(|cut| cut.length as usize > newest);
    Ok(shortest.map_or(0, |cut| cut.span.end))
}

/// Whether a user has training ratings before any pruning.
fn has_training_ratings(trial: &Trial, user: UserId) -> Result<bool> {
    Ok(matches!(trial.goal, Goal::Recommend(_))
        || trial.split(user)?.is_some_and(|split| !split.training.items.is_empty()))
}
