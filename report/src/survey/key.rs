//! `key.json`: which variants proposed each item. Later releases must go on reading each version.
//!
//! Unknown keys are ignored, so a new field that has a default needs no new version.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::SurveyId;
use crate::text::printable;

const FORMAT: &str = "raisweep-survey-key";
const VERSION: u64 = 1;

/// All that the researcher knows of a survey, and the participants must not.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Key {
    /// The id in the survey's forms and sheets. `None` for a survey whose forms have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<SurveyId>,
    /// Whether the participants are generated, so that any answers are simulated.
    pub simulated: bool,
    /// The dataset's name.
    pub dataset: String,
    /// The hash of its ratings.
    pub hash: String,
    /// The release of raisweep that made the lists.
    pub release: String,
    /// The options that it made them with, by flag.
    pub options: BTreeMap<String, String>,
    /// What decided the order of each list.
    pub seed: u64,
    /// The settings that are compared, with the full history first.
    pub variants: Vec<String>,
    /// The users who got no form, since some variant has no list for them.
    pub left_out: Vec<String>,
    /// Those who got one.
    pub participants: Vec<Participant>,
}

/// Somebody who is asked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Participant {
    /// Their user id.
    pub id: String,
    /// The name of their form and sheet, without the extension.
    pub file: String,
    /// What they are asked about, in that order.
    pub items: Vec<Item>,
}

/// An item in a participant's blind list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    /// Its id.
    pub id: String,
    /// Empty where it isn't known.
    pub title: String,
    /// Likewise.
    pub category: String,
    /// The places in [`Key::variants`] of those that proposed it.
    pub variants: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Stored<K> {
    format: String,
    version: u64,
    survey: K,
}

impl Key {
    /// The most variants in a survey. Each makes the lists longer, and every test weaker.
    pub const MOST_VARIANTS: usize = 12;

    /// The contents of `key.json`.
    pub fn to_stored(&self) -> String {
        let stored = Stored { format: FORMAT.into(), version: VERSION, survey: self };
        serde_json::to_string(&stored).expect("every key is text") + "\n"
    }

    /// Reads a `key.json`, or says what is wrong with it.
    pub fn from_stored(bytes: &[u8]) -> Result<Self, String> {
        let damaged = |why: &dyn ToString| {
            format!(
                "it is damaged, or not a survey's key ({}); restore the key from a copy",
                printable(&why.to_string())
            )
        };
        let Stored::<Option<serde::de::IgnoredAny>> { format, version, .. } =
            serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        if format != FORMAT {
            return Err(damaged(&format!("its format is {format:?}")));
        }
        if version > VERSION {
            return Err(format!(
                "the key has format version {version}, newer than this raisweep reads; upgrade \
                 raisweep"
            ));
        }
        let Stored::<Self> { survey, .. } =
            serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        if survey.is_possible() { Ok(survey) } else { Err(damaged(&"no survey has such lists")) }
    }

    /// Whether it has what an analysis relies on: distinct ids, and a list from every variant.
    fn is_possible(&self) -> bool {
        let variants = HashSet::from_iter(0..self.variants.len());
        let is_whole = |Participant { items, .. }: &Participant| {
            let proposers = items.iter().flat_map(|item| item.variants.iter().copied());
            are_distinct(items.iter().map(|item| &item.id))
                && items.iter().all(|item| !item.variants.is_empty())
                && HashSet::<usize>::from_iter(proposers) == variants
        };
        (1..=Self::MOST_VARIANTS).contains(&variants.len())
            && are_distinct(&self.variants)
            && are_distinct(self.participants.iter().map(|participant| &participant.id))
            && !self.participants.is_empty()
            && self.participants.iter().all(is_whole)
    }

    /// The variants, in groups that these items don't tell apart.
    pub(super) fn groups<'a>(&self, items: impl Iterator<Item = &'a Item> + Clone) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for (place, name) in self.variants.iter().map(|name| printable(name)).enumerate() {
            let is_same = |group: &&mut Group| agree(items.clone(), group.place, place);
            match groups.iter_mut().find(is_same) {
                Some(group) => group.merged.push(name),
                None => groups.push(Group { place, name, merged: Vec::new() }),
            }
        }
        groups
    }
}

fn are_distinct<'a>(texts: impl IntoIterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    texts.into_iter().all(|text| !text.is_empty() && seen.insert(text))
}

/// Whether two variants proposed the same ones of these items.
pub(super) fn agree<'a>(
    items: impl IntoIterator<Item = &'a Item>,
    one: usize,
    other: usize,
) -> bool {
    items.into_iter().all(|item| item.variants.contains(&one) == item.variants.contains(&other))
}

/// A variant, and the later ones that gave the same lists. They count as one.
#[derive(Debug, Clone)]
pub(super) struct Group {
    /// Its place among the key's variants.
    pub place: usize,
    pub name: String,
    pub merged: Vec<String>,
}

impl Group {
    /// What was merged, in words.
    pub fn merger(&self) -> Option<String> {
        let Self { name, merged, .. } = self;
        (!merged.is_empty()).then(|| {
            format!("Merged into {name}, since they gave the same lists: {}.", merged.join(", "))
        })
    }
}
