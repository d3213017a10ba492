//! Runs advised commands as a user would.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::sandbox::Sandbox;

/// The commands that a sweep's JSON advises for its first dataset.
pub fn commands(report: &Value) -> Vec<&str> {
    let commands = report["advice"][0]["commands"].as_array().unwrap();
    commands.iter().map(|command| command.as_str().unwrap()).collect()
}

/// Runs `line` with `sh` in a `folder` of the sandbox. Standard input is any `data.csv`.
pub fn try_in(sandbox: &Sandbox, folder: &str, line: &str) -> Output {
    let binaries = Path::new(env!("CARGO_BIN_EXE_raisweep")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(sandbox.path(folder)).env("TMPDIR", sandbox.path(""));
    shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    if let Ok(data) = File::open(sandbox.path("data.csv")) {
        shell.stdin(data);
    }
    shell.output().unwrap()
}

/// Runs `line` with `--json`, as [`try_in`] does, and expects it to succeed.
#[track_caller]
pub fn json_in(sandbox: &Sandbox, folder: &str, line: &str) -> Value {
    let output = try_in(sandbox, folder, &format!("{line} --json"));
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Checks that the advice in a sweep's JSON gave the counts that `prune` then reported.
#[track_caller]
pub fn assert_was_foretold(report: &Value, pruned: &Value) {
    let text = report["advice"][0]["text"].as_str().unwrap().replace(',', "");
    let [dropped, rows, cut, users] =
        ["rows_dropped", "rows_before", "users_cut", "users"].map(|key| &pruned[key]);
    for part in [format!("drops {dropped} of {rows} rows"), format!("from {cut} of {users} users")]
    {
        assert!(text.contains(&part), "{part:?} is not in {text}");
    }
}
