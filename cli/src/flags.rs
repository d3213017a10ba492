//! The command line, and how it fills the engine's commands.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use raisweep_engine::{Data, Demo, Output, Plan, Rebuild, Result, Sweep};

use crate::cluster_flags::{ClusterFlags, SplitFlags, WorkerFlags};
use crate::file_flags::{ImportFlags, InspectFlags, PruneFlags, ReadFlags};
use crate::list_flags::{ExplainFlags, RecommendFlags};
use crate::plan_flags::{CutFlags, MethodFlags, NeighbourFlags, SocialFlags, apply};
use crate::survey_flags::{SURVEY_HELP, SurveyCommand};

const HELP: &str = "\
Examples:
  raisweep demo                        See a sweep find a planted pause
  raisweep sweep ratings.csv           Test the paper's ten intervals on your data
  raisweep inspect ratings.csv         See how the file is read, and what is in it
  raisweep help sweep                  More examples

Exit codes:
  0 done, whatever the verdict    1 a file or the cluster failed
  2 the command line is wrong     130 interrupted";

const SWEEP_HELP: &str = "\
Grids (without any cut, it is --rai paper):
  paper             365, 182.5, 90, 60, 30, 15, 10, 7, 5 and 3 days
  60d,12h,1y        a list; the units are s, min, h, d, w, mo and y, and a bare number is days
  1d..365d:1d       a range with a step
  log:1h..2y:200    200 intervals, evenly spaced on a log scale

Examples:
  raisweep sweep ratings.csv
  raisweep sweep ratings.csv --rai log:1h..2y:50 --k all,20 --out results
  raisweep sweep ratings.csv --rai paper --keep-last 10,20,50 --max-age 1y,2y --controls
  raisweep sweep ratings.csv --rai 1d..1000d:1d --validate --holdout last:3
  raisweep sweep films=ml/ratings.csv games=games.store --json
  raisweep sweep ratings.csv --rai 60d --predictions predictions.csv
  raisweep sweep ratings.csv --social messages.csv --categories movies.csv

With --out, the same command resumes an interrupted sweep. For clusters, see `raisweep help worker`.

Environment:
  RAISWEEP_SIMD=portable|avx2|avx512 forces a kernel. All give the same results.";

const REPORT_HELP: &str = "\
Examples:
  raisweep sweep ratings.csv --out paper && raisweep report paper
  raisweep sweep ratings.csv --holdout last:3 --out three && raisweep report paper three
  raisweep report paper three --out both";

const RECOMMEND_HELP: &str = "\
Give at most one cut, with one value. Without any, the full history is used.

Examples:
  raisweep recommend ratings.csv --user u42 --items movies.csv
  raisweep recommend ratings.csv --all --rai 60d --k 20 --out lists.csv
  raisweep recommend ratings.csv --user u42 u7 --social messages.csv --categories movies.csv --per-category";

const EXPLAIN_HELP: &str = "\
With the flags of `raisweep recommend`, it gives the same prediction.

Examples:
  raisweep explain ratings.csv --user u42 --rai 60d
  raisweep explain ratings.csv --user u42 --item 31 --rai 60d --k 20
  raisweep explain ratings.csv --user u42 --item 31 --social messages.csv --json";

const IMPORT_HELP: &str = "\
Examples:
  raisweep import ratings.csv --out films.store
  raisweep import 2023.csv 2024.csv --out both.store
  raisweep sweep films.store";

const INSPECT_HELP: &str = "\
Examples:
  raisweep inspect ratings.csv
  raisweep inspect ratings.csv --rai 1y,90d,1d --json
  raisweep inspect ratings.csv --columns user=1,item=2,rating=3,time=4 --time-unit s";

const PRUNE_HELP: &str = "\
Give one cut, with one value.

Examples:
  raisweep prune ratings.csv --rai 60d --out recent.csv
  raisweep prune ratings.csv --rai 1y --out recent.parquet --dropped old.csv.gz
  raisweep prune ratings.csv --max-age 2y --keep-at-least 20 --out recent.csv
  raisweep prune ratings.csv --rai 60d --min-ratings 10 --dry-run --json";

const WORKER_HELP: &str = "\
Example, with a folder that all machines share:
  on one machine:  raisweep sweep films.store --out run --listen :0 --join-file run/join
  on the others:   raisweep worker --join run/join

Workers may start first, and may come and go. They exit with 0 when the sweep is done.";

const DEMO_HELP: &str = "\
Examples:
  raisweep demo
  raisweep demo --no-drift
  raisweep demo --social
  raisweep demo --out demo && raisweep sweep demo/synthetic.csv --rai 40d..80d:5d";

/// Do predictions get better if each user's ratings from before their last long pause are dropped?
#[derive(Debug, Parser)]
#[command(name = "raisweep", bin_name = "raisweep", version, after_help = HELP, max_term_width = 100)]
pub struct Flags {
    #[command(subcommand)]
    pub command: Command,
    /// Print only results and errors
    #[arg(long, short, global = true, display_order = 100)]
    pub quiet: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Sweep synthetic ratings with drift planted at a known pause
    #[command(after_help = DEMO_HELP)]
    Demo(DemoFlags),
    /// Hide each user's last rating, and predict it after pruning at each interval of a grid
    #[command(after_help = SWEEP_HELP)]
    Sweep(Box<SweepFlags>),
    /// Make a finished sweep's report again, or one report of several sweeps
    #[command(after_help = REPORT_HELP)]
    Report(ReportFlags),
    /// List each user's highest predictions, from neighbours or from influencers
    #[command(after_help = RECOMMEND_HELP)]
    Recommend(Box<RecommendFlags>),
    /// Show a user's history with its cut, and how a prediction adds up
    #[command(after_help = EXPLAIN_HELP)]
    Explain(Box<ExplainFlags>),
    /// Ask people which variant's lists they like best, in a blind survey
    #[command(subcommand, after_help = SURVEY_HELP)]
    Survey(SurveyCommand),
    /// Show how a file is read, what is in it, and how much each interval would remove
    #[command(after_help = INSPECT_HELP)]
    Inspect(InspectFlags),
    /// Drop each user's ratings from before their last long pause, and write the rest
    #[command(after_help = PRUNE_HELP)]
    Prune(PruneFlags),
    /// Convert ratings files once, to a column store that opens at once
    #[command(after_help = IMPORT_HELP)]
    Import(ImportFlags),
    /// Run tasks for a sweep or recommend that was started with --listen
    #[command(after_help = WORKER_HELP)]
    Worker(WorkerFlags),
    /// Print a script that completes raisweep's commands and flags in a shell
    #[command(after_help = "Example:\n  source <(raisweep completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the man pages
    #[command(after_help = "Example:\n  raisweep man --out ~/.local/share/man/man1")]
    Man {
        /// Their folder. Earlier pages there are replaced
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

#[derive(Debug, Args)]
pub struct DemoFlags {
    /// Show the social recommender: a sweep, a list, its explanation and a simulated survey
    #[arg(long)]
    pub social: bool,
    /// Keep every user's tastes the same throughout
    #[arg(long)]
    no_drift: bool,
    /// Generate other ratings
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    pub output: OutputFlags,
}

impl DemoFlags {
    pub fn into_demo(self) -> Demo {
        Demo {
            drift: !self.no_drift,
            seed: self.seed,
            output: self.output.into_output(Output::default()),
        }
    }
}

#[derive(Debug, Args)]
pub struct SweepFlags {
    /// A ratings file, folder or store, or - for standard input. NAME=PATH names the dataset
    #[arg(required_unless_present = "plan")]
    data: Vec<PathBuf>,
    /// Take the datasets and options from this TOML file, whose keys are these flags. Flags and DATA override it
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Show the settings, the tasks and an estimate of the time, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    cuts: CutFlags,
    #[command(flatten)]
    method: MethodFlags,
    #[command(flatten)]
    neighbours: NeighbourFlags,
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
        let mut sweep = match &self.plan {
            Some(path) => Sweep::from_plan_file(path)?,
            None => Sweep::new(Vec::new(), Plan::default()),
        };
        if !self.data.is_empty() {
            sweep.data = self.data.iter().map(|argument| Data::from_argument(argument)).collect();
        }
        let given = [
            self.cuts.given(),
            self.method.given(),
            self.neighbours.given(),
            self.social.given(),
            self.reading.given(),
        ]
        .concat();
        apply(given, |key, text| sweep.set(key, text))?;
        sweep.resources.shards = self.split.shards.unwrap_or(sweep.resources.shards);
        Ok(Sweep {
            resources: self.cluster.into_resources(sweep.resources),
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
    /// Replace a report.html, report.json or results.csv that raisweep didn't write
    #[arg(long)]
    overwrite: bool,
}

impl ReportFlags {
    pub fn into_rebuild(self) -> Rebuild {
        Rebuild { runs: self.runs, out: self.out, overwrite: self.overwrite }
    }
}

#[derive(Debug, Args)]
pub struct OutputFlags {
    /// Write results.csv, report.html, the plan and a checkpoint to this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Write every prediction to this .csv or .parquet file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    predictions: Option<PathBuf>,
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
            overwrite: self.overwrite,
        }
    }
}

pub fn count(text: &str) -> Result<NonZeroU32, String> {
    text.parse().map_err(|_| format!("write a whole number from 1 to {}", u32::MAX))
}
