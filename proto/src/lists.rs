//! Users' lists, to messages and back.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Category, Recommendation};

use crate::expected::ensure;
use crate::{Expected, Invalid, wire};

impl From<&[Recommendation]> for wire::Recommendations {
    fn from(all: &[Recommendation]) -> Self {
        let head = |list: &[Recommendation]| wire::ListHead {
            user: list[0].user.0,
            category: list[0].category.map(|category| category.0),
            length: list.len() as u32,
        };
        Self {
            lists: Recommendation::lists(all).map(head).collect(),
            items: all.iter().map(|one| one.item.0).collect(),
            values: all.iter().map(|one| one.value).collect(),
            neighbours: all.iter().map(|one| one.neighbours).collect(),
        }
    }
}

impl Expected<'_> {
    /// Decodes and checks the lists of the task's targets.
    pub(crate) fn recommendations(
        &self,
        all: wire::Recommendations,
    ) -> Result<Vec<Recommendation>, Invalid> {
        let wire::Recommendations { lists, items, values, neighbours } = all;
        self.check_order(lists.iter().map(|list| list.user))?;
        let count = lists.iter().map(|list| list.length as usize).sum();
        ensure([items.len(), values.len(), neighbours.len()] == [count; 3], "list")?;
        let known = self.summary().items;
        ensure(items.iter().all(|&item| u64::from(item) < known), "item")?;
        let is_possible = match self.trial.plan.ranker() {
            Some(_) => values.iter().all(|score| (0.0..f64::INFINITY).contains(score)),
            None => values.iter().all(|&rating| self.trial.bounds().clip(rating) == rating),
        };
        ensure(is_possible, "prediction")?;

        let mut entries = items.into_iter().map(ItemId).zip(values).zip(neighbours);
        let mut checked = Vec::with_capacity(count);
        for wire::ListHead { user, category, length } in lists {
            let (user, category) = (UserId(user), category.map(Category));
            for ((item, value), neighbours) in entries.by_ref().take(length as usize) {
                let is_in = |category| self.trial.side_data.categories_of(item).contains(&category);
                ensure(category.is_none_or(is_in), "category")?;
                checked.push(Recommendation { user, category, item, value, neighbours });
            }
        }
        Ok(checked)
    }
}
