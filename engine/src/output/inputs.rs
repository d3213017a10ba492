//! The paths that a command reads, which limit who may read what it writes.

use std::path::Path;

use raisweep_files::Privacy;
use raisweep_formats::Input;

use crate::Data;

/// The files and folders that a dataset is read from, with its side files.
pub(crate) fn input_paths(data: &Data) -> Vec<&Path> {
    let ratings = data.frame.is_none().then_some(&*data.path);
    ratings.into_iter().chain(data.side.paths()).map(Input::real_path).collect()
}

/// Returns the limit that `inputs` set on who may read the outputs. For a folder, the files that
/// are read from it set the limit.
pub(crate) fn privacy_of(inputs: &[&Path]) -> Privacy {
    let folders = Vec::from_iter(inputs.iter().copied().filter(|input| input.is_dir()));
    match Input::open(&folders, false) {
        Ok(members) => Privacy::of_inputs(inputs.iter().copied().chain(members.files())),
        // The command will report the error when it reads the folder.
        Err(_) => Privacy::owner_only(),
    }
}
