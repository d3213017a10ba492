//! Items' categories and titles, and users' interests.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use raisweep_common::store::{ItemId, Store};
use raisweep_common::{Category, Lists, Result, listed, quoted};
use serde_json::Value;

use super::rows::{KnownIds, SideReader};
use crate::cells::id;

/// The names of categories and the titles of items. No prediction depends on them.
#[derive(Debug, Clone, Default)]
pub struct Labels {
    /// The categories' names, sorted by their [keys](key).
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

    pub(super) fn read_interests(
        &self,
        mut rows: SideReader,
        store: &Store,
    ) -> Result<Lists<Category>> {
        let known: HashMap<_, _> =
            self.categories.iter().map(|name| key(name)).zip((0..).map(Category)).collect();
        let (mut users, mut pairs, mut unknown) =
            (KnownIds::of_users(store)?, Vec::new(), BTreeMap::new());
        rows.each(|_, [user, categories, ..]| {
            let Some(user) = users.find(id(user)?) else { return Some(()) };
            for name in &names(categories) {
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
        Ok(Lists::from_pairs(pairs, users.is_met.len()))
    }
}

/// What a file of items says of the items that have ratings.
pub struct Catalogue {
    pub is_listed: Vec<bool>,
    pub categories: Lists<Category>,
    pub labels: Labels,
}

impl Catalogue {
    /// Reads a file of items. Of several spellings of a category, or titles of an item, the first
    /// in byte order is kept.
    pub fn read(mut rows: SideReader, store: &Store) -> Result<Self> {
        let (mut items, mut labels) = (KnownIds::of_items(store)?, Labels::default());
        let mut members = BTreeMap::<_, (Vec<u8>, Vec<u32>)>::new();
        let mut has_lists = false;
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
            has_lists |= categories.contains(&b'|') || categories.starts_with(b"[");
            for name in &names(categories) {
                let (spelling, members) = members.entry(key(name)).or_default();
                keep_first(spelling, name);
                members.push(item);
            }
            Some(())
        })?;
        if let Some(name) = unsplit_list(&Vec::from_iter(members.keys()), has_lists) {
            return Err(rows.fault(format!(
                "{} looks like several categories. Put '|' between them, or give each a row; if \
                 it is one, write it as a JSON list of one",
                quoted(&members[name].0)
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
        Ok(Self {
            categories: Lists::from_pairs(pairs, items.is_met.len()),
            is_listed: items.is_met,
            labels,
        })
    }
}

/// The categories in a cell: a JSON list, or names with `|` between them, as in MovieLens.
fn names(cell: &[u8]) -> Vec<Cow<'_, [u8]>> {
    /// The strings in a JSON list, at any depth, since Amazon's lists hold lists.
    fn texts(value: Value) -> Option<Vec<Cow<'static, [u8]>>> {
        match value {
            Value::String(text) => Some(vec![text.trim().as_bytes().to_vec().into()]),
            Value::Array(list) => {
                Some(list.into_iter().map(texts).collect::<Option<Vec<_>>>()?.concat())
            }
            Value::Null => Some(Vec::new()),
            _ => None,
        }
    }
    let list = cell.starts_with(b"[").then(|| texts(serde_json::from_slice(cell).ok()?)).flatten();
    let split = || cell.split(|&byte| byte == b'|').map(|name| name.trim_ascii().into()).collect();
    let blanks = ["", "(no genres listed)", "nan", "null", "n/a", "\\N"];
    let mut names = list.unwrap_or_else(split);
    names.retain(|name| !blanks.iter().any(|blank| name.eq_ignore_ascii_case(blank.as_bytes())));
    names
}

/// The first of the sorted `keys` that is likely several categories, joined in a way that [`names`]
/// doesn't split. A comma may also be part of one name, as in "Health, Mind & Body". So if the file
/// `has_lists` of a known kind, a key is suspect only if each of its parts is a category too.
fn unsplit_list<'k>(keys: &[&'k Vec<u8>], has_lists: bool) -> Option<&'k Vec<u8>> {
    let parts = |key: &'k [u8]| key.split(|byte| b",;".contains(byte)).map(<[u8]>::trim_ascii);
    let mut uses = HashMap::<_, usize>::default();
    keys.iter().flat_map(|key| parts(key)).for_each(|part| *uses.entry(part).or_default() += 1);
    let is_category = |part: &[u8]| keys.binary_search_by(|key| key[..].cmp(part)).is_ok();
    keys.iter().copied().find(|key| match (parts(key).count(), has_lists) {
        _ if matches!(key[..], [b'[', .., b']']) => true,
        (1, _) => false,
        (_, true) => parts(key).all(is_category),
        (_, false) => parts(key).any(|part| uses[part] > 1),
    })
}

/// A category's name in lower case, since case doesn't tell categories apart.
fn key(name: &[u8]) -> Vec<u8> {
    str::from_utf8(name)
        .map_or_else(|_| name.to_ascii_lowercase(), |name| name.to_lowercase().into())
}
