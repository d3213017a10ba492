//! One record of a file, in any format.

use super::scan::lines_in;
use super::split::Field;
use crate::schema::SLOTS;

/// One record of a file.
pub struct Record<'a> {
    /// Each role's text, empty where the file lacks it; or else what is wrong, and in which column.
    pub cells: Result<[&'a [u8]; SLOTS], Malformed>,
    /// Its text as it stands, with its line end. Empty in Parquet.
    pub raw: &'a [u8],
    /// Its place in the chunk: a byte, or a row.
    pub at: usize,
    /// All its fields in delimited text, and its movie in the Netflix Prize's layout.
    pub fields: &'a [Field<'a>],
}

impl Record<'_> {
    /// A batch's row whose values needn't become text.
    #[inline]
    pub fn without_cells(at: usize) -> Self {
        Self { cells: Ok([&[]; SLOTS]), raw: &[], at, fields: &[] }
    }

    /// Whether it is [malformed beyond skipping](Malformed::is_fatal).
    pub fn is_fatal(&self) -> bool {
        self.cells.as_ref().is_err_and(|malformed| malformed.is_fatal)
    }

    /// The number of lines that it takes. In Parquet, that is 1.
    pub fn lines(&self) -> u64 {
        1 + lines_in(self.raw.trim_ascii_end())
    }
}

/// A record whose cells can't be told.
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

    /// For a field of delimited text, counted from 0.
    pub(super) fn in_field(field: usize, problem: String) -> Self {
        Self { column: Some(format!("column {}", field + 1)), ..Self::new(problem) }
    }
}
