//! The command line, and how it fills the engine's commands.

mod cluster;
mod counts;
mod declared;
mod files;
mod help;
mod lists;
mod survey;
mod sweep;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use self::cluster::WorkerFlags;
pub use self::files::PruneFlags;
use self::files::{ImportFlags, InspectFlags};
use self::lists::ExplainFlags;
pub use self::lists::RecommendFlags;
pub use self::survey::SurveyCommand;
pub use self::sweep::SweepFlags;
use self::sweep::{DemoFlags, ReportFlags};

/// Do recommendations get better if each user's history before their last long pause is dropped?
#[derive(Debug, Parser)]
#[command(name = "raisweep", bin_name = "raisweep", version)]
#[command(after_help = help::RAISWEEP, max_term_width = 100)]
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
    #[command(after_help = help::DEMO)]
    Demo(DemoFlags),
    /// Test predicted ratings and ranked lists after pruning at each interval of a grid
    #[command(after_help = help::SWEEP)]
    Sweep(Box<SweepFlags>),
    /// Make a finished sweep's report again, or one report of several sweeps
    #[command(after_help = help::REPORT)]
    Report(ReportFlags),
    /// List the items that each user is likeliest to want next
    #[command(after_help = help::RECOMMEND)]
    Recommend(Box<RecommendFlags>),
    /// Show a user's history with its cut, and how an item's score adds up
    #[command(after_help = help::EXPLAIN)]
    Explain(Box<ExplainFlags>),
    /// Ask people which variant's lists they like best, in a blind survey
    #[command(subcommand, after_help = help::SURVEY)]
    Survey(SurveyCommand),
    /// Show how a file is read, what is in it, and how much each interval would remove
    #[command(after_help = help::INSPECT)]
    Inspect(InspectFlags),
    /// Drop each user's ratings or events from before their last long pause, and write the rest
    #[command(after_help = help::PRUNE)]
    Prune(Box<PruneFlags>),
    /// Convert ratings or a log once, to a column store that opens at once
    #[command(after_help = help::IMPORT)]
    Import(ImportFlags),
    /// Run tasks for a sweep or recommend that was started with --listen
    #[command(after_help = help::WORKER)]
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
