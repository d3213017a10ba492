//! A dataset that is in memory already.

use arrow_array::{BooleanArray, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::SchemaRef;
use arrow_select::filter::filter_record_batch;
use raisweep_common::{Error, Result};

/// The rows in one chunk, chosen so that a chunk fits a thread's cache.
const CHUNK_ROWS: usize = 1 << 15;

/// An Arrow table, which is read like a Parquet file. Clones share its memory.
#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub(crate) schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

impl Frame {
    /// The name that messages give a frame, in place of a file's path.
    pub const LABEL: &str = "<table>";

    /// Takes all the reader's batches.
    pub fn new(reader: impl RecordBatchReader) -> Result<Self> {
        let schema = reader.schema();
        let batches = reader.collect::<Result<_, _>>().map_err(|cause| cause.to_string());
        Ok(Self { schema, batches: batches.map_err(Error::data(Self::LABEL.as_ref()))? })
    }

    /// The rows for which `chosen` is true.
    pub fn select(&self, mut chosen: impl Iterator<Item = bool>) -> Result<Self> {
        let select = |batch: &RecordBatch| {
            let chosen = Vec::from_iter(chosen.by_ref().take(batch.num_rows()));
            filter_record_batch(batch, &BooleanArray::from(chosen))
        };
        Self::new(RecordBatchIterator::new(self.batches.iter().map(select), self.schema.clone()))
    }

    pub(crate) fn rows(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// The rows in order, in batches of 1 to [`CHUNK_ROWS`].
    pub(crate) fn chunks(&self) -> impl Iterator<Item = RecordBatch> + Send {
        self.batches.iter().flat_map(|batch| {
            let slice = |start| batch.slice(start, CHUNK_ROWS.min(batch.num_rows() - start));
            (0..batch.num_rows()).step_by(CHUNK_ROWS).map(slice)
        })
    }
}
