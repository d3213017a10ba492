//! A command line as the engine's command, for a program that runs it itself.

use std::ffi::OsString;

use clap::Parser;
use raisweep_engine::{Error, Inspect, Part, Prune, Rebuild, Recommend, Result, Sweep};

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
    /// `report`
    Report(Rebuild),
}

impl Request {
    /// From the words after `raisweep`.
    pub fn parse(words: Vec<OsString>) -> Result<Self> {
        let flags = Flags::try_parse_from(["raisweep".into()].into_iter().chain(words));
        Ok(match flags.map_err(misspelled)?.command {
            Command::Sweep(flags) => {
                let part = flags.split.part;
                Self::Sweep(flags.into_sweep()?.into(), part)
            }
            Command::Prune(flags) => Self::Prune(flags.into_prune()?),
            Command::Inspect(flags) => Self::Inspect(flags.into_inspect()?),
            Command::Recommend(flags) => Self::Recommend(flags.into_recommend()?.into()),
            Command::Report(flags) => Self::Report(flags.into_rebuild()),
            _ => return Err(Error::Request("only the command line has this command".into())),
        })
    }
}

/// The parser's message, without its advice on what to type in a shell.
fn misspelled(error: clap::Error) -> Error {
    let message = error.to_string();
    let is_advice = |part: &&str| part.starts_with("Usage:") || part.starts_with("For more");
    let parts = message.trim_start_matches("error: ").split("\n\n");
    let parts = parts.take_while(|part| !is_advice(part)).filter(|part| !part.contains("to pass"));
    Error::Request(Vec::from_iter(parts).join("\n"))
}
