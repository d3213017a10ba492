//! Splits text into records and fields. CSV libraries have no two-byte separator such as `::`.
//!
//! Spaces around a field are not part of it.

use std::borrow::Cow;

use memchr::memchr;

use super::dialect::{Dialect, Quote, QuoteMeaning, Separator, line_end_from};
use super::scan::FieldEnds;

/// One field's text, without its quotes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Field<'a> {
    pub text: &'a [u8],
    /// The byte that escapes quotes in the text, if the text has that byte.
    escape: Option<u8>,
}

impl<'a> Field<'a> {
    #[inline]
    pub fn plain(text: &'a [u8]) -> Self {
        Self { text, escape: None }
    }

    #[inline]
    pub fn has_escapes(self) -> bool {
        self.escape.is_some()
    }

    /// The field's text, with escaped quotes restored.
    #[inline]
    pub fn unescaped(self) -> Cow<'a, [u8]> {
        let Some(escape) = self.escape else { return Cow::Borrowed(self.text) };
        let (mut plain, mut bytes) =
            (Vec::with_capacity(self.text.len()), self.text.iter().peekable());
        while let Some(byte) = bytes.next() {
            let escaped =
                bytes.next_if(|&&next| *byte == escape && (next == b'"' || next == escape));
            plain.push(*escaped.unwrap_or(byte));
        }
        Cow::Owned(plain)
    }
}

/// A quote that isn't closed, or is closed on a later line and before the end of its field.
#[derive(Debug)]
pub struct BadQuote;

/// The records of some text.
pub struct Records<'a> {
    text: &'a [u8],
    dialect: Dialect,
    /// The offset of the record just read.
    pub start: usize,
    /// The offset of the next record.
    pub at: usize,
    /// Whether the record just read has a line end in quotes.
    pub spans_lines: bool,
    /// The fields so far that start with a quote, but aren't quoted.
    pub loose_quotes: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect) -> Self {
        Self { text, dialect, start: 0, at: 0, spans_lines: false, loose_quotes: 0 }
    }

    /// Reads the next record that isn't blank. `false` at the end.
    #[inline(always)]
    pub fn next(&mut self, fields: &mut Vec<Field<'a>>) -> Result<bool, BadQuote> {
        let (text, separator) = (self.text, self.dialect.separator);
        while self.at < text.len() {
            (self.start, self.spans_lines) = (self.at, false);
            fields.clear();
            let (mut at, mut ends) = (self.at, FieldEnds::new(text, separator.text, self.at));
            loop {
                let mut end = ends.next();
                // The fast path: a field whose first and last bytes sort above the space and the
                // quote needs no trimming or unquoting.
                if let text @ ([b'#'..=255, .., b'#'..=255] | [b'#'..=255]) = &text[at..end] {
                    fields.push(Field::plain(text));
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

    /// Ends the record just read with the line that holds the offset `within`. Reading goes on
    /// after that line.
    pub fn end_with_line(&mut self, within: usize) {
        self.at = self.text.len().min(line_end_from(self.text, within) + 1);
    }

    /// Adds the field that starts at `at`, and returns its end: `end`, unless that is in quotes.
    #[inline(never)]
    fn push_unusual_field(
        &mut self,
        fields: &mut Vec<Field<'a>>,
        at: usize,
        end: usize,
    ) -> Result<usize, BadQuote> {
        let Self { text, dialect, .. } = *self;
        let first = at + text[at..end].iter().take_while(|&&byte| byte == b' ').count();
        let unquoted = |end: usize| Field::plain(text[at..end].trim_ascii());
        if text.get(first) != Some(&b'"') {
            let field = unquoted(end);
            fields.extend(
                (!field.text.is_empty() || dialect.separator != Separator::SPACES).then_some(field),
            );
            return Ok(end);
        }
        let end_after = |last: usize| match end > last {
            true => end,
            false => FieldEnds::new(text, dialect.separator.text, last + 1).next(),
        };
        let end = match dialect.opening(text, first).0 {
            QuoteMeaning::Quoted { last, has_escapes } => {
                let inner = &text[first + 1..last];
                self.spans_lines |= end <= last && memchr(b'\n', inner).is_some();
                let escape = if dialect.quote == Quote::Backslash { b'\\' } else { b'"' };
                fields.push(Field { text: inner, escape: has_escapes.then_some(escape) });
                return Ok(end_after(last));
            }
            QuoteMeaning::Loose { last } => end_after(last),
            QuoteMeaning::Text => end,
            QuoteMeaning::Stray => {
                self.end_with_line(first);
                return Err(BadQuote);
            }
        };
        self.loose_quotes += 1;
        fields.push(unquoted(end));
        Ok(end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::super::dialect::whole_lines;
    use super::*;

    /// A bad line is `None`.
    fn split(text: &[u8], dialect: Dialect) -> Vec<Option<Vec<Vec<u8>>>> {
        let (mut records, mut fields, mut all) = (Records::new(text, dialect), vec![], vec![]);
        loop {
            all.push(match records.next(&mut fields) {
                Ok(false) => return all,
                Ok(true) => Some(fields.iter().map(|field| field.unescaped().into()).collect()),
                Err(BadQuote) => None,
            });
        }
    }

    #[track_caller]
    fn assert_splits(text: &str, dialect: Dialect, expected: &[&[&str]]) {
        let record = |fields: &&[&str]| Some(fields.iter().map(|&field| field.into()).collect());
        assert_eq!(split(text.as_bytes(), dialect), Vec::from_iter(expected.iter().map(record)));
    }

    const CSV: Dialect =
        Dialect { separator: Separator::COMMA, quote: Quote::Double, line_width: None };
    const TSV: Dialect = Dialect { separator: Separator::TAB, line_width: Some(2), ..CSV };

    #[test]
    fn reads_quotes_spaces_and_blank_lines() {
        let text = "a, \"b,\"\"\nc\" ,5\" disk\r\n\n , \nd:e,,f";
        assert_splits(text, CSV, &[&["a", "b,\"\nc", "5\" disk"], &["d:e", "", "f"]]);
    }

    #[test]
    fn a_backslash_escapes_only_a_quote_and_itself() {
        let spark = Dialect { quote: Quote::Backslash, ..CSV };
        assert_splits(r#""a\",\\","",c\,"\d""#, spark, &[&[r#"a",\"#, "", r"c\", r"\d"]]);
    }

    #[test]
    fn in_tsv_full_lines_are_rows_and_other_quotes_hold() {
        assert_splits("a\t\"b\nc\td\"\n", TSV, &[&["a", "\"b"], &["c", "d\""]]);
        assert_splits("\"a\tb\"\n", TSV, &[&["\"a", "b\""]]);
        assert_splits("\"a\"\t\"b\nc\"\n\"d\te\"\tf", TSV, &[&["a", "b\nc"], &["d\te", "f"]]);
    }

    #[test]
    fn a_run_of_spaces_is_one_separator() {
        let spaces = Dialect { separator: Separator::SPACES, ..CSV };
        assert_splits("  a   \"b c\"  \"\" d \r\n", spaces, &[&["a", "b c", "", "d"]]);
    }

    #[test]
    fn a_single_colon_is_text() {
        let colons = Dialect { separator: Separator::COLONS, ..CSV };
        assert_splits("tt:1::x:", colons, &[&["tt:1", "x:"]]);
    }

    #[test]
    fn fields_of_any_length_end_where_they_should() {
        for separator in Separator::USUAL {
            for long in (1..70).map(|length| "x".repeat(length)) {
                let between = str::from_utf8(separator.text).unwrap();
                let inner = format!("{long}{between}:");
                let line = format!("{long}{between}\"{inner}\"{between}{long}");
                let record: &[&str] = &[&long, &inner, &long];
                let dialect = Dialect { separator, ..CSV };
                assert_splits(&format!("{line}\n{line}"), dialect, &[record, record]);
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 50_000, rng_seed: RngSeed::Fixed(1), ..Default::default()
        })]

        #[test]
        fn text_splits_the_same_wherever_a_chunk_ends(
            pieces in vec(select(&["a", "bcdefghi", "S", "S", ":", "\"", "\"", "\\", "\n", "\n", " "][..]), 0..24),
            dialect in select(vec![
                CSV,
                TSV,
                Dialect { separator: Separator::COLONS, ..CSV },
                Dialect { separator: Separator::SPACES, ..CSV },
            ]),
            quote in select(&[Quote::Double, Quote::Backslash, Quote::None][..]),
            read in any::<prop::sample::Index>(),
        ) {
            let dialect = Dialect { quote, ..dialect };
            let between = str::from_utf8(dialect.separator.text).unwrap();
            let text = pieces.concat().replace('S', between).into_bytes();
            let read = whole_lines(&text[..read.index(text.len() + 1)]);
            let (head, tail) = text.split_at(dialect.whole_records(read, false));
            prop_assert_eq!([split(head, dialect), split(tail, dialect)].concat(), split(&text, dialect));
        }
    }
}
