//! The pairs of a user and an item that no list may hold, such as the rows that `prune` dropped.

use std::path::Path;

use foldhash::HashMap;
use raisweep_common::decimal::grouped;
use raisweep_common::store::{ItemId, Store};
use raisweep_common::{Lists, Monitor, Result};

use super::rows::{KnownIds, SideReader};
use crate::Options;
use crate::cells::id;

/// Reads each user's excluded items from `path`, which is read as the dataset is, with `options`.
/// The lists of the dataset's users are followed by one for each of `unknown_users`.
pub fn read_exclusions(
    path: &Path,
    options: &Options,
    store: &Store,
    unknown_users: &[String],
    monitor: &Monitor,
) -> Result<Lists<ItemId>> {
    let mut columns = options.columns.clone();
    columns.is_for_pairs = true;
    let mut rows = SideReader::new(path, columns, options, monitor);
    let (mut users, mut items) = (KnownIds::of_users(store)?, KnownIds::of_items(store)?);
    let known = store.summary().users as u32;
    let unknown: HashMap<_, _> = unknown_users.iter().map(String::as_bytes).zip(known..).collect();
    let (mut pairs, mut count) = (Vec::new(), 0);
    rows.each(|_, [user, item, ..]| {
        let (user, item) = (id(user)?, items.find(id(item)?));
        let user = users.find(user).or_else(|| unknown.get(user).copied());
        pairs.extend(user.zip(item.map(ItemId)));
        count += 1;
        Some(())
    })?;
    if count > 0 && pairs.is_empty() {
        monitor.warn(format!(
            "{}: nothing is excluded, since no row has both a user and an item of the data. Ids are \
             compared as text",
            path.display()
        ));
    } else {
        let [found, all] = [pairs.len() as u64, count].map(grouped);
        rows.note(&format!("{found} of its {all} rows have a user and an item of the data"));
    }
    Ok(Lists::from_pairs(pairs, known as usize + unknown_users.len()))
}
