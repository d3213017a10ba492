//! The checks that keep a command's files from replacing anything of value.

use std::path::{Path, PathBuf};

use raisweep_common::{Error, Result};
use raisweep_files::Privacy;
use raisweep_proto::JoinFile;

use super::checked_file::CheckedFile;
use super::inputs::privacy_of;
use super::table_file::TableFile;
use crate::Resources;

/// A file that a command is going to write.
pub(crate) struct Destination {
    /// The flag that names the file, for messages.
    flag: &'static str,
    path: PathBuf,
    /// Whether raisweep wrote the file that is at `path`, which may then be replaced without
    /// `--overwrite`.
    is_ours: bool,
}

impl Destination {
    /// A file in the `--out` folder.
    pub fn in_out(path: PathBuf, is_ours: bool) -> Self {
        Self { flag: "--out", path, is_ours }
    }

    /// A [`TableFile`] that will have `columns`. Fails if the extension names a format that can't
    /// be written.
    pub fn table(flag: &'static str, path: &Path, columns: &[&str]) -> Result<Self> {
        TableFile::check_name(flag, path)?;
        Ok(Self { flag, path: path.into(), is_ours: TableFile::is_at(path, columns) })
    }

    /// The join file, if the command listens for workers.
    pub fn join_file(resources: &Resources) -> Option<Self> {
        let path = &resources.listen.as_ref()?.join_file;
        Some(Self { flag: "--join-file", path: path.clone(), is_ours: JoinFile::is_at(path) })
    }
}

/// Fails if a file can't be written, or if two destinations are the same file. It makes any missing
/// folders.
pub(crate) fn check_files(
    files: impl IntoIterator<Item = Destination>,
    inputs: &[&Path],
    overwrite: bool,
) -> Result<()> {
    // Once its folder exists, each file has one real path, however it was spelled.
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    let privacy = Privacy::of_inputs(inputs.iter().copied());
    for Destination { flag, path, is_ours } in files {
        // The folder is made here because `privacy_of`, unlike `privacy`, also considers the files
        // inside an input that is a folder.
        if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
            privacy_of(inputs).make_folder(folder)?;
        }
        let real = CheckedFile::new(&path, inputs, &privacy, is_ours || overwrite)?.real_path;
        if let Some((first, _)) = taken.iter().find(|(_, other)| *other == real) {
            let path = path.display();
            return Err(Error::Request(format!("{first} writes {path}; give {flag} another name")));
        }
        taken.push((flag, real));
    }
    Ok(())
}
