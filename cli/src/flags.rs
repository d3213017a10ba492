//! The command line, and how it fills the engine's commands.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use raisweep_engine::{Bounds, Data, Demo, Grid, K, Output, Plan, Scope, Sweep, Tolerance};

use crate::cluster_flags::{ClusterFlags, WorkerFlags};
use crate::file_flags::{ImportFlags, InspectFlags, PruneFlags, ReadFlags};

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
Grids:
  paper             365, 182.5, 90, 60, 30, 15, 10, 7, 5 and 3 days
  60d,12h,1y        a list; the units are s, min, h, d, w, mo and y, and a bare number is days
  1d..365d:1d       a range with a step
  log:1h..2y:200    200 intervals, evenly spaced on a log scale

Examples:
  raisweep sweep ratings.csv
  raisweep sweep ratings.csv --rai log:1h..2y:50 --k all,20 --out results
  raisweep sweep films=ml/ratings.csv games=games.store --json
  raisweep sweep ratings.csv --rai 60d --predictions predictions.csv

With --out, the same command resumes an interrupted sweep. For clusters, see `raisweep help worker`.

Environment:
  RAISWEEP_SIMD=portable|avx2|avx512 forces a kernel. All give the same results.";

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
Examples:
  raisweep prune ratings.csv --rai 60d --out recent.csv
  raisweep prune ratings.csv --rai 1y --out recent.parquet --dropped old.csv.gz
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
  raisweep demo --out demo && raisweep sweep demo/synthetic.csv --rai 40d..80d:5d";

/// Do predictions get better if each user's ratings from before their last long pause are dropped?
#[derive(Debug, Parser)]
#[command(name = "raisweep", version, after_help = HELP, max_term_width = 100)]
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
    /// Show how a file is read, what is in it, and how much each interval would remove
    #[command(after_help = INSPECT_HELP)]
    Inspect(InspectFlags),
    /// Drop each user's ratings from before their last long pause, and write the rest
    #[command(after_help = PRUNE_HELP)]
    Prune(PruneFlags),
    /// Convert ratings files once, to a column store that opens at once
    #[command(after_help = IMPORT_HELP)]
    Import(ImportFlags),
    /// Run tasks for a sweep that was started with --listen
    #[command(after_help = WORKER_HELP)]
    Worker(WorkerFlags),
}

#[derive(Debug, Args)]
pub struct DemoFlags {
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
        Demo { drift: !self.no_drift, seed: self.seed, output: self.output.into_output() }
    }
}

#[derive(Debug, Args)]
pub struct SweepFlags {
    /// A ratings file, folder or store, or - for standard input. NAME=PATH names the dataset
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The intervals to try; see "Grids" below
    #[arg(long, value_name = "GRID", default_value = "paper", allow_hyphen_values = true)]
    rai: Grid,
    /// How many neighbours make a prediction; a list sweeps each
    #[arg(long, value_name = "all|N,...", value_delimiter = ',', default_values_t = Plan::default().ks, allow_negative_numbers = true)]
    k: Vec<K>,
    /// Choose the best k among the item's raters, or among all users
    #[arg(long, alias = "neighbors", value_name = "raters|global", default_value_t = Plan::default().scope)]
    neighbours: Scope,
    /// Leave out users with fewer ratings
    #[arg(long, value_name = "N", value_parser = count, default_value_t = Plan::default().min_ratings)]
    min_ratings: NonZeroU32,
    /// A neighbour shares at least this many items
    #[arg(long, value_name = "N", value_parser = count, default_value_t = Plan::default().min_overlap)]
    min_overlap: NonZeroU32,
    /// Clip predictions to this range [default: the lowest and highest rating]
    #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true)]
    scale: Option<Bounds>,
    /// The largest rise in MAE that is harmless, in rating points or as a share of the full history's
    #[arg(long, value_name = "X|X%", default_value_t = Plan::default().tolerance)]
    tolerance: Tolerance,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten)]
    pub cluster: ClusterFlags,
}

impl SweepFlags {
    pub fn into_sweep(self) -> Sweep {
        let Self { min_ratings, min_overlap, scale, tolerance, .. } = self;
        let (grid, ks, scope) = (self.rai, self.k, self.neighbours);
        Sweep {
            data: self.data.iter().map(|argument| Data::from_argument(argument)).collect(),
            options: self.reading.into_options(),
            plan: Plan { grid, ks, scope, min_ratings, min_overlap, scale, tolerance },
            resources: self.cluster.into_resources(),
            output: self.output.into_output(),
        }
    }
}

#[derive(Debug, Args)]
pub struct OutputFlags {
    /// Write results.csv, run.json and a checkpoint to this folder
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
    fn into_output(self) -> Output {
        Output { folder: self.out, predictions: self.predictions, overwrite: self.overwrite }
    }
}

pub fn count(text: &str) -> Result<NonZeroU32, String> {
    text.parse().map_err(|_| format!("write a whole number from 1 to {}", u32::MAX))
}
