//! Who may read a command's files: nobody who can't read all of its inputs.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use raisweep_common::{Error, Result};

use crate::Scratch;
use crate::permissions::{Permissions, Readers};

/// The limit that a command's inputs set on who may read its outputs. The default sets none.
#[derive(Debug, Clone, Default)]
pub struct Privacy {
    /// Who may read all the input files, going by the files' own permissions.
    readers: Readers,
    /// Who may enter each folder on the way to an input.
    folders: HashMap<PathBuf, Readers>,
    /// The permissions of outputs that were removed, and may be written again.
    removed: HashMap<PathBuf, Permissions>,
}

impl Privacy {
    /// Returns the limit under which only their owner may read the outputs, whatever the inputs.
    pub fn owner_only() -> Self {
        Self { readers: Readers::Nobody, ..Self::default() }
    }

    /// Returns the limit that `inputs` set. A pipe says nothing of who may read its data, so it
    /// sets no limit, and neither does a copy in a [`Scratch`] folder.
    pub fn of_inputs<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut privacy = Self::default();
        for input in inputs.into_iter().filter(|input| input.is_file() && !Scratch::holds(input)) {
            if privacy.add_input(input).is_err() {
                return Self::owner_only();
            }
        }
        privacy
    }

    fn add_input(&mut self, input: &Path) -> io::Result<()> {
        let real = input.canonicalize()?;
        self.readers = self.readers.and(Permissions::of(&real)?.readers());
        for folder in real.ancestors().skip(1) {
            if self.folders.contains_key(folder) {
                break;
            }
            self.folders.insert(folder.into(), Permissions::of(folder)?.readers());
        }
        Ok(())
    }

    /// Who may read an output at `real`, a path without links. A folder that holds the output as
    /// well as an input guards both alike, so it sets no limit.
    pub(crate) fn readers_at(&self, real: &Path) -> Readers {
        let elsewhere = self.folders.iter().filter(|(folder, _)| !real.starts_with(folder));
        elsewhere.fold(self.readers, |all, (_, &readers)| all.and(readers))
    }

    /// Makes a folder for outputs, and any that are missing above it. A folder that is there
    /// already stays as it is.
    pub fn make_folder(&self, folder: &Path) -> Result<()> {
        let is_missing = |path: &&Path| !path.is_empty() && !path.exists();
        let missing = Vec::from_iter(folder.ancestors().take_while(is_missing));
        fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
        // A path that ends in `..` leads back to a folder that may have been there before.
        let made = missing.into_iter().filter(|path| path.file_name().is_some());
        made.for_each(|path| self.restrict(path));
        Ok(())
    }

    /// Closes an existing output to those who can't read the inputs. Failures are ignored, because
    /// another user's file can't be changed and some file systems have no modes.
    pub fn restrict(&self, path: &Path) {
        if let Ok(real) = path.canonicalize() {
            let _ = Permissions::restrict(&real, self.readers_at(&real));
        }
    }

    /// Notes the permissions of an output that is about to be removed, so that a file written at
    /// `path` later counts as replacing it.
    pub fn remember(&mut self, path: &Path) {
        self.removed.extend(Permissions::of(path).map(|permissions| (path.into(), permissions)));
    }

    /// Returns the permissions that [`remember`](Self::remember) noted for `path`.
    pub(crate) fn remembered(&self, path: &Path) -> Option<Permissions> {
        self.removed.get(path).cloned()
    }
}
