//! The `raisweep` command, as a library that its binary and the Python package share. To sweep
//! from Rust, use [`raisweep_engine`].

mod allocator;
mod flags;
mod manual;
mod progress;
mod request;
mod signals;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};

use clap::Parser;
use raisweep_engine::{
    Analysis, Created, Error, Explanation, Forecast, Inspection, ListFormat, Monitor, Pruning,
    Report, Result, Tour,
};

use crate::flags::{Command, Flags, PruneFlags, RecommendFlags, SurveyCommand, SweepFlags};
pub use crate::progress::Display;
pub use crate::request::Request;
use crate::signals::{INTERRUPTED, stop_on_signal};

/// Runs a command line, which starts with the program's name, and returns the exit code. It takes
/// over the process's signals, panic hook and allocator, and ends the process after `--help` or a
/// misspelled flag.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    allocator::free_large_blocks();
    hide_caught_panics();
    let Flags { command, quiet } = Flags::parse_from(words);
    let display = Display::new(quiet);
    let monitor = Monitor::new(stop_on_signal(), move |progress| display.show(progress));
    let result = run(command, &monitor);
    drop(monitor);
    let Err(error) = result else { return 0 };
    // If standard error is closed, the exit code still reports the failure.
    let _ = writeln!(io::stderr(), "error: {error}");
    match error {
        Error::Request(_) => 2,
        Error::Interrupted => INTERRUPTED,
        Error::Data { .. } | Error::Store { .. } | Error::Io { .. } | Error::Cluster(_) => 1,
    }
}

/// The Parquet library panics on some damaged files. The user gets an error for those, so the
/// panic's own text is not printed.
fn hide_caught_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !raisweep_engine::is_catching_panics() {
            print(panic);
        }
    }));
}

fn run(command: Command, monitor: &Monitor) -> Result<()> {
    let text = match command {
        Command::Import(flags) => return flags.into_import()?.run(monitor),
        Command::Worker(flags) => return flags.into_worker().run(monitor),
        Command::Man { out } => return manual::write_pages(&out),
        Command::Completions { shell } => manual::completions(shell),
        Command::Demo(flags) if flags.social => {
            shown(flags.output.json, flags.into_demo().tour(monitor)?, Tour::to_json)
        }
        Command::Demo(flags) => {
            shown(flags.output.json, flags.into_demo().run(monitor)?, Report::to_json)
        }
        Command::Inspect(flags) => {
            shown(flags.json, flags.into_inspect()?.run(monitor)?, Inspection::to_json)
        }
        Command::Prune(flags) => return prune(*flags, monitor),
        Command::Recommend(flags) => return recommend(*flags, monitor),
        Command::Explain(flags) => {
            shown(flags.json, flags.into_explain()?.run(monitor)?, Explanation::to_json)
        }
        Command::Survey(SurveyCommand::Create(flags)) => {
            shown(flags.json, flags.into_create()?.run(monitor)?, Created::to_json)
        }
        Command::Survey(SurveyCommand::Analyse(flags)) => {
            shown(flags.json, flags.into_analyse().run(monitor)?, Analysis::to_json)
        }
        Command::Report(flags) => {
            shown(flags.json, flags.into_rebuild().run(monitor)?, Report::to_json)
        }
        Command::Sweep(flags) if flags.dry_run => {
            shown(flags.output.json, flags.into_sweep()?.forecast(monitor)?, Forecast::to_json)
        }
        Command::Sweep(flags) => match flags.split.part {
            Some(part) => return flags.into_sweep()?.run_part(part, monitor),
            None => sweep(*flags, monitor)?,
        },
    };
    unless_pipe_closed(print(&text))
}

/// Runs `sweep`. People don't read the JSON, so with it, a note says which tests were left out.
fn sweep(flags: SweepFlags, monitor: &Monitor) -> Result<Vec<u8>> {
    let (as_json, report) = (flags.output.json, flags.into_sweep()?.run(monitor)?);
    for dataset in report.datasets.iter().filter(|_| as_json) {
        dataset.left_out.iter().for_each(|why| monitor.note(format!("{}: {why}", dataset.name)));
    }
    Ok(shown(as_json, report, Report::to_json))
}

/// Runs `prune`. If the kept rows go to standard output, the report goes to standard error.
fn prune(flags: PruneFlags, monitor: &Monitor) -> Result<()> {
    let (as_json, prune) = (flags.json, flags.into_prune()?);
    let report = match prune.run(monitor) {
        // A closed pipe is harmless only without a file for the dropped rows, which it would leave
        // unwritten.
        Err(error) if prune.dropped.is_none() => return unless_pipe_closed(Err(error)),
        result => shown(as_json, result?, Pruning::to_json),
    };
    match (prune.prints_rows(), String::from_utf8_lossy(&report)) {
        (false, _) => return unless_pipe_closed(print(&report)),
        (true, json) if as_json => monitor.warn(json.trim_end()),
        (true, text) => monitor.note(text.trim_end()),
    }
    Ok(())
}

/// Runs `recommend`. Machine-readable lists are printed as they are read, since they may not fit in
/// memory.
fn recommend(flags: RecommendFlags, monitor: &Monitor) -> Result<()> {
    if let Some(part) = flags.split.part {
        return flags.into_recommend()?.run_part(part, monitor);
    }
    let (format, recommend) = (flags.printed_format(), flags.into_recommend()?);
    unless_pipe_closed(match format {
        None => print(recommend.run(monitor)?.to_string().as_bytes()),
        Some(format) => recommend.print(format, print, monitor).map(|lists| {
            if format == ListFormat::Csv {
                monitor.note(lists.summary());
            }
        }),
    })
}

fn print(text: &[u8]) -> Result<()> {
    let written = io::stdout().write_all(text).and_then(|()| io::stdout().flush());
    written.map_err(Error::io("write to", "standard output".as_ref()))
}

/// Treats a broken pipe as success, since a reader such as `head` may stop early.
fn unless_pipe_closed(result: Result<()>) -> Result<()> {
    match result {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Renders a command's result as JSON or as text.
fn shown<T: ToString>(as_json: bool, result: T, json: fn(&T) -> String) -> Vec<u8> {
    if as_json { json(&result) } else { result.to_string() }.into_bytes()
}
