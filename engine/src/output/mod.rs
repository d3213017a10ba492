//! The files that commands write, and the checks that are made before writing them.

mod checked_file;
mod destination;
mod file_ops;
mod inputs;
pub mod predictions;
pub mod report_folder;
pub mod run_folder;
pub mod table_file;

use std::path::{Path, PathBuf};

use raisweep_common::Result;
use raisweep_report::PredictionRows;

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
    /// Whether another run's results, or a file of another kind, may be replaced.
    pub overwrite: bool,
}

impl Output {
    /// Fails if the sweep must not or cannot write one of its files. It is called before any work
    /// starts.
    pub(crate) fn check(&self, inputs: &[&Path], resources: &Resources) -> Result<()> {
        let predictions =
            |path| Destination::table("--predictions", path, &PredictionRows::COLUMNS);
        let predictions = self.predictions.as_deref().map(predictions).transpose()?;
        let mut files = Vec::new();
        if let Some(folder) = &self.folder {
            ReportFolder(folder).check_for_sweep()?;
            files.extend(RunFolder::files(folder));
        }
        files.extend(predictions);
        files.extend(Destination::join_file(resources));
        check_files(files, inputs, self.overwrite)
    }
}
