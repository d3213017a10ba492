//! Writing, removing and recognising single files.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use raisweep_common::{Error, Result};
use raisweep_files::{Privacy, WholeFile};

/// A file with these contents, ready to commit.
pub(crate) fn write(path: &Path, bytes: &[u8], privacy: &Privacy) -> Result<WholeFile> {
    let mut file = WholeFile::create(path, privacy)?;
    file.append(bytes)?;
    Ok(file)
}

/// It need not be there: another process of the same sweep may have come first.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.map_err(Error::io("replace", path)),
    }
}

/// Whether there is anything at `path` but an empty file.
pub(crate) fn holds_something(path: &Path) -> bool {
    path.metadata().is_ok_and(|about| !about.is_file() || about.len() > 0)
}

/// Whether `path` is a file that starts with these bytes.
pub(crate) fn starts_with(path: &Path, start: &[u8]) -> bool {
    let mut found = vec![0; start.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
        && found == start
}
