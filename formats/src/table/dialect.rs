//! How delimited text separates and quotes its fields, and so where a quoted field ends.
//!
//! A quote opens a field only as its first byte, after any spaces.

use std::str::FromStr;

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter, memrchr};

use super::scan::first_quote;

/// An unclosed quote in TSV counts as text once this many following lines have the header's width.
const CONVINCING_LINES: usize = 100;

/// What stands between fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Separator {
    pub name: &'static str,
    pub text: &'static [u8],
}

impl Separator {
    pub const PIPE: Self = Self { name: "'|'", text: b"|" };
    pub const COMMA: Self = Self { name: "comma", text: b"," };
    pub const COLONS: Self = Self { name: "'::'", text: b"::" };
    pub const TAB: Self = Self { name: "tab", text: b"\t" };
    /// A run of spaces counts as one, and as none at either end of a line.
    pub const SPACES: Self = Self { name: "space", text: b" " };

    /// The separators to try. Of two that split a line into as many fields, the later one is the
    /// likelier.
    pub const USUAL: [Self; 5] =
        [Self::PIPE, Self::COMMA, Self { name: "semicolon", text: b";" }, Self::COLONS, Self::TAB];
}

/// How a quote is written inside a quoted field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quote {
    /// `""`, as in RFC 4180.
    Double,
    /// `\"`, as Spark and R write it.
    Backslash,
    /// No field is quoted.
    None,
}

impl FromStr for Quote {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "double" => Ok(Self::Double),
            "backslash" => Ok(Self::Backslash),
            "none" => Ok(Self::None),
            _ => Err("write double, backslash or none".into()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub separator: Separator,
    pub quote: Quote,
    /// Set for TSV whose quoting the user left open: the number of fields on the header's line.
    /// Lines that have as many are rows, whatever their quotes say.
    pub line_width: Option<usize>,
}

/// What a quote at the start of a field turns out to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QuoteMeaning {
    /// The field is quoted, up to the quote at `last`.
    Quoted { last: usize, has_escapes: bool },
    /// As in `"Great" film`, more text follows the quote at `last`, on the same line. Both quotes
    /// are part of the field.
    Loose { last: usize },
    /// The quote is an ordinary character.
    Text,
    /// No quote ends the field, so its line is bad.
    Stray,
}

impl Dialect {
    pub fn new(separator: Separator, quote: Quote) -> Self {
        Self { separator, quote, line_width: None }
    }

    /// The length of the whole records at the start of `text`, which ends with a whole line. With
    /// `is_final`, a quote that is still open at the end doesn't wait for more text.
    pub fn whole_records(self, text: &[u8], is_final: bool) -> usize {
        if self.quote == Quote::None {
            return text.len();
        }
        let (mut at, mut whole) = (0, 0);
        while let Some(quote) = first_quote(&text[at..]).map(|found| at + found) {
            let line_end = text[at..quote].iter().rposition(|&byte| byte == b'\n');
            whole = line_end.map_or(whole, |found| at + found + 1);
            at = match self.starts_field(&text[..quote]).then(|| self.opening(text, quote)) {
                Some((_, false)) if !is_final => return whole,
                Some((QuoteMeaning::Quoted { last, .. } | QuoteMeaning::Loose { last }, _)) => {
                    last + 1
                }
                Some((QuoteMeaning::Stray, _)) => line_end_from(text, quote),
                Some((QuoteMeaning::Text, _)) | None => quote + 1,
            };
        }
        text.len()
    }

    /// Whether a field starts after this text.
    #[inline]
    fn starts_field(self, before: &[u8]) -> bool {
        let filled = &before[..before.iter().rposition(|&b| b != b' ').map_or(0, |at| at + 1)];
        match *self.separator.text {
            _ if filled.last().is_none_or(|&last| last == b'\n') => true,
            // Of three colons, the last is text.
            [byte, _] => {
                let run = filled.iter().rev().take_while(|&&last| last == byte).count();
                run > 0 && run % 2 == 0
            }
            _ => filled.ends_with(self.separator.text) || before.ends_with(self.separator.text),
        }
    }

    /// What the quote at `first` opens, and whether that is certain, whatever text may follow.
    #[inline]
    pub fn opening(self, text: &[u8], first: usize) -> (QuoteMeaning, bool) {
        if self.quote == Quote::None {
            return (QuoteMeaning::Text, true);
        }
        let closing = self.closing_quote(text, first);
        let inner = &text[first..closing.map_or(text.len(), |(last, _)| last)];
        let opening = match closing {
            Some((last, has_escapes)) if self.ends_field(&text[last + 1..]) => {
                QuoteMeaning::Quoted { last, has_escapes }
            }
            Some((last, _)) if memchr(b'\n', inner).is_none() => QuoteMeaning::Loose { last },
            _ => QuoteMeaning::Stray,
        };
        let is_certain = closing.is_some();
        match self.line_width {
            Some(width) if !is_certain || memchr2(b'\t', b'\n', inner).is_some() => {
                among_rows(text, first, width, opening, is_certain)
            }
            _ => (opening, is_certain),
        }
    }

    /// The place of the quote that closes the one at `first`, and whether an escape lies between.
    #[inline]
    fn closing_quote(self, text: &[u8], first: usize) -> Option<(usize, bool)> {
        let (mut at, mut has_escapes) = (first + 1, false);
        loop {
            let escaped: &[u8] = if self.quote == Quote::Backslash {
                at += memchr2(b'"', b'\\', text.get(at..)?)?;
                b"\\"
            } else {
                at += first_quote(&text[at..])?;
                b"\"\""
            };
            if !text[at..].starts_with(escaped) {
                return Some((at, has_escapes));
            }
            (at, has_escapes) = (at + 2, true);
        }
    }

    /// Whether this text follows the end of a field.
    #[inline]
    fn ends_field(self, after: &[u8]) -> bool {
        let is_padding = |byte: &&u8| b" \r\t".contains(byte) && **byte != self.separator.text[0];
        let after = &after[after.iter().take_while(is_padding).count()..];
        after.first().is_none_or(|&byte| byte == b'\n') || after.starts_with(self.separator.text)
    }
}

/// Corrects [`Dialect::opening`] for a quote in TSV that runs over a tab or a line end. The quote is
/// text if all the lines that it would join have `width` fields as they stand.
fn among_rows(
    text: &[u8],
    first: usize,
    width: usize,
    opening: QuoteMeaning,
    is_certain: bool,
) -> (QuoteMeaning, bool) {
    let (before, after) = text.split_at(first);
    let is_tab = |part: &[u8], at: usize| part[at] == b'\t';
    let tabs_before =
        memchr2_iter(b'\t', b'\n', before).rev().take(width).take_while(|&at| is_tab(before, at));
    let tabs_after =
        memchr2_iter(b'\t', b'\n', after).take(width).take_while(|&at| is_tab(after, at));
    if tabs_before.count() + tabs_after.count() + 1 != width {
        return (opening, is_certain);
    }
    let end = match opening {
        QuoteMeaning::Quoted { last, .. } => line_end_from(text, last),
        _ if is_certain => return (QuoteMeaning::Text, true),
        _ => text.len(),
    };
    let later = text[first..end].split(|&byte| byte == b'\n').skip(1);
    let (mut lines, mut are_rows) = (0, true);
    for line in later.filter(|line| !line.trim_ascii().is_empty()).take(CONVINCING_LINES) {
        lines += 1;
        are_rows &= memchr_iter(b'\t', line).count() + 1 == width;
    }
    match (is_certain, are_rows) {
        (true, false) => (opening, true),
        (true, true) => (QuoteMeaning::Text, true),
        (false, _) => (QuoteMeaning::Text, are_rows && lines == CONVINCING_LINES),
    }
}

/// The place of the first line end from `start` on, or else the length of the text.
pub fn line_end_from(text: &[u8], start: usize) -> usize {
    memchr(b'\n', &text[start..]).map_or(text.len(), |at| start + at)
}

/// The whole lines at the start of `text`.
pub fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..memrchr(b'\n', text).map_or(0, |at| at + 1)]
}
