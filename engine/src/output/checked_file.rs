//! A file that is checked before a command's long work, and started only after that work.

use std::path::{Path, PathBuf};

use raisweep_common::{Error, Result};
use raisweep_files::{Privacy, WholeFile};

use super::file_ops::holds_something;

/// A file that may be written, and could be when it was checked. No draft of the file exists yet,
/// so a command that is killed while reading leaves nothing behind.
pub(crate) struct CheckedFile<'a> {
    /// The file's path, as the user gave it.
    pub path: &'a Path,
    /// The file's path without links or `..`, which is the same however the path was spelled.
    pub real_path: PathBuf,
    privacy: Privacy,
    may_replace: bool,
}

impl<'a> CheckedFile<'a> {
    /// Makes the file's folder, and removes what killed runs left there. Refuses to replace an
    /// input, and unless `may_replace`, any other file with something in it. `inputs` must list the
    /// files that are read from any folder, and `privacy` must be theirs.
    pub fn new(
        path: &'a Path,
        inputs: &[&Path],
        privacy: &Privacy,
        may_replace: bool,
    ) -> Result<Self> {
        if let Ok(real) = path.canonicalize()
            && inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real))
        {
            let path = path.display();
            return Err(Error::Request(format!("{path} is also an input; write to another file")));
        }
        let mut file =
            Self { path, real_path: PathBuf::new(), privacy: privacy.clone(), may_replace };
        // Only a draft shows whether the folder can be written to.
        file.real_path = file.start()?.path().into();
        WholeFile::tidy_beside(&file.real_path);
        Ok(file)
    }

    /// Starts the file, which will be no more readable than the inputs. Another file may have
    /// taken the name since the check, and is replaced on the same terms.
    pub fn start(&self) -> Result<WholeFile> {
        if !self.may_replace && self.path.is_file() && holds_something(self.path) {
            return Err(Error::Request(format!(
                "{} already holds something else; choose another name, or add --overwrite",
                self.path.display()
            )));
        }
        self.path.parent().map_or(Ok(()), |folder| self.privacy.make_folder(folder))?;
        WholeFile::create(self.path, &self.privacy)
    }
}
