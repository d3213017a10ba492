//! The items that lists may hold, from the most popular to the least.

use std::cmp::Reverse;

use raisweep_common::{Category, Lists, Trial};

use crate::ranking::training::{Label, TrainingSet};

/// The place of an item that isn't on offer.
const ABSENT: u32 = u32::MAX;

/// The order in which items break ties and fill lists.
pub struct Offer {
    all: Vec<Label>,
    /// For each label, the item's place in `all`.
    places: Vec<u32>,
    /// For each category, the places of its items. Empty unless there is a list for each category.
    by_category: Lists<u32>,
}

impl Offer {
    pub fn new(trial: &Trial, set: &TrainingSet, per_category: bool) -> Self {
        let (ids, popularity, side_data) =
            (&set.histories.ids, set.only_popularity(), &trial.side_data);
        let is_on_offer = |&label: &Label| side_data.is_on_offer(ids[label as usize]);
        let mut all = Vec::from_iter((0..ids.len() as Label).filter(is_on_offer));
        radsort::sort_by_cached_key(&mut all, |&label| {
            popularity.standing(label).map_or((u64::MAX, 0), |(Reverse(of), item)| (!of, item.0))
        });
        let (mut places, mut members) = (vec![ABSENT; ids.len()], Vec::new());
        for (place, &label) in (0..).zip(&all) {
            places[label as usize] = place;
            if per_category {
                let categories = side_data.categories_of(ids[label as usize]);
                members.extend(categories.iter().map(|category| (category.0, place)));
            }
        }
        let categories = members.iter().map(|member| member.0 as usize + 1).max().unwrap_or(0);
        Self { all, places, by_category: Lists::from_pairs(members, categories) }
    }

    /// Whether every item that somebody has is on offer.
    pub fn has_every_item(&self) -> bool {
        self.all.len() == self.places.len()
    }

    pub fn has(&self, label: Label) -> bool {
        self.place(label) != ABSENT
    }

    /// The number of items on offer that are more popular than an item.
    #[inline]
    pub fn place(&self, label: Label) -> u32 {
        self.places[label as usize]
    }

    /// The items on offer in a category, or in all of them, from the most popular.
    pub fn items(&self, category: Option<Category>) -> impl Iterator<Item = Label> {
        let (all, places) = match category {
            None => (&self.all[..], &[][..]),
            Some(category) if (category.0 as usize) < self.by_category.count() => {
                (&[][..], self.by_category.get(category.0))
            }
            Some(_) => Default::default(),
        };
        all.iter().copied().chain(places.iter().map(|&place| self.all[place as usize]))
    }
}
