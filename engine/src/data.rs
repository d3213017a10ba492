//! Where a dataset is, what it is called, and how it is loaded.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use raisweep_common::store::{Store, Summary};
use raisweep_common::{Declaration, Error, Monitor, Result};
use raisweep_formats::{Compression, Frame, Input, Options, Reading, SideFiles};
use raisweep_report::{Source, SourceKind};

/// One dataset: a ratings file, a folder or archive of them, `-` for standard input, a store, or
/// a table in memory.
#[derive(Debug, Clone, PartialEq)]
pub struct Data {
    /// The dataset's name in the results.
    pub name: String,
    /// The dataset's file or folder.
    pub path: PathBuf,
    /// The dataset's rows, if they are in memory. `path` is then [`Frame::LABEL`].
    pub frame: Option<Frame>,
    /// How to read the dataset.
    pub options: Options,
    /// The files that say more of the dataset's users and items.
    pub side: SideFiles,
}

impl Data {
    /// The dataset at `path`. It is named after the file, or after its folder where the file is
    /// just `ratings` or `u`.
    pub fn at(path: &Path) -> Self {
        if path == "-" {
            return Self::named("stdin", path);
        }
        let plain = match Compression::of_name(path) {
            _ if path.is_dir() => {
                path.canonicalize().unwrap_or_default().with_added_extension("folder")
            }
            Some(_) => path.with_extension(""),
            None => path.into(),
        };
        let stem = plain.file_stem().unwrap_or(path.as_os_str());
        let is_generic = stem.eq_ignore_ascii_case("ratings") || stem == "u";
        let folder = || {
            let folder = std::path::absolute(path).ok()?.parent()?.to_owned();
            let folder = if folder.ends_with("..") { folder.canonicalize().ok()? } else { folder };
            folder.file_name().map(OsStr::to_owned)
        };
        let name = is_generic.then(folder).flatten().unwrap_or_else(|| stem.into());
        Self::named(&name.to_string_lossy(), path)
    }

    /// Parses `PATH` or `NAME=PATH`. An argument that names an existing file is a path, even with
    /// `=` in it.
    pub fn from_argument(argument: &Path) -> Self {
        match argument.to_str().and_then(|text| text.split_once('=')) {
            Some((name, path)) if !argument.exists() && !name.is_empty() && !path.is_empty() => {
                Self::named(name, path.as_ref())
            }
            _ => Self::at(argument),
        }
    }

    fn named(name: &str, path: &Path) -> Self {
        Self {
            name: name.into(),
            path: path.into(),
            frame: None,
            options: Options::default(),
            side: SideFiles::default(),
        }
    }

    /// The size of the dataset's files. `None` for a pipe, a table in memory, and files that can't be
    /// read.
    pub(crate) fn bytes(&self) -> Option<u64> {
        match self.path.metadata().ok().filter(|_| self.frame.is_none())? {
            folder if folder.is_dir() => Input::open(&[&self.path], false).ok()?.bytes(),
            file => file.is_file().then_some(file.len()),
        }
    }

    /// The options that [`Self::set`] takes.
    pub fn declarations() -> impl Iterator<Item = Declaration> {
        Options::declarations().chain(SideFiles::declarations())
    }

    /// Whether an option is one that [`Self::set`] takes, as opposed to an option of the plan.
    pub fn has_key(key: &str) -> bool {
        Self::declarations().any(|option| option.key == key)
    }

    /// Sets an option for reading, or a side file.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        match Options::declarations().any(|option| option.key == key) {
            true => self.options.set(key, text),
            false => self.side.set(key, text),
        }
    }

    /// The options that, [set](Self::set) on the default, read the dataset in the same way. `spell`
    /// writes each path.
    pub(crate) fn entries(&self, spell: impl Fn(&Path) -> String) -> Vec<(&'static str, String)> {
        let side = self.side.clone().map_paths(|path| spell(path).into());
        [self.options.entries(), side.entries()].concat()
    }

    /// Finds the dataset's files. With `twice`, even a pipe can be read again.
    pub(crate) fn open(&self, twice: bool) -> Result<Input> {
        let input = match &self.frame {
            Some(frame) => Input::of_frame(frame),
            None => Input::open(&[&self.path], twice)?,
        };
        check_options(&input, &self.options, &self.side).map(|()| input)
    }

    /// Describes the dataset's `input`, which comes from [`Self::open`], for a report's advice.
    pub(crate) fn source(&self, input: &Input, reading: &Reading) -> Result<Source> {
        let path = &self.path;
        // These paths name something else in the next process.
        let is_descriptor =
            ["-", "/dev/stdin", "/dev/fd", "/proc"].iter().any(|of| path.starts_with(of));
        let kind = match input.store()? {
            _ if self.frame.is_some() => SourceKind::Table,
            _ if is_descriptor || !(path.is_file() || path.is_dir()) => SourceKind::Pipe,
            Some(_) => SourceKind::Store,
            None => SourceKind::Files,
        };
        let bytes = input.bytes().filter(|_| kind != SourceKind::Table);
        Ok(Source { kind, extension: reading.extension.clone(), bytes })
    }

    /// Every file on disk that reading the dataset may touch. `input` comes from [`Self::open`].
    pub(crate) fn files<'a>(&'a self, input: &'a Input) -> Vec<&'a Path> {
        files(&Vec::from_iter(self.side.paths().chain([&*self.path])), [input])
    }
}

/// Refuses the options for reading that would do nothing, because the input is a store.
pub(crate) fn check_options(input: &Input, options: &Options, side: &SideFiles) -> Result<()> {
    let (has_side_files, has_exclusions) = (side.paths().next().is_some(), side.exclude.is_some());
    match input.store()?.zip(options.unused_by_store(has_side_files, has_exclusions)) {
        Some((path, key)) => Err(Error::Request(format!(
            "{} is a store, which was read when it was imported; give --{key} to `raisweep import`, \
             or in a plan, only to the datasets that need it",
            path.display()
        ))),
        None => Ok(()),
    }
}

/// Opens a store, or reads ratings files as one dataset, and tells the user what it found.
pub(crate) fn load(input: &Input, options: &Options, monitor: &Monitor) -> Result<Store> {
    input.tell_of_unread_files(monitor);
    let (store, reading) = raisweep_formats::read(input, options, monitor)?;
    tell(&reading, store.summary(), monitor);
    Ok(store)
}

/// Like [`load`], for a command that can do without the ratings. If a store can't hold their scale,
/// the store is a log, and comes with the reason.
pub(crate) fn load_with_usable_ratings(
    input: &Input,
    options: &Options,
    monitor: &Monitor,
) -> Result<(Store, Reading, Option<String>)> {
    input.tell_of_unread_files(monitor);
    let (store, reading, problem) =
        raisweep_formats::read_with_usable_ratings(input, options, monitor)?;
    tell(&reading, store.summary(), monitor);
    Ok((store, reading, problem))
}

/// Like [`load`], for a command that has no use for the ratings' values. The store may lack the
/// ratings, but the summary has their scale.
pub(crate) fn load_as_log(
    input: &Input,
    options: &Options,
    monitor: &Monitor,
) -> Result<(Store, Summary, Reading)> {
    input.tell_of_unread_files(monitor);
    let (store, summary, reading) = raisweep_formats::read_as_log(input, options, monitor)?;
    tell(&reading, &summary, monitor);
    Ok((store, summary, reading))
}

/// Tells the user how the input was read, and warns of skipped rows.
fn tell(reading: &Reading, summary: &Summary, monitor: &Monitor) {
    monitor.note(format!("Read {reading}: {}", raisweep_report::describe(summary)));
    let Reading { skipped_rows: rows, skipped_lines: lines, first_skipped: first, .. } = reading;
    let count = match lines {
        0 => return,
        1 => "1 bad row".into(),
        _ if lines == rows => format!("{rows} bad rows"),
        _ => format!("{lines} lines of bad rows"),
    };
    let which = if *rows > first.len() as u64 { ", starting with" } else { "" };
    monitor.warn(format!("Skipped {count}{which}:\n  {}", first.join("\n  ")));
}

/// Every file on disk that may be read: `paths` themselves, and the files within `inputs`.
pub(crate) fn files<'a>(
    paths: &[&'a Path],
    inputs: impl IntoIterator<Item = &'a Input>,
) -> Vec<&'a Path> {
    paths
        .iter()
        .copied()
        .map(Input::real_path)
        .chain(inputs.into_iter().flat_map(Input::files))
        .collect()
}
