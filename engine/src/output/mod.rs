//! Where a command's files go, and the checks that keep them from replacing anything of value.

pub mod predictions;
pub mod report_folder;
pub mod run_folder;
pub mod table_file;

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use raisweep_common::{Error, Result};
use raisweep_files::{Privacy, WholeFile};
use raisweep_formats::Input;
use raisweep_proto::JoinFile;
use raisweep_report::PredictionRows;

use crate::output::report_folder::ReportFolder;
use crate::output::run_folder::RunFolder;
use crate::output::table_file::TableFile;
use crate::{Data, Resources};

/// Where a sweep's files go.
#[derive(Debug, Clone, Default)]
pub struct Output {
    /// The folder for the results, the report and the checkpoint.
    pub folder: Option<PathBuf>,
    /// The file for every prediction.
    pub predictions: Option<PathBuf>,
    /// Whether another run's results, or a file of another kind, may be replaced.
    pub overwrite: bool,
}

impl Output {
    /// Refuses, before any work, the files that a sweep must not or cannot write.
    pub(crate) fn check(&self, inputs: &[&Path], resources: &Resources) -> Result<()> {
        let predictions =
            |path| Destination::table("--predictions", path, &PredictionRows::COLUMNS);
        let predictions = self.predictions.as_deref().map(predictions).transpose()?;
        let mut files = Vec::new();
        if let Some(folder) = &self.folder {
            ReportFolder(folder).check_for_sweep()?;
            files.extend(RunFolder::files(folder));
        }
        files.extend(predictions);
        files.extend(Destination::join_file(resources));
        check_files(files, inputs, self.overwrite)
    }
}

/// A file that a command is going to write.
pub(crate) struct Destination {
    /// The flag that names it.
    flag: &'static str,
    path: PathBuf,
    /// Whether what is there may be replaced without `--overwrite`.
    is_ours: bool,
}

impl Destination {
    /// A file in the `--out` folder.
    pub fn in_out(path: PathBuf, is_ours: bool) -> Self {
        Self { flag: "--out", path, is_ours }
    }

    /// A [`TableFile`] with these columns.
    pub fn table(flag: &'static str, path: &Path, columns: &[&str]) -> Result<Self> {
        TableFile::check_name(flag, path)?;
        Ok(Self { flag, path: path.into(), is_ours: TableFile::is_at(path, columns) })
    }

    pub fn join_file(resources: &Resources) -> Option<Self> {
        let path = &resources.listen.as_ref()?.join_file;
        Some(Self { flag: "--join-file", path: path.clone(), is_ours: JoinFile::is_at(path) })
    }
}

/// Refuses files that can't be written, or are one and the same.
pub(crate) fn check_files(
    files: impl IntoIterator<Item = Destination>,
    inputs: &[&Path],
    overwrite: bool,
) -> Result<()> {
    // With the folders made, each file has one real path, however it was spelled.
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    for Destination { flag, path, is_ours } in files {
        // A side file may be a folder, whose members aren't among the inputs.
        if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
            privacy_of(inputs).make_folder(folder)?;
        }
        let real = start_file(&path, inputs, is_ours || overwrite)?.path().to_owned();
        if let Some((first, _)) = taken.iter().find(|(_, other)| *other == real) {
            let path = path.display();
            return Err(Error::Request(format!("{first} writes {path}; give {flag} another name")));
        }
        taken.push((flag, real));
    }
    Ok(())
}

/// Starts a file that will be no more readable than the inputs, makes its folder, and removes what
/// killed runs left there. It never replaces an input, and replaces any other file with something
/// in it only if `may_replace`. `inputs` must list the files that are read from any folder.
pub(crate) fn start_file(path: &Path, inputs: &[&Path], may_replace: bool) -> Result<WholeFile> {
    let refuse = |why: &str| Err(Error::Request(format!("{} {why}", path.display())));
    if let Ok(real) = path.canonicalize() {
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
            return refuse("is also an input; write to another file");
        }
        if !may_replace && real.is_file() && holds_something(&real) {
            return refuse("already holds something else; choose another name, or add --overwrite");
        }
    }
    let privacy = Privacy::of_inputs(inputs.iter().copied());
    path.parent().map_or(Ok(()), |folder| privacy.make_folder(folder))?;
    let file = WholeFile::create(path, &privacy)?;
    WholeFile::tidy_beside(file.path());
    Ok(file)
}

/// The files and folders that a dataset is read from, with its side files.
pub(crate) fn input_paths(data: &Data) -> Vec<&Path> {
    let ratings = data.frame.is_none().then_some(&*data.path);
    ratings.into_iter().chain(data.side.paths()).map(Input::real_path).collect()
}

/// The limit that these inputs set on who may read what is made of them. A folder stands for the
/// files that are read from it.
pub(crate) fn privacy_of(inputs: &[&Path]) -> Privacy {
    let folders = Vec::from_iter(inputs.iter().copied().filter(|input| input.is_dir()));
    match Input::open(&folders, false) {
        Ok(members) => Privacy::of_inputs(inputs.iter().copied().chain(members.files())),
        // Reading the folder will fail too, with the reason.
        Err(_) => Privacy::owner_only(),
    }
}

/// A file with these contents, ready to commit.
pub(crate) fn write(path: &Path, bytes: &[u8], privacy: &Privacy) -> Result<WholeFile> {
    let mut file = WholeFile::create(path, privacy)?;
    file.append(bytes)?;
    Ok(file)
}

/// It need not be there: another process of the same sweep may have come first.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.map_err(Error::io("replace", path)),
    }
}

/// Whether there is anything at `path` but an empty file.
pub(crate) fn holds_something(path: &Path) -> bool {
    path.metadata().is_ok_and(|about| !about.is_file() || about.len() > 0)
}

/// Whether `path` is a file that starts with these bytes.
pub(crate) fn starts_with(path: &Path, start: &[u8]) -> bool {
    let mut found = vec![0; start.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
        && found == start
}
