//! A sweep as a TOML file. The file's keys are the command line's flags.

use std::fs;
use std::path::{Path, PathBuf};

use raisweep_common::{Error, Plan, Result};
use raisweep_formats::Options;
use toml::{Table, Value};

use crate::output::run_folder::PLAN_HEADING;
use crate::{Data, Resources, Sweep};

/// The keys that are neither the plan's nor the readers'.
const OTHER_KEYS: [&str; 7] =
    ["data", "out", "predictions", "ranking-cases", "threads", "shards", "memory"];

impl Sweep {
    /// Reads a plan file, whose paths are relative to its folder.
    pub fn from_plan_file(path: &Path) -> Result<Self> {
        Self::from_plan_file_for(path, Vec::new())
    }

    /// Reads a plan file, whose paths are relative to its folder. If `data` isn't empty, it
    /// replaces the file's datasets, and gets the options that the file sets for all datasets.
    pub fn from_plan_file_for(path: &Path, data: Vec<Data>) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
        let mut sweep = Self { plan_file: Some(path.into()), ..Self::new(data, Plan::default()) };
        sweep.read(&text, path.parent().unwrap_or(Path::new(""))).map_err(Error::data(path))?;
        Ok(sweep)
    }

    /// Sets an option of the plan, or of every dataset, spelled as on the command line.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        match Data::has_key(key) {
            true => self.data.iter_mut().try_for_each(|data| data.set(key, text)),
            false => self.plan.set(key, text),
        }
    }

    fn read(&mut self, text: &str, folder: &Path) -> Result<(), String> {
        let mut table: Table =
            text.parse().map_err(|error| format!("{error}").trim_end().to_owned())?;
        let data = table.remove("data");
        let mut reading = Data::at(Path::new("-"));
        let options = Plan::declarations().chain(Data::declarations());
        let keys = Vec::from_iter(options.map(|option| option.key).chain(OTHER_KEYS));
        each_option(&table, &keys, |key, text| {
            let count = || text.parse().map_err(|_| "write a whole number from 1");
            match key {
                "out" => self.output.folder = Some(folder.join(text)),
                "predictions" => self.output.predictions = Some(folder.join(text)),
                "ranking-cases" => self.output.ranking_cases = Some(folder.join(text)),
                "threads" => self.resources.threads = Some(count()?),
                "shards" => self.resources.shards = count()?,
                "memory" => self.resources.memory = Some(Resources::parse_memory(text)?),
                _ if Data::has_key(key) => reading.set(key, text)?,
                _ => self.plan.set(key, text)?,
            }
            Ok(())
        })?;
        let listed = |data| if let Value::Array(list) = data { list } else { vec![data] };
        let planned =
            data.into_iter().flat_map(listed).map(|data| dataset(&data, folder, &reading));
        let planned = planned.collect::<Result<_, _>>()?;
        for data in &mut self.data {
            data.options = reading.options.clone();
            data.side = reading.side.clone().map_paths(|path| within(folder, path));
        }
        if self.data.is_empty() {
            self.data = planned;
        }
        Ok(())
    }

    /// The plan file that repeats this sweep from any folder. The file says nothing of threads,
    /// outputs and tables in memory, nor of options that are unset, whose defaults depend on the test.
    pub(crate) fn to_plan_file(&self) -> String {
        let value = |text: String| {
            let plain =
                text.parse().map(Value::Boolean).or_else(|_| text.parse().map(Value::Integer));
            plain.ok().filter(|plain| plain.to_string() == text).unwrap_or(Value::String(text))
        };
        let options = |entries: Vec<(&str, String)>| {
            let entry = |(key, text): (&str, String)| match key {
                Options::WHERE => (key.to_owned(), Vec::from_iter(text.lines()).into()),
                _ => (key.to_owned(), value(text)),
            };
            entries.into_iter().map(entry).collect::<Table>()
        };
        let absolute = |given: &Path| {
            let path = std::path::absolute(given).ok().filter(|_| given != "-");
            path.as_deref().unwrap_or(given).to_string_lossy().into_owned()
        };
        let dataset = |data: &Data| {
            let mut table = Table::from_iter([
                ("name".into(), data.name.as_str().into()),
                ("path".into(), absolute(&data.path).into()),
            ]);
            table.extend(options(data.entries(absolute)));
            Value::Table(table)
        };
        let mut table = options(self.plan.given_entries());
        let files = self.data.iter().filter(|data| data.frame.is_none());
        table.insert("data".into(), Value::Array(files.map(dataset).collect()));
        format!("{PLAN_HEADING}{table}")
    }
}

/// Parses one entry of `data`: a path, or a table with a path, a name and options for reading.
/// `reading` holds the options that the file sets for all datasets.
fn dataset(value: &Value, folder: &Path, reading: &Data) -> Result<Data, String> {
    let table = match value {
        Value::Table(table) => table.clone(),
        path => Table::from_iter([("path".into(), path.clone())]),
    };
    let (mut name, mut path, mut reading) = (None, None, reading.clone());
    let keys = Vec::from_iter(
        ["name", "path"].into_iter().chain(Data::declarations().map(|option| option.key)),
    );
    each_option(&table, &keys, |key, text| {
        match key {
            "name" => name = Some(text.to_owned()),
            "path" => path = Some(within(folder, text.as_ref())),
            _ => reading.set(key, text)?,
        }
        Ok(())
    })?;
    let data = Data::at(&path.ok_or("each dataset needs a path")?);
    let side = reading.side.map_paths(|path| within(folder, path));
    Ok(Data { name: name.unwrap_or(data.name), path: data.path, side, ..reading })
}

/// Resolves a path that is written in a plan file in `folder`. `-` stays standard input.
fn within(folder: &Path, path: &Path) -> PathBuf {
    if path == "-" { path.into() } else { folder.join(path) }
}

/// Calls `set` with each of the table's keys, in its flag's spelling, and the value as text.
/// Refuses a key that isn't in `keys`.
fn each_option(
    table: &Table,
    keys: &[&str],
    mut set: impl FnMut(&str, &str) -> Result<(), String>,
) -> Result<(), String> {
    for (given, value) in table {
        let key = given.replace('_', "-").replace("neighbors", "neighbours");
        if !keys.contains(&key.as_str()) {
            return Err(unknown(given, &key, keys));
        }
        as_text(value, if key == Options::WHERE { "\n" } else { "," })
            .and_then(|text| set(&key, &text))
            .map_err(|problem| format!("{given}: {problem}"))?;
    }
    Ok(())
}

fn unknown(given: &str, key: &str, keys: &[&str]) -> String {
    let likeness = |known: &str| strsim::jaro_winkler(&key.to_lowercase(), known);
    let hint = match keys.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        // In TOML, a key below a table's header belongs to that table.
        _ if OTHER_KEYS.contains(&key) || Plan::declarations().any(|option| option.key == key) => {
            "move it above the first [[data]]".into()
        }
        Some(nearest) if likeness(nearest) > 0.7 => format!("did you mean {nearest:?}?"),
        _ => format!("the keys are {}", keys.join(", ")),
    };
    format!("there is no key {given:?} here; {hint}")
}

/// A TOML value as it would be typed after a flag. `between` joins the parts of a list.
fn as_text(value: &Value, between: &str) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Array(list) => {
            let parts = list.iter().map(|part| as_text(part, between));
            Ok(parts.collect::<Result<Vec<_>, _>>()?.join(between))
        }
        Value::Table(_) => Err("write text, a number or a list".into()),
        other => Ok(other.to_string()),
    }
}
