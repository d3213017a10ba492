//! `key.json`: which variants proposed each item. Later releases must go on reading each version.
//!
//! Unknown keys are ignored, so a new field that has a default needs no new version.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::SurveyId;
use crate::text::printable;

const FORMAT: &str = "raisweep-survey-key";
const VERSION: u64 = 1;

/// A survey's key: what the researcher knows and the participants must not, such as which variants
/// proposed each item.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Key {
    /// The id in the survey's forms and sheets. `None` for a survey whose forms have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<SurveyId>,
    /// Whether the participants are generated, so that any answers are simulated.
    pub simulated: bool,
    /// The dataset's name.
    pub dataset: String,
    /// The content hash of the dataset's ratings.
    pub hash: String,
    /// The release of raisweep that made the lists.
    pub release: String,
    /// The options that the lists were made with, by flag.
    pub options: BTreeMap<String, String>,
    /// The seed that decided the order of each list.
    pub seed: u64,
    /// The settings that are compared, with the full history first.
    pub variants: Vec<String>,
    /// The users who got no form, since some variant has no list for them.
    pub left_out: Vec<String>,
    /// The users who got a form.
    pub participants: Vec<Participant>,
}

/// A user who takes part in a survey.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Participant {
    /// The participant's user id.
    pub id: String,
    /// The name of the participant's form and answer sheet, without the extension.
    pub file: String,
    /// The items that the participant is asked about, in the order of the form.
    pub items: Vec<Item>,
}

/// An item in a participant's blind list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    /// The item's id.
    pub id: String,
    /// The item's title, or nothing if it isn't known.
    pub title: String,
    /// The item's category, or nothing if it isn't known.
    pub category: String,
    /// The indices in [`Key::variants`] of the variants that proposed the item.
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

    /// Whether the key has what an analysis relies on: distinct ids, and a list from every variant.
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

    /// Groups together the variants that proposed the same ones of `items`.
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
    /// The index of the group's first variant among the key's variants.
    pub place: usize,
    pub name: String,
    pub merged: Vec<String>,
}

impl Group {
    /// Says in words which variants count as one, if the group has several.
    pub fn merger(&self) -> Option<String> {
        let Self { name, merged, .. } = self;
        (!merged.is_empty()).then(|| {
            format!("Merged into {name}, since they gave the same lists: {}.", merged.join(", "))
        })
    }
}
