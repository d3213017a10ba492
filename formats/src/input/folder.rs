//! A folder's files, and the outputs that would change what the folder is taken to hold.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use super::{Partition, pick};

const DEEPEST: usize = 32;
const MOST_FILES: usize = 200_000;

/// The files under a folder, at any depth.
pub struct Folder {
    /// The folder's path, as the user spelled it.
    pub path: PathBuf,
    /// The files' paths relative to the folder, sorted. A folder whose name starts with a dot is
    /// listed as if it were a file.
    pub files: Vec<String>,
    /// For the folder and each one under it: the canonical path, and the prefix that it has in
    /// `files`.
    folders: BTreeMap<PathBuf, String>,
}

impl Folder {
    /// Lists a folder. Links are followed, but no folder is entered twice.
    pub fn list(path: &Path) -> io::Result<Self> {
        let (mut files, mut folders) = (Vec::new(), BTreeMap::new());
        // Links wait at the back, so that a folder is known by its own name if it has one here.
        let mut waiting = VecDeque::from([String::new()]);
        while let Some(folder) = waiting.pop_front() {
            let real = path.join(&folder).canonicalize()?;
            if folders.contains_key(&real) {
                continue;
            } else if folder.matches('/').count() > DEEPEST {
                return Err(io::Error::other(format!("it is over {DEEPEST} folders deep")));
            }
            let mut entries =
                real.read_dir()?.take(MOST_FILES + 1).collect::<io::Result<Vec<_>>>()?;
            entries.sort_by_cached_key(|entry| entry.file_name());
            for entry in entries {
                let (name, kind) = (entry.file_name().display().to_string(), entry.file_type()?);
                match (name.starts_with('.'), format!("{folder}{name}")) {
                    (false, name) if kind.is_dir() => waiting.push_front(name + "/"),
                    (false, name) if kind.is_symlink() && entry.path().is_dir() => {
                        waiting.push_back(name + "/")
                    }
                    (_, name) => files.push(name),
                }
            }
            folders.insert(real, folder);
            if files.len() + folders.len() + waiting.len() > MOST_FILES {
                return Err(io::Error::other(format!("it holds over {MOST_FILES} files")));
            }
        }
        files.sort();
        Ok(Self { path: path.into(), files, folders })
    }

    /// Refuses a part of a Delta Lake, Iceberg or Hudi table: a partition, or Iceberg's `data`.
    pub fn check_table_above(&self) -> Result<(), String> {
        let real = self.path.canonicalize().unwrap_or_default();
        let is_inside = |folder: &&Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            name == "data" || Partition::of_folder(&name).is_some()
        };
        for above in real.ancestors().take_while(is_inside).filter_map(Path::parent) {
            let names = |inner: &'static str| {
                let entries = above.join(inner).read_dir().into_iter().flatten().flatten();
                entries.map(move |entry| format!("{inner}{}", entry.file_name().display()))
            };
            pick::check_not_table(&Vec::from_iter(names("").chain(names("metadata/"))))?;
        }
        Ok(())
    }

    /// The first of the `outputs` that a later run would read with the folder's data or in place of
    /// it, or that would leave it unclear which files hold the data.
    pub fn first_conflicting_output<'p>(&self, outputs: &[&'p Path]) -> Option<&'p Path> {
        let picked = |files: &[String]| {
            let places = pick::ratings_among(files).ok()?;
            Some(Vec::from_iter(places.into_iter().map(|at| files[at].clone())))
        };
        let (before, mut files) = (picked(&self.files)?, self.files.clone());
        // Spark, pandas and DuckDB read every file of a folder of parts, whatever its name.
        let has_parts = before.iter().any(|file| pick::is_part(file));
        outputs.iter().copied().find(|output| {
            let Some(name) = self.path_within(output) else { return false };
            let is_seen = has_parts && !pick::is_hidden(&name);
            if let Err(at) = files.binary_search(&name) {
                files.insert(at, name);
            }
            is_seen || picked(&files).as_ref() != Some(&before)
        })
    }

    /// The path from this folder of a file that need not exist yet.
    fn path_within(&self, file: &Path) -> Option<String> {
        let file = std::path::absolute(file).ok()?;
        let (existing, real) =
            file.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?)))?;
        let real: PathBuf =
            real.components().chain(file.strip_prefix(existing).ok()?.components()).collect();
        let (folder, start) = real.ancestors().find_map(|part| self.folders.get_key_value(part))?;
        Some(format!("{start}{}", real.strip_prefix(folder).ok()?.display()))
    }
}
