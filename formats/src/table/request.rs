//! What a reader is asked to read of one file.

use crate::Options;
use crate::input::Partition;
use crate::schema::Schema;

/// What is asked of a file, and what its path says of it.
#[derive(Clone, Copy)]
pub struct ReadRequest<'a> {
    pub options: &'a Options,
    pub partitions: &'a [Partition],
    /// Whether Parquet's columns are all read, and not only those with a role or a condition.
    pub wants_others: bool,
}

impl ReadRequest<'_> {
    pub fn schema(&self) -> Schema {
        self.options.columns.schema
    }

    /// The fewest fields that a row can have. Narrower records are titles or notes.
    pub fn narrowest_row(&self) -> usize {
        match self.schema() {
            // A partition may hold the user, the item or the time.
            Schema::Ratings if !self.partitions.is_empty() || self.options.columns.is_for_pairs => {
                2
            }
            schema => schema.usual_width().min(3),
        }
    }
}
