//! A Parquet file that appears whole or not at all.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use raisweep_common::{Error, Result, quoted};
use raisweep_files::WholeFile;

/// A writer of batches that share a schema. Without a file, it only counts the bytes.
pub struct ParquetFile {
    file: Option<WholeFile>,
    /// The encoder, which the first batch starts. Each write moves its finished bytes to the file.
    writer: Option<ArrowWriter<Vec<u8>>>,
    bytes: u64,
}

impl ParquetFile {
    /// Writes into this file.
    pub fn new(file: Option<WholeFile>) -> Self {
        Self { file, writer: None, bytes: 0 }
    }

    /// The names of the columns, if `path` is a Parquet file.
    pub fn columns_at(path: &Path) -> Option<Vec<String>> {
        let file = path.is_file().then(|| File::open(path).ok())??;
        let builder =
            crate::table::guarded(|| ParquetRecordBatchReaderBuilder::try_new(file)).ok()?;
        Some(builder.schema().fields().iter().map(|field| field.name().clone()).collect())
    }

    /// An id as Parquet's text, which must be UTF-8.
    pub fn text(id: &[u8]) -> Result<&str> {
        str::from_utf8(id).map_err(|_| {
            Error::Request(format!(
                "the id {} is not UTF-8, so Parquet can't hold it; write .csv",
                quoted(id)
            ))
        })
    }

    /// Adds rows. There must be at least one batch, if only an empty one.
    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let properties =
            || WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut write = || {
            let writer = match self.writer.take() {
                Some(writer) => writer,
                None => ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties()))?,
            };
            let writer = self.writer.insert(writer);
            writer.write(batch).map(|()| std::mem::take(writer.inner_mut()))
        };
        let bytes = write();
        self.append(bytes)
    }

    /// Returns the file, still to be committed, and its size.
    pub fn finish(mut self) -> Result<(Option<WholeFile>, u64)> {
        let rest = self.writer.take().map_or(Ok(Vec::new()), ArrowWriter::into_inner);
        self.append(rest)?;
        Ok((self.file, self.bytes))
    }

    fn append(&mut self, bytes: Result<Vec<u8>, ParquetError>) -> Result<()> {
        let path = self.file.as_ref().map_or(PathBuf::from("Parquet"), |file| file.path().into());
        let bytes = bytes.map_err(io::Error::other).map_err(Error::io("write", &path))?;
        self.bytes += bytes.len() as u64;
        self.file.as_mut().map_or(Ok(()), |file| file.append(&bytes))
    }
}
