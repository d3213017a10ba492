//! Splits text into records and fields. CSV libraries have no two-byte separator such as `::`.
//!
//! A quote opens a field only as its first byte, and is doubled inside it. Spaces around a field
//! are not part of it.

use std::borrow::Cow;

use memchr::memchr;

use super::scan::{FieldEnds, first_quote};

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
            let quote = first_quote(&text[at..]).map_or(text.len(), |found| at + found);
            let line_end = text[at..quote].iter().rposition(|&byte| byte == b'\n');
            whole = line_end.map_or(whole, |found| at + found + 1);
            if quote == text.len() {
                return whole;
            }
            let before = &text[..quote];
            let before = &before[..before.iter().rposition(|&b| b != b' ').map_or(0, |at| at + 1)];
            let opens = before.is_empty() || before.ends_with(b"\n") || before.ends_with(self.text);
            match if opens { closing_quote(text, quote) } else { Some((quote, false)) } {
                Some((last, _)) => at = last + 1,
                None => return whole,
            }
        }
    }
}

/// The place of the quote that closes the one at `opening`, and whether any lies between them.
#[inline]
fn closing_quote(text: &[u8], opening: usize) -> Option<(usize, bool)> {
    let (mut at, mut is_escaped) = (opening + 1, false);
    loop {
        at += first_quote(&text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some((at, is_escaped));
        }
        (at, is_escaped) = (at + 2, true);
    }
}

/// One field's text, without its quotes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Field<'a> {
    pub text: &'a [u8],
    is_escaped: bool,
}

impl<'a> Field<'a> {
    /// Whether the text has doubled quotes.
    #[inline]
    pub fn is_escaped(self) -> bool {
        self.is_escaped
    }

    /// The text, with doubled quotes made single.
    #[inline]
    pub fn unescaped(self) -> Cow<'a, [u8]> {
        if !self.is_escaped {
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
    #[inline(always)]
    pub fn next(&mut self, fields: &mut Vec<Field<'a>>) -> Result<bool, BadQuote> {
        let Self { text, separator, .. } = *self;
        while self.at < text.len() {
            (self.start, self.spans_lines) = (self.at, false);
            fields.clear();
            let (mut at, mut ends) = (self.at, FieldEnds::new(text, separator.text, self.at));
            loop {
                let mut end = ends.next();
                // Nearly every field starts and ends above the space and the quote.
                if let text @ ([b'#'..=255, .., b'#'..=255] | [b'#'..=255]) = &text[at..end] {
                    fields.push(Field { text, is_escaped: false });
                } else {
                    let first_end = end;
                    end = self.push_unusual_field(fields, at, end)?;
                    if end > first_end {
                        ends = FieldEnds::new(text, separator.text, end);
                        ends.next();
                    }
                }
                if text.get(end).is_none_or(|&byte| byte == b'\n') {
                    self.at = text.len().min(end + 1);
                    break;
                }
                at = end + separator.text.len();
            }
            if fields.iter().any(|field| !field.text.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the field that starts at `at`, and returns its end: `end`, unless that is in quotes.
    #[inline(never)]
    fn push_unusual_field(
        &mut self,
        fields: &mut Vec<Field<'a>>,
        at: usize,
        end: usize,
    ) -> Result<usize, BadQuote> {
        let (field, end) = self.unusual_field(at, end)?;
        fields.push(field);
        Ok(end)
    }

    fn unusual_field(&mut self, at: usize, end: usize) -> Result<(Field<'a>, usize), BadQuote> {
        let Self { text, separator, .. } = *self;
        let first = at + text[at..end].iter().take_while(|&&byte| byte == b' ').count();
        if text.get(first) != Some(&b'"') {
            return Ok((Field { text: text[at..end].trim_ascii(), is_escaped: false }, end));
        }
        // After a bad quote, reading goes on from the next line.
        let line_end =
            |from: usize| memchr(b'\n', &text[from..]).map_or(text.len(), |at| from + at + 1);
        let Some((last, is_escaped)) = closing_quote(text, first) else {
            self.at = line_end(first);
            return Err(BadQuote);
        };
        let inner = &text[first + 1..last];
        let (end, spans_lines) = match end > last {
            true => (end, false),
            false => {
                (FieldEnds::new(text, separator.text, last + 1).next(), inner.contains(&b'\n'))
            }
        };
        self.spans_lines |= spans_lines;
        match text[last + 1..end].trim_ascii() {
            [] => Ok((Field { text: inner, is_escaped }, end)),
            // As in `"Great" film`, the quotes are part of the text.
            _ if !spans_lines => {
                Ok((Field { text: text[at..end].trim_ascii(), is_escaped: false }, end))
            }
            _ => {
                self.at = line_end(first);
                Err(BadQuote)
            }
        }
    }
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

    #[test]
    fn fields_of_any_length_end_where_they_should() {
        for (separator, length) in
            Separator::ALL.into_iter().flat_map(|s| (1..70).map(move |n| (s, n)))
        {
            let (long, between) = (vec![b'x'; length], separator.text);
            let inner = [&long, between, b":"].concat();
            let text = [&long, between, b"\"", &inner, b"\"", between, &long].concat();
            let record = [long.clone(), inner, long];
            assert_eq!(
                split(&[&text[..], &text].join(&b'\n'), separator).unwrap(),
                [record.clone(), record]
            );
        }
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
