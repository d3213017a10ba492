//! `raisweep report`: the report of finished runs, without their data.

use std::path::{Path, PathBuf};

use raisweep_common::{Error, Monitor, Result};
use raisweep_files::Privacy;
use raisweep_report::Report;

use crate::output::report_folder::ReportFolder;
use crate::output::run_folder::RunFolder;
use crate::output::{Destination, check_files, privacy_of};

/// Makes a run's report again, or one report of several runs.
#[derive(Debug, Clone)]
pub struct Rebuild {
    /// The folders that hold the runs' `report.json`.
    pub runs: Vec<PathBuf>,
    /// The folder for the report. With `None`, a single run's report goes to that run's folder, and
    /// a combined report is not written.
    pub out: Option<PathBuf>,
    /// Whether files that raisweep didn't write may be replaced.
    pub overwrite: bool,
    /// The runs' original inputs, for when `runs` are temporary copies whose permissions say
    /// nothing about the data. The report is no more readable than these files, and is private if
    /// one is gone.
    pub sources: Vec<PathBuf>,
}

impl Rebuild {
    /// Reads the runs, and writes their report. It never changes a run's results.
    pub fn run(&self, monitor: &Monitor) -> Result<Report> {
        let real = |path: &Path| path.canonicalize().ok();
        let read = |run: &PathBuf| {
            let name = real(run).and_then(|run| Some(run.file_name()?.to_string_lossy().into()));
            Ok((name.unwrap_or_default(), ReportFolder(run).read()?))
        };
        let report = Report::combine(self.runs.iter().map(read).collect::<Result<_>>()?);
        let (out, is_in_place) = match (&self.runs[..], &self.out) {
            ([], _) => return Err(Error::Request("name the folder of a sweep".into())),
            ([run], None) => (run, true),
            ([run], Some(out)) => (out, real(run) == real(out)),
            (_, Some(out)) => (out, false),
            (_, None) => {
                monitor.note("Add --out DIR to write the combined report");
                return Ok(report);
            }
        };

        let folder = ReportFolder(out);
        let mut files = vec![folder.page_destination()];
        if !is_in_place {
            if RunFolder::is_at(out) {
                let out = out.display();
                return Err(Error::Request(format!(
                    "{out} belongs to a sweep; choose another --out"
                )));
            }
            files.push(Destination::in_out(folder.stored(), folder.has_stored()));
            files.extend(report.tests().into_iter().map(|test| folder.results_destination(test)));
        }
        let inputs = Vec::from_iter(self.runs.iter().map(|run| ReportFolder(run).stored()));
        let inputs = Vec::from_iter(inputs.iter().chain(&self.sources).map(PathBuf::as_path));
        let privacy = match self.sources.iter().all(|source| source.exists()) {
            true => privacy_of(&inputs),
            false => Privacy::owner_only(),
        };
        folder.check_for_sweep()?;
        privacy.make_folder(out)?;
        check_files(files, &inputs, self.overwrite)?;
        if !is_in_place {
            folder.write_results(&report, &privacy)?;
        }
        folder.write_views(&report.files(), &privacy, monitor)?;
        monitor.note(format!("Wrote {}", folder.page().display()));
        Ok(report)
    }
}
