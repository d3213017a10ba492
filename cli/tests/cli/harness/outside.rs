//! The real data and the independent implementation in Python, for the modules named `reference`.
//!
//! Those tests are ignored by default, because the real data may not be redistributed. To run them,
//! set `RAISWEEP_REFERENCE` to a folder with `data/`, `expected/` and `tools/`, and
//! `RAISWEEP_ML_100K` to MovieLens 100K's ratings, and have `python3` find NumPy, pandas, PyArrow,
//! SciPy and xxhash.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

use crate::harness::cells::agree;
use crate::sandbox::{Record, records};

pub fn path_in(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

pub fn reference(path: &str) -> PathBuf {
    path_in("RAISWEEP_REFERENCE").join(path)
}

pub fn stdout_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Asserts that two CSV files have the same rows, and agree in every column of `theirs`.
pub fn assert_agree(ours: &[u8], theirs: &[u8]) {
    assert_records_agree(records(ours), records(theirs));
}

/// Asserts that both have the same rows, in any order, and agree in every column of `theirs`.
pub fn assert_records_agree(ours: Vec<Record>, theirs: Vec<Record>) {
    let keys = ["model", "setting", "window", "user"];
    let key = |row: &Record| keys.map(|key| theirs[0].contains_key(key).then(|| row[key].clone()));
    assert_eq!(ours.len(), theirs.len());
    let mut ours: HashMap<_, _> = ours.into_iter().map(|row| (key(&row), row)).collect();
    assert!(!ours.is_empty());
    for theirs in &theirs {
        let ours = ours.remove(&key(theirs)).unwrap_or_else(|| panic!("we lack {theirs:?}"));
        for (column, cell) in theirs {
            assert!(agree(&ours[column], cell), "{column}:\n{ours:?}\n{theirs:?}");
        }
    }
}
