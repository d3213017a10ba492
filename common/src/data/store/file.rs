//! A store as a file: a header, the checksums of all chunks, then the columns end to end.
//!
//! Numbers are little-endian. Columns go from the widest alignment to the narrowest, so there is
//! no padding, and every byte after the version is under a checksum.

use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use memmap2::Mmap;
use xxhash_rust::xxh3::xxh3_128;

use super::column::{AnyColumn, CHUNK, Column, Mapping, Section};
use super::{ContentHash, ItemId, Store, Summary, Superseded};
use crate::{Error, Level, Result, StoreFault, Timestamp};

const _: () = assert!(
    cfg!(target_endian = "little") && usize::BITS == 64,
    "stores are mapped as they are, which takes a 64-bit little-endian machine"
);

/// No text file starts like this.
const MAGIC: [u8; 12] = *b"\x89raisweep\r\n\0";
const VERSION: u32 = 1;
/// A file this small is checked whole when it is opened, which takes milliseconds.
const SMALL: usize = 64 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 12],
    version: u32,
    /// Covers the rest of the header and the checksums, and through them the columns.
    hash: ContentHash,
    contents: Contents,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Contents {
    summary: Summary,
    user_name_bytes: u64,
    item_name_bytes: u64,
}

impl Contents {
    /// Each column's number of values and bytes per value, in the file's order.
    fn shapes(&self) -> [(u64, usize); 9] {
        let Summary { users, items, ratings, superseded, .. } = self.summary;
        [
            (users + 1, 8),
            (ratings, 8),
            (superseded, size_of::<Superseded>()),
            (users + 1, 8),
            (items + 1, 8),
            (ratings, 4),
            (ratings, 4),
            (self.user_name_bytes, 1),
            (self.item_name_bytes, 1),
        ]
    }

    /// Whether an import could have produced this. It also keeps sizes from overflowing.
    fn is_possible(&self) -> bool {
        let Summary { users, items, ratings, superseded, scale, .. } = self.summary;
        ratings.max(superseded) <= Summary::MOST_RATINGS
            && (1..=ratings).contains(&users)
            && (1..=ratings).contains(&items)
            && self.user_name_bytes.max(self.item_name_bytes) < 1 << 48
            && scale.is_possible()
    }

    fn hash(&self, checksums: &[u64]) -> ContentHash {
        ContentHash(xxh3_128(&[bytes_of(self), cast_slice(checksums)].concat()).to_le_bytes())
    }
}

/// A store's columns, each borrowed or boxed by what follows the comma.
macro_rules! in_file_order {
    ($store:ident, $($hold:tt)+) => {[
        $($hold)+($store.starts),
        $($hold)+($store.times),
        $($hold)+($store.superseded),
        $($hold)+($store.user_name_starts),
        $($hold)+($store.item_name_starts),
        $($hold)+($store.items),
        $($hold)+($store.levels),
        $($hold)+($store.user_names),
        $($hold)+($store.item_names),
    ]};
}

impl Store {
    /// Whether `path` is a file that starts as a store does, even a damaged or truncated one.
    pub fn is_at(path: &Path) -> bool {
        let mut start = Vec::new();
        let mut read = || File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start);
        // Reading from a pipe would take its bytes away.
        path.is_file() && read().is_ok() && Self::starts_like(&start)
    }

    /// Likewise for a file's first twelve bytes, or all of a shorter one.
    pub fn starts_like(start: &[u8]) -> bool {
        let same = start.iter().zip(MAGIC).filter(|&(&ours, magic)| ours == magic).count();
        same > 0 && (same == start.len() || same + 2 >= MAGIC.len())
    }

    /// Maps a store's file.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = map(path).map_err(Error::io("read", path))?;
        let file = Arc::new(Mapping { path: path.into(), bytes });
        let (contents, checksums) = read_header(&file.bytes).map_err(|fault| file.fault(fault))?;

        let summary = contents.summary;
        let at = size_of::<Header>() + size_of_val(checksums);
        let mut next =
            Sections { file: &file, shapes: contents.shapes().into_iter(), checksums, at };
        let is_item = move |item: &ItemId| u64::from(item.0) < summary.items;
        let is_level = move |level: &Level| (1..=summary.scale.levels as Level).contains(level);
        let store = Self {
            summary,
            starts: next.column("index of histories", |_| true),
            times: next.column("times", |time: &Timestamp| time.is_within_limit()),
            superseded: next.column("repeated pairs", move |row: &Superseded| {
                u64::from(row.user.0) < summary.users
                    && is_item(&row.item)
                    && row.time.is_within_limit()
                    && row.rating.is_within_limit()
            }),
            user_name_starts: next.column("index of user ids", |_| true),
            item_name_starts: next.column("index of item ids", |_| true),
            items: next.column("items", is_item),
            levels: next.column("ratings", is_level),
            user_names: next.column("user ids", |_| true),
            item_names: next.column("item ids", |_| true),
        };
        if file.bytes.len() <= SMALL {
            store.columns().into_iter().try_for_each(|column| column.bytes().map(drop))?;
        }
        Ok(store)
    }

    /// Hands the bytes of the store's file to `take`, at most 1 MiB at a time.
    pub fn serialise(&self, take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        serialise(self.header()?, self.columns(), take)
    }

    /// Likewise, but frees each column once it is taken, so that the system can use that memory for
    /// the rest of the file.
    pub fn serialise_and_free(self, take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let header = self.header()?;
        let columns: [Box<dyn AnyColumn>; _] = in_file_order!(self, Box::new);
        serialise(header, columns, take)
    }

    /// The same for the same ratings, whether they come from a text file or a store's file.
    pub fn content_hash(&self) -> Result<ContentHash> {
        Ok(self.header()?.0.hash)
    }

    fn header(&self) -> Result<(Header, Vec<u64>)> {
        let end = |starts: &Column<u64>, count: u64| {
            starts.range(count as u32 - 1, 0..=usize::MAX).map(|last| last.end as u64)
        };
        let contents = Contents {
            summary: self.summary,
            user_name_bytes: end(&self.user_name_starts, self.summary.users)?,
            item_name_bytes: end(&self.item_name_starts, self.summary.items)?,
        };
        let checksums: Vec<_> = self.columns().into_iter().flat_map(AnyColumn::checksums).collect();
        let hash = contents.hash(&checksums);
        Ok((Header { magic: MAGIC, version: VERSION, hash, contents }, checksums))
    }

    fn columns(&self) -> [&dyn AnyColumn; 9] {
        in_file_order!(self, &)
    }
}

fn serialise<'c>(
    (header, checksums): (Header, Vec<u64>),
    columns: [impl Deref<Target = dyn AnyColumn + 'c>; 9],
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut take_all = |bytes: &[u8]| bytes.chunks(1 << 20).try_for_each(&mut take);
    take_all(bytes_of(&header))?;
    take_all(cast_slice(&checksums))?;
    columns.into_iter().try_for_each(|column| take_all(column.bytes()?))
}

#[allow(unsafe_code)]
fn map(path: &Path) -> std::io::Result<Mmap> {
    let file = File::open(path)?;
    // SAFETY: raisweep never changes a store in place. It renames a new file over the old one,
    // whose mapped bytes stay as they are.
    unsafe { Mmap::map(&file) }
}

/// Checks the header, the checksums' own integrity, and the file's length.
fn read_header(file: &[u8]) -> Result<(Contents, &[u64]), StoreFault> {
    const DAMAGED: StoreFault = StoreFault::Damaged("header");
    // The version comes first: a later format may have another header.
    let version = file.get(MAGIC.len()..MAGIC.len() + 4).ok_or(StoreFault::Truncated)?;
    match pod_read_unaligned(version) {
        _ if !file.starts_with(&MAGIC) => return Err(DAMAGED),
        VERSION => {}
        0 => return Err(DAMAGED),
        newer => return Err(StoreFault::Newer(newer)),
    }
    let (header, rest) = file.split_at_checked(size_of::<Header>()).ok_or(StoreFault::Truncated)?;
    let Header { hash, contents, .. } = pod_read_unaligned(header);
    if !contents.is_possible() {
        return Err(DAMAGED);
    }

    let shapes = contents.shapes().map(|(count, width)| (count as usize, width));
    let chunks: usize = shapes.iter().map(|(count, _)| count.div_ceil(CHUNK)).sum();
    let (checksums, columns) = rest.split_at_checked(chunks * 8).ok_or(StoreFault::Truncated)?;
    let checksums = cast_slice(checksums);
    if contents.hash(checksums) != hash {
        return Err(DAMAGED);
    }
    match columns.len().cmp(&shapes.iter().map(|(count, width)| count * width).sum()) {
        std::cmp::Ordering::Less => Err(StoreFault::Truncated),
        std::cmp::Ordering::Equal => Ok((contents, checksums)),
        std::cmp::Ordering::Greater => Err(StoreFault::Damaged("length")),
    }
}

/// Hands out a file's columns in order.
struct Sections<'a> {
    file: &'a Arc<Mapping>,
    shapes: std::array::IntoIter<(u64, usize), 9>,
    checksums: &'a [u64],
    at: usize,
}

impl Sections<'_> {
    fn column<T>(
        &mut self,
        name: &'static str,
        is_valid: impl Fn(&T) -> bool + Send + Sync + 'static,
    ) -> Column<T> {
        let (count, width) = self.shapes.next().expect("a shape for each column");
        debug_assert_eq!(width, size_of::<T>());
        let bytes = self.at..self.at + count as usize * width;
        self.at = bytes.end;
        let checksums;
        (checksums, self.checksums) = self.checksums.split_at((count as usize).div_ceil(CHUNK));
        Column::Mapped(Section {
            name,
            file: Arc::clone(self.file),
            bytes,
            chunks: checksums.iter().map(|&sum| (sum, AtomicBool::new(false))).collect(),
            // Without an early exit, the loop is vectorised.
            is_valid: Box::new(move |values| values.iter().fold(true, |all, v| all & is_valid(v))),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;
    use crate::store::{Columns, LONGEST_ID, Names, UserId};
    use crate::{Rating, Scale};

    /// `sample()` as format version 1 has it. Every later release must read this.
    const VERSION_1: &[u8] = include_bytes!("version-1.store");

    fn names(names: &[&str]) -> Names {
        let mut all = Names::default();
        names.iter().for_each(|name| all.push(name.as_bytes()));
        all
    }

    fn sample() -> Columns {
        let scale = Scale { lowest: Rating(500_000), step: Rating(500_000), levels: 10 };
        let (oldest, newest) = (Timestamp(-5), Timestamp(1_600_000_000_123));
        Columns {
            summary: Summary {
                users: 2,
                items: 2,
                ratings: 3,
                superseded: 1,
                scale,
                oldest,
                newest,
            },
            starts: vec![0, 2, 3],
            items: [1, 0, 1].map(ItemId).into(),
            levels: vec![10, 1, 2],
            times: vec![newest, oldest, Timestamp(7)],
            superseded: vec![Superseded {
                user: UserId(1),
                item: ItemId(1),
                time: Timestamp(6),
                rating: Rating(1),
            }],
            user_names: names(&["007", "7"]),
            item_names: names(&["a", "é"]),
        }
    }

    fn written(columns: Columns) -> Vec<u8> {
        let mut bytes = Vec::new();
        Store::from(columns)
            .serialise_and_free(|piece| {
                bytes.extend(piece);
                Ok(())
            })
            .unwrap();
        bytes
    }

    fn open(bytes: &[u8]) -> Result<Store> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        assert!(Store::is_at(file.path()));
        Store::open(file.path())
    }

    #[test]
    fn version_1_opens_whole() {
        let (old, new) = (open(VERSION_1).unwrap(), Store::from(sample()));
        assert_eq!(old.summary(), new.summary());
        for (old, new) in old.columns().into_iter().zip(new.columns()) {
            assert_eq!(old.bytes().unwrap(), new.bytes().unwrap());
        }
        assert_eq!(old.history(UserId(0)).unwrap().levels, [10, 1]);
        assert_eq!(old.item_name(ItemId(1)).unwrap(), "é".as_bytes());
        assert_eq!(old.content_hash().unwrap(), new.content_hash().unwrap());
    }

    #[test]
    fn every_truncation_is_noticed() {
        let bytes = written(sample());
        for length in 1..bytes.len() {
            let result = open(&bytes[..length]);
            assert!(
                matches!(result, Err(Error::Store { fault: StoreFault::Truncated, .. })),
                "{length}"
            );
        }
    }

    #[test]
    fn every_flipped_bit_is_noticed() {
        let good = written(sample());
        for bit in 0..good.len() * 8 {
            let mut bytes = good.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_matches!(open(&bytes).err(), Some(Error::Store { .. }), "bit {bit}");
        }
    }

    #[test]
    fn impossible_values_are_refused_despite_their_checksums() {
        let changes: [fn(&mut Columns); 11] = [
            |columns| columns.items[0] = ItemId(2),
            |columns| columns.levels[0] = 0,
            |columns| columns.levels[0] = 11,
            |columns| columns.starts[1] = 4,
            |columns| columns.starts[0] = u64::MAX,
            |columns| columns.summary.scale.step = Rating(i64::MAX),
            |columns| columns.times[0] = Timestamp(Timestamp::LIMIT),
            |columns| columns.superseded[0].time = Timestamp(i64::MIN),
            |columns| columns.superseded[0].rating = Rating(i64::MAX),
            |columns| columns.user_names.starts[1] = 0,
            |columns| columns.item_names = names(&[&"a".repeat(LONGEST_ID + 1), "b"]),
        ];
        let read = |store: Store| {
            store.history(UserId(0))?;
            store.user_name(UserId(0))?;
            store.item_name(ItemId(0)).map(drop)
        };
        for change in changes {
            let mut columns = sample();
            change(&mut columns);
            let result = open(&written(columns)).and_then(read);
            assert_matches!(result, Err(Error::Store { fault: StoreFault::Damaged(_), .. }));
        }
    }
}
