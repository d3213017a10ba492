//! The `--threads` flag, and the parser for flags that take a positive count.

use std::num::NonZeroU32;

use clap::Args;

#[derive(Debug, Args)]
pub struct ThreadsFlag {
    /// Threads to use [default: one for each core]
    #[arg(id = "threads", long, value_name = "N", value_parser = count)]
    pub count: Option<NonZeroU32>,
}

pub fn count(text: &str) -> Result<NonZeroU32, String> {
    text.parse().map_err(|_| format!("write a whole number from 1 to {}", u32::MAX))
}
