//! The flags that say how to read a file.

use std::path::Path;

use clap::Args;
use raisweep_engine::{Data, ReadOptions, Result};

use super::text::{Given, apply, switch};

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading (most files need none of these)")]
pub struct ReadFlags {
    /// The columns, by name or by position from 1. Any that are left out are found as usual
    #[arg(long, value_name = "user=A,item=B,rating=C,time=D")]
    columns: Option<String>,
    /// The unit of times that count from 1970, or `excel` for a spreadsheet's day numbers
    #[arg(long, value_name = "s|ms|us|ns|d|excel", conflicts_with = "time_format")]
    time_unit: Option<String>,
    /// The strftime format of the times, such as '%d/%m/%Y %H:%M'
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// How a quote is written inside a quoted field: "", \", or no field is quoted
    #[arg(long, value_name = "double|backslash|none")]
    quote: Option<String>,
    /// Read only the rows that meet this, such as 'rating>0' or event=purchase,cart. The operators
    /// are = != < <= > >=. Repeat the flag for several conditions, which must all hold
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
    /// Go on past bad rows, and report them
    #[arg(long)]
    skip_bad_rows: bool,
}

impl ReadFlags {
    pub fn given(self) -> Given {
        let Self { columns, time_unit, time_format, quote, conditions, skip_bad_rows } = self;
        let conditions = (!conditions.is_empty()).then(|| conditions.join("\n"));
        let values = [columns, time_unit, time_format, quote, conditions, switch(skip_bad_rows)];
        ReadOptions::KEYS.into_iter().zip(values).collect()
    }

    pub fn into_options(self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        apply(self.given(), |key, text| options.set(key, text)).map(|()| options)
    }

    pub fn into_data(self, argument: &Path) -> Result<Data> {
        Ok(Data { options: self.into_options()?, ..Data::from_argument(argument) })
    }
}
