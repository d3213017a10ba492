//! Converts rows to `user, item, rating, timestamp` and the input's other columns, as text or as
//! Parquet. A log gets no `rating`. What the new format would spoil or drop is refused.

mod exact;
mod text_rows;
mod typed_rows;

use raisweep_common::{Error, Result};

use self::exact::{ExactRow, KEEP_FORMAT};
use self::text_rows::TextRows;
use self::typed_rows::TypedRows;
use super::Source;
use super::sink::{Output, Sink, TextOutput};
use crate::Row;
use crate::decode::Decoder;
use crate::schema::Schema;
use crate::stored::column_names;
use crate::table::Syntax;

pub struct Converter {
    target: ConvertedRows,
    /// The names of the first file's other columns, and their numbers in the current file.
    names: Option<Vec<String>>,
    others: Vec<usize>,
}

enum ConvertedRows {
    Text(TextRows),
    Parquet(Box<TypedRows>),
}

impl Converter {
    pub fn to_text(text: TextOutput, separator: u8) -> Self {
        Self::new(ConvertedRows::Text(TextRows::new(text, separator)))
    }

    pub fn to_parquet(sink: Sink) -> Self {
        Self::new(ConvertedRows::Parquet(TypedRows::new(sink).into()))
    }

    fn new(target: ConvertedRows) -> Self {
        Self { target, names: None, others: Vec::new() }
    }

    /// Begins the output, with columns of these names after those of the roles.
    pub fn start(&mut self, is_log: bool, others: Vec<String>) {
        let names = output_names(is_log, &others);
        match &mut self.target {
            ConvertedRows::Text(rows) => rows.start(names),
            ConvertedRows::Parquet(rows) => rows.start(names, is_log),
        }
        self.names = Some(others);
    }

    /// Begins the output with the first file's columns, and refuses a later file with others.
    pub fn start_file(&mut self, Decoder { layout, member, .. }: &Decoder) -> Result<()> {
        // The keys of JSON Lines are no columns, for each line has its own.
        let is_key =
            |column| matches!(layout.syntax, Syntax::JsonLines(_)) && column < layout.width();
        self.others = layout.others().filter(|&column| !is_key(column)).collect();
        let names = Vec::from_iter(self.others.iter().map(|&column| layout.name_of(column)));
        match &self.names {
            None => self.start(layout.is_log(), names),
            Some(first) if *first == names => {}
            Some(_) => return Err(member.fault(
                "its columns differ from the first file's, so their rows can't be converted to one \
                 table; import them, and prune the store",
            )),
        }
        Ok(())
    }

    /// Takes a record with its row, if it has one. A store's rows have no source.
    pub fn push(&mut self, row: Option<Row>, source: Option<Source>) -> Result<()> {
        let fault = |column, problem: String| match source {
            Some(source) => source.fault(column, &problem),
            None => Error::Request(problem),
        };
        let row = row.ok_or_else(|| {
            let problem = "the row is kept, since it is bad or --where leaves it out, but has no sound \
                           user, item, rating or time to convert";
            fault(None, format!("{problem}; {KEEP_FORMAT}, or mend the row"))
        })?;
        let row = match source {
            Some(source) => source.exact(row)?,
            None => ExactRow { row, rating: None, nanoseconds: None },
        };
        match &mut self.target {
            ConvertedRows::Text(rows) => rows.push(&row),
            ConvertedRows::Parquet(rows) => {
                rows.push(&row).map_err(|problem| fault(None, problem))?
            }
        }
        for (place, (&column, source)) in
            self.others.iter().filter_map(|column| Some((column, source?))).enumerate()
        {
            let cell = source.other_cell(column)?;
            match &mut self.target {
                ConvertedRows::Text(rows) => rows.push_other(&cell),
                ConvertedRows::Parquet(rows) => {
                    rows.push_other(place, &cell).map_err(|problem| fault(Some(column), problem))?
                }
            }
        }
        if let ConvertedRows::Text(rows) = &mut self.target {
            rows.end_row();
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        match &mut self.target {
            ConvertedRows::Text(rows) => rows.flush(),
            ConvertedRows::Parquet(rows) => rows.flush(),
        }
    }

    /// Completes the output, and returns it with the number of cells that got an apostrophe.
    pub fn finish(self) -> Result<(Output, u64)> {
        match self.target {
            ConvertedRows::Text(rows) => rows.finish(),
            ConvertedRows::Parquet(rows) => Ok((rows.finish()?, 0)),
        }
    }
}

/// The output's columns. One of the `others` that would pass for a role's column gets a suffix.
fn output_names(is_log: bool, others: &[String]) -> Vec<String> {
    let mut names = column_names(is_log);
    for (other, place) in others.iter().zip(names.len() + 1..) {
        let is_role =
            Schema::Ratings.roles().iter().any(|role| role.tier(other.as_bytes()) == Some(0));
        let is_taken = is_role || names.iter().any(|name| name.eq_ignore_ascii_case(other));
        names.push(if is_taken {
            format!("{}_{place}", other.replace(':', "_"))
        } else {
            other.clone()
        });
    }
    names
}
