//! Items' categories and titles, and users' interests.

use std::collections::BTreeMap;

use foldhash::HashMap;
use raisweep_common::store::{ItemId, Store};
use raisweep_common::{Category, Lists, Result};

use super::rows::{Ids, Rows};
use crate::decode::id;
use crate::{listed, quoted};

/// What categories and items are called. No prediction depends on it.
#[derive(Debug, Clone, Default)]
pub struct Labels {
    /// In the order of their [keys](key).
    categories: Vec<Vec<u8>>,
    pub(super) titles: HashMap<u32, Vec<u8>>,
}

impl Labels {
    /// A category's name.
    pub fn category(&self, category: Category) -> &[u8] {
        &self.categories[category.0 as usize]
    }

    /// An item's title, if it is known.
    pub fn title(&self, item: ItemId) -> Option<&[u8]> {
        self.titles.get(&item.0).map(Vec::as_slice)
    }

    /// Whether any item's title is known.
    pub fn has_titles(&self) -> bool {
        !self.titles.is_empty()
    }

    pub(super) fn read_interests(&self, mut rows: Rows, store: &Store) -> Result<Lists<Category>> {
        let known: HashMap<_, _> =
            self.categories.iter().map(|name| key(name)).zip((0..).map(Category)).collect();
        let (mut users, mut pairs, mut unknown) =
            (Ids::of_users(store)?, Vec::new(), BTreeMap::new());
        rows.each(|_, [user, categories, ..]| {
            let Some(user) = users.find(id(user)?) else { return Some(()) };
            for name in names(categories) {
                match known.get(&key(name)) {
                    Some(&category) => pairs.push((user, category)),
                    None => drop(unknown.entry(key(name)).or_insert_with(|| name.to_vec())),
                }
            }
            Some(())
        })?;
        let mut found = users.matches(&rows)?;
        if pairs.is_empty() {
            let (theirs, ours) = (listed(unknown.values()), listed(&self.categories));
            return Err(rows.fault(format!(
                "none of its interests ({theirs}) is a rated item's category ({ours})"
            )));
        } else if !unknown.is_empty() {
            found += &format!("; no rated item is in {}", listed(unknown.values()));
        }
        rows.note(&found);
        Ok(lists(pairs, users.is_met.len()))
    }
}

/// What a file of items says of those that have ratings.
pub struct Catalogue {
    pub is_listed: Vec<bool>,
    pub categories: Lists<Category>,
    pub labels: Labels,
}

impl Catalogue {
    /// Of several spellings of a category, or titles of an item, it keeps the first in byte order.
    pub fn read(mut rows: Rows, store: &Store) -> Result<Self> {
        let (mut items, mut labels) = (Ids::of_items(store)?, Labels::default());
        let mut members = BTreeMap::<_, (Vec<u8>, Vec<u32>)>::new();
        let keep_first = |kept: &mut Vec<u8>, text: &[u8]| {
            if kept.is_empty() || text < kept.as_slice() {
                text.clone_into(kept);
            }
        };
        rows.each(|_, [item, categories, title, ..]| {
            let Some(item) = items.find(id(item)?) else { return Some(()) };
            if !title.is_empty() {
                keep_first(labels.titles.entry(item).or_default(), title);
            }
            for name in names(categories) {
                let (spelling, members) = members.entry(key(name)).or_default();
                keep_first(spelling, name);
                members.push(item);
            }
            Some(())
        })?;
        let is_category = |part: &[u8]| members.contains_key(part.trim_ascii());
        let is_list = |name: &[u8]| {
            let mut parts = name.split(|byte| b",;".contains(byte));
            matches!(name, [b'[', .., b']'])
                || (parts.clone().count() > 1 && parts.all(is_category))
        };
        if let Some((_, (name, _))) = members.iter().find(|(key, _)| is_list(key)) {
            return Err(rows.fault(format!(
                "{} is several categories; put '|' between them, or give each a row",
                quoted(name)
            )));
        }
        let (matches, mut pairs) = (items.matches(&rows)?, Vec::new());
        for ((name, members), place) in members.into_values().zip(0..) {
            labels.categories.push(name);
            pairs.extend(members.into_iter().map(|item| (item, Category(place))));
        }
        rows.note(&match labels.categories.len() {
            0 => matches,
            1 => format!("{matches}, in one category"),
            count => format!("{matches}, in {count} categories"),
        });
        Ok(Self { categories: lists(pairs, items.is_met.len()), is_listed: items.is_met, labels })
    }
}

/// The categories in a cell, which MovieLens separates with `|`.
fn names(cell: &[u8]) -> impl Iterator<Item = &[u8]> {
    let names = cell.split(|&byte| byte == b'|').map(<[u8]>::trim_ascii);
    let blanks = ["", "(no genres listed)", "nan", "null", "n/a", "\\N"];
    names
        .filter(move |name| !blanks.iter().any(|blank| name.eq_ignore_ascii_case(blank.as_bytes())))
}

/// Letter case doesn't tell categories apart.
fn key(name: &[u8]) -> Vec<u8> {
    str::from_utf8(name)
        .map_or_else(|_| name.to_ascii_lowercase(), |name| name.to_lowercase().into())
}

/// From (owner, category) pairs in any order, with any repeats.
fn lists(mut pairs: Vec<(u32, Category)>, owners: usize) -> Lists<Category> {
    pairs.sort_unstable();
    pairs.dedup();
    let (mut lists, mut pairs) = (Lists::default(), pairs.into_iter().peekable());
    for owner in 0..owners as u32 {
        lists.push(std::iter::from_fn(|| Some(pairs.next_if(|pair| pair.0 == owner)?.1)));
    }
    lists
}
