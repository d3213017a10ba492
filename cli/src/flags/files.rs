//! The commands that only read and write files: `import`, `inspect` and `prune`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use raisweep_engine::{AsOf, Grid, Import, Inspect, Kind, Plan, Prune, RemovalLimit, Result};

use super::counts::{ThreadsFlag, count};
use super::declared::{CutFlags, ReadFlags, apply};

#[derive(Debug, Args)]
pub struct ImportFlags {
    /// Ratings files or folders, or - for standard input, which together make one dataset
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The store to write. An earlier store there is replaced
    #[arg(long, value_name = "STORE")]
    out: PathBuf,
    /// Replace a file that isn't a store
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    reading: ReadFlags,
}

impl ImportFlags {
    pub fn into_import(self) -> Result<Import> {
        let Self { files, out, overwrite, threads, reading } = self;
        let options = reading.into_options()?;
        Ok(Import {
            files,
            frame: None,
            options,
            out,
            overwrite,
            may_drop_ratings: false,
            threads: threads.count,
        })
    }
}

#[derive(Debug, Args)]
pub struct InspectFlags {
    /// A ratings file, folder or store, or - for standard input
    data: PathBuf,
    /// The intervals to show, written as for `sweep`
    #[arg(long, value_name = "GRID", default_value = "paper", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| Grid::parse(Kind::Rai, text))]
    rai: Grid,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    reading: ReadFlags,
}

impl InspectFlags {
    pub fn into_inspect(self) -> Result<Inspect> {
        let Self { data, rai, threads, reading, .. } = self;
        Ok(Inspect { data: reading.into_data(&data)?, grid: rai, threads: threads.count })
    }
}

#[derive(Debug, Args)]
pub struct PruneFlags {
    /// A ratings file, folder or store, or - for standard input
    data: PathBuf,
    /// Write the surviving rows here: as they were given, or converted if this is another of .csv,
    /// .tsv and .parquet. With -, they go to standard output, and the report to standard error
    #[arg(long, value_name = "FILE", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Write the other rows here
    #[arg(long, value_name = "FILE")]
    dropped: Option<PathBuf>,
    /// Replace existing files
    #[arg(long)]
    overwrite: bool,
    /// With --max-age, count ages from this time. `eligible` is the newest row of the users who
    /// have --min-ratings, as in a sweep [default: the newest row's]
    #[arg(long, value_name = "DATE|now|eligible", overrides_with = "as_of")]
    as_of: Option<AsOf>,
    /// Write nothing, and fail, if more than this share of the rows would be dropped
    #[arg(long, value_name = "X%")]
    max_removed: Option<RemovalLimit>,
    /// Leave the histories of users with fewer ratings whole
    #[arg(long, value_name = "N", value_parser = count, default_value = "1")]
    min_ratings: NonZeroU32,
    /// Report what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    cuts: CutFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl PruneFlags {
    pub fn into_prune(self) -> Result<Prune> {
        let (data, mut plan) = (self.reading.into_data(&self.data)?, Plan::default());
        apply(self.cuts.given, |key, text| plan.set(key, text))?;
        Ok(Prune {
            data,
            cuts: plan.cuts,
            keep_at_least: plan.keep_at_least,
            min_ratings: self.min_ratings,
            as_of: self.as_of,
            max_removed: self.max_removed,
            out: self.out,
            dropped: self.dropped,
            overwrite: self.overwrite,
            dry_run: self.dry_run,
            threads: self.threads.count,
        })
    }
}
