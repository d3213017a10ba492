//! A temporary folder in which one test runs the binary.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use arrow_array::RecordBatch;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use serde_json::Value;
use tempfile::TempDir;

/// A CSV row, by column name.
pub type Record = HashMap<String, String>;

pub fn records(csv: &[u8]) -> Vec<Record> {
    csv::Reader::from_reader(csv).deserialize().map(Result::unwrap).collect()
}

/// Whether no line has over 80 characters, apart from advised commands, which are never wrapped.
pub fn fits_terminal(text: &str) -> bool {
    text.lines().all(|line| line.chars().count() <= 80 || line.starts_with("  raisweep "))
}

/// A sweep's JSON without its advice, which names the input and so differs between equal data.
pub fn without_advice(mut report: Value) -> Value {
    report["advice"].take();
    report
}

/// The flags that run only the rating test, and write [its files](Sandbox::written).
pub const RATING_FILES: &str = "--model pearson --out out --predictions out/predictions.csv";
/// The flags that write [the ranking test's files](Sandbox::ranking_written).
pub const RANKING_FILES: &str = "--out out --ranking-cases out/cases.csv";

pub struct Sandbox(TempDir);

/// What a run printed.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A sandbox with these ratings in `data.csv`.
    pub fn with_data(text: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.write("data.csv", text);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Reads a Parquet file, which must have at least one row, as one batch.
    pub fn parquet(&self, name: &str) -> RecordBatch {
        let file = fs::File::open(self.path(name)).unwrap();
        ParquetRecordBatchReader::try_new(file, 1 << 20).unwrap().next().unwrap().unwrap()
    }

    /// Removes a file or folder, if it is there.
    pub fn remove(&self, name: &str) {
        match self.path(name) {
            path if path.is_dir() => fs::remove_dir_all(path).unwrap(),
            path if path.exists() => fs::remove_file(path).unwrap(),
            _ => {}
        }
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary with these arguments, split at spaces. Leading `NAME=value` words go to its
    /// environment, as in a shell.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_raisweep"));
        let mut words = line.split_whitespace().peekable();
        while let Some(word) = words.next_if(|word| word.contains('=')) {
            command.envs(word.split_once('='));
        }
        command.args(words).current_dir(self.0.path()).env("TMPDIR", self.0.path());
        command
    }

    #[track_caller]
    pub fn expect(&self, line: &str, code: i32) -> Printed {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(code), "raisweep {line}\n{stderr}");
        Printed { stdout, stderr }
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Printed {
        self.expect(line, 0)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).stdout).unwrap()
    }

    /// Runs `line`, and expects the exit code, no standard output, and one error with all `parts`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, parts: &[&str]) {
        let Printed { stdout, stderr } = self.expect(line, code);
        assert_eq!((stdout.as_str(), stderr.matches("error: ").count()), ("", 1), "{stderr}");
        let message = &stderr[stderr.find("error: ").unwrap()..];
        assert!(parts.iter().all(|part| message.contains(part)), "no {parts:?} in {message}");
    }

    /// Runs the rating test of the sweep `line` into an empty `out`, and returns its
    /// [files](Self::written).
    #[track_caller]
    pub fn files(&self, line: &str) -> (Vec<u8>, Vec<u8>) {
        self.remove("out");
        self.run(&format!("{line} {RATING_FILES}"));
        self.written()
    }

    /// The bytes of `out/results.csv` and `out/predictions.csv`.
    pub fn written(&self) -> (Vec<u8>, Vec<u8>) {
        (self.read("out/results.csv"), self.read("out/predictions.csv"))
    }

    /// Runs the sweep `line` into an empty `out`, and returns its
    /// [ranking files](Self::ranking_written).
    #[track_caller]
    pub fn ranking_files(&self, line: &str) -> (Vec<u8>, Vec<u8>) {
        self.remove("out");
        self.run(&format!("{line} {RANKING_FILES}"));
        self.ranking_written()
    }

    /// The bytes of `out/ranking.csv` and `out/cases.csv`.
    pub fn ranking_written(&self) -> (Vec<u8>, Vec<u8>) {
        (self.read("out/ranking.csv"), self.read("out/cases.csv"))
    }
}
