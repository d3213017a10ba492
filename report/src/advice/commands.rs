//! The commands that carry the decisions out: for a shell, or for a table in memory, for Python.

use std::path::Path;

use raisweep_analysis::Effect;
use raisweep_common::{Kind, Ranker, Setting, Treatment};
use raisweep_formats::Options;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::decision::{Cut, Decision, best_model, setting_for_lists};
use super::saving::PruneRule;
use super::source::{Location, Source, SourceKind};
use crate::DatasetReport;
use crate::content::View;
use crate::shell::quoted;

/// The most characters of a dataset's name that go into the name of an output.
const LONGEST_STEM: usize = 40;
/// A command that carries advice out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AdvisedCommand {
    /// A short sentence that says what the command does, and ends in a colon.
    pub lead_in: String,
    /// The command, on one line and quoted for a POSIX shell. For a table in memory, a Python call.
    pub line: String,
}

/// An option's key and value. A switch has no value.
type Flag = (&'static str, Option<String>);

fn flag(key: &'static str, value: impl ToString) -> Flag {
    (key, Some(value.to_string()))
}

fn cut_flags(kind: Kind, value: u64, keep_at_least: u32) -> Vec<Flag> {
    let floor = (keep_at_least > 0).then(|| flag("keep-at-least", keep_at_least));
    [flag(kind.key(), kind.spell(value))].into_iter().chain(floor).collect()
}

/// Writes the commands for one dataset.
pub struct Commands<'a> {
    pub dataset: &'a DatasetReport,
    pub source: &'a Source,
    pub location: &'a Location,
}

impl Commands<'_> {
    /// A `prune` for each advised cut, and a `recommend` for the best of the built-in ranked models.
    pub fn all(&self, decisions: &[Decision]) -> Vec<AdvisedCommand> {
        let is_built_in = |view: &View| view.ranking.is_some_and(|of| of.is_built_in());
        let lists = best_model(self.dataset.ranking_views().filter(is_built_in));
        let prunes = Decision::cuts(decisions).into_iter().map(|cut| self.prune(cut));
        let mut commands = Vec::from_iter(prunes.chain(lists.map(|view| self.recommend(view))));
        if let Some(line) = self.location.made_by.clone().filter(|_| !commands.is_empty()) {
            commands.insert(0, AdvisedCommand { lead_in: "To write the data first:".into(), line });
        }
        commands
    }

    fn prune(&self, Cut { row, rule, saving }: Cut) -> AdvisedCommand {
        let PruneRule { kind, value, keep_at_least, min_ratings } = rule;
        let mut flags = cut_flags(kind, value, keep_at_least);
        flags.push(flag("min-ratings", min_ratings));
        flags.extend(match saving.and_then(|saving| saving.as_of) {
            Some(time) => Some(flag("as-of", time)),
            None => rule.ages_from_eligible_users().then(|| flag("as-of", "eligible")),
        });
        let file = |rows| {
            let cut = format!("{kind}-{}", kind.spell(value));
            self.output(&format!("{cut}-{rows}.{}", self.source.extension))
        };
        let outputs = format!("--out {} --dropped {}", file("kept"), file("dropped"));
        self.command(&format!("To cut with {}", row.setting), "prune", flags, &outputs)
    }

    fn recommend(&self, view: View) -> AdvisedCommand {
        let plan = view.plan();
        let row = setting_for_lists(view);
        let setting = row.map(|row| row.setting);
        // With a half-life, the default model of `recommend` mostly makes better lists than a
        // sweep's does. Somebody who named no model would otherwise be better off without the advice.
        let is_default = view.ranking.is_some_and(|of| of.is_default_model)
            && matches!(setting, Some(Treatment::Fade(_)));
        let model = if is_default { Ranker::TREND_KNN.to_string() } else { view.variant() };
        let mut flags = vec![flag("model", &model)];
        if let Some(Setting::Cut(kind, value)) = setting.map(Treatment::pruning) {
            flags.extend(cut_flags(kind, value, plan.keep_at_least));
            flags.push(flag("applies-to", plan.applies_to));
            let as_of = self.dataset.savings.iter().find_map(|saving| saving.as_of);
            flags.extend(as_of.filter(|_| kind == Kind::Age).map(|time| flag("as-of", time)));
        }
        flags.push(match setting {
            Some(Treatment::Fade(half_life)) => flag("half-life", half_life),
            _ => flag("half-life", "none"),
        });
        flags.extend(plan.repeats.then_some(("repeats", None)));
        flags.push(flag("top", plan.top));
        let with = setting.map_or(String::new(), |setting| format!(", with {setting}"));
        let mut purpose = format!("To make everybody's list from the unpruned data{with}");
        if row.is_some_and(|row| row.effect() != Some(Effect::Better)) {
            purpose += ", which may help but wasn't shown to";
        }
        if is_default {
            purpose += " (by recommend's default model, which this sweep didn't test)";
        }
        self.command(
            &purpose,
            "recommend",
            flags,
            &format!("--all --out {}", self.output("lists.csv")),
        )
    }

    /// A command with its own `flags`, the options for reading, and in a shell, its `outputs`.
    fn command(
        &self,
        purpose: &str,
        name: &str,
        flags: Vec<Flag>,
        outputs: &str,
    ) -> AdvisedCommand {
        let flags = [flags, self.reading()].concat();
        let in_shell = |data: &str| {
            let flags = Vec::from_iter(flags.iter().flat_map(shell_flags)).join(" ");
            format!("raisweep {name} {data} {flags} {outputs}")
        };
        let (remark, line) = match self.source.kind {
            SourceKind::Table => {
                let keywords = Vec::from_iter(flags.iter().map(python_keyword)).join(", ");
                (
                    ", in Python, where table is your table",
                    format!("raisweep.{name}(table, {keywords})"),
                )
            }
            SourceKind::Pipe => (", pipe the same rows into this", in_shell("-")),
            SourceKind::Files | SourceKind::Store => {
                ("", in_shell(&shell_path(&self.location.path)))
            }
        };
        AdvisedCommand { lead_in: format!("{purpose}{remark}:"), line }
    }

    /// The options that the dataset itself was read with. A sweep's others were for its side files.
    fn reading(&self) -> Vec<Flag> {
        let is_store = self.source.kind == SourceKind::Store;
        let flags = self.dataset.reading.iter().filter_map(|(key, text)| {
            let option = Options::declarations().find(|option| option.key == key)?;
            match option.value_name {
                _ if is_store && option.key != Options::WHERE => None,
                Some(_) => Some(flag(option.key, text)),
                None => (text == "true").then_some((option.key, None)),
            }
        });
        flags.collect()
    }

    /// The shell's word for a new file, which is named after the dataset. It goes into the working
    /// directory, since the input's may be read-only, but never into an input folder.
    fn output(&self, ending: &str) -> String {
        let words = self.dataset.name.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let stem = if words.is_empty() { "data".into() } else { words.join("-") };
        let mut stem = String::from_iter(stem.chars().take(LONGEST_STEM));
        if stem != self.dataset.name {
            // Two datasets may differ only in what the stem leaves out.
            stem += &format!("-{:06x}", xxh3_64(self.dataset.name.as_bytes()) >> 40);
        }
        let name = format!("{stem}-{ending}");
        match self.location {
            Location { path, holds_working_directory: true, .. } => {
                shell_path(&path.join("..").join(name))
            }
            _ => quoted(name),
        }
    }
}

/// The word for a path, which must not look like a flag.
fn shell_path(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    quoted([if bytes.starts_with(b"-") { &b"./"[..] } else { b"" }, bytes].concat())
}

/// The values of an option, of which only `--where` has several.
fn values<'a>(key: &str, text: &'a str) -> Vec<&'a str> {
    if key == Options::WHERE { text.split('\n').collect() } else { vec![text] }
}

fn shell_flags((key, text): &Flag) -> Vec<String> {
    let Some(text) = text else { return vec![format!("--{key}")] };
    let spelled = |value: &str| {
        format!("--{key}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
    };
    values(key, text).into_iter().map(spelled).collect()
}

/// A keyword argument. JSON's strings and lists are Python's too.
fn python_keyword((key, text): &Flag) -> String {
    let value = match text.as_deref().map(|text| values(key, text)).as_deref() {
        None => "True".into(),
        Some([one]) => one.parse::<u32>().map_or_else(|_| json!(one), |n| json!(n)).to_string(),
        Some(several) => json!(several).to_string(),
    };
    format!("{}={value}", key.replace('-', "_"))
}
