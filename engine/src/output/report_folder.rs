//! Reads and writes a report's files, in a folder that may also hold the user's own files.

use std::fs;
use std::path::{Path, PathBuf};

use raisweep_common::{Error, Monitor, Result, TestKind};
use raisweep_files::{Privacy, WholeFile};
use raisweep_report::survey::Analysis;
use raisweep_report::{Report, ReportFile};

use super::destination::Destination;
use super::file_ops::{holds_something, remove, starts_with, write};

const STORED: &str = "report.json";

/// How the file with a test's results starts.
fn results_start(test: TestKind) -> &'static str {
    match test {
        TestKind::Rating => "dataset,setting,kind,value,k,",
        TestKind::Ranking => "dataset,model,setting,kind,value,",
    }
}

/// The folder that holds a report, or will hold one.
#[derive(Clone, Copy)]
pub(crate) struct ReportFolder<'a>(pub &'a Path);

impl ReportFolder<'_> {
    pub fn stored(self) -> PathBuf {
        self.0.join(STORED)
    }

    pub fn results(self, test: TestKind) -> PathBuf {
        self.0.join(test.csv_name())
    }

    /// Whether the folder has a test's results, as raisweep wrote them.
    pub fn has_results(self, test: TestKind) -> bool {
        starts_with(&self.results(test), results_start(test).as_bytes())
    }

    pub fn results_destination(self, test: TestKind) -> Destination {
        Destination::in_out(self.results(test), self.has_results(test))
    }

    pub fn page(self) -> PathBuf {
        self.0.join(ReportFile::PAGE)
    }

    pub fn page_destination(self) -> Destination {
        Destination::in_out(self.page(), self.is_ours(ReportFile::PAGE))
    }

    /// Whether the folder has a `report.json` that raisweep wrote.
    pub fn has_stored(self) -> bool {
        starts_with(&self.stored(), Report::STORED_START.as_bytes())
    }

    pub fn analysis(self) -> PathBuf {
        self.0.join("analysis.json")
    }

    /// Fails if the folder holds a survey's report, or if [`Self::check`] fails.
    pub fn check_for_sweep(self) -> Result<()> {
        match starts_with(&self.analysis(), Analysis::JSON_START.as_bytes()) {
            true => Err(Error::Request(format!(
                "{} holds a survey's report; choose another --out",
                self.0.display()
            ))),
            false => self.check(),
        }
    }

    /// Fails if a file has the name of one of the report's subfolders.
    pub fn check(self) -> Result<()> {
        let mut folders = ReportFile::FOLDERS.iter().map(|name| self.0.join(name));
        match folders.find(|path| path.symlink_metadata().is_ok() && !path.is_dir()) {
            Some(path) => Err(Error::Request(format!(
                "{} is in the way of the report's folder; move it, or choose another --out",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    pub fn read(self) -> Result<Report> {
        let path = self.stored();
        if self.0.exists() && !path.is_file() {
            return Err(Error::data(self.0)(format!(
                "there is no {STORED} in it; name the --out folder of a sweep that has finished"
            )));
        }
        let bytes = fs::read(&path).map_err(Error::io("read", &path))?;
        Report::from_stored(&bytes).map_err(Error::data(&path))
    }

    /// Writes the machine-readable results. A test that the report lacks gets no file, and loses
    /// that of an earlier report.
    pub fn write_results(self, report: &Report, privacy: &Privacy) -> Result<()> {
        write(&self.stored(), report.to_stored().as_bytes(), privacy)?.commit()?;
        TestKind::BOTH.into_iter().try_for_each(|test| {
            let text = match test {
                TestKind::Rating if report.has_rating_test() => report.to_csv(),
                TestKind::Ranking if report.has_ranking_test() => report.to_ranking_csv(),
                _ if self.has_results(test) => return remove(&self.results(test)),
                _ => return Ok(()),
            };
            write(&self.results(test), &text, privacy)?.commit()
        })
    }

    /// Writes the page, the figures and the tables, and removes those of an earlier report. The
    /// caller must check that the [page](Self::page_destination) may be replaced.
    pub fn write_views(
        self,
        files: &[ReportFile],
        privacy: &Privacy,
        monitor: &Monitor,
    ) -> Result<()> {
        self.views_except(files).iter().try_for_each(|path| remove(path))?;
        for folder in ReportFile::FOLDERS.map(|name| self.0.join(name)) {
            privacy.make_folder(&folder)?;
            WholeFile::tidy_beside(&folder.join("any"));
        }
        for ReportFile { path: name, text } in files {
            let path = self.0.join(name);
            if name != ReportFile::PAGE && holds_something(&path) && !self.is_ours(name) {
                monitor.warn(format!(
                    "Left {} as it is, since raisweep didn't write it",
                    path.display()
                ));
            } else {
                // Syncing would be slow for hundreds of files, and they can all be made again.
                write(&path, text.as_bytes(), privacy)?.commit_unsynced()?;
            }
        }
        Ok(())
    }

    /// Removes the report's files, so that none is mistaken for the next run's. `privacy` notes
    /// each file's permissions, for the file that will replace it.
    pub fn clear(self, privacy: &mut Privacy) -> Result<()> {
        let tests = TestKind::BOTH.into_iter().filter(|&test| self.has_results(test));
        let results = tests.map(|test| self.results(test));
        let stored = self.has_stored().then(|| self.stored());
        for path in self.views_except(&[]).into_iter().chain(results).chain(stored) {
            privacy.remember(&path);
            remove(&path)?;
        }
        Ok(())
    }

    /// Lists the page, figures and tables that raisweep wrote in the folder, apart from those in
    /// `except`.
    fn views_except(self, except: &[ReportFile]) -> Vec<PathBuf> {
        let listed = |folder: &'static str| {
            let entries = fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten();
            entries
                .filter_map(move |entry| Some(format!("{folder}/{}", entry.file_name().to_str()?)))
        };
        let names =
            ReportFile::FOLDERS.into_iter().flat_map(listed).chain([ReportFile::PAGE.into()]);
        names
            .filter(|name| except.iter().all(|file| file.path != *name) && self.is_ours(name))
            .map(|name| self.0.join(name))
            .collect()
    }

    fn is_ours(self, name: &str) -> bool {
        starts_with(&self.0.join(name), ReportFile::signature(name).as_bytes())
    }
}
