//! Where a dataset is, what it is called, and how it is loaded.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Result};

/// One dataset: a ratings file or a column store.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Data {
    /// Its name in the results.
    pub name: String,
    /// Its file.
    pub path: PathBuf,
}

impl Data {
    /// Named after the file, or after its folder where the file is just `ratings` or `u`.
    pub fn at(path: &Path) -> Self {
        let stem = path.file_stem().unwrap_or(path.as_os_str());
        let is_generic = stem.eq_ignore_ascii_case("ratings") || stem == "u";
        let folder = || {
            let folder = std::path::absolute(path).ok()?.parent()?.to_owned();
            let folder = if folder.ends_with("..") { folder.canonicalize().ok()? } else { folder };
            folder.file_name().map(OsStr::to_owned)
        };
        let name = is_generic.then(folder).flatten().unwrap_or_else(|| stem.into());
        Self { name: name.to_string_lossy().into(), path: path.into() }
    }

    /// From `PATH` or `NAME=PATH`. An existing path wins.
    pub fn from_argument(argument: &Path) -> Self {
        match argument.to_str().and_then(|text| text.split_once('=')) {
            Some((name, path)) if !argument.exists() && !name.is_empty() && !path.is_empty() => {
                Self { name: name.into(), path: path.into() }
            }
            _ => Self::at(argument),
        }
    }
}

/// Opens a store, or reads ratings files as one dataset, and tells the user what it found.
pub(crate) fn load(paths: &[&Path], monitor: &Monitor) -> Result<Store> {
    let (store, layouts) = match paths.iter().find(|path| Store::is_at(path)) {
        Some(path) if paths.len() == 1 => (Store::open(path)?, vec!["a column store".into()]),
        Some(path) => {
            let problem = "a store can't be joined with other files; import its source with them";
            return Err(Error::Data { path: path.into(), problem: problem.into() });
        }
        None => {
            let (store, layouts) = raisweep_formats::read(paths, monitor)?;
            (store, layouts.iter().map(ToString::to_string).collect())
        }
    };
    let files: Vec<_> = paths
        .iter()
        .zip(layouts)
        .map(|(path, layout)| format!("{}, {layout}", path.display()))
        .collect();
    let contents = raisweep_report::describe(store.summary());
    monitor.note(format!("Read {}: {contents}", files.join("; ")));
    Ok(store)
}

/// A private folder that is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<tempfile::TempDir> {
    let mut private = tempfile::Builder::new();
    private.permissions(std::fs::Permissions::from_mode(0o700));
    private.tempdir().map_err(Error::io("write in", &std::env::temp_dir()))
}

/// Fails now for a file that would fail to open only after other work.
pub(crate) fn check_exists(path: &Path) -> Result<()> {
    if path.metadata().map_err(Error::io("read", path))?.is_dir() {
        let problem = "this is a folder; name the ratings file in it".into();
        return Err(Error::Data { path: path.into(), problem });
    }
    Ok(())
}
