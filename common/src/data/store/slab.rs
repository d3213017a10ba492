//! Fresh memory in pieces, cut from a few large mappings.
//!
//! Making or removing a mapping stops all other threads' page faults. Reading a file needs a new
//! piece of memory for each megabyte of text, and with many threads they would mostly wait.

#![allow(unsafe_code)]

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use memmap2::{MmapMut, MmapRaw, UncheckedAdvice};

const SLAB_BYTES: usize = 64 << 20;
/// A larger piece has a mapping of its own.
const LARGEST_CUT: usize = SLAB_BYTES / 16;
/// A multiple of every system's page size, so that no two pieces share a page.
const ALIGNMENT: usize = 64 << 10;

/// The latest slab, and the number of its bytes that have been cut off.
static LATEST: Mutex<Option<(Arc<MmapRaw>, usize)>> = Mutex::new(None);

/// Some bytes of a mapping, which no other piece has or ever had.
pub struct Piece {
    slab: Arc<MmapRaw>,
    start: usize,
    length: usize,
}

impl Piece {
    /// A piece of `length` zeros, which starts on a page.
    pub fn zeroed(length: usize) -> io::Result<Self> {
        let map = |bytes| MmapMut::map_anon(bytes).map(MmapRaw::from).map(Arc::new);
        let alone = || Ok(Self { slab: map(length)?, start: 0, length });
        if length > LARGEST_CUT {
            return alone();
        }
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        let (slab, start) = match latest.take() {
            Some((slab, used)) if used + length <= SLAB_BYTES => (slab, used),
            _ if let Ok(slab) = map(SLAB_BYTES) => (slab, 0),
            // Under `ulimit -v`, there may be room for a piece but not for a slab.
            _ => return alone(),
        };
        *latest = Some((Arc::clone(&slab), start + length.next_multiple_of(ALIGNMENT)));
        Ok(Self { slab, start, length })
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the bytes lie within the mapping, which `self` keeps, and are this piece's alone.
        unsafe { std::slice::from_raw_parts(self.slab.as_ptr().add(self.start), self.length) }
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`.
        unsafe {
            std::slice::from_raw_parts_mut(self.slab.as_mut_ptr().add(self.start), self.length)
        }
    }
}

impl Drop for Piece {
    /// Gives the pages back, which Linux does at once. At the latest they go with the slab.
    fn drop(&mut self) {
        // SAFETY: the pages are this piece's alone, and are never read again.
        let _ = unsafe {
            self.slab.unchecked_advise_range(UncheckedAdvice::DontNeed, self.start, self.length)
        };
    }
}
