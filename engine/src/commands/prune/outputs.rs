//! `--out` and `--dropped`: their formats, their files, and the checks that keep them from
//! replacing or polluting anything.

use std::fs::{self, Metadata};
use std::io::{self, IsTerminal};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use raisweep_common::{Error, Monitor, Result};
use raisweep_formats::{Export, Exported, Format, Input, Sink};

use crate::output::start_file;
use crate::{Data, data};

/// Where the user wants the rows. `-` stands for standard output.
#[derive(Clone, Copy)]
pub struct Destinations<'a> {
    pub out: Option<&'a Path>,
    pub dropped: Option<&'a Path>,
    pub overwrite: bool,
    pub dry_run: bool,
}

impl Destinations<'_> {
    /// Whether rows go to standard output.
    pub fn prints_rows(&self) -> bool {
        !self.dry_run && [self.out, self.dropped].into_iter().flatten().any(|path| path == "-")
    }
}

pub struct Outputs<'a> {
    wanted: Destinations<'a>,
    inputs: Vec<&'a Path>,
    /// For the kept rows, and then for any dropped ones: the file, unless it is standard output.
    files: Vec<(Option<&'a Path>, Format)>,
}

impl<'a> Outputs<'a> {
    /// Refuses, before the long reading, whatever can be refused.
    pub fn check(wanted: Destinations<'a>, data: &'a Data, input: &'a Input) -> Result<Self> {
        let refuse = |problem: &str| Err(Error::Request(problem.into()));
        let paths = [wanted.out].into_iter().chain(wanted.dropped.map(Some));
        let paths = Vec::from_iter(paths.map(|path| path.filter(|&path| path != "-")));
        input.check_outputs(&Vec::from_iter(paths.iter().flatten().copied()))?;
        let with_format = |&path| Ok((path, Format::choose(path, input, &data.options)?));
        let files = paths.iter().map(with_format).collect::<Result<Vec<_>>>()?;
        if wanted.prints_rows()
            && files.contains(&(None, Format::ParquetAsGiven))
            && io::stdout().is_terminal()
        {
            return refuse(
                "the rows are Parquet, which a terminal can't show; name a file, or use a pipe",
            );
        }
        let outputs = Self { wanted, inputs: data::files(&[&data.path], [input]), files };
        let mut others = outputs.inputs.iter().chain(paths.iter().flatten());
        if wanted.prints_rows()
            && let Some(path) = others.find(|path| is_stdout(path))
        {
            return refuse(&format!(
                "standard output goes to {}; send it to another file",
                path.display()
            ));
        }
        match &outputs.start()?[..] {
            [Export { sink: Sink::File(out), .. }, Export { sink: Sink::File(dropped), .. }]
                if out.path() == dropped.path() =>
            {
                refuse("--out and --dropped name the same file")
            }
            [Export { sink: Sink::Stdout, .. }, Export { sink: Sink::Stdout, .. }] => {
                refuse("--out and --dropped can't both be standard output")
            }
            _ => Ok(outputs),
        }
    }

    pub fn start(&self) -> Result<Vec<Export>> {
        let Destinations { out, dropped, overwrite, dry_run } = &self.wanted;
        let export = |(&(file, format), given): (&(Option<&Path>, Format), &Option<_>)| {
            let sink = match file {
                _ if *dry_run || given.is_none() => Sink::Nowhere,
                Some(path) => Sink::File(start_file(path, &self.inputs, *overwrite)?),
                None => Sink::Stdout,
            };
            Ok(Export { format, sink })
        };
        self.files.iter().zip([out, dropped]).map(export).collect()
    }

    pub fn commit(&self, written: Vec<Exported>, monitor: &Monitor) -> Result<()> {
        if let marked @ 1.. = written.iter().map(|file| file.marked).sum::<u64>() {
            monitor.warn(format!(
                "{marked} cells got an apostrophe in front, so that no spreadsheet runs them as formulas. \
                 Write .parquet to keep them as they are"
            ));
        }
        // The dropped rows go first, so that the kept ones never appear without them.
        for (exported, (path, _)) in written.into_iter().zip(&self.files).rev() {
            if let Some((file, path)) = exported.file.zip(*path) {
                file.commit()?;
                monitor.note(format!("Wrote {}", path.display()));
            }
        }
        Ok(())
    }
}

/// Whether standard output has been sent to the regular file at `path`.
fn is_stdout(path: &Path) -> bool {
    let identity = |path: &Path| {
        fs::metadata(path).ok().filter(Metadata::is_file).map(|file| (file.dev(), file.ino()))
    };
    identity(path).is_some_and(|file| identity("/dev/stdout".as_ref()) == Some(file))
}
