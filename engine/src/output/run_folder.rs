//! A sweep's `--out`: its report, its checkpoint, and `run.json`, which says whose they are.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use raisweep_common::{Error, Monitor, Result};
use raisweep_coordinator::{Checkpoint, Coordinator, Record};
use raisweep_files::{Privacy, WholeFile};
use raisweep_report::Report;
use raisweep_worker::cpu_seconds;
use serde_json::{Value, json};

use crate::commands::sweep::{Loaded, plan_file};
use crate::output::report_folder::ReportFolder;
use crate::output::{Destination, starts_with, write};
use crate::{Data, Sweep};

const PLAN: &str = "plan.toml";
const RUN: &str = "run.json";

/// A folder that belongs to one plan on one set of data.
pub(crate) struct RunFolder {
    folder: PathBuf,
    /// The part of `run.json` that is known at the start.
    claim: Value,
    plan_file: String,
    privacy: Privacy,
}

impl RunFolder {
    /// The files that a sweep writes in this folder.
    pub fn files(folder: &Path) -> [Destination; 5] {
        let report = ReportFolder(folder);
        let is_our_plan = starts_with(&folder.join(PLAN), plan_file::HEADING.as_bytes());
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

    /// Takes the folder for this sweep of datasets with these contents. Several processes may do so
    /// at once, for the same sweep.
    pub fn claim(
        folder: &Path,
        sweep: &Sweep,
        datasets: &[Loaded],
        privacy: Privacy,
    ) -> Result<Self> {
        privacy.make_folder(folder)?;
        let mut ours = Self {
            folder: folder.into(),
            claim: describe(sweep, datasets),
            plan_file: sweep.to_plan_file(),
            privacy,
        };
        let report = ReportFolder(folder);
        if !report.results().exists() && !report.stored().exists() && !Self::is_at(folder) {
            ours.start_run_file(&ours.claim)?.commit_unless_present()?;
        }
        if sweep.output.overwrite && ours.earlier().is_err() {
            report.clear(&mut ours.privacy)?;
            ours.start_run_file(&ours.claim)?.commit()?;
        }
        ours.earlier()?;
        ours.privacy.restrict(&folder.join(RUN));
        Ok(ours)
    }

    /// `run.json`, if it is this sweep's.
    fn earlier(&self) -> Result<Value> {
        let text = fs::read(self.folder.join(RUN)).unwrap_or_default();
        let is_ours =
            |run: &Value| ["plan", "datasets"].iter().all(|key| run[key] == self.claim[key]);
        serde_json::from_slice(&text).ok().filter(is_ours).ok_or_else(|| {
            Error::Request(format!(
                "{} holds another run's results; choose another --out, or add --overwrite",
                self.folder.display()
            ))
        })
    }

    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Checkpoint::open(&self.folder.join("checkpoint"), &self.privacy)
    }

    /// Writes the results, and who computed them. If nobody had to, the earlier record stays.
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
            let mut run = self.claim.clone();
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

fn describe(sweep: &Sweep, datasets: &[Loaded]) -> Value {
    let dataset = |(data, of): (&Data, &Loaded)| {
        let mut dataset = json!({ "name": data.name, "hash": of.hash });
        if let Some(social) = &of.social {
            dataset["social_hash"] = json!(social.hash);
        }
        dataset
    };
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "plan": sweep.plan,
        "datasets": sweep.data.iter().zip(datasets).map(dataset).collect::<Value>(),
    })
}

fn describe_worker(record: Record) -> Value {
    let Record { name, backend, threads, tasks, cpu_seconds, bytes_in, bytes_out } = record;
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
