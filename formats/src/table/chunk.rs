//! Some whole records of a file, which any thread can parse.

use std::borrow::Cow;

use super::batches::ArrowChunk;
use super::json::JsonLines;
use super::lines::TextChunk;
use super::window::Text;
use super::{Layout, Record, Syntax, netflix};

/// Some whole records.
pub enum Chunk {
    Text(TextChunk),
    Arrow(Box<ArrowChunk>),
}

impl Chunk {
    pub(super) fn into_text(self) -> Option<Text> {
        if let Self::Text(chunk) = self { Some(chunk.text) } else { None }
    }

    /// Visits each record, until `visit` fails.
    #[inline]
    pub fn records<E>(
        &self,
        layout: &Layout,
        visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        if layout.columns.iter().flatten().all(|&column| column < layout.width()) {
            self.own_records(layout, visit)
        } else {
            self.records_with_partitions(layout, &mut { visit })
        }
    }

    /// Like [`Self::records`], for a file whose path holds a role's value.
    fn records_with_partitions<E>(
        &self,
        layout: &Layout,
        visit: &mut dyn FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let fixed = layout.columns.map(|column| Some(layout.partition(column?)?.text()));
        self.own_records(layout, |Record { cells, raw, at, fields }| {
            let cells =
                cells.map(|own| std::array::from_fn(|slot| fixed[slot].unwrap_or(own[slot])));
            visit(Record { cells, raw, at, fields })
        })
    }

    #[inline]
    fn own_records<E>(
        &self,
        layout: &Layout,
        visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        match (self, &layout.syntax) {
            (Self::Text(chunk), Syntax::Delimited(syntax)) => {
                syntax.records(&chunk.text, chunk.quote, visit)
            }
            (Self::Text(chunk), Syntax::JsonLines(syntax)) => syntax.records(&chunk.text, visit),
            (Self::Text(chunk), _) => netflix::records(&chunk.text, &chunk.movie, visit),
            (Self::Arrow(chunk), _) => chunk.records(visit),
        }
    }

    /// The unit ("line" or "row") and the number, from 1, of the record at `at` in this chunk.
    pub fn locate(&self, at: usize) -> (&'static str, u64) {
        match self {
            Self::Text(chunk) => ("line", chunk.line_at(at)),
            Self::Arrow(chunk) => ("row", chunk.first_row + at as u64),
        }
    }

    /// The text in any column of a record that isn't malformed, or why it has none.
    pub fn cell<'a>(
        &'a self,
        layout: &'a Layout,
        record: &Record<'a>,
        column: usize,
    ) -> Result<Cow<'a, [u8]>, String> {
        if let Some(partition) = layout.partition(column) {
            return Ok(partition.text().into());
        }
        let slot = match layout.syntax {
            // This layout's cells are all its columns, even a rating that is not read.
            Syntax::Netflix => Some(column),
            _ => layout.columns.iter().position(|&own| own == Some(column)),
        };
        Ok(match (self, &layout.syntax, slot.zip(record.cells.as_ref().ok())) {
            (Self::Arrow(chunk), ..) => chunk.text(column)?.get(record.at as u32).into(),
            (.., Some((slot, cells))) => cells[slot].into(),
            (_, Syntax::JsonLines(_), _) => {
                JsonLines::value(record.raw, &layout.names[column]).into()
            }
            _ => record.fields[column].unescaped(),
        })
    }
}
