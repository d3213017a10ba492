//! Where a dataset's rows came from, as far as a command that reads them again must know.

use std::path::{Path, PathBuf};

use raisweep_formats::{Compression, Frame, extension_for_copy};
use serde::{Deserialize, Serialize};

/// What held a dataset's rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    /// A file, a folder or an archive.
    Files,
    /// A column store.
    Store,
    /// Standard input, or another pipe.
    Pipe,
    /// A table in memory.
    Table,
}

/// The form of a dataset's input.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    /// What held the rows.
    pub kind: SourceKind,
    /// An extension under which `prune` can write the rows, such as `csv.gz`.
    pub extension: String,
    /// The input's size, unless it was a pipe or a table.
    pub bytes: Option<u64>,
}

impl Source {
    /// What a file's name suggests, for a stored report that doesn't describe its input.
    pub(super) fn suggested_by(file: &str) -> Self {
        let kind = match file {
            "-" => SourceKind::Pipe,
            Frame::LABEL => SourceKind::Table,
            _ if file.ends_with(".store") => SourceKind::Store,
            _ => SourceKind::Files,
        };
        Self { kind, extension: extension_for_copy(file.as_ref()), bytes: None }
    }

    /// Whether the input's size falls more slowly than its number of rows.
    pub(super) fn is_compressed(&self) -> bool {
        self.extension == "parquet" || Compression::of_name(self.extension.as_ref()).is_some()
    }
}

/// Where the user has a dataset. A report that gets shared never shows this.
#[derive(Debug, Clone)]
pub struct Location {
    /// The path, as the user typed it.
    pub path: PathBuf,
    /// Whether the path is a folder that holds the working directory, where a new file could be
    /// taken for data.
    pub holds_working_directory: bool,
    /// A command that must run first, because the file no longer exists.
    pub made_by: Option<String>,
}

impl Location {
    /// The location of the file or folder at `path`.
    pub fn of(path: &Path) -> Self {
        let real = |path: &Path| path.canonicalize().ok();
        let folders = real(".".as_ref()).zip(real(path));
        let holds_working_directory = folders.is_some_and(|(here, data)| here.starts_with(data));
        Self { path: path.into(), holds_working_directory, made_by: None }
    }

    /// The location for somebody who is in the folder that has `file`.
    pub(super) fn beside(file: &str) -> Self {
        Self { path: file.into(), holds_working_directory: file == ".", made_by: None }
    }
}
