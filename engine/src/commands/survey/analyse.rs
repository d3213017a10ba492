//! `raisweep survey analyse`: compares the variants by the participants' answers.

use std::fs;
use std::path::{Path, PathBuf};

use raisweep_common::{Error, Monitor, Result};
use raisweep_formats::read_answers;
use raisweep_report::survey::Analysis;

use super::{SurveyFolder, read_key};
use crate::output::report_folder::ReportFolder;
use crate::output::run_folder::RunFolder;
use crate::output::{Destination, check_files, privacy_of, starts_with, write};

/// The extensions of the files that are read from a folder of answers.
const EXTENSIONS: [&str; 2] = ["csv", "tsv"];

/// Compares a survey's variants by its participants' answers.
#[derive(Debug, Clone)]
pub struct AnalyseSurvey {
    /// The survey's folder, or its key.
    pub survey: PathBuf,
    /// Files of answers, or folders of such files. If empty, the `answers` folder beside the key is
    /// read.
    pub answers: Vec<PathBuf>,
    /// The folder for the report.
    pub out: Option<PathBuf>,
    /// Whether files in `out` that raisweep didn't write may be replaced. The key and the answers
    /// are never replaced.
    pub overwrite: bool,
}

impl AnalyseSurvey {
    /// Reads the key and the answers, and writes the report if `out` is set.
    pub fn run(&self, monitor: &Monitor) -> Result<Analysis> {
        let path = match self.survey.is_dir() {
            true => SurveyFolder(&self.survey).key(),
            false => self.survey.clone(),
        };
        let key = read_key(&path)?;
        let usual = [SurveyFolder(path.parent().unwrap_or(&path)).answers()];
        let files =
            answer_files(if self.answers.is_empty() { &usual } else { &self.answers }, monitor)?;
        let read = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy().into();
            Ok((name, read_answers(file, monitor)?))
        };
        let answers = files.iter().map(read).collect::<Result<Vec<_>>>()?;
        let analysis = Analysis::new(key, &answers).map_err(Error::data(&self.survey))?;
        if let Some(out) = &self.out {
            let inputs = Vec::from_iter(files.iter().chain([&path]).map(PathBuf::as_path));
            self.write(&analysis, ReportFolder(out), &inputs, monitor)?;
        }
        Ok(analysis)
    }

    fn write(
        &self,
        analysis: &Analysis,
        folder: ReportFolder,
        inputs: &[&Path],
        monitor: &Monitor,
    ) -> Result<()> {
        if RunFolder::is_at(folder.0) || folder.has_stored() {
            let out = folder.0.display();
            return Err(Error::Request(format!(
                "{out} holds a sweep's report; choose another --out"
            )));
        }
        folder.check()?;
        let json = folder.analysis();
        let is_our_json = starts_with(&json, Analysis::JSON_START.as_bytes());
        let files = [folder.page_destination(), Destination::in_out(json.clone(), is_our_json)];
        check_files(files, inputs, self.overwrite)?;
        let privacy = privacy_of(inputs);
        write(&json, analysis.to_json().as_bytes(), &privacy)?.commit()?;
        folder.write_views(&analysis.files(), &privacy, monitor)?;
        monitor.note(format!("Wrote {}", folder.page().display()));
        Ok(())
    }
}

/// Lists the files of answers that `paths` name or contain, without repeats.
fn answer_files(paths: &[PathBuf], monitor: &Monitor) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        match path.is_dir() {
            true => files.extend(files_in(path, monitor)?),
            false => files.push(path.clone()),
        }
    }
    let mut seen = foldhash::HashSet::default();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(files)
}

fn files_in(folder: &Path, monitor: &Monitor) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.map_err(Error::io("read", folder))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for path in entries.iter().map(fs::DirEntry::path) {
        let has =
            |wanted: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
        if path.is_file() && EXTENSIONS.into_iter().any(has) {
            files.push(path);
        } else if !has("html") {
            monitor.warn(format!("Skipped {}, which is not a .csv or .tsv file", path.display()));
        }
    }
    if files.is_empty() {
        let remedy = "there is no .csv file in it; put the answers there, or name their files";
        return Err(Error::data(folder)(remedy.into()));
    }
    Ok(files)
}
