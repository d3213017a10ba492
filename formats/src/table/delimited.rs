//! Delimited text as records, once its layout is known.

use memchr::memchr;
use raisweep_common::decimal;

use super::records::{BadQuote, Field, Records, Separator};
use super::{Malformed, Record};
use crate::quoted;
use crate::schema::{Columns, Role, Schema};

#[derive(Debug, Clone, PartialEq)]
pub struct Delimited {
    pub separator: Separator,
    pub schema: Schema,
    /// The number of fields in a row.
    pub width: usize,
    pub columns: Columns,
}

impl Delimited {
    /// The fields that have no role.
    pub fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.width).filter(|&at| !self.columns.contains(&Some(at)))
    }

    #[inline(never)]
    pub fn records<E>(
        &self,
        text: &[u8],
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut records, mut fields) = (Records::new(text, self.separator), Vec::new());
        let has_quotes = memchr(b'"', text).is_some();
        loop {
            let malformed = match records.next(&mut fields) {
                Ok(false) => return Ok(()),
                Ok(true) if fields.len() == self.width && !records.spans_lines => None,
                // An answer that was skipped by hand often lacks its separator too.
                Ok(true) if self.schema == Schema::Answers && fields.len() + 1 == self.width => {
                    fields.push(Field::default());
                    None
                }
                Ok(true) => self.check(&fields),
                Err(BadQuote) => Some((
                    fields.len(),
                    "the quote that opens this field has no match at its end".into(),
                )),
            };
            let (raw, at, fields) = (&text[records.start..records.at], records.start, &fields[..]);
            let unescaped;
            let cells = match malformed {
                None if has_quotes && fields.iter().any(|field| field.is_escaped()) => {
                    unescaped = self.columns.map(|at| at.map(|at| fields[at].unescaped()));
                    Ok(unescaped.each_ref().map(|cell| cell.as_deref().unwrap_or_default()))
                }
                None => Ok(std::array::from_fn(|slot| {
                    self.columns[slot].map_or(&[][..], |at| fields[at].text)
                })),
                Some((column, problem)) => {
                    Err(Malformed { column: Some(format!("column {}", column + 1)), problem })
                }
            };
            visit(Record { cells, raw, at, fields })?;
        }
    }

    /// The field and the problem, if a row of another width or several lines is wrong.
    fn check(&self, fields: &[Field]) -> Option<(usize, String)> {
        let (width, found) = (self.width, fields.len());
        // Spreadsheets pad rows with empty fields. Other surplus means that the fields have shifted.
        if fields
            .get(width..)
            .is_none_or(|surplus| surplus.iter().any(|field| !field.text.is_empty()))
        {
            let row = quoted(
                &fields
                    .iter()
                    .map(|field| field.text)
                    .collect::<Vec<_>>()
                    .join(self.separator.text),
            );
            return Some((
                found.min(width),
                format!("the file has {width} columns, but the row {row} has {found}"),
            ));
        }
        // A stray quote, closed by another some rows further down, would hide the rows between.
        let is_row = |line: &[u8]| {
            let cells = line
                .split(|byte| self.separator.text.contains(byte))
                .step_by(self.separator.text.len());
            let cells: Vec<_> = cells.collect();
            let rating = self.schema.slot(Role::Rating).and_then(|slot| self.columns[slot]);
            cells.len() >= width
                && rating.is_none_or(|at| decimal::times(cells[at].trim_ascii(), 0).is_some())
        };
        let hides_rows = |at: &usize| {
            let mut later_lines = fields[*at].text.split(|&byte| byte == b'\n').skip(1);
            later_lines.any(|line| self.columns.contains(&Some(*at)) || is_row(line))
        };
        (0..width).find(hides_rows).map(|at| {
            (
                at,
                format!("the quote that opens {} runs on over other rows", quoted(fields[at].text)),
            )
        })
    }
}
