//! Writing, removing and recognising single files.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use raisweep_common::{Error, Result};
use raisweep_files::{Privacy, WholeFile};

/// Writes `bytes` to a draft of `path`, which the caller must commit.
pub(crate) fn write(path: &Path, bytes: &[u8], privacy: &Privacy) -> Result<WholeFile> {
    let mut file = WholeFile::create(path, privacy)?;
    file.append(bytes)?;
    Ok(file)
}

/// Removes a file. A missing file is no error, since another process of the same sweep may have
/// removed it first.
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
