//! A sweep's `--out` folder: the report, the checkpoint, and `run.json`, which says which plan and
//! data they belong to.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Plan, Result};
use raisweep_coordinator::{Checkpoint, Coordinator, WorkerRecord};
use raisweep_files::{Privacy, WholeFile};
use raisweep_report::Report;
use raisweep_worker::cpu_seconds;
use serde_json::{Value, json};

use super::destination::Destination;
use super::file_ops::{starts_with, write};
use super::report_folder::ReportFolder;

/// The first line of a `plan.toml` that a sweep wrote.
pub(crate) const PLAN_HEADING: &str = "# To repeat this sweep: raisweep sweep --plan plan.toml\n";
const PLAN: &str = "plan.toml";
const RUN: &str = "run.json";

/// A folder that belongs to one plan on one set of data.
pub(crate) struct RunFolder {
    folder: PathBuf,
    /// The part of `run.json` that is known at the start.
    identity: Value,
    plan_file: String,
    privacy: Privacy,
}

impl RunFolder {
    /// The files that a sweep writes in this folder.
    pub fn files(folder: &Path) -> [Destination; 5] {
        let report = ReportFolder(folder);
        let is_our_plan = starts_with(&folder.join(PLAN), PLAN_HEADING.as_bytes());
        [
            Destination::in_out(report.results(), true),
            Destination::in_out(folder.join(RUN), true),
            Destination::in_out(folder.join(PLAN), is_our_plan),
            Destination::in_out(report.stored(), report.has_stored()),
            report.page_destination(),
        ]
    }

    /// Whether a sweep has taken this folder.
    pub fn is_at(folder: &Path) -> bool {
        folder.join(RUN).exists()
    }

    /// Whether the sweep that has taken this folder has exactly this plan.
    pub fn has_plan(folder: &Path, plan: &Plan) -> bool {
        let text = fs::read(folder.join(RUN)).unwrap_or_default();
        serde_json::from_slice::<Value>(&text).is_ok_and(|run| run["plan"] == json!(plan))
    }

    /// Takes the folder for the sweep whose `plan` and `datasets` are in `identity`. A folder that
    /// holds another sweep is cleared if `overwrite` is set, and refused otherwise. Several
    /// processes of one sweep may claim the folder at once. `stores` has each dataset's store.
    pub fn claim(
        folder: &Path,
        identity: Value,
        stores: &[&Store],
        plan_file: String,
        overwrite: bool,
        privacy: Privacy,
    ) -> Result<Self> {
        privacy.make_folder(folder)?;
        let mut ours = Self { folder: folder.into(), identity, plan_file, privacy };
        let report = ReportFolder(folder);
        if !report.results().exists() && !report.stored().exists() && !Self::is_at(folder) {
            ours.start_run_file(&ours.identity)?.commit_unless_present()?;
        }
        if ours.earlier().is_err() {
            ours.update_version_1_hashes(stores)?;
        }
        if overwrite && ours.earlier().is_err() {
            report.clear(&mut ours.privacy)?;
            ours.start_run_file(&ours.identity)?.commit()?;
        }
        ours.earlier()?;
        ours.privacy.restrict(&folder.join(RUN));
        Ok(ours)
    }

    /// Renames the datasets in a `run.json` that is this sweep's, but names them by the hashes that
    /// version 1 of the store's format gave them.
    fn update_version_1_hashes(&self, stores: &[&Store]) -> Result<()> {
        let mut run = self.read_run_file();
        for (at, store) in stores.iter().enumerate() {
            let ours = &self.identity["datasets"][at]["hash"];
            if let Some(hash) = run.pointer_mut(&format!("/datasets/{at}/hash"))
                && hash != ours
                && *hash == store.version_1_hash()?.to_string()
            {
                *hash = ours.clone();
            }
        }
        if self.is_ours(&run) { self.start_run_file(&run)?.commit() } else { Ok(()) }
    }

    /// The contents of `run.json`, or null if it is missing or damaged.
    fn read_run_file(&self) -> Value {
        let text = fs::read(self.folder.join(RUN)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    fn is_ours(&self, run: &Value) -> bool {
        ["plan", "datasets"].iter().all(|key| run[key] == self.identity[key])
    }

    /// Reads `run.json`. Fails if it is missing, or belongs to another sweep.
    fn earlier(&self) -> Result<Value> {
        Some(self.read_run_file()).filter(|run| self.is_ours(run)).ok_or_else(|| {
            Error::Request(format!(
                "{} holds another run's results; choose another --out, or add --overwrite",
                self.folder.display()
            ))
        })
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
        let earlier = self.earlier()?;
        write(&self.folder.join(PLAN), self.plan_file.as_bytes(), &self.privacy)?.commit()?;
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
