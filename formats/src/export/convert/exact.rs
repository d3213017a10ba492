//! A record's values in full, for a conversion that loses nothing.

use std::borrow::Cow;

use arrow_schema::DataType;
use raisweep_common::{Result, quoted};

use crate::Row;
use crate::decode::Decoder;
use crate::export::Source;
use crate::schema::Role;
use crate::table::{Chunk, Syntax, is_list_of_text};

pub const KEEP_FORMAT: &str = "keep the input's own format";
pub const NANOS_PER_MILLI: i64 = 1_000_000;

/// A row with the digits that its file has beyond those that raisweep computes with.
pub struct ExactRow<'a> {
    pub row: Row<'a>,
    pub rating: Option<String>,
    pub nanoseconds: Option<i64>,
}

impl<'a> Source<'a> {
    fn cell(self, column: usize) -> Result<Cow<'a, [u8]>> {
        self.chunk.cell(&self.decoder.layout, self.record, column).map_err(|cause| {
            self.fault(
                Some(column),
                &format!("values from here on can't be written as text ({cause}); {KEEP_FORMAT}"),
            )
        })
    }

    pub(super) fn exact<'r>(self, row: Row<'r>) -> Result<ExactRow<'r>> {
        let Decoder { layout, time, .. } = self.decoder;
        if let Syntax::JsonLines(syntax) = &layout.syntax
            && let Some(key) = syntax.other_key(self.record.raw)
        {
            return Err(self.fault(None, &format!(
                "a conversion would drop the key {}; write .jsonl, or to drop such keys, import \
                 the file and prune the store",
                quoted(&key)
            )));
        }
        let of_role = |role| layout.column_of(role).map_or(Ok(Cow::default()), |at| self.cell(at));
        let rating = of_role(Role::Rating)?;
        let may_be_finer =
            rating.len() > 7 || rating.iter().any(|byte| matches!(byte, b'e' | b'E'));
        let rating = may_be_finer.then(|| String::from_utf8_lossy(&rating).replace(',', "."));
        let nanoseconds = match self.chunk {
            Chunk::Arrow(chunk) if layout.has_typed_times => chunk.nanoseconds(self.record.at),
            _ => time.nanoseconds(&of_role(Role::Time)?),
        };
        Ok(ExactRow {
            row,
            rating: rating
                .filter(|text| text.parse().ok() != row.rating.map(|rating| rating.value())),
            nanoseconds: nanoseconds.filter(|time| time % NANOS_PER_MILLI != 0),
        })
    }

    /// The text in a column without a role, if text can hold the value.
    pub(super) fn other_cell(self, column: usize) -> Result<Cow<'a, [u8]>> {
        let refuse = |what| {
            Err(self.fault(Some(column), &format!("text can't hold {what}; write .parquet")))
        };
        let own = (column < self.decoder.layout.width()).then_some(self.chunk);
        let Some(Chunk::Arrow(chunk)) = own else { return self.cell(column) };
        let is_plain_list = |of: &DataType| {
            is_list_of_text(of)
                || matches!(of, DataType::List(item) | DataType::LargeList(item) if item.data_type().is_numeric())
        };
        match chunk.column(column).data_type() {
            of if of.is_nested() && !is_plain_list(of) => refuse("these lists or records"),
            _ => self.cell(column).and_then(|cell| {
                if str::from_utf8(&cell).is_ok() { Ok(cell) } else { refuse("these bytes") }
            }),
        }
    }
}
