//! The flags that say how to read a file, and the commands that only read and write files.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use clap::Args;
use raisweep_engine::{Data, Grid, Import, Inspect, Kind, Plan, Prune, ReadOptions, Result};

use crate::flags::count;
use crate::plan_flags::{CutFlags, Given, apply, switch};

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading (most files need none of these)")]
pub struct ReadFlags {
    /// The columns, by name or by position from 1. Any that are left out are found as usual
    #[arg(long, value_name = "user=A,item=B,rating=C,time=D")]
    columns: Option<String>,
    /// The unit of times that count from 1970
    #[arg(long, value_name = "s|ms|us|ns|d", conflicts_with = "time_format")]
    time_unit: Option<String>,
    /// The strftime format of the times, such as '%d/%m/%Y %H:%M'
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// Go on past bad rows, and report them
    #[arg(long)]
    skip_bad_rows: bool,
}

impl ReadFlags {
    pub fn given(self) -> Given {
        let values = [self.columns, self.time_unit, self.time_format, switch(self.skip_bad_rows)];
        ReadOptions::KEYS.into_iter().zip(values).collect()
    }

    fn into_options(self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        apply(self.given(), |key, text| options.set(key, text)).map(|()| options)
    }

    fn into_data(self, argument: &Path) -> Result<Data> {
        Ok(Data { options: self.into_options()?, ..Data::from_argument(argument) })
    }
}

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
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    threads: Option<NonZeroU32>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl ImportFlags {
    pub fn into_import(self) -> Result<Import> {
        let Self { files, out, overwrite, threads, reading } = self;
        Ok(Import { files, frame: None, options: reading.into_options()?, out, overwrite, threads })
    }
}

#[derive(Debug, Args)]
pub struct InspectFlags {
    /// A ratings file, folder or store, or - for standard input
    data: PathBuf,
    /// The intervals to show, written as for `sweep`
    #[arg(long, value_name = "GRID", default_value = "paper", value_parser = |text: &str| Grid::parse(Kind::Rai, text), allow_hyphen_values = true)]
    rai: Grid,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    threads: Option<NonZeroU32>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl InspectFlags {
    pub fn into_inspect(self) -> Result<Inspect> {
        let Self { data, rai, threads, reading, .. } = self;
        Ok(Inspect { data: reading.into_data(&data)?, grid: rai, threads })
    }
}

#[derive(Debug, Args)]
pub struct PruneFlags {
    /// A ratings file, folder or store, or - for standard input
    data: PathBuf,

    /// Write the surviving rows here: as they were given, or converted if this is another of .csv, .tsv and .parquet
    #[arg(long, value_name = "FILE", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Write the other rows here
    #[arg(long, value_name = "FILE")]
    dropped: Option<PathBuf>,
    /// Leave the histories of users with fewer ratings whole
    #[arg(long, value_name = "N", value_parser = count, default_value = "1")]
    min_ratings: NonZeroU32,
    /// Report what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    threads: Option<NonZeroU32>,
    #[command(flatten)]
    cuts: CutFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl PruneFlags {
    pub fn into_prune(self) -> Result<Prune> {
        let Self { data, cuts, out, dropped, min_ratings, dry_run, threads, reading, .. } = self;
        let (data, mut plan) = (reading.into_data(&data)?, Plan::default());
        apply(cuts.given(), |key, text| plan.set(key, text))?;
        let Plan { cuts, keep_at_least, .. } = plan;
        Ok(Prune { data, cuts, keep_at_least, min_ratings, out, dropped, dry_run, threads })
    }
}
