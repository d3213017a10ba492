//! The commands that give a sweep's report: `demo`, `sweep` and `report`.

use std::path::PathBuf;

use clap::Args;
use raisweep_engine::{Data, Demo, Output, Plan, Rebuild, Result, Sweep};

use super::cluster::{ClusterFlags, SplitFlags};
use super::declared::{
    CutFlags, PredictionFlags, RankingFlags, ReadFlags, SocialFlags, TestFlags, apply,
};

#[derive(Debug, Args)]
pub struct DemoFlags {
    /// Show the social recommender: a sweep, a list, its explanation and a simulated survey
    #[arg(long)]
    pub social: bool,
    /// Generate a log without ratings, on which only the ranking test runs
    #[arg(long, conflicts_with = "social")]
    log: bool,
    /// Keep every user's interests and tastes the same throughout
    #[arg(long)]
    no_drift: bool,
    /// Generate other data
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    pub output: OutputFlags,
}

impl DemoFlags {
    pub fn into_demo(self) -> Demo {
        Demo {
            drift: !self.no_drift,
            log: self.log,
            seed: self.seed,
            output: self.output.into_output(Output::default()),
        }
    }
}

#[derive(Debug, Args)]
pub struct SweepFlags {
    /// Ratings or a log: a file, folder or store, or - for standard input. NAME=PATH names the dataset
    #[arg(required_unless_present = "plan")]
    data: Vec<PathBuf>,
    /// Take the datasets and options from this TOML file, whose keys are these flags. Flags and
    /// DATA override it
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Show the settings, the tasks and estimates of time and memory, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    cuts: CutFlags,
    #[command(flatten)]
    test: TestFlags,
    #[command(flatten)]
    ranking: RankingFlags,
    #[command(flatten)]
    prediction: PredictionFlags,
    #[command(flatten)]
    social: SocialFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    pub split: SplitFlags,
}

impl SweepFlags {
    pub fn into_sweep(self) -> Result<Sweep> {
        let data = self.data.iter().map(|argument| Data::from_argument(argument)).collect();
        let mut sweep = match &self.plan {
            Some(path) => Sweep::from_plan_file_for(path, data)?,
            None => Sweep::new(data, Plan::default()),
        };
        let given = [
            self.cuts.given,
            self.test.given,
            self.ranking.given,
            self.prediction.given,
            self.social.given,
            self.reading.given,
        ]
        .concat();
        apply(given, |key, text| sweep.set(key, text))?;
        Ok(Sweep {
            resources: self.cluster.into_resources(self.split, sweep.resources),
            output: self.output.into_output(sweep.output),
            ..sweep
        })
    }
}

#[derive(Debug, Args)]
pub struct ReportFlags {
    /// The --out folder of a sweep
    #[arg(required = true, value_name = "DIR")]
    runs: Vec<PathBuf>,
    /// Write the report to this folder. For one sweep, the default is its own
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the results and verdicts as JSON, in place of the tables
    #[arg(long)]
    pub json: bool,
    /// Replace a report.html, report.json, results.csv or ranking.csv that raisweep didn't write
    #[arg(long)]
    overwrite: bool,
}

impl ReportFlags {
    pub fn into_rebuild(self) -> Rebuild {
        Rebuild { runs: self.runs, out: self.out, overwrite: self.overwrite, sources: Vec::new() }
    }
}

#[derive(Debug, Args)]
pub struct OutputFlags {
    /// Write results.csv, ranking.csv, report.html, the plan and a checkpoint to this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Write every prediction of the rating test to this .csv or .parquet file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    predictions: Option<PathBuf>,
    /// Write the scores of every list of the ranking test to this .csv or .parquet file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    ranking_cases: Option<PathBuf>,
    /// Print the results and verdicts as JSON, in place of the table
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Replace another run's results
    #[arg(long, help_heading = "Output")]
    overwrite: bool,
}

impl OutputFlags {
    /// `planned` gives what no flag does.
    fn into_output(self, planned: Output) -> Output {
        Output {
            folder: self.out.or(planned.folder),
            predictions: self.predictions.or(planned.predictions),
            ranking_cases: self.ranking_cases.or(planned.ranking_cases),
            overwrite: self.overwrite,
        }
    }
}
