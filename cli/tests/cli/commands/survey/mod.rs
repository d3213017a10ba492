//! The survey, from blind lists to statistics.

mod analyse;
mod create;
mod reference;

use serde_json::Value;

use crate::generators::ratings::{STARS, Shape};
use crate::sandbox::Sandbox;

const SHAPE: Shape = Shape { users: 80, items: 100, longest: 60, scale: STARS };
/// Few of these users' items have the usual number of neighbours.
const CREATE: &str = "survey create data.csv --min-neighbours 1";

/// The contents of a survey's key.
fn key(sandbox: &Sandbox, folder: &str) -> Value {
    let stored: Value =
        serde_json::from_slice(&sandbox.read(&format!("{folder}/key.json"))).unwrap();
    stored["survey"].clone()
}

fn each(array: &Value) -> std::slice::Iter<'_, Value> {
    array.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn file_text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

/// Gives each sheet of the survey in `s` scores, and puts it among the answers.
fn fill_in(sandbox: &Sandbox, mut score: impl FnMut() -> String) {
    for name in sandbox.list("s/forms").iter().filter(|name| name.ends_with(".csv")) {
        let sheet = file_text(sandbox, &format!("s/forms/{name}"));
        let (header, rows) = sheet.split_once('\n').unwrap();
        let rows = String::from_iter(rows.lines().map(|row| format!("{row}{}\n", score())));
        sandbox.write(&format!("s/answers/{name}"), format!("{header}\n{rows}"));
    }
}
