//! The items that may fill a list, from the most popular to the least.

use std::borrow::Cow;

use raisweep_common::{Category, Trial};

use crate::ranking::training::{Label, TrainingSet};

/// What lists may hold.
pub enum Offer {
    /// Every item that somebody has.
    Everything,
    /// The items on offer in order, and if there is a list for each category, each one's in order.
    Narrowed { all: Vec<Label>, by_category: Vec<Vec<Label>> },
}

impl Offer {
    pub fn new(trial: &Trial, set: &TrainingSet, per_category: bool) -> Self {
        let (ids, side_data) = (&set.histories.ids, &trial.side_data);
        if !per_category && side_data.on_offer.is_none() {
            return Self::Everything;
        }
        let mut all = set.only_popularity().most_popular(ids.len().max(1));
        all.retain(|&label| side_data.is_on_offer(ids[label as usize]));
        let mut by_category = Vec::new();
        for &label in all.iter().filter(|_| per_category) {
            for &Category(category) in side_data.categories_of(ids[label as usize]) {
                by_category.resize(by_category.len().max(category as usize + 1), Vec::new());
                by_category[category as usize].push(label);
            }
        }
        Self::Narrowed { all, by_category }
    }

    /// At least the `count` most popular items on offer, in a category or in all of them. There are
    /// fewer only if no more are on offer.
    pub fn most_popular<'a>(
        &'a self,
        set: &'a TrainingSet,
        category: Option<Category>,
        count: usize,
    ) -> Cow<'a, [Label]> {
        let popularity = set.only_popularity();
        match (self, category) {
            (Self::Everything, _)
                if count.min(set.histories.items()) > popularity.leading.len() =>
            {
                popularity.most_popular(count).into()
            }
            (Self::Everything, _) => popularity.leading.into(),
            (Self::Narrowed { all, .. }, None) => all.into(),
            (Self::Narrowed { by_category, .. }, Some(Category(category))) => {
                by_category.get(category as usize).map_or(&[][..], Vec::as_slice).into()
            }
        }
    }
}
