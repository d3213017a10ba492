//! The files that a sweep writes, and the checks that keep them from replacing anything of value.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use raisweep_common::store::ContentHash;
use raisweep_common::{Error, Plan, Result, WholeFile};
use raisweep_report::{PredictionsFile, Report};
use serde_json::{Value, json};

const RESULTS: &str = "results.csv";
/// Says which data and plan gave the results beside it.
const RUN: &str = "run.json";

/// Where a sweep's files go.
#[derive(Debug, Clone, Default)]
pub struct Output {
    /// The folder for `results.csv` and `run.json`.
    pub folder: Option<PathBuf>,
    /// The file for every prediction.
    pub predictions: Option<PathBuf>,
    /// Whether another run's results, or a file of another kind, may be replaced.
    pub overwrite: bool,
}

impl Output {
    /// Starts the predictions file, if one is wanted.
    pub(crate) fn start_predictions(&self, inputs: &[&Path]) -> Result<Option<PredictionsFile>> {
        let Some(path) = &self.predictions else { return Ok(None) };
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("parquet")) {
            return Err(Error::Request("--predictions writes CSV; give it a name in .csv".into()));
        }
        let absolute = |path: &Path| std::path::absolute(path).ok();
        let mut others =
            self.folder.iter().flat_map(|folder| [folder.join(RESULTS), folder.join(RUN)]);
        if others.any(|other| absolute(&other) == absolute(path)) {
            return Err(Error::Request(format!(
                "--out writes {}; give --predictions another name",
                path.display()
            )));
        }
        let may_replace = self.overwrite || starts_with(path, PredictionsFile::HEADER.as_bytes());
        start_file(path, inputs, may_replace).and_then(PredictionsFile::new).map(Some)
    }

    /// Claims the folder for the run of this plan on datasets of these names and contents.
    pub(crate) fn start_folder(
        &self,
        inputs: &[&Path],
        plan: &Plan,
        datasets: impl Iterator<Item = Result<(String, ContentHash)>>,
    ) -> Result<Option<RunFolder>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let run = describe_run(plan, &datasets.collect::<Result<Vec<_>>>()?);
        let (results_path, run_path) = (folder.join(RESULTS), folder.join(RUN));
        let earlier =
            fs::read(&run_path).ok().and_then(|text| serde_json::from_slice::<Value>(&text).ok());
        let is_same = earlier
            .is_some_and(|earlier| ["plan", "datasets"].iter().all(|key| earlier[key] == run[key]));
        if !is_same && !self.overwrite && (results_path.exists() || run_path.exists()) {
            return Err(Error::Request(format!(
                "{} holds another run's results; choose another --out, or add --overwrite",
                folder.display()
            )));
        }
        let (results, mut run_file) =
            (start_file(&results_path, inputs, true)?, start_file(&run_path, inputs, true)?);
        run_file.append(format!("{run:#}\n").as_bytes())?;
        Ok(Some(RunFolder { results, run: run_file }))
    }
}

/// A folder's files, not yet under their names.
pub(crate) struct RunFolder {
    results: WholeFile,
    run: WholeFile,
}

impl RunFolder {
    pub fn commit(mut self, report: &Report) -> Result<()> {
        self.results.append(&report.to_csv())?;
        self.results.commit()?;
        self.run.commit()
    }
}

fn describe_run(plan: &Plan, datasets: &[(String, ContentHash)]) -> Value {
    let Plan { grid, ks, scope, min_ratings, min_overlap, scale, tolerance } = plan;
    let dataset =
        |(name, hash): &(String, ContentHash)| json!({ "name": name, "hash": hash.to_string() });
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "plan": {
            "rai": grid.to_string(),
            "k": ks.iter().map(ToString::to_string).collect::<Value>(),
            "neighbours": scope.to_string(),
            "min_ratings": min_ratings,
            "min_overlap": min_overlap,
            "scale": scale.map(|bounds| bounds.to_string()),
            "tolerance": tolerance.to_string(),
        },
        "datasets": datasets.iter().map(dataset).collect::<Value>(),
    })
}

/// Starts a file, and makes its folder. It never replaces an input, and replaces any other file
/// with something in it only if `may_replace`.
pub(crate) fn start_file(path: &Path, inputs: &[&Path], may_replace: bool) -> Result<WholeFile> {
    let refuse = |why: &str| Err(Error::Request(format!("{} {why}", path.display())));
    if let Ok(real) = path.canonicalize() {
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
            return refuse("is also an input; write to another file");
        }
        if !may_replace && real.metadata().is_ok_and(|about| about.is_file() && about.len() > 0) {
            return refuse(
                "exists, and is another kind of file; choose another name, or add --overwrite",
            );
        }
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
    }
    WholeFile::create(path)
}

/// Whether `path` is a file that starts with these bytes.
pub(crate) fn starts_with(path: &Path, start: &[u8]) -> bool {
    let mut found = vec![0; start.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
        && found == start
}
