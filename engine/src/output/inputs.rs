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
