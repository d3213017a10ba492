//! Shell completions and man pages, from the definition of the flags.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use raisweep_engine::{Error, Result};

use crate::flags::Flags;

pub fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Flags::command(), "raisweep", &mut script);
    script
}

/// Writes `raisweep.1` and a man page for each command into `folder`.
pub fn write_pages(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
    clap_mangen::generate_to(Flags::command(), folder).map_err(Error::io("write in", folder))
}
