//! One array of a store. A mapped array is checked a chunk at a time, on first use.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;
use memmap2::Mmap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::pages::Pages;
use crate::{Error, Result, StoreFault};

/// The number of a column's values that one checksum covers.
pub(super) const CHUNK: usize = 1 << 16;

/// A store's file, mapped.
pub(super) struct Mapping {
    pub path: PathBuf,
    pub bytes: Mmap,
}

impl Mapping {
    pub fn fault(&self, fault: StoreFault) -> Error {
        Error::Store { path: self.path.clone(), fault }
    }
}

type Validator<T> = Box<dyn Fn(&[T]) -> bool + Send + Sync>;

/// Where in a file a column lies, and which of its chunks have been checked.
pub(super) struct Section<T> {
    pub name: &'static str,
    pub file: Arc<Mapping>,
    pub bytes: Range<usize>,
    /// For each chunk: its checksum, and whether it has passed.
    pub chunks: Vec<(u64, AtomicBool)>,
    /// Whether values are in range. A checksum only shows that the values are as they were written.
    pub is_valid: Validator<T>,
}

impl<T: Pod> Section<T> {
    fn unchecked(&self) -> &[T] {
        bytemuck::cast_slice(&self.file.bytes[self.bytes.clone()])
    }

    fn damaged(&self) -> Error {
        self.file.fault(StoreFault::Damaged(self.name))
    }

    #[inline]
    fn check(&self, chunk: usize) -> Result<()> {
        let (expected, passed) = &self.chunks[chunk];
        if !passed.load(Ordering::Relaxed) {
            let rest = &self.unchecked()[chunk * CHUNK..];
            let values = &rest[..rest.len().min(CHUNK)];
            if checksum(values) != *expected || !(self.is_valid)(values) {
                return Err(self.damaged());
            }
            passed.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

fn checksum<T: Pod>(values: &[T]) -> u64 {
    xxh3_64(bytemuck::cast_slice(values))
}

pub(super) enum Column<T> {
    Owned(Pages<T>),
    Mapped(Section<T>),
}

impl<T> From<Vec<T>> for Column<T> {
    fn from(values: Vec<T>) -> Self {
        Self::Owned(values.into())
    }
}

impl<T: Pod> Column<T> {
    /// The number of values.
    pub fn count(&self) -> usize {
        match self {
            Self::Owned(values) => values.len(),
            Self::Mapped(section) => section.unchecked().len(),
        }
    }

    /// All values, checked.
    pub fn all(&self) -> Result<&[T]> {
        self.get(0..self.count())
    }

    /// Some values, checked.
    #[inline]
    pub fn get(&self, range: Range<usize>) -> Result<&[T]> {
        match self {
            Self::Owned(values) => Ok(&values[range]),
            Self::Mapped(section) => {
                let chunks = range.start / CHUNK..range.end.div_ceil(CHUNK);
                let values = section.unchecked().get(range).ok_or_else(|| section.damaged())?;
                chunks.into_iter().try_for_each(|chunk| section.check(chunk))?;
                Ok(values)
            }
        }
    }
}

impl Column<u64> {
    /// In a column of starts: the range of an entry, whose length is one of `lengths`.
    #[inline]
    pub fn range(&self, entry: u32, lengths: RangeInclusive<usize>) -> Result<Range<usize>> {
        let ends = self.get(entry as usize..entry as usize + 2)?;
        let range = ends[0] as usize..ends[1] as usize;
        match self {
            Self::Mapped(section) if !lengths.contains(&range.len()) => Err(section.damaged()),
            _ => Ok(range),
        }
    }
}

/// A column of any type, as a file sees it.
pub(super) trait AnyColumn: Send + Sync {
    /// All of the column, checked.
    fn bytes(&self) -> Result<&[u8]>;
    fn checksums(&self) -> Vec<u64>;
}

impl<T: Pod + Send + Sync> AnyColumn for Column<T> {
    fn bytes(&self) -> Result<&[u8]> {
        self.all().map(bytemuck::cast_slice)
    }

    fn checksums(&self) -> Vec<u64> {
        match self {
            Self::Owned(values) => values.par_chunks(CHUNK).map(checksum).collect(),
            Self::Mapped(section) => section.chunks.iter().map(|chunk| chunk.0).collect(),
        }
    }
}
