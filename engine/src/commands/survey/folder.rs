//! A survey's folder: the key, the forms that are handed out, and the answers that come back.

use std::fs;
use std::path::{Path, PathBuf};

use raisweep_common::{Error, Monitor, Result};
use raisweep_files::{Privacy, Scratch, WholeFile};
use raisweep_report::survey::Key;

use crate::output::{starts_with, write};

/// The folder that holds a survey, or will hold one.
#[derive(Clone, Copy)]
pub(crate) struct SurveyFolder<'a>(pub &'a Path);

impl SurveyFolder<'_> {
    pub fn key(self) -> PathBuf {
        self.0.join("key.json")
    }

    pub fn forms(self) -> PathBuf {
        self.0.join("forms")
    }

    pub fn answers(self) -> PathBuf {
        self.0.join("answers")
    }

    /// Refuses a folder with any part of a survey. No flag overrides this, since answers are
    /// worthless without their key.
    pub fn check_is_free(self) -> Result<()> {
        let is_empty_folder =
            |path: &Path| fs::read_dir(path).is_ok_and(|mut all| all.next().is_none());
        let is_taken = |path: &PathBuf| path.symlink_metadata().is_ok() && !is_empty_folder(path);
        match [self.key(), self.forms(), self.answers()].into_iter().find(is_taken) {
            Some(path) => Err(taken(&path)),
            None => Ok(()),
        }
    }

    /// Writes the key and the forms. The forms appear all at once, and only after the key is safely
    /// on disk.
    pub fn write(self, key: &Key, privacy: &Privacy, monitor: &Monitor) -> Result<()> {
        let (path, forms, answers) = (self.key(), self.forms(), self.answers());
        privacy.make_folder(&answers)?;
        WholeFile::tidy_beside(&path);
        let scratch = Scratch::create_in(self.0)?;
        let draft = scratch.path().join("forms");
        privacy.make_folder(&draft)?;
        for handout in key.handouts() {
            monitor.check()?;
            for (extension, text) in [("html", handout.to_form()), ("csv", handout.to_sheet())] {
                let path = draft.join(&handout.participant.file).with_extension(extension);
                write(&path, text.as_bytes(), privacy)?.commit_unsynced()?;
            }
        }

        let (mut file, stored) = (WholeFile::create_private(&path)?, key.to_stored());
        file.append(stored.as_bytes())?;
        file.commit_unless_present()?;
        if !starts_with(&path, stored.as_bytes()) {
            return Err(taken(&path));
        }
        fs::rename(draft, &forms).map_err(Error::io("write", &forms))
    }
}

fn taken(path: &Path) -> Error {
    let path = path.display();
    Error::Request(format!(
        "{path} is already there, and a survey replaces nothing; choose another --out"
    ))
}

/// Reads a survey's key.
pub(crate) fn read_key(path: &Path) -> Result<Key> {
    let bytes = fs::read(path).map_err(Error::io("read the survey's key", path))?;
    Key::from_stored(&bytes).map_err(Error::data(path))
}
