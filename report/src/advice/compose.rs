//! A dataset's advice, for its owner or for a report that gets shared.

use serde_json::{Value, json};

use super::commands::{AdvisedCommand, Commands};
use super::decision::Decision;
use super::paragraphs::paragraphs;
use super::saving::PruneRule;
use super::source::{Location, Source};
use crate::DatasetReport;

/// What to do about one dataset.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Advice {
    /// The dataset's name.
    pub dataset: String,
    /// The advice in plain text. The first paragraph is the answer, and the others give the reasons.
    pub paragraphs: Vec<String>,
    /// The commands that carry the advice out.
    pub commands: Vec<AdvisedCommand>,
}

impl Advice {
    pub(crate) fn to_json(&self) -> Value {
        let commands = Vec::from_iter(self.commands.iter().map(|command| &command.line));
        json!({ "dataset": self.dataset, "text": self.paragraphs.join("\n\n"), "commands": commands })
    }
}

impl DatasetReport {
    /// The advice for a report that gets shared. Its commands name files without their folders.
    pub fn advice(&self) -> Advice {
        self.advice_at(&Location::beside(&self.file))
    }

    /// The advice for whoever ran the sweep. Its commands have the dataset's `location`, if known.
    pub(crate) fn advice_for_owner(&self) -> Advice {
        self.location.as_ref().map_or_else(|| self.advice(), |location| self.advice_at(location))
    }

    /// The rules of the advised cuts, for each of which a sweep adds one of the `savings`.
    pub fn advised_rules(&self) -> Vec<PruneRule> {
        Decision::cuts(&Decision::of_each_test(self)).iter().map(|cut| cut.rule).collect()
    }

    fn advice_at(&self, location: &Location) -> Advice {
        let source = &self.source.clone().unwrap_or_else(|| Source::suggested_by(&self.file));
        let decisions = Decision::of_each_test(self);
        Advice {
            dataset: self.name.clone(),
            paragraphs: paragraphs(&decisions, source),
            commands: Commands { dataset: self, source, location }.all(&decisions),
        }
    }
}
