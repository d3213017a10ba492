//! The files that commands write, and the checks that are made before writing them.

mod cases;
mod checked_file;
mod destination;
mod file_ops;
mod inputs;
pub mod report_folder;
pub mod run_folder;
pub mod run_identity;
pub mod table_file;

use std::path::{Path, PathBuf};

use raisweep_common::{Result, TestKind};
use raisweep_coordinator::Checkpoint;
use raisweep_files::{Privacy, Scratch};

pub(crate) use self::cases::Cases;
pub(crate) use self::checked_file::CheckedFile;
pub(crate) use self::destination::{Destination, check_files};
pub(crate) use self::file_ops::{remove, starts_with, write};
pub(crate) use self::inputs::{input_paths, privacy_of};
use self::report_folder::ReportFolder;
use self::run_folder::RunFolder;
use crate::Resources;

/// Where a sweep's files go.
#[derive(Debug, Clone, Default)]
pub struct Output {
    /// The folder for the results, the report and the checkpoint.
    pub folder: Option<PathBuf>,
    /// The file for every prediction.
    pub predictions: Option<PathBuf>,
    /// The file for the scores of every case of the ranking test.
    pub ranking_cases: Option<PathBuf>,
    /// Whether another run's results, or a file of another kind, may be replaced.
    pub overwrite: bool,
}

impl Output {
    /// The file that gets rows for each case of a test, if one is wanted.
    pub(crate) fn cases_file(&self, test: TestKind) -> Option<&Path> {
        match test {
            TestKind::Rating => self.predictions.as_deref(),
            TestKind::Ranking => self.ranking_cases.as_deref(),
        }
    }

    /// Each [file of cases](Self::cases_file) that is wanted, with its test.
    pub(crate) fn cases_files(&self) -> impl Iterator<Item = (TestKind, &Path)> {
        TestKind::BOTH.into_iter().filter_map(|test| Some((test, self.cases_file(test)?)))
    }

    /// Fails if a sweep with these `tests` must not or cannot write one of its files. It is called
    /// before any work starts.
    pub(crate) fn check(
        &self,
        tests: &[TestKind],
        inputs: &[&Path],
        resources: &Resources,
    ) -> Result<()> {
        let cases = self.cases_files().map(|(test, path)| {
            let (flag, columns) = Cases::flag_and_columns(test);
            Destination::table(flag, path, columns)
        });
        let cases = cases.collect::<Result<Vec<_>>>()?;
        let mut files = Vec::new();
        if let Some(folder) = &self.folder {
            ReportFolder(folder).check_for_sweep()?;
            files.extend(RunFolder::files(folder, tests));
        }
        files.extend(cases);
        files.extend(Destination::join_file(resources));
        check_files(files, inputs, self.overwrite)
    }
}

/// A private checkpoint that lasts as long as `spool`.
pub(crate) fn spooled(spool: &Scratch) -> Result<Checkpoint> {
    Checkpoint::open(spool.path(), &Privacy::owner_only())
}
