//! The text of a batch's ids, with room behind the text, so that any id can be read a word at a time.

use super::super::moment::BETWEEN;

/// So many bytes can be read from the start of any id.
const WORD: usize = 16;

/// Where some text lies in [`Spellings`].
#[derive(Debug, Clone, Copy)]
pub struct Spelling {
    pub start: u32,
    pub end: u32,
}

impl Spelling {
    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

#[derive(Default)]
pub struct Spellings {
    bytes: Vec<u8>,
    used: usize,
}

impl Spellings {
    /// Adds `user TAB item`, and returns where the item lies.
    #[inline(always)]
    pub fn push_pair(&mut self, user: &[u8], item: &[u8]) -> Spelling {
        let start = self.used + user.len() + 1;
        let end = start + item.len();
        if self.bytes.len() < end + WORD {
            self.grow(end + WORD);
        }
        let (for_user, rest) = self.bytes[self.used..end].split_at_mut(user.len());
        copy(user, for_user);
        rest[0] = BETWEEN;
        copy(item, &mut rest[1..]);
        self.used = end;
        Spelling { start: start as u32, end: end as u32 }
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.bytes.resize(2 * length, 0);
    }

    pub fn clear(&mut self) {
        self.used = 0;
    }

    #[inline]
    pub fn get(&self, text: Spelling) -> &[u8] {
        &self.bytes[text.start as usize..text.end as usize]
    }

    /// An id's first bytes, and whatever follows a shorter one.
    #[inline]
    pub fn head<const BYTES: usize>(&self, id: Spelling) -> [u8; BYTES] {
        self.bytes[id.start as usize..][..BYTES].try_into().expect("there is room behind the text")
    }

    #[inline]
    pub fn are_same(&self, a: Spelling, b: Spelling) -> bool {
        let word = |id| u64::from_le_bytes(self.head(id));
        match a.len() {
            length @ 1..=8 => (length == b.len()) & ((word(a) ^ word(b)) << (64 - 8 * length) == 0),
            _ => self.get(a) == self.get(b),
        }
    }
}

/// Most ids are too short to repay a call to `memcpy`, so both their ends are copied in place.
#[inline(always)]
fn copy(from: &[u8], to: &mut [u8]) {
    #[inline(always)]
    fn ends<const BYTES: usize>(from: &[u8], to: &mut [u8]) {
        let last = from.len() - BYTES;
        to[..BYTES].copy_from_slice(&from[..BYTES]);
        to[last..][..BYTES].copy_from_slice(&from[last..]);
    }
    match from.len() {
        4..=8 => ends::<4>(from, to),
        length @ 1..4 => [0, length / 2, length - 1].into_iter().for_each(|at| to[at] = from[at]),
        9..=16 => ends::<8>(from, to),
        _ => to.copy_from_slice(from),
    }
}
