//! Delimited text as records, once its layout is known.

use memchr::memmem;
use raisweep_common::quoted;

use super::dialect::{Dialect, Quote};
use super::scan::first_quote;
use super::split::{BadQuote, Field, Records};
use super::stray::SpannedLines;
use super::{Malformed, Record};
use crate::schema::{RoleColumns, Schema};

#[derive(Debug, Clone, PartialEq)]
pub struct Delimited {
    pub dialect: Dialect,
    /// Whether the text may still show that its quotes are escaped with backslashes.
    pub is_quote_open: bool,
    /// Whether the user said that a quoted field may hold what looks like rows.
    pub trusts_quotes: bool,
    pub schema: Schema,
    /// The number of fields in a row.
    pub width: usize,
    pub columns: RoleColumns,
}

impl Delimited {
    /// The length of the whole records at the start of `text`, as [`Dialect::whole_records`] gives
    /// it. If the file's way of escaping quotes is still unknown, the first text that has fewer
    /// faults in one way than in the other decides it.
    pub fn whole_records(&mut self, text: &[u8], is_final: bool) -> usize {
        if !self.may_decide_quote(text) {
            return self.dialect.whole_records(text, is_final);
        }
        let rivals =
            [Quote::Double, Quote::Backslash].map(|quote| Dialect { quote, ..self.dialect });
        let wholes = rivals.map(|dialect| dialect.whole_records(text, is_final));
        let shared = wholes[0].min(wholes[1]);
        let faults = [0, 1].map(|at| self.faults(&text[..wholes[at]], rivals[at], shared));
        if faults[0] == faults[1] {
            return self.dialect.whole_records(&text[..shared], is_final);
        }
        let best = usize::from(faults[1] < faults[0]);
        (self.dialect, self.is_quote_open) = (rivals[best], false);
        wholes[best]
    }

    /// What [`Self::whole_records`] gives for text that isn't final, unless the text may decide how
    /// quotes are escaped.
    pub fn certain_records(&self, text: &[u8]) -> Option<usize> {
        (!self.may_decide_quote(text)).then(|| self.dialect.whole_records(text, false))
    }

    fn may_decide_quote(&self, text: &[u8]) -> bool {
        self.is_quote_open && first_quote(text).is_some() && memmem::find(text, b"\\\"").is_some()
    }

    /// The bad records and loose quotes among the records that start before `end`.
    fn faults(&self, text: &[u8], dialect: Dialect, end: usize) -> usize {
        let (mut records, mut fields, mut bad) = (Records::new(text, dialect), Vec::new(), 0);
        while records.at < end {
            bad += match records.next(&mut fields) {
                Ok(is_record) => usize::from(is_record && !self.has_width(&fields)),
                Err(BadQuote) => 1,
            };
        }
        bad + records.loose_quotes
    }

    /// Visits each record, until `visit` fails. `quote` is the way of quoting with which
    /// [`Self::whole_records`] cut `text`.
    #[inline(never)]
    pub fn records<E>(
        &self,
        text: &[u8],
        quote: Quote,
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut records = Records::new(text, Dialect { quote, ..self.dialect });
        let (mut fields, has_quotes) = (Vec::new(), first_quote(text).is_some());
        loop {
            let malformed = match records.next(&mut fields) {
                Ok(false) => return Ok(()),
                Ok(true) if fields.len() == self.width && !records.spans_lines => None,
                // An answer that was skipped by hand often lacks its separator too.
                Ok(true) if self.schema == Schema::Answers && fields.len() + 1 == self.width => {
                    fields.push(Field::default());
                    None
                }
                Ok(true) => self.check(text, &mut records, &fields),
                Err(BadQuote) => Some(unmatched_quote(fields.len())),
            };
            let (raw, at, fields) = (&text[records.start..records.at], records.start, &fields[..]);
            let unescaped;
            let cells = match malformed {
                None if has_quotes && fields.iter().any(|field| field.has_escapes()) => {
                    unescaped = self.columns.map(|at| at.map(|at| fields[at].unescaped()));
                    Ok(unescaped.each_ref().map(|cell| cell.as_deref().unwrap_or_default()))
                }
                None => Ok(std::array::from_fn(|slot| {
                    self.columns[slot].map_or(&[][..], |at| fields[at].text)
                })),
                Some(malformed) => Err(malformed),
            };
            visit(Record { cells, raw, at, fields })?;
        }
    }

    /// Whether a record has the file's number of fields. Further empty ones are a spreadsheet's
    /// padding, and any other surplus means that the fields have shifted.
    fn has_width(&self, fields: &[Field]) -> bool {
        let is_padding = |surplus: &[Field]| surplus.iter().all(|field| field.text.is_empty());
        fields.get(self.width..).is_some_and(is_padding)
    }

    /// What is wrong, if anything, with the record just read, which has an unusual width or several
    /// lines.
    #[inline(never)]
    fn check(&self, text: &[u8], records: &mut Records, fields: &[Field]) -> Option<Malformed> {
        let spanning = fields.iter().position(|field| field.text.contains(&b'\n'));
        let record = &text[records.start..records.at];
        let lines =
            || SpannedLines::of(record, self.dialect, self.width, self.schema, self.columns);
        match (self.has_width(fields), spanning) {
            (true, Some(at)) if !self.trusts_quotes && lines().are_likely_rows() => {
                let remedy = match self.schema {
                    Schema::Ratings => "If they are rows, add --quote none",
                    _ => "If they are rows, remove the quote",
                };
                let problem = format!(
                    "the quote that opens {} runs on over lines that look like rows. {remedy}; if \
                     they are one field's text, add --quote double",
                    quoted(fields[at].text)
                );
                Some(Malformed { is_fatal: true, ..Malformed::in_field(at, problem) })
            }
            (true, _) => None,
            (false, Some(at)) if lines().include_row() => {
                records.end_with_line(records.start);
                Some(unmatched_quote(at))
            }
            (false, _) => {
                let (width, found) = (self.width, fields.len());
                let texts = Vec::from_iter(fields.iter().map(|field| field.text));
                let row = quoted(&texts.join(self.dialect.separator.text));
                let has_quote = first_quote(record).is_some();
                let hint = if has_quote { QUOTE_HINT } else { "" };
                let problem =
                    format!("the file has {width} columns, but the row {row} has {found}{hint}");
                Some(Malformed::in_field(found.min(width), problem))
            }
        }
    }
}

const QUOTE_HINT: &str =
    " (if quotes mean something else in this file, give --quote backslash or none)";

#[cold]
fn unmatched_quote(field: usize) -> Malformed {
    let problem = format!("the quote that opens this field has no match at its end{QUOTE_HINT}");
    Malformed::in_field(field, problem)
}
