//! `--out` and `--dropped`: their formats, their files, and the checks that keep them from
//! replacing or polluting anything.

use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use raisweep_common::{Error, Monitor, Result};
use raisweep_files::Privacy;
use raisweep_formats::{Export, Exported, Format, Input, Sink};

use crate::output::CheckedFile;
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

/// Where one output's rows go.
enum Outlet<'a> {
    Nowhere,
    Stdout,
    File(CheckedFile<'a>),
}

/// The output for the kept rows, and then any for the dropped rows.
pub struct Outputs<'a>(Vec<(Outlet<'a>, Format)>);

impl<'a> Outputs<'a> {
    /// Refuses, before the long reading, whatever can be refused.
    pub fn check(wanted: Destinations<'a>, data: &Data, input: &Input) -> Result<Self> {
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
        let inputs = data::files(&[&data.path], [input]);
        let mut others = inputs.iter().chain(paths.iter().flatten());
        if wanted.prints_rows()
            && let Some(path) = others.find(|path| is_stdout(path))
        {
            return refuse(&format!(
                "standard output goes to {}; send it to another file",
                path.display()
            ));
        }
        let privacy = Privacy::of_inputs(inputs.iter().copied());
        let output = |((file, format), given): ((Option<&'a Path>, Format), Option<_>)| {
            let target = match file {
                _ if wanted.dry_run || given.is_none() => Outlet::Nowhere,
                Some(path) => {
                    Outlet::File(CheckedFile::new(path, &inputs, &privacy, wanted.overwrite)?)
                }
                None => Outlet::Stdout,
            };
            Ok((target, format))
        };
        let outputs = files.into_iter().zip([wanted.out, wanted.dropped]).map(output);
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        match &outputs[..] {
            [(Outlet::File(out), _), (Outlet::File(dropped), _)]
                if out.real_path == dropped.real_path =>
            {
                refuse("--out and --dropped name the same file")
            }
            [(Outlet::Stdout, _), (Outlet::Stdout, _)] => {
                refuse("--out and --dropped can't both be standard output")
            }
            _ => Ok(Self(outputs)),
        }
    }

    /// Starts a draft of each file.
    pub fn start(&self) -> Result<Vec<Export>> {
        let export = |(target, format): &(Outlet, Format)| {
            let sink = match target {
                Outlet::Nowhere => Sink::Nowhere,
                Outlet::Stdout => Sink::Stdout,
                Outlet::File(file) => Sink::File(file.start()?),
            };
            Ok(Export { format: *format, sink })
        };
        self.0.iter().map(export).collect()
    }

    /// Gives the written files their names.
    pub fn commit(&self, written: Vec<Exported>, monitor: &Monitor) -> Result<()> {
        if let marked @ 1.. = written.iter().map(|file| file.marked).sum::<u64>() {
            monitor.warn(format!(
                "{marked} cells got an apostrophe in front, so that no spreadsheet runs them as formulas. \
                 Write .parquet to keep them as they are"
            ));
        }
        // The dropped rows go first, so that the kept ones never appear without them.
        for (exported, (target, _)) in written.into_iter().zip(&self.0).rev() {
            if let (Some(file), Outlet::File(CheckedFile { path, .. })) = (exported.file, target) {
                file.commit()?;
                monitor.note(format!("Wrote {}", path.display()));
            }
        }
        Ok(())
    }
}

/// Whether standard output has been sent to the regular file at `path`.
fn is_stdout(path: &Path) -> bool {
    let identity = |about: io::Result<Metadata>| {
        about.ok().filter(Metadata::is_file).map(|file| (file.dev(), file.ino()))
    };
    // On macOS, `/dev/stdout` is no link to the file, so only the descriptor is sure to identify it.
    let stdout = io::stdout().as_fd().try_clone_to_owned().and_then(|fd| File::from(fd).metadata());
    identity(fs::metadata(path)).is_some_and(|file| identity(stdout) == Some(file))
}
