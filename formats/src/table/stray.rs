//! Tells a field of several lines from a stray quote that another one closes some rows further down.

use raisweep_common::decimal;

use super::dialect::{Dialect, Quote};
use super::scan::filled_lines;
use super::split::Records;
use crate::schema::{Role, RoleColumns, Schema};

/// The number of lines like rows, within one field, that is too many for chance.
const MANY: usize = 10;

/// Which of one record's lines would be rows, if its quotes were text.
pub struct SpannedLines {
    is_first_row: bool,
    is_last_row: bool,
    /// The lines after the first, and how many of them look like rows.
    later: usize,
    later_rows: usize,
}

impl SpannedLines {
    /// The file's rows have `width` fields, and `columns` has each role's.
    pub fn of(
        record: &[u8],
        dialect: Dialect,
        width: usize,
        schema: Schema,
        columns: RoleColumns,
    ) -> Self {
        let unquoted = Dialect::new(dialect.separator, Quote::None);
        let split = |line| {
            let mut fields = Vec::new();
            // Without quotes, no line is bad.
            let _ = Records::new(line, unquoted).next(&mut fields);
            fields
        };
        let column = |role| columns[schema.slot(role)?];
        // The column whose cells all look much alike.
        let regular = match schema {
            Schema::Ratings => column(Role::Time).or(column(Role::Item)),
            _ => columns[0],
        };
        let lines = Vec::from_iter(filled_lines(record).map(|(_, line)| line));
        let mut whole = Vec::new();
        let _ = Records::new(record, dialect).next(&mut whole);
        // The record's own cells show what a row looks like, or else those of its last full line.
        let mut candidates = [whole].into_iter().chain(lines.iter().rev().map(|line| split(line)));
        let model = candidates.find(|fields| fields.len() == width).unwrap_or_default();
        let usual_digits =
            regular.and_then(|at| model.get(at)).map_or(0, |field| digits(field.text));
        let is_row = |line| {
            let fields = split(line);
            let is_number = |at: usize| decimal::times(&numeral(fields[at].text), 0).is_some();
            let is_usual = |at: usize| {
                let found = digits(fields[at].text);
                2 * found > usual_digits && 2 * usual_digits > found
            };
            fields.len() == width
                && column(Role::Rating).is_none_or(is_number)
                && regular.is_some_and(is_usual)
        };
        let are_rows = Vec::from_iter(lines.iter().copied().map(is_row));
        Self {
            is_first_row: are_rows[0],
            is_last_row: are_rows[are_rows.len() - 1],
            later: are_rows.len() - 1,
            later_rows: are_rows[1..].iter().filter(|&&is_row| is_row).count(),
        }
    }

    /// Whether any line after the first looks like a row.
    pub fn include_row(&self) -> bool {
        self.later_rows > 0
    }

    /// Whether the lines are as likely to be rows as one record. The first or the last line alone
    /// shows nothing, since it holds the record's own cells.
    pub fn are_likely_rows(&self) -> bool {
        let ends_as_rows = self.is_last_row && (self.is_first_row || self.later_rows > 1);
        2 * self.later_rows > self.later && (ends_as_rows || self.later_rows >= MANY)
    }
}

fn digits(cell: &[u8]) -> usize {
    cell.iter().filter(|byte| byte.is_ascii_digit()).count()
}

/// A cell without quotes, and with a point for a decimal comma.
fn numeral(cell: &[u8]) -> Vec<u8> {
    let unquoted = cell.iter().filter(|&&byte| byte != b'"');
    unquoted.map(|&byte| if byte == b',' { b'.' } else { byte }).collect()
}
