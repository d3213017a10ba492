//! Delimited text: its separator, its header and its records.

use raisweep_common::decimal;

use super::records::{BadQuote, Field, Records, Separator};
use super::{Layout, Malformed, Record, Syntax, describe_columns};
use crate::roles::Role;
use crate::{ColumnChoice, quoted};

/// The layout is worked out from so many records.
const SAMPLE: usize = 100;

#[derive(Debug, Clone, PartialEq)]
pub struct Delimited {
    pub separator: Separator,
    /// The number of fields in a row.
    width: usize,
    /// The field of each role, from 0.
    columns: [usize; 4],
}

/// One of a file's first records, without the empty fields at its end.
struct Sampled<'a> {
    fields: Vec<Field<'a>>,
    start: usize,
    end: usize,
}

fn sample(text: &[u8], separator: Separator) -> Vec<Sampled<'_>> {
    let (mut records, mut fields, mut sample) =
        (Records::new(text, separator), Vec::new(), Vec::new());
    while sample.len() < SAMPLE && records.next(&mut fields).unwrap_or(true) {
        while fields.pop_if(|field| field.text.is_empty()).is_some() {}
        sample.push(Sampled { fields: fields.clone(), start: records.start, end: records.at });
    }
    sample
}

/// The commonest width of three fields or more, after how many records have it.
fn usual_width(sample: &[Sampled]) -> (usize, usize) {
    let count = |width| sample.iter().filter(|row| row.fields.len() == width).count();
    let widths = sample.iter().map(|row| row.fields.len()).filter(|&width| width >= 3);
    widths.map(|width| (count(width), width)).max().unwrap_or_default()
}

fn has_number(row: &Sampled) -> bool {
    row.fields.iter().any(|field| decimal::times(field.text, 0).is_some())
}

impl Delimited {
    /// The layout of a file that starts with `text`. Titles and notes above the table are skipped.
    pub fn detect(text: &[u8], choice: &ColumnChoice) -> Result<Layout, String> {
        let known_header = |sample: &[Sampled]| {
            let known =
                |row: &Sampled| row.fields.iter().filter(|field| choice.knows(field.text)).count();
            let above = sample
                .iter()
                .take_while(|row| row.fields.len() < 4 || !has_number(row) || known(row) >= 2);
            above
                .map(known)
                .enumerate()
                .filter(|&(_, known)| known >= 2)
                .max_by_key(|&(at, known)| (known, !at))
                .map(|(at, _)| at)
        };
        let samples = Separator::ALL.map(|separator| (separator, sample(text, separator)));
        let (separator, sample) = (samples.into_iter())
            .max_by_key(|(_, sample)| (known_header(sample).is_some(), usual_width(sample)))
            .expect("there are separators");
        let (_, width) = usual_width(&sample);
        let first =
            known_header(&sample).or_else(|| sample.iter().position(|row| row.fields.len() >= 3));
        let Some(first) = first.filter(|_| width >= 3) else {
            return Err(format!(
                "the first row, {}, is not a user, item, rating and time separated by commas, tabs, semicolons, '|' or '::'",
                quoted(text.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default())
            ));
        };

        let row = &sample[first];
        let names: Vec<_> = row.fields.iter().map(|field| field.text).collect();
        // pandas numbers columns that have no names, after an empty field if it writes its index.
        let index = usize::from(names[0].is_empty());
        let is_numbered =
            names[index..].iter().zip(0..).all(|(name, at)| *name == at.to_string().as_bytes());
        let is_named = known_header(&sample).is_some()
            || !has_number(row)
                && !names.iter().any(|name| name.starts_with(b"19") || name.starts_with(b"20"));
        let (width, columns) = match (is_named, is_numbered) {
            (true, _) => (names.len(), choice.among(&names)?),
            (_, true) if choice.is_empty() => (
                names.len(),
                choice.unnamed(names.len() - index, [0, 1, 2, 3])?.map(|at| at + index),
            ),
            _ => (
                width,
                choice.unnamed(
                    width,
                    if is_item_first(&sample) { [1, 0, 2, 3] } else { [0, 1, 2, 3] },
                )?,
            ),
        };

        let numbers = columns.map(|at| (at + 1).to_string());
        let (shown, header) = match is_named {
            true => (columns.map(|at| names[at]), ""),
            false => (numbers.each_ref().map(|number| number.as_bytes()), " without a header"),
        };
        let skipped = if first > 0 {
            format!(
                ", from line {}",
                1 + text[..row.start].iter().filter(|&&byte| byte == b'\n').count()
            )
        } else {
            String::new()
        };
        let description =
            format!("{}-separated{header}{skipped} ({})", separator.name, describe_columns(shown));
        let syntax = Self { separator, width, columns };
        let name = |at: usize| {
            if is_named && !names[at].is_empty() {
                String::from_utf8_lossy(names[at]).into()
            } else {
                format!("column{}", at + 1)
            }
        };
        Ok(Layout {
            others: syntax.others().map(name).collect(),
            header: text[..if is_named || is_numbered { row.end } else { row.start }].into(),
            ..Layout::new(
                Syntax::Delimited(syntax),
                numbers.map(|number| format!("column {number}")),
                description,
            )
        })
    }

    /// The fields that have no role.
    pub fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.width).filter(|at| !self.columns.contains(at))
    }

    #[inline]
    pub fn records<E>(
        &self,
        text: &[u8],
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut records, mut fields) = (Records::new(text, self.separator), Vec::new());
        let [user, item, rating, time] = self.columns;
        loop {
            let malformed = match records.next(&mut fields) {
                Ok(false) => return Ok(()),
                Ok(true) if fields.len() == self.width && !records.spans_lines => None,
                Ok(true) => self.check(&fields),
                Err(BadQuote) => Some((
                    fields.len(),
                    "the quote that opens this field has no match at its end".into(),
                )),
            };
            let (raw, at, fields) = (&text[records.start..records.at], records.start, &fields[..]);
            match malformed {
                None => {
                    let (user, item) = (fields[user].unescaped(), fields[item].unescaped());
                    visit(Record {
                        cells: Ok([&user, &item, fields[rating].text, fields[time].text]),
                        raw,
                        at,
                        fields,
                    })?;
                }
                Some((column, problem)) => {
                    let column = Some(format!("column {}", column + 1));
                    visit(Record { cells: Err(Malformed { column, problem }), raw, at, fields })?;
                }
            }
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
            let rating = line
                .split(|byte| self.separator.text.contains(byte))
                .step_by(self.separator.text.len());
            let cells: Vec<_> = rating.collect();
            cells.len() >= width
                && decimal::times(cells[self.columns[Role::Rating as usize]].trim_ascii(), 0)
                    .is_some()
        };
        let hides_rows = |at: &usize| {
            let mut later_lines = fields[*at].text.split(|&byte| byte == b'\n').skip(1);
            later_lines.any(|line| self.columns.contains(at) || is_row(line))
        };
        (0..width).find(hides_rows).map(|at| {
            (
                at,
                format!("the quote that opens {} runs on over other rows", quoted(fields[at].text)),
            )
        })
    }
}

/// Amazon's 2018 files put the item first, and have no header to say so. Reviewers' ids start with
/// `A`. Products' ids have ten characters and start with `B` or a digit, unless a spreadsheet took
/// their leading zeros.
fn is_item_first(sample: &[Sampled]) -> bool {
    let is_item =
        |id: &[u8]| matches!(id, [b'B' | b'0'..=b'9', ..]) && (5..=10).contains(&id.len());
    let is_user = |id: &[u8]| {
        id.starts_with(b"A")
            && id.len() >= 10
            && id.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    let fits = |row: &&Sampled| matches!(row.fields[..], [item, user, ..] if is_item(item.text) && is_user(user.text));
    2 * sample.iter().filter(fits).count() > sample.len()
}
