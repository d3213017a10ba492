//! Writes a table as CSV or Parquet, depending on the file's extension.

use std::path::Path;

use raisweep_common::{Error, Result};
use raisweep_files::{Privacy, WholeFile};
use raisweep_formats::{Compression, ParquetFile, extension};

use super::file_ops::starts_with;

pub(crate) enum TableFile {
    /// A CSV file whose header has been written.
    Csv(WholeFile),
    Parquet(Box<ParquetFile>),
}

impl TableFile {
    /// Fails if the extension names a format or a compression that can't be written. `flag` is the
    /// flag that gave the path, for the message.
    pub fn check_name(flag: &str, path: &Path) -> Result<()> {
        match Compression::of_name(path).is_some()
            || ["json", "jsonl", "tsv", "xlsx"].contains(&&*extension(path))
        {
            true => Err(Error::Request(format!(
                "{flag} writes plain .csv, or .parquet, which is compressed"
            ))),
            false => Ok(()),
        }
    }

    /// Whether `path` is a table that starts with these columns.
    pub fn is_at(path: &Path, columns: &[&str]) -> bool {
        starts_with(path, columns.join(",").as_bytes())
            || ParquetFile::columns_at(path)
                .is_some_and(|found| found.iter().take(columns.len()).eq(columns))
    }

    pub fn create(path: &Path, columns: &[&str], privacy: &Privacy) -> Result<Self> {
        let mut file = WholeFile::create(path, privacy)?;
        if extension(path) == "parquet" {
            return Ok(Self::Parquet(ParquetFile::new(Some(file)).into()));
        }
        file.append((columns.join(",") + "\n").as_bytes())?;
        Ok(Self::Csv(file))
    }

    pub fn commit(self) -> Result<()> {
        match self {
            Self::Csv(file) => file.commit(),
            Self::Parquet(file) => file.finish()?.0.map_or(Ok(()), WholeFile::commit),
        }
    }
}
