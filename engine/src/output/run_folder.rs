//! A sweep's `--out` folder: the report, the checkpoint, and `run.json`, which says which plans and
//! data they belong to.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use raisweep_common::{Error, Monitor, Plan, Result, TestKind};
use raisweep_coordinator::{Checkpoint, Coordinator, WorkerRecord};
use raisweep_files::{Privacy, WholeFile};
use raisweep_report::Report;
use raisweep_worker::cpu_seconds;
use serde_json::{Value, json};

use super::destination::Destination;
use super::file_ops::{starts_with, write};
use super::report_folder::ReportFolder;
use super::run_identity::{RATING_PLAN, RunIdentity, further_models, is_same_run};

/// The first line of a `plan.toml` that a sweep wrote.
pub(crate) const PLAN_HEADING: &str = "# To repeat this sweep: raisweep sweep --plan plan.toml\n";
const PLAN: &str = "plan.toml";
const RUN: &str = "run.json";

/// A folder that belongs to some models' plans on one set of data.
pub(crate) struct RunFolder {
    folder: PathBuf,
    /// The part of `run.json` that is known at the start.
    identity: Value,
    /// The text of `plan.toml`. `None` leaves the file as it is.
    plan_file: Option<String>,
    privacy: Privacy,
}

impl RunFolder {
    /// The files that a sweep with these tests writes in this folder.
    pub fn files(folder: &Path, tests: &[TestKind]) -> Vec<Destination> {
        let report = ReportFolder(folder);
        let results = tests.iter().map(|&test| report.results_destination(test));
        let others = [
            Destination::in_out(folder.join(RUN), true),
            Destination::in_out(folder.join(PLAN), Self::is_own_plan(folder, &folder.join(PLAN))),
            Destination::in_out(report.stored(), report.has_stored()),
            report.page_destination(),
        ];
        results.chain(others).collect()
    }

    /// Whether a sweep has taken this folder.
    pub fn is_at(folder: &Path) -> bool {
        folder.join(RUN).exists()
    }

    /// Whether `path` is a plan file that a sweep wrote in this folder.
    pub fn is_own_plan(folder: &Path, path: &Path) -> bool {
        starts_with(path, PLAN_HEADING.as_bytes())
            && path.canonicalize().ok() == folder.join(PLAN).canonicalize().ok()
    }

    /// Whether the sweep that has taken this folder has a rating test with exactly this plan.
    pub fn has_rating_test(folder: &Path, plan: &Plan) -> bool {
        read_run_file(folder)[RATING_PLAN] == json!(plan)
    }

    /// Takes the folder for a sweep, which may add models to those that the folder has. A folder
    /// that holds any other sweep is cleared if `overwrite` is set, and refused otherwise. Several
    /// processes of one sweep may claim the folder at once.
    pub fn claim(
        folder: &Path,
        identity: &RunIdentity,
        plan_file: Option<String>,
        overwrite: bool,
        privacy: Privacy,
    ) -> Result<Self> {
        privacy.make_folder(folder)?;
        let mut ours =
            Self { folder: folder.into(), identity: identity.run.clone(), plan_file, privacy };
        let report = ReportFolder(folder);
        let has_results = TestKind::BOTH.into_iter().any(|test| report.has_results(test));
        if !has_results && !report.stored().exists() && !Self::is_at(folder) {
            ours.start_run_file(&ours.identity)?.commit_unless_present()?;
        }
        let earlier = read_run_file(folder);
        if !is_same_run(&earlier, &ours.identity) {
            match identity.covers(&earlier)? {
                true => {}
                false if overwrite => report.clear(&mut ours.privacy)?,
                false => return Err(ours.held_by_another(&earlier)),
            }
            ours.start_run_file(&ours.identity)?.commit()?;
        }
        ours.privacy.restrict(&folder.join(RUN));
        Ok(ours)
    }

    fn held_by_another(&self, other: &Value) -> Error {
        let advice = match further_models(&self.identity, other) {
            Some(models) => {
                format!("to keep those of {models}, name those models too. Otherwise ")
            }
            None => String::new(),
        };
        Error::Request(format!(
            "{} holds another run's results; {advice}choose another --out, or add --overwrite",
            self.folder.display()
        ))
    }

    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Checkpoint::open(&self.folder.join("checkpoint"), &self.privacy)
    }

    /// Writes the results, and records in `run.json` which workers computed them. If the checkpoint
    /// already had every block, the earlier record of workers is kept.
    pub fn finish(
        self,
        report: &Report,
        coordinator: &Coordinator,
        started: Instant,
        monitor: &Monitor,
    ) -> Result<()> {
        let earlier = read_run_file(&self.folder);
        if !is_same_run(&earlier, &self.identity) {
            return Err(self.held_by_another(&earlier));
        }
        match &self.plan_file {
            Some(text) => {
                write(&self.folder.join(PLAN), text.as_bytes(), &self.privacy)?.commit()?
            }
            None => self.privacy.restrict(&self.folder.join(PLAN)),
        }
        ReportFolder(&self.folder).write_results(report, &self.privacy)?;
        if coordinator.task_count() > 0 || earlier["workers"].is_null() {
            let mut run = self.identity.clone();
            run["tasks"] = coordinator.task_count().into();
            run["wall_seconds"] = rounded(started.elapsed().as_secs_f64());
            run["cpu_seconds"] = rounded(cpu_seconds());
            run["workers"] = coordinator.records().into_iter().map(describe_worker).collect();
            self.start_run_file(&run)?.commit()?;
        }
        coordinator.tidy();
        ReportFolder(&self.folder).write_views(&report.files(), &self.privacy, monitor)
    }

    fn start_run_file(&self, run: &Value) -> Result<WholeFile> {
        write(&self.folder.join(RUN), format!("{run:#}\n").as_bytes(), &self.privacy)
    }
}

/// The contents of a folder's `run.json`, or null if it is missing or damaged.
fn read_run_file(folder: &Path) -> Value {
    serde_json::from_slice(&fs::read(folder.join(RUN)).unwrap_or_default()).unwrap_or_default()
}

fn describe_worker(record: WorkerRecord) -> Value {
    let WorkerRecord { name, backend, threads, tasks, cpu_seconds, bytes_in, bytes_out } = record;
    json!({
        "name": name,
        "backend": backend,
        "threads": threads,
        "tasks": tasks,
        "cpu_seconds": rounded(cpu_seconds),
        "bytes_in": bytes_in,
        "bytes_out": bytes_out,
    })
}

fn rounded(seconds: f64) -> Value {
    ((seconds * 1e3).round() / 1e3).into()
}
