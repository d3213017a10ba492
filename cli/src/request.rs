//! A command line as the engine's command, for a program that runs it itself.

use std::ffi::OsString;

use clap::Parser;
use raisweep_engine::{Import, Inspect, Part, Prune, Rebuild, Recommend, Result, Sweep};

use crate::flags::{Command, Flags};

/// The commands that the Python package has.
#[derive(Debug)]
pub enum Request {
    /// `sweep`, with any `--part`.
    Sweep(Box<Sweep>, Option<Part>),
    /// `prune`
    Prune(Prune),
    /// `inspect`
    Inspect(Inspect),
    /// `recommend`
    Recommend(Box<Recommend>),
    /// `import`
    Import(Import),
    /// `report`
    Report(Rebuild),
}

impl Request {
    /// From the words after `raisweep`. The outer error is one of spelling, the inner one of meaning.
    pub fn parse(words: Vec<OsString>) -> Result<Result<Self>, clap::Error> {
        let Flags { command, .. } =
            Flags::try_parse_from([vec!["raisweep".into()], words].concat())?;
        Ok(match command {
            Command::Sweep(flags) => {
                let part = flags.split.part;
                flags.into_sweep().map(|sweep| Self::Sweep(sweep.into(), part))
            }
            Command::Prune(flags) => flags.into_prune().map(Self::Prune),
            Command::Inspect(flags) => flags.into_inspect().map(Self::Inspect),
            Command::Recommend(flags) => {
                flags.into_recommend().map(|lists| Self::Recommend(lists.into()))
            }
            Command::Import(flags) => flags.into_import().map(Self::Import),
            Command::Report(flags) => Ok(Self::Report(flags.into_rebuild())),
            _ => return Err(clap::Error::new(clap::error::ErrorKind::InvalidSubcommand)),
        })
    }
}
