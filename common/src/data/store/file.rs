//! A store as a file: a header, the checksums of all chunks, then the columns end to end.
//!
//! Numbers are little-endian. Columns go from the widest alignment to the narrowest, so there is
//! no padding, and every byte after the version is under a checksum.
//!
//! Ratings without repeated pairs are written as format version 1, so that their bytes and their
//! content hash never change. Version 2 is for logs, and for histories with repeated pairs.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, cast_slice, pod_read_unaligned};
use memmap2::Mmap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::column::{AnyColumn, CHUNK, Column, Mapping, Section};
use super::version_1::{self, OlderRow};
use super::{ContentHash, ItemId, Store, Summary};
use crate::{Error, Level, Rating, Result, Scale, StoreFault, Timestamp};

const _: () = assert!(
    cfg!(target_endian = "little") && usize::BITS == 64,
    "stores are mapped as they are, which takes a 64-bit little-endian machine"
);

/// No text file starts like this.
const MAGIC: [u8; 12] = *b"\x89raisweep\r\n\0";
/// A file this small is checked whole when it is opened, which takes milliseconds.
const SMALL: usize = 64 << 20;
/// What messages call the third column.
const REPEATED_PAIRS: &str = "repeated pairs";
/// Where the hash lies, after the magic and the version. The hash covers the rest of the header and
/// the checksums, and through the checksums the columns.
const HASH: std::ops::Range<usize> = 16..32;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    /// Histories have one row for each item, and the third column has the [`OlderRow`]s.
    One = 1,
    /// Histories have every row, and the third column has the ratings that lie off the scale.
    Two = 2,
}

/// The header's fields after the hash. Most are those of a [`Summary`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Contents {
    users: u64,
    items: u64,
    ratings: u64,
    repeats: u64,
    /// All zero in a log.
    scale: Scale,
    oldest: Timestamp,
    newest: Timestamp,
    user_name_bytes: u64,
    item_name_bytes: u64,
    /// The number of ratings off the scale. Version 1 lacks this field.
    off_scale: u64,
}

#[derive(Clone, Copy)]
struct Header {
    version: Version,
    contents: Contents,
}

impl Header {
    /// The bytes of [`Contents`] that the file has.
    fn contents_bytes(&self) -> &[u8] {
        let lacking = if self.version == Version::One { size_of::<u64>() } else { 0 };
        &bytes_of(&self.contents)[..size_of::<Contents>() - lacking]
    }

    fn summary(&self) -> Summary {
        let Contents { users, items, ratings, repeats, scale, oldest, newest, .. } = self.contents;
        let scale = (scale != Scale::zeroed()).then_some(scale);
        Summary { users, items, ratings, repeats, scale, oldest, newest }
    }

    /// Each column's number of values and bytes per value, in the file's order.
    fn shapes(&self) -> [(u64, usize); 9] {
        let (contents, summary) = (&self.contents, self.summary());
        let (rows, third) = match self.version {
            Version::One => (summary.ratings, (summary.repeats, size_of::<OlderRow>())),
            Version::Two => (summary.rows(), (contents.off_scale, size_of::<Rating>())),
        };
        [
            (summary.users + 1, 8),
            (rows, 8),
            third,
            (summary.users + 1, 8),
            (summary.items + 1, 8),
            (rows, 4),
            (summary.scale.map_or(0, |_| rows), 4),
            (contents.user_name_bytes, 1),
            (contents.item_name_bytes, 1),
        ]
    }

    /// Whether an import could have written the header. The check also keeps sizes from overflowing.
    fn is_possible(&self) -> bool {
        let (contents, summary) = (&self.contents, self.summary());
        summary.rows() <= Summary::MOST_RATINGS
            && (1..=summary.ratings).contains(&summary.users)
            && (1..=summary.ratings).contains(&summary.items)
            && contents.user_name_bytes.max(contents.item_name_bytes) < 1 << 48
            && contents.off_scale <= summary.scale.map_or(0, |_| summary.repeats)
            && summary.scale.map_or(self.version == Version::Two, |scale| scale.is_possible())
    }

    fn hash(&self, checksums: &[u64]) -> ContentHash {
        ContentHash(
            xxh3_128(&[self.contents_bytes(), cast_slice(checksums)].concat()).to_le_bytes(),
        )
    }

    /// All that comes before these columns in their file.
    fn with_checksums(&self, columns: [&dyn AnyColumn; 9]) -> Vec<u8> {
        let (checksums, version) = (checksums(columns), (self.version as u32).to_le_bytes());
        let hash = self.hash(&checksums);
        [&MAGIC[..], &version, &hash.0, self.contents_bytes(), cast_slice(&checksums)].concat()
    }
}

fn checksums(columns: [&dyn AnyColumn; 9]) -> Vec<u64> {
    columns.into_par_iter().flat_map_iter(AnyColumn::checksums).collect()
}

/// A store's columns, each borrowed or boxed by what follows the comma.
macro_rules! in_file_order {
    ($store:ident, $($hold:tt)+) => {[
        $($hold)+($store.starts),
        $($hold)+($store.times),
        $($hold)+($store.off_scale),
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

    /// Whether a file's first twelve bytes, or all of a shorter file, look like a store's.
    pub fn starts_like(start: &[u8]) -> bool {
        let same = start.iter().zip(MAGIC).filter(|&(&ours, magic)| ours == magic).count();
        same > 0 && (same == start.len() || same + 2 >= MAGIC.len())
    }

    /// Maps a store's file. A version 1 file with repeated pairs is converted in memory.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = map(path).map_err(Error::io("read", path))?;
        let file = Arc::new(Mapping { path: path.into(), bytes });
        let (header, checksums) = read_header(&file.bytes).map_err(|fault| file.fault(fault))?;

        let summary = header.summary();
        let at = HASH.end + header.contents_bytes().len() + size_of_val(checksums);
        let mut next = Sections { file: &file, shapes: header.shapes().into_iter(), checksums, at };
        let is_item = move |item: &ItemId| u64::from(item.0) < summary.items;
        let highest_code = (header.contents.scale.levels + header.contents.off_scale) as Level;
        let starts = next.column("index of histories", |_| true);
        let times = next.column("times", |time: &Timestamp| time.is_within_limit());
        let (mut older, mut off_scale) = (Column::from(Vec::new()), Column::from(Vec::new()));
        match header.version {
            Version::One => {
                older = next.column(REPEATED_PAIRS, move |row: &OlderRow| {
                    is_item(&row.item) && row.time.is_within_limit() && row.rating.is_within_limit()
                })
            }
            Version::Two => {
                off_scale = next.column(REPEATED_PAIRS, |rating: &Rating| rating.is_within_limit())
            }
        }
        let store = Self {
            summary: Summary { repeats: summary.repeats - older.count() as u64, ..summary },
            starts,
            times,
            off_scale,
            user_name_starts: next.column("index of user ids", |_| true),
            item_name_starts: next.column("index of item ids", |_| true),
            items: next.column("items", is_item),
            levels: next.column("ratings", move |code| (1..=highest_code).contains(code)),
            user_names: next.column("user ids", |_| true),
            item_names: next.column("item ids", |_| true),
            content_hash: OnceLock::new(),
        };
        if file.bytes.len() <= SMALL {
            store.columns().into_iter().try_for_each(|column| column.bytes().map(drop))?;
        }
        match older.all()? {
            [] => Ok(store),
            older => version_1::merge(store, older)?
                .ok_or_else(|| file.fault(StoreFault::Damaged(REPEATED_PAIRS))),
        }
    }

    /// The number of bytes in the store's file.
    pub fn file_size(&self) -> Result<u64> {
        let header = self.header()?;
        let column = |(count, width)| count * width as u64 + 8 * u64::div_ceil(count, CHUNK as u64);
        let columns: u64 = header.shapes().into_iter().map(column).sum();
        Ok((HASH.end + header.contents_bytes().len()) as u64 + columns)
    }

    /// Hands the bytes of the store's file to `take`, at most 1 MiB at a time.
    pub fn serialise(&self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        in_pieces(&self.header()?.with_checksums(self.columns()), &mut take)?;
        self.columns().into_iter().try_for_each(|column| in_pieces(column.bytes()?, &mut take))
    }

    /// Like [`Self::serialise`], but another thread frees each column once it is taken, so that the
    /// system can use that memory for the rest of the file.
    pub fn serialise_and_free(self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        in_pieces(&self.header()?.with_checksums(self.columns()), &mut take)?;
        let columns: [Box<dyn AnyColumn>; _] = in_file_order!(self, Box::new);
        rayon::in_place_scope(|scope| {
            for column in columns {
                in_pieces(column.bytes()?, &mut take)?;
                match rayon::current_num_threads() {
                    1 => drop(column),
                    _ => scope.spawn(|_| drop(column)),
                }
            }
            Ok(())
        })
    }

    /// A hash that is the same for the same rows, whether they come from a text file or a store's.
    pub fn content_hash(&self) -> Result<ContentHash> {
        if let Some(&known) = self.content_hash.get() {
            return Ok(known);
        }
        // Parallel work inside `get_or_init` could steal a task that asks for the hash, and hang.
        let hash = self.header()?.hash(&checksums(self.columns()));
        Ok(*self.content_hash.get_or_init(|| hash))
    }

    /// The content hash that format version 1 gave the same rows, which older result folders name.
    /// It differs only for ratings with repeated pairs, and then takes a copy of the rows.
    pub fn version_1_hash(&self) -> Result<ContentHash> {
        let Some(codes) = self.rating_codes()?.filter(|_| self.summary.repeats > 0) else {
            return self.content_hash();
        };
        let (newest, older) = version_1::set_aside(self, codes)?;
        let mut header = Header { version: Version::One, ..self.header()? };
        header.contents.oldest = newest.times.iter().copied().fold(self.summary.newest, Ord::min);
        let checksums = checksums([
            &Column::from(newest.starts),
            &Column::from(newest.times),
            &Column::from(older),
            &self.user_name_starts,
            &self.item_name_starts,
            &Column::from(newest.items),
            &Column::from(newest.levels),
            &self.user_names,
            &self.item_names,
        ]);
        Ok(header.hash(&checksums))
    }

    fn header(&self) -> Result<Header> {
        let end = |starts: &Column<u64>, count: u64| {
            starts.range(count as u32 - 1, 0..=usize::MAX).map(|last| last.end as u64)
        };
        let Summary { users, items, ratings, repeats, scale, oldest, newest } = self.summary;
        let contents = Contents {
            users,
            items,
            ratings,
            repeats,
            scale: scale.unwrap_or_else(Scale::zeroed),
            oldest,
            newest,
            user_name_bytes: end(&self.user_name_starts, users)?,
            item_name_bytes: end(&self.item_name_starts, items)?,
            off_scale: self.off_scale.count() as u64,
        };
        let version = if repeats == 0 && scale.is_some() { Version::One } else { Version::Two };
        Ok(Header { version, contents })
    }

    fn columns(&self) -> [&dyn AnyColumn; 9] {
        in_file_order!(self, &)
    }
}

fn in_pieces(bytes: &[u8], take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    bytes.chunks(1 << 20).try_for_each(take)
}

#[allow(unsafe_code)]
fn map(path: &Path) -> std::io::Result<Mmap> {
    let file = File::open(path)?;
    // SAFETY: raisweep never changes a store in place. It renames a new file over the old one,
    // whose mapped bytes stay as they are.
    unsafe { Mmap::map(&file) }
}

/// Checks the header, the checksums' own integrity, and the file's length.
fn read_header(file: &[u8]) -> Result<(Header, &[u64]), StoreFault> {
    const DAMAGED: StoreFault = StoreFault::Damaged("header");
    // The version comes first: a later format may have another header.
    let version = file.get(MAGIC.len()..MAGIC.len() + 4).ok_or(StoreFault::Truncated)?;
    let version = match pod_read_unaligned(version) {
        _ if !file.starts_with(&MAGIC) => return Err(DAMAGED),
        0 => return Err(DAMAGED),
        1 => Version::One,
        2 => Version::Two,
        newer => return Err(StoreFault::Newer(newer)),
    };
    let mut header = Header { version, contents: Contents::zeroed() };
    let length = header.contents_bytes().len();
    let (start, rest) = file.split_at_checked(HASH.end + length).ok_or(StoreFault::Truncated)?;
    bytes_of_mut(&mut header.contents)[..length].copy_from_slice(&start[HASH.end..]);
    if !header.is_possible() {
        return Err(DAMAGED);
    }

    let shapes = header.shapes().map(|(count, width)| (count as usize, width));
    let chunks: usize = shapes.iter().map(|(count, _)| count.div_ceil(CHUNK)).sum();
    let (checksums, columns) = rest.split_at_checked(chunks * 8).ok_or(StoreFault::Truncated)?;
    let checksums = cast_slice(checksums);
    if header.hash(checksums).0 != start[HASH] {
        return Err(DAMAGED);
    }
    match columns.len().cmp(&shapes.iter().map(|(count, width)| count * width).sum()) {
        std::cmp::Ordering::Less => Err(StoreFault::Truncated),
        std::cmp::Ordering::Equal => Ok((header, checksums)),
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

    /// `sample()` as format version 1 has it. Every later release must read this.
    const VERSION_1: &[u8] = include_bytes!("version-1.store");
    /// `sample()` as format version 2 has it.
    const VERSION_2: &[u8] = include_bytes!("version-2.store");

    fn names(names: &[&str]) -> Names {
        let mut all = Names::default();
        names.iter().for_each(|name| all.push(name.as_bytes()));
        all
    }

    /// The second user's older row has a rating off the scale.
    fn sample() -> Columns {
        let scale = Some(Scale { lowest: Rating(500_000), step: Rating(500_000), levels: 10 });
        let (oldest, newest) = (Timestamp(-5), Timestamp(1_600_000_000_123));
        Columns {
            summary: Summary { users: 2, items: 2, ratings: 3, repeats: 1, scale, oldest, newest },
            starts: vec![0, 2, 4],
            items: [1, 0, 1, 1].map(ItemId).into(),
            levels: vec![10, 1, 2, 11],
            times: vec![newest, oldest, Timestamp(7), Timestamp(6)],
            off_scale: vec![Rating(1)],
            user_names: names(&["007", "7"]),
            item_names: names(&["a", "é"]),
        }
    }

    fn sample_log() -> Columns {
        let summary = Summary { scale: None, ..sample().summary };
        Columns { summary, levels: Vec::new(), off_scale: Vec::new(), ..sample() }
    }

    /// A file of each version, and a log's.
    fn files() -> [Vec<u8>; 3] {
        [VERSION_1.into(), VERSION_2.into(), written(sample_log())]
    }

    fn written(columns: Columns) -> Vec<u8> {
        let (mut bytes, store) = (Vec::new(), Store::from(columns));
        let size = store.file_size().unwrap();
        store
            .serialise_and_free(|piece| {
                bytes.extend(piece);
                Ok(())
            })
            .unwrap();
        assert_eq!(bytes.len() as u64, size);
        bytes
    }

    fn open(bytes: &[u8]) -> Result<Store> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        assert!(Store::is_at(file.path()));
        Store::open(file.path())
    }

    #[test]
    fn every_version_opens_whole() {
        let new = Store::from(sample());
        for bytes in [VERSION_1, VERSION_2] {
            let old = open(bytes).unwrap();
            assert_eq!(old.summary(), new.summary());
            for (old, new) in old.columns().into_iter().zip(new.columns()) {
                assert_eq!(old.bytes().unwrap(), new.bytes().unwrap());
            }
            assert_eq!(old.history(UserId(1)).unwrap().levels, [2, 11]);
            assert_eq!(old.rating_codes().unwrap().unwrap().rating(11), Rating(1));
            assert_eq!(old.item_name(ItemId(1)).unwrap(), "é".as_bytes());
            assert_eq!(old.content_hash().unwrap().0, VERSION_2[HASH]);
            assert_eq!(old.version_1_hash().unwrap().0, VERSION_1[HASH]);
        }
    }

    #[test]
    fn a_log_has_no_levels() {
        let log = open(&written(sample_log())).unwrap();
        let history = log.history(UserId(1)).unwrap();
        assert_eq!((history.items, history.levels), (&[ItemId(1); 2][..], &[][..]));
        assert_eq!(*log.summary(), sample_log().summary);
    }

    #[test]
    fn every_truncation_is_noticed() {
        for bytes in files() {
            for length in 1..bytes.len() {
                let error = open(&bytes[..length]).err();
                assert_matches!(error, Some(Error::Store { fault: StoreFault::Truncated, .. }));
            }
        }
    }

    #[test]
    fn every_flipped_bit_is_noticed() {
        for good in files() {
            for bit in 0..good.len() * 8 {
                let mut bytes = good.clone();
                bytes[bit / 8] ^= 1 << (bit % 8);
                assert_matches!(open(&bytes).err(), Some(Error::Store { .. }), "bit {bit}");
            }
        }
    }

    #[test]
    fn impossible_values_are_refused_despite_their_checksums() {
        let changes: [fn(&mut Columns); 11] = [
            |columns| columns.items[0] = ItemId(2),
            |columns| columns.levels[0] = 0,
            |columns| columns.levels[0] = 12,
            |columns| columns.starts[1] = 5,
            |columns| columns.starts[0] = u64::MAX,
            |columns| columns.summary.scale.as_mut().unwrap().step = Rating(i64::MAX),
            |columns| columns.times[0] = Timestamp(Timestamp::LIMIT),
            |columns| columns.off_scale.push(Rating(2)),
            |columns| columns.off_scale[0] = Rating(i64::MAX),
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
