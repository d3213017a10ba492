//! Whose ratings predict a user's, in a social network (Eq. 1 and 2).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::num::NonZeroU32;

use crate::cuts::MILLION;
use crate::store::{ItemId, UserId};
use crate::{Category, Grid, Interval, Result, Span, Tie, Trial};

/// How influencers are chosen. The defaults are the paper's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Influence {
    /// Communications count if they are at most this much older than the newest.
    pub window: Interval,
    /// Without categories: the most influencers that a user has.
    pub influencers: NonZeroU32,
    /// Without categories: an influencer's tie is stronger than this many millionths.
    pub threshold: u64,
    /// With categories: the most influencers that a user has in each.
    pub per_category: NonZeroU32,
}

impl Default for Influence {
    fn default() -> Self {
        Self {
            window: Interval(90 * Interval::DAY.0),
            influencers: const { NonZeroU32::new(30).unwrap() },
            threshold: 180_000,
            per_category: const { NonZeroU32::new(8).unwrap() },
        }
    }
}

/// Somebody who is among a user's influencers over some settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Influencer {
    /// Who, and how strongly tied.
    pub tie: Tie,
    /// Where this holds.
    pub span: Span,
}

impl Trial {
    /// A user's influencers for an item: those of all its categories, each once in any setting.
    pub fn influencers_for(
        &self,
        user: UserId,
        item: ItemId,
        grid: &Grid,
    ) -> Result<Vec<Influencer>> {
        if self.side_data.categories.is_none() {
            return self.influencers(user, None, grid);
        }
        let mut all = Vec::new();
        for &category in self.side_data.categories_of(item) {
            all.extend(self.influencers(user, Some(category), grid)?);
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

    /// A user's strongest ties: in general, or among those who share their interest in a category.
    ///
    /// Pruning may take an interest away, and so let a weaker tie in.
    pub fn influencers(
        &self,
        user: UserId,
        category: Option<Category>,
        grid: &Grid,
    ) -> Result<Vec<Influencer>> {
        let Some(network) = &self.side_data.network else { return Ok(Vec::new()) };
        let Influence { influencers, threshold, per_category, .. } = self.plan.influence;
        let (most, threshold) = category.map_or((influencers, threshold), |_| (per_category, 0));
        let least = u128::from(threshold) * u128::from(network.sent[user.0 as usize]);
        let is_strong = |tie: &&Tie| u128::from(tie.count) * u128::from(MILLION) > least;

        let own_depth = self.interest_depth(user, category, grid)?;
        // Of the stronger ties, the `most` whose interest lasts longest.
        let (mut deepest, mut found) = (BinaryHeap::new(), Vec::new());
        for &tie in network.ties.get(user.0).iter().take_while(is_strong) {
            let start = match deepest.peek() {
                Some(&Reverse(depth)) if deepest.len() == most.get() as usize => depth,
                _ => 0,
            };
            if start >= own_depth {
                break;
            }
            if self.has_training_ratings(tie.user)?
                && let end = self.interest_depth(tie.user, category, grid)?.min(own_depth)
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

    /// A user's interests, in order: those in the file, or else the categories that they rated.
    pub fn interests(&self, user: UserId) -> Result<Vec<Category>> {
        if let Some(interests) = &self.side_data.interests {
            return Ok(interests.get(user.0).into());
        }
        let items = self.split(user)?.unwrap_or_default().training.items.iter();
        let mut rated =
            Vec::from_iter(items.flat_map(|&item| self.side_data.categories_of(item)).copied());
        rated.sort_unstable();
        rated.dedup();
        Ok(rated)
    }

    /// The user has the interest in the settings below this.
    fn interest_depth(&self, user: UserId, category: Option<Category>, grid: &Grid) -> Result<u16> {
        let Some(category) = category else { return Ok(grid.size()) };
        if let Some(interests) = &self.side_data.interests {
            return Ok(if interests.get(user.0).contains(&category) { grid.size() } else { 0 });
        }
        let split = self.split(user)?.unwrap_or_default();
        let is_in = |&item: &ItemId| self.side_data.categories_of(item).contains(&category);
        let Some(newest) = split.training.items.iter().position(is_in) else { return Ok(0) };
        let shortest = self.cuts(user, split, grid)?.find(|cut| cut.length as usize > newest);
        Ok(shortest.map_or(0, |cut| cut.span.end))
    }
}
