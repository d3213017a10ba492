//! The pairs of a user and an item that no list may hold, such as the rows that `prune` dropped.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use raisweep_common::decimal::grouped;
use raisweep_common::store::{ItemId, Store};
use raisweep_common::{Error, Lists, Monitor, Result};

use super::rows::{KnownIds, SideReader};
use crate::Options;
use crate::cells::id;
use crate::input::is_hidden;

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
    let (mut users, mut items) = (KnownIds::of_users(store)?, KnownIds::of_items(store)?);
    let known = store.summary().users as u32;
    let unknown: HashMap<_, _> = unknown_users.iter().map(String::as_bytes).zip(known..).collect();
    let (mut pairs, mut count) = (Vec::new(), 0);
    for file in files(path)? {
        SideReader::new(&file, columns.clone(), options, monitor).each(|_, [user, item, ..]| {
            let user =
                spellings(id(user)?).find_map(|id| users.find(id).or(unknown.get(id).copied()));
            let item = spellings(id(item)?).find_map(|id| items.find(id));
            pairs.extend(user.zip(item.map(ItemId)));
            count += 1;
            Some(())
        })?;
    }
    let ([found, all], path) = ([pairs.len() as u64, count].map(grouped), path.display());
    if count > 0 && pairs.is_empty() {
        monitor.warn(format!(
            "{path}: nothing is excluded, since no row has both a user and an item of the data. Ids \
             are compared as text"
        ));
    } else {
        monitor.note(format!(
            "Read {path}: {found} of its {all} rows have a user and an item of the data"
        ));
    }
    Ok(Lists::from_pairs(pairs, known as usize + unknown_users.len()))
}

/// The file at `path`, or everything in the folder there that isn't hidden. Each is read apart, so
/// their names and formats may differ.
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = path.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(Error::io("read", path))?.into_iter();
    let shown = entries.filter(|entry| !is_hidden(&entry.file_name().to_string_lossy()));
    Ok(shown.map(|entry| entry.path()).collect())
}

/// The ids that a cell may stand for. When `prune` converts a file, it puts an apostrophe before an
/// id that a spreadsheet would take for a formula.
fn spellings(cell: &[u8]) -> impl Iterator<Item = &[u8]> {
    [cell].into_iter().chain(cell.strip_prefix(b"'"))
}
