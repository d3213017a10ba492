//! One record of a file, in any format.

use super::scan::lines_in;
use super::split::Field;
use crate::schema::SLOTS;

/// One record of a file.
pub struct Record<'a> {
    /// Each role's text, empty where the file lacks it; or else what is wrong, and in which column.
    pub cells: Result<[&'a [u8]; SLOTS], Malformed>,
    /// The record's text as the file has it, with its line end. Empty in Parquet.
    pub raw: &'a [u8],
    /// The record's offset in the chunk: a byte in text, or a row in Parquet.
    pub at: usize,
    /// All fields in delimited text, or the movie in the Netflix Prize's layout.
    pub fields: &'a [Field<'a>],
}

impl Record<'_> {
    /// A batch's row whose values needn't become text.
    #[inline]
    pub fn without_cells(at: usize) -> Self {
        Self { cells: Ok([&[]; SLOTS]), raw: &[], at, fields: &[] }
    }

    /// Whether the record is [malformed beyond skipping](Malformed::is_fatal).
    pub fn is_fatal(&self) -> bool {
        self.cells.as_ref().is_err_and(|malformed| malformed.is_fatal)
    }

    /// The number of lines that the record takes, which is 1 in Parquet.
    pub fn lines(&self) -> u64 {
        1 + lines_in(self.raw.trim_ascii_end())
    }
}

/// What is wrong with a record that can't be split into cells.
pub struct Malformed {
    pub column: Option<String>,
    pub problem: String,
    /// Whether the file could mean two things here, so that skipping the record is no way out.
    pub is_fatal: bool,
}

impl Malformed {
    pub fn new(problem: String) -> Self {
        Self { column: None, problem, is_fatal: false }
    }

    /// A problem in a field of delimited text, counted from 0.
    pub(super) fn in_field(field: usize, problem: String) -> Self {
        Self { column: Some(format!("column {}", field + 1)), ..Self::new(problem) }
    }
}
