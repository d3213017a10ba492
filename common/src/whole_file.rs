//! Files that appear whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// A file being written. It takes its name on [`commit`](Self::commit); dropped before that, it
/// leaves nothing behind.
#[derive(Debug)]
pub struct WholeFile {
    path: PathBuf,
    draft: NamedTempFile,
}

impl WholeFile {
    /// Starts a file beside `path`, or beside its target if it is a link.
    pub fn create(path: &Path) -> Result<Self> {
        let path = match path.is_symlink() {
            true => path.canonicalize().map_err(Error::io("write", path))?,
            false => path.to_owned(),
        };
        if path.exists() && !path.is_file() {
            return Err(Error::io("write", &path)(io::Error::other("it is not a regular file")));
        }
        // Not tempfile's own `tempfile_in`: a result gets the permissions of any other new file.
        let draft = tempfile::Builder::new()
            .prefix(".raisweep-")
            .make_in(path.parent().unwrap_or(Path::new(".")), |draft| File::create_new(draft))
            .map_err(Error::io("write", &path))?;
        Ok(Self { path, draft })
    }

    /// Adds bytes at the end, unbuffered.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.draft.as_file_mut().write_all(bytes).map_err(Error::io("write", &self.path))
    }

    /// Puts the file on disk under its name, in place of any other.
    pub fn commit(self) -> Result<()> {
        let Self { path, draft } = self;
        let synced = draft.as_file().sync_all();
        synced.and_then(|()| Ok(draft.persist(&path).map(drop)?)).map_err(Error::io("write", &path))
    }
}
