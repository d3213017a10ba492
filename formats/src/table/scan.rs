//! Finds separators, line ends and quotes, 32 bytes at a time. Most fields are too short to repay
//! a call to `memchr` for each.

use memchr::{memchr, memchr_iter};
use wide::u8x32;

const WINDOW: usize = 32;

/// The places where fields would end, if there were no quotes.
pub struct FieldEnds<'a> {
    text: &'a [u8],
    /// The separator, which is one byte, or the same byte twice.
    separator: &'a [u8],
    /// The start of the 32 bytes being scanned. `stops` has a bit for each separator or line end in
    /// them that is still to be returned.
    window: usize,
    stops: u32,
}

impl<'a> FieldEnds<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8], separator: &'a [u8], from: usize) -> Self {
        Self { text, separator, window: from, stops: stops(&text[from..], separator[0]) }
    }

    /// The place of the next separator or line end, or else the length of the text.
    #[inline(always)]
    pub fn next(&mut self) -> usize {
        loop {
            let at = self.next_stop();
            if self.separator.len() == 1 || self.text.get(at) != Some(&self.separator[0]) {
                return at;
            } else if self.text.get(at + 1) == Some(&self.separator[0]) {
                self.next_stop();
                return at;
            }
        }
    }

    #[inline(always)]
    fn next_stop(&mut self) -> usize {
        while self.stops == 0 {
            self.window += WINDOW;
            let Some(rest) = self.text.get(self.window..) else { return self.text.len() };
            self.stops = stops(rest, self.separator[0]);
        }
        let at = self.window + self.stops.trailing_zeros() as usize;
        self.stops &= self.stops - 1;
        at
    }
}

#[inline(always)]
pub fn first_quote(text: &[u8]) -> Option<usize> {
    match window(text).simd_eq(u8x32::splat(b'"')).to_bitmask() {
        0 => memchr(b'"', text),
        quotes => Some(quotes.trailing_zeros() as usize),
    }
}

/// A bit for each of the first 32 bytes of `text` that is `byte` or a line end.
#[inline(always)]
fn stops(text: &[u8], byte: u8) -> u32 {
    let window = window(text);
    (window.simd_eq(u8x32::splat(byte)) | window.simd_eq(u8x32::splat(b'\n'))).to_bitmask()
}

#[inline(always)]
fn window(text: &[u8]) -> u8x32 {
    match text.first_chunk() {
        Some(&bytes) => u8x32::from_array(bytes),
        None => u8x32::from_array(padded(text)),
    }
}

#[cold]
fn padded(text: &[u8]) -> [u8; WINDOW] {
    let mut window = [0; WINDOW];
    window[..text.len()].copy_from_slice(text);
    window
}

pub fn lines_in(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}

/// The lines that aren't blank, each with its place and its line end.
pub fn filled_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    let lines = std::iter::from_fn(
        #[inline(always)]
        move || {
            let (at, rest) = (start, Some(&text[start..]).filter(|rest| !rest.is_empty())?);
            start += memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
            Some((at, &text[at..start]))
        },
    );
    lines.filter(|(_, line)| !line.trim_ascii().is_empty())
}
