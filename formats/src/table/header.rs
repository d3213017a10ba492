//! From the start of delimited text: its separator, its header, and which column is which.

use raisweep_common::decimal;

use super::delimited::Delimited;
use super::records::{Field, Records, Separator};
use super::{Layout, Syntax, describe_columns};
use crate::schema::{Role, Schema};
use crate::{ColumnChoice, TimeFormat, quoted};

/// The layout is worked out from so many records.
const SAMPLE: usize = 100;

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

/// A file's first records, as one separator splits them.
struct Split<'a> {
    separator: Separator,
    rows: Vec<Sampled<'a>>,
    /// The commonest width, and how many records have it.
    width: usize,
    count: usize,
    /// The record that has the most of the usual names, above any data.
    header: Option<usize>,
}

impl<'a> Split<'a> {
    fn new(text: &'a [u8], separator: Separator, choice: &ColumnChoice) -> Self {
        let (schema, mut rows) = (choice.schema, sample(text, separator));
        let known =
            |row: &Sampled| row.fields.iter().filter(|field| choice.knows(field.text)).count();
        if schema != Schema::Ratings {
            // With so few columns, a comment would pass for a row.
            let is_comment = |row: &&Sampled| {
                matches!(text[row.start..], [b'#' | b'%', b' ', ..])
                    && (known(row) < 2 || separator == Separator::SPACE)
            };
            rows.drain(..rows.iter().take_while(is_comment).count());
        }
        let count = |width| rows.iter().filter(|row| row.fields.len() == width).count();
        let widths =
            rows.iter().map(|row| row.fields.len()).filter(|&width| width >= narrowest(schema));
        let (count, width) = widths.map(|width| (count(width), width)).max().unwrap_or_default();
        let is_header =
            |row: &Sampled| known(row) >= width.clamp(1, 2).max(schema.required().min(2));
        let is_above = |row: &&Sampled| {
            row.fields.len() < schema.required() || !has_number(row) || is_header(row)
        };
        let headers =
            rows.iter().take_while(is_above).enumerate().filter(|(_, row)| is_header(row));
        let header = headers.max_by_key(|&(at, row)| (known(row), !at)).map(|(at, _)| at);
        Self { separator, rows, width, count, header }
    }

    /// Greater for a likelier separator. Titles have spaces, and lists of categories have `|`.
    fn merit(&self, schema: Schema) -> impl Ord + use<> {
        let is_split =
            schema != Schema::Ratings && self.width > 1 && 2 * self.count > self.rows.len();
        let is_plain = !matches!(self.separator.text, b"|" | b" ");
        (self.header.is_some(), is_split, is_split && is_plain, self.count, self.width)
    }

    /// Whether the first record is a header, though it lacks the usual names.
    fn has_other_header(&self, first: usize, choice: &ColumnChoice) -> bool {
        let row = &self.rows[first];
        let has = |test: &dyn Fn(&[u8]) -> bool| row.fields.iter().any(|field| test(field.text));
        !has_number(row)
            && match choice.schema {
                Schema::Ratings => !has(&|name| name.starts_with(b"19") || name.starts_with(b"20")),
                // These may hold no number at all.
                _ => {
                    self.rows.get(first + 1).is_some_and(has_number)
                        || choice.knows(row.fields[0].text)
                }
            }
    }

    /// Whether the first column counts the rows from 0, beside a number that could be the id.
    fn starts_with_index(&self) -> bool {
        let is_indexed = |(row, at): (&Sampled, u32)| matches!(&row.fields[..], [index, id, ..] if index.text == at.to_string().as_bytes() && decimal::times(id.text, 0).is_some());
        self.rows.iter().zip(0..).all(is_indexed)
    }

    /// The order of the columns without a header, where that is plain.
    fn order(&self, schema: Schema) -> Option<&'static [Role]> {
        use Role::*;
        let third = || self.rows.iter().filter_map(|row| Some(row.fields.get(2)?.text));
        match (schema, self.width) {
            (Schema::Ratings, 4) if is_item_first(&self.rows) => Some(&[Item, User, Rating, Time]),
            (Schema::Communications, 3) if third().all(|cell| cell == b"1") => {
                Some(&[Sender, Receiver, Count])
            }
            (Schema::Communications, 3) if TimeFormat::guess(&Vec::from_iter(third())).is_ok() => {
                Some(&[Sender, Receiver, Time])
            }
            (Schema::Categories | Schema::Items, 3) if self.starts_with_index() => None,
            _ => schema.usual_order(self.width),
        }
    }
}

/// Narrower records are titles or notes. Ratings without times get a message of their own.
fn narrowest(schema: Schema) -> usize {
    schema.required().min(3)
}

fn has_number(row: &Sampled) -> bool {
    row.fields.iter().any(|field| decimal::times(field.text, 0).is_some())
}

/// The layout of a file that starts with `text`. Titles and notes above the table are skipped.
pub fn detect(text: &[u8], choice: &ColumnChoice) -> Result<Layout, String> {
    let schema = choice.schema;
    let separators = (schema == Schema::Communications).then_some(Separator::SPACE);
    let splits =
        separators.into_iter().chain(Separator::ALL).map(|one| Split::new(text, one, choice));
    let split = splits.max_by_key(|split| split.merit(schema)).expect("there are separators");
    let is_wide = |row: &Sampled| row.fields.len() >= narrowest(schema);
    let first = split.header.or_else(|| split.rows.iter().position(is_wide));
    let Some(first) = first.filter(|_| split.count > 0) else {
        return Err(format!(
            "the first row, {}, is not a {} separated by commas, tabs, semicolons, '|' or '::'",
            quoted(text.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default()),
            schema.needs(),
        ));
    };

    let row = &split.rows[first];
    let names: Vec<_> = row.fields.iter().map(|field| field.text).collect();
    // pandas numbers columns that have no names, after an empty field if it writes its index. Only
    // ratings have enough columns to tell that from a row.
    let index = usize::from(names[0].is_empty());
    let is_numbered = schema == Schema::Ratings
        && names[index..].iter().zip(0..).all(|(name, at)| *name == at.to_string().as_bytes());
    let is_named = split.header.is_some() || split.has_other_header(first, choice);
    let (width, columns) = match (is_named, is_numbered) {
        (true, _) => (names.len(), choice.among(&names)?),
        (_, true) if choice.is_empty() => {
            let columns =
                choice.unnamed(names.len() - index, schema.usual_order(names.len() - index))?;
            (names.len(), columns.map(|at| Some(at? + index)))
        }
        _ => (split.width, choice.unnamed(split.width, split.order(schema))?),
    };

    let shown = match is_named {
        true => describe_columns(schema, columns, &names),
        false => {
            describe_columns(schema, columns, &Vec::from_iter((1..=width).map(|n| n.to_string())))
        }
    };
    let start = match text[..row.start].iter().filter(|&&byte| byte == b'\n').count() {
        above if !text[..row.start].trim_ascii().is_empty() => format!(", from line {}", above + 1),
        _ => String::new(),
    };
    let header = if is_named { "" } else { " without a header" };
    let description = format!("{}-separated{header}{start} ({shown})", split.separator.name);
    let syntax = Delimited { separator: split.separator, schema, width, columns };
    let name = |at: usize| match is_named && !names[at].is_empty() {
        true => String::from_utf8_lossy(names[at]).into(),
        false => format!("column{}", at + 1),
    };
    let labels = columns.map(|at| Some(format!("column {}", at? + 1)));
    Ok(Layout {
        others: syntax.others().map(name).collect(),
        header: text[..if is_named || is_numbered { row.end } else { row.start }].into(),
        ..Layout::new(schema, Syntax::Delimited(syntax), labels, description)
    })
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
