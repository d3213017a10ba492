//! A sweep's `--out`: its results, its checkpoint, and `run.json`, which says whose they are.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use raisweep_common::store::ContentHash;
use raisweep_common::{Error, Plan, Result, WholeFile};
use raisweep_coordinator::{Checkpoint, Coordinator, Record};
use raisweep_proto::wire;
use raisweep_report::Report;
use raisweep_worker::cpu_seconds;
use serde_json::{Value, json};

const RESULTS: &str = "results.csv";
const RUN: &str = "run.json";

/// A folder that belongs to one plan on one set of data.
pub(crate) struct RunFolder {
    folder: PathBuf,
    /// The part of `run.json` that is known at the start.
    claim: Value,
}

impl RunFolder {
    /// The files that a sweep writes in this folder.
    pub fn files(folder: &Path) -> [PathBuf; 2] {
        [RESULTS, RUN].map(|name| folder.join(name))
    }

    /// Takes the folder for this plan on datasets of these names and contents. Several processes
    /// may do so at once, for the same sweep.
    pub fn claim(
        folder: &Path,
        plan: &Plan,
        datasets: &[(&str, ContentHash)],
        overwrite: bool,
    ) -> Result<Self> {
        let ours = Self { folder: folder.into(), claim: describe(plan, datasets) };
        let [results, run] = Self::files(folder);
        fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
        if !results.exists() && !run.exists() {
            ours.start_run_file(&ours.claim)?.commit_unless_present()?;
        }
        if overwrite && ours.earlier().is_err() {
            match fs::remove_file(&results) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Error::io("replace", &results)(error));
                }
                _ => ours.start_run_file(&ours.claim)?.commit()?,
            }
        }
        ours.earlier()?;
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
        Checkpoint::open(&self.folder.join("checkpoint"))
    }

    /// Writes the results, and who computed them. If nobody had to, the earlier record stays.
    pub fn finish(
        self,
        report: &Report,
        coordinator: &Coordinator,
        started: Instant,
    ) -> Result<()> {
        let earlier = self.earlier()?;
        let mut results = WholeFile::create(&self.folder.join(RESULTS))?;
        results.append(&report.to_csv())?;
        results.commit()?;
        if coordinator.task_count() > 0 || earlier["workers"].is_null() {
            let mut run = self.claim.clone();
            run["tasks"] = coordinator.task_count().into();
            run["wall_seconds"] = rounded(started.elapsed().as_secs_f64());
            run["cpu_seconds"] = rounded(cpu_seconds());
            run["workers"] = coordinator.records().into_iter().map(describe_worker).collect();
            self.start_run_file(&run)?.commit()?;
        }
        coordinator.tidy();
        WholeFile::tidy_beside(&self.folder.join(RUN));
        Ok(())
    }

    fn start_run_file(&self, run: &Value) -> Result<WholeFile> {
        let mut file = WholeFile::create(&self.folder.join(RUN))?;
        file.append(format!("{run:#}\n").as_bytes())?;
        Ok(file)
    }
}

fn describe(plan: &Plan, datasets: &[(&str, ContentHash)]) -> Value {
    let wire::Plan { grid, ks, scope, min_ratings, min_overlap, scale, tolerance } = plan.into();
    let dataset =
        |(name, hash): &(&str, ContentHash)| json!({ "name": name, "hash": hash.to_string() });
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "plan": {
            "rai": grid,
            "k": ks,
            "neighbours": scope,
            "min_ratings": min_ratings,
            "min_overlap": min_overlap,
            "scale": scale,
            "tolerance": tolerance,
        },
        "datasets": datasets.iter().map(dataset).collect::<Value>(),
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
