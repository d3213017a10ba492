//! The flags that say how to read a file, and the commands that only read and write files.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use raisweep_engine::{
    ColumnChoice, Data, Grid, Import, Inspect, Interval, Prune, ReadOptions, TimeFormat, TimeUnit,
};

use crate::flags::count;

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading (most files need none of these)")]
pub struct ReadFlags {
    /// The columns, by name or by position from 1. Any that are left out are found as usual
    #[arg(long, value_name = "user=A,item=B,rating=C,time=D")]
    columns: Option<ColumnChoice>,
    /// The unit of times that count from 1970
    #[arg(long, value_name = "s|ms|us|ns|d", conflicts_with = "time_format")]
    time_unit: Option<TimeUnit>,
    /// The strftime format of the times, such as '%d/%m/%Y %H:%M'
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// Go on past bad rows, and report them
    #[arg(long)]
    skip_bad_rows: bool,
}

impl ReadFlags {
    pub fn into_options(self) -> ReadOptions {
        ReadOptions {
            columns: self.columns.unwrap_or_default(),
            time: self.time_unit.map(TimeFormat::Unit).or(self.time_format.map(TimeFormat::Text)),
            skip_bad_rows: self.skip_bad_rows,
        }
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
    pub fn into_import(self) -> Import {
        let Self { files, out, overwrite, threads, reading } = self;
        Import { files, options: reading.into_options(), out, overwrite, threads }
    }
}

#[derive(Debug, Args)]
pub struct InspectFlags {
    /// A ratings file, folder or store, or - for standard input
    data: PathBuf,
    /// The intervals to show, written as for `sweep`
    #[arg(long, value_name = "GRID", default_value = "paper", allow_hyphen_values = true)]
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
    pub fn into_inspect(self) -> Inspect {
        let Self { data, rai, threads, reading, .. } = self;
        Inspect {
            data: Data::from_argument(&data),
            options: reading.into_options(),
            grid: rai,
            threads,
        }
    }
}

#[derive(Debug, Args)]
pub struct PruneFlags {
    /// A ratings file, folder or store, or - for standard input
    data: PathBuf,
    /// The longest pause that drops nothing, such as 60d, 12h or 1y
    #[arg(long, value_name = "INTERVAL", allow_hyphen_values = true)]
    rai: Interval,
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
    reading: ReadFlags,
}

impl PruneFlags {
    pub fn into_prune(self) -> Prune {
        let Self { data, rai, out, dropped, min_ratings, dry_run, threads, reading, .. } = self;
        let (data, options) = (Data::from_argument(&data), reading.into_options());
        Prune { data, options, interval: rai, min_ratings, out, dropped, dry_run, threads }
    }
}
