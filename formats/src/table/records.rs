//! Splits text into records and fields. CSV libraries have no two-byte separator such as `::`.
//!
//! A quote opens a field only as its first byte, and is doubled inside it. Spaces around a field
//! are not part of it.

use std::borrow::Cow;

use memchr::{memchr, memrchr};

/// What stands between fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Separator {
    pub name: &'static str,
    pub text: &'static [u8],
}

impl Separator {
    /// Of two that split a line into as many fields, the later one is the likelier.
    pub const ALL: [Self; 5] = [
        Self { name: "'|'", text: b"|" },
        Self { name: "comma", text: b"," },
        Self { name: "semicolon", text: b";" },
        Self { name: "'::'", text: b"::" },
        Self { name: "tab", text: b"\t" },
    ];

    /// As in published edge lists.
    pub const SPACE: Self = Self { name: "space", text: b" " };

    /// The length of the whole records at the start of `text`.
    pub fn whole_records(self, text: &[u8]) -> usize {
        let (mut at, mut whole) = (0, 0);
        loop {
            let quote = memchr(b'"', &text[at..]).map_or(text.len(), |found| at + found);
            whole = memrchr(b'\n', &text[at..quote]).map_or(whole, |found| at + found + 1);
            if quote == text.len() {
                return whole;
            }
            let before = &text[..quote];
            let before = &before[..before.iter().rposition(|&b| b != b' ').map_or(0, |at| at + 1)];
            let opens = before.is_empty() || before.ends_with(b"\n") || before.ends_with(self.text);
            match if opens { closing_quote(text, quote) } else { Some(quote) } {
                Some(last) => at = last + 1,
                None => return whole,
            }
        }
    }
}

/// The place of the quote that closes the one at `opening`.
fn closing_quote(text: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// One field's text, without its quotes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Field<'a> {
    pub text: &'a [u8],
    is_quoted: bool,
}

impl<'a> Field<'a> {
    /// The text, with doubled quotes made single.
    #[inline]
    pub fn unescaped(self) -> Cow<'a, [u8]> {
        if !self.is_quoted || !self.text.contains(&b'"') {
            return Cow::Borrowed(self.text);
        }
        let mut is_second = false;
        let keep = |byte: &&u8| {
            is_second = **byte == b'"' && !is_second;
            !is_second
        };
        Cow::Owned(self.text.iter().filter(keep).copied().collect())
    }
}

/// A quote that isn't closed, or is closed on a later line and before the end of its field.
#[derive(Debug)]
pub struct BadQuote;

/// The records of some text.
pub struct Records<'a> {
    text: &'a [u8],
    separator: Separator,
    /// Where the last record began.
    pub start: usize,
    /// Where the next one begins.
    pub at: usize,
    /// Whether the last one has a line end in quotes.
    pub spans_lines: bool,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], separator: Separator) -> Self {
        Self { text, separator, start: 0, at: 0, spans_lines: false }
    }

    /// Reads the next record that isn't blank. `false` at the end.
    #[inline]
    pub fn next(&mut self, fields: &mut Vec<Field<'a>>) -> Result<bool, BadQuote> {
        while self.at < self.text.len() {
            (self.start, self.spans_lines) = (self.at, false);
            fields.clear();
            loop {
                let end = self.push_field(fields)?;
                if self.text.get(end).is_none_or(|&byte| byte == b'\n') {
                    self.at = self.text.len().min(end + 1);
                    break;
                }
                self.at = end + self.separator.text.len();
            }
            if fields.iter().any(|field| !field.text.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the field at the cursor, and returns the place of the separator or line end after it.
    #[inline(always)]
    fn push_field(&mut self, fields: &mut Vec<Field<'a>>) -> Result<usize, BadQuote> {
        let end = self.field_end(self.at);
        // Nearly every field starts and ends above the space and the quote. A push of its own keeps
        // it in registers.
        if let text @ ([b'#'..=255, .., b'#'..=255] | [b'#'..=255]) = &self.text[self.at..end] {
            fields.push(Field { text, is_quoted: false });
            return Ok(end);
        }
        self.push_unusual_field(fields, end)
    }

    #[inline(never)]
    fn push_unusual_field(
        &mut self,
        fields: &mut Vec<Field<'a>>,
        end: usize,
    ) -> Result<usize, BadQuote> {
        let (field, end) = self.unusual_field(end)?;
        fields.push(field);
        Ok(end)
    }

    fn unusual_field(&mut self, end: usize) -> Result<(Field<'a>, usize), BadQuote> {
        let Self { text, at, .. } = *self;
        let first = at + text[at..end].iter().take_while(|&&byte| byte == b' ').count();
        if text.get(first) != Some(&b'"') {
            return Ok((Field { text: text[at..end].trim_ascii(), is_quoted: false }, end));
        }
        // After a bad quote, reading goes on from the next line.
        let line_end =
            |from: usize| memchr(b'\n', &text[from..]).map_or(text.len(), |at| from + at + 1);
        let Some(last) = closing_quote(text, first) else {
            self.at = line_end(first);
            return Err(BadQuote);
        };
        let (inner, end) = (&text[first + 1..last], self.field_end(last + 1));
        let spans_lines = inner.contains(&b'\n');
        self.spans_lines |= spans_lines;
        match text[last + 1..end].trim_ascii() {
            [] => Ok((Field { text: inner, is_quoted: true }, end)),
            // As in `"Great" film`, the quotes are part of the text.
            _ if !spans_lines => {
                Ok((Field { text: text[at..end].trim_ascii(), is_quoted: false }, end))
            }
            _ => {
                self.at = line_end(first);
                Err(BadQuote)
            }
        }
    }

    #[inline(always)]
    fn field_end(&self, mut at: usize) -> usize {
        loop {
            at += first_of_two(&self.text[at..], self.separator.text[0], b'\n');
            match (self.separator.text, &self.text[at..]) {
                (&[first, second], &[found, ref rest @ ..])
                    if found == first && rest.first() != Some(&second) =>
                {
                    at += 1
                }
                _ => return at,
            }
        }
    }
}

/// The place of the first `a` or `b`, or else the length. Fields are too short to repay a call to
/// `memchr2`, so this tests eight bytes at a time in place.
#[inline(always)]
fn first_of_two(text: &[u8], a: u8, b: u8) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let lowest_zero = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    let (words, rest) = text.as_chunks::<8>();
    for (at, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let found =
            lowest_zero(word ^ (ONES * u64::from(a))) | lowest_zero(word ^ (ONES * u64::from(b)));
        if found != 0 {
            return at * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| byte != a && byte != b).count()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn split(text: &[u8], separator: Separator) -> Result<Vec<Vec<Vec<u8>>>, BadQuote> {
        let (mut records, mut fields, mut all) = (Records::new(text, separator), vec![], vec![]);
        while records.next(&mut fields)? {
            all.push(fields.iter().map(|field| field.unescaped().into_owned()).collect());
        }
        Ok(all)
    }

    #[test]
    fn reads_quotes_spaces_and_blank_lines() {
        let text = b"a, \"b,\"\"\nc\" ,5\" disk\r\n\n , \nd:e,,f";
        let records = split(text, Separator::ALL[1]).unwrap();
        assert_eq!(records, [[&b"a"[..], b"b,\"\nc", b"5\" disk"], [b"d:e", b"", b"f"]]);
    }

    #[test]
    fn a_single_colon_is_text() {
        assert_eq!(split(b"tt:1::x:", Separator::ALL[3]).unwrap(), [[&b"tt:1"[..], b"x:"]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 20_000, rng_seed: RngSeed::Fixed(1), ..Default::default()
        })]

        #[test]
        fn text_splits_the_same_wherever_a_chunk_ends(
            pieces in vec(prop::sample::select(&["a", "bcdefghi", ",", "::", ":", "\"", "\n", " "][..]), 0..16),
            separator in prop::sample::select(&[Separator::ALL[1], Separator::ALL[3]][..]),
            read in any::<prop::sample::Index>(),
        ) {
            let text = pieces.concat().into_bytes();
            let (head, tail) = text.split_at(separator.whole_records(&text[..read.index(text.len() + 1)]));
            let in_parts = split(head, separator).and_then(|head| Ok([head, split(tail, separator)?].concat()));
            prop_assert_eq!(in_parts.ok(), split(&text, separator).ok());
        }
    }
}
