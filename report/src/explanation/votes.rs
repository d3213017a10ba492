//! The votes behind a ranked model's score.

use std::fmt;

use raisweep_common::{Interval, Ranker, Vote};
use serde_json::{Value, json};

use super::rating::MOST_SHOWN;
use crate::number::{counted, grouped, nine_digits, score};
use crate::table::{Column, Line, unbroken};
use crate::text::{paragraph, printable, shortened};

/// On a terminal, a longer title loses its middle.
const LONGEST_TITLE: usize = 36;

/// One user's voters, and perhaps their votes for one item.
#[derive(Debug, Clone)]
pub struct VoteBasis {
    /// The model.
    pub ranker: Ranker,
    /// The length of the half-life, if there is one.
    pub half_life: Option<Interval>,
    /// The votes for `item`, from the largest. Without an item, all voters.
    pub votes: Vec<NamedVote>,
    /// The item that was asked about.
    pub item: Option<ScoredItem>,
}

/// A vote, with its voter's name.
#[derive(Debug, Clone)]
pub struct NamedVote {
    /// The id of the neighbour or of the own item.
    pub id: String,
    /// An own item's title, if it is known.
    pub title: Option<String>,
    /// The vote.
    pub vote: Vote,
}

/// The item whose score is explained.
#[derive(Debug, Clone)]
pub struct ScoredItem {
    /// The item's id.
    pub id: String,
    /// The item's title, if it is known.
    pub title: Option<String>,
    /// The number of users who have the item, each faded by any half-life.
    pub popularity: f64,
    /// Why the user's list can't hold the item, if it can't.
    pub barred: Option<Barred>,
}

/// Why a list can't hold an item, whatever its score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Barred {
    /// The user has the item.
    Seen,
    /// `--exclude` names the user and the item.
    Excluded,
    /// `--items` lacks the item.
    NotOnOffer,
    /// The cut leaves no row of the item.
    Pruned,
}

impl Barred {
    /// The reason's name for programs, and its words for people.
    fn name_and_words(self) -> (&'static str, &'static str) {
        match self {
            Self::Seen => ("seen", "the user already has it; --repeats allows that"),
            Self::Excluded => ("excluded", "--exclude names it for this user"),
            Self::NotOnOffer => ("not-on-offer", "--items doesn't have it"),
            Self::Pruned => ("unseen-item", "the cut leaves no row of it"),
        }
    }
}

/// A column of the table of votes: its heading, its digits after the point, and its value.
type Figure = (&'static str, usize, fn(&Vote) -> Option<f64>);

const FIGURES: [Figure; 5] = [
    ("overlap", 0, |vote| vote.overlap.map(f64::from)),
    ("weight", 4, |vote| vote.weight),
    ("age in days", 1, |vote| vote.age.map(Interval::days)),
    ("fade", 4, |vote| vote.fade),
    ("adds", 4, |vote| vote.value),
];

impl VoteBasis {
    /// Adds to an explanation's JSON.
    pub(super) fn add_to(&self, document: &mut Value) {
        document["half_life_days"] = json!(self.half_life.map(|length| nine_digits(length.days())));
        if let Some(ScoredItem { id, title, popularity, barred }) = &self.item {
            document["item"] = json!(id);
            document["title"] = json!(title);
            document["prediction"] = json!(nine_digits(total(&self.votes)));
            document["popularity"] = json!(nine_digits(*popularity));
            document["reason"] = json!(barred.map(|barred| barred.name_and_words().0));
        }
        let key = if self.has_item_voters() { "item" } else { "user" };
        let object = |NamedVote { id, vote, .. }: &NamedVote| {
            json!({
                key: id,
                "overlap": vote.overlap,
                "weight": vote.weight.map(nine_digits),
                "age_days": vote.age.map(|age| nine_digits(age.days())),
                "fade": vote.fade.map(nine_digits),
                "contribution": vote.value.map(nine_digits),
            })
        };
        document["neighbours"] = self.votes.iter().map(object).collect();
    }

    fn has_item_voters(&self) -> bool {
        matches!(self.ranker, Ranker::ItemKnn(_))
    }

    fn noun(&self) -> &'static str {
        if self.has_item_voters() { "own item" } else { "neighbour" }
    }

    /// The first votes, and a line for the sum of the others. There must be a vote.
    fn table(&self) -> String {
        let (shown, rest) = self.votes.split_at(self.votes.len().min(MOST_SHOWN));
        let figures =
            Vec::from_iter(FIGURES.iter().filter(|figure| figure.2(&shown[0].vote).is_some()));
        let line = |NamedVote { id, title, vote }: &NamedVote| {
            let title = title.as_ref().map(|title| shortened(&printable(title), LONGEST_TITLE));
            let name =
                title.map_or_else(|| printable(id), |title| format!("{} {title}", printable(id)));
            let cell =
                |&&(_, digits, of): &&Figure| of(vote).map(|value| format!("{value:.digits$}"));
            Line::new([Some(name)].into_iter().chain(figures.iter().map(cell)), false)
        };
        let mut lines = Vec::from_iter(shown.iter().map(line));
        if self.item.is_some() && !rest.is_empty() {
            let mut cells = vec![String::new(); 1 + figures.len()];
            cells[0] = format!("{} more", grouped(rest.len() as u64));
            cells[figures.len()] = score(total(rest));
            lines.push(Line::new(cells.into_iter().map(Some), false));
        }
        let numbers = figures.iter().map(|figure| Column::number(figure.0));
        unbroken(&Vec::from_iter([Column::text(self.noun())].into_iter().chain(numbers)), &lines)
    }

    /// How the model votes and fades, in words.
    fn rule(&self) -> String {
        let (votes, since) = match self.ranker {
            Ranker::UserKnn(_) | Ranker::TrendKnn(_) => (
                "each neighbour votes for their items, with their similarity to the user as the weight",
                "the end of the data",
            ),
            Ranker::ItemKnn(_) => (
                "each of the user's own items votes for the items most like it, with their \
                 similarity as the weight",
                "the user's newest row",
            ),
            Ranker::Popular | Ranker::External => {
                ("nobody votes, and items go by popularity", "the end of the data")
            }
        };
        let fading = self.half_life.map_or("Nothing fades.".into(), |half_life| {
            let (length, unit) = match half_life.days() {
                days @ 1.0.. => (days, "days"),
                days => (24.0 * days, "hours"),
            };
            let trend = match self.ranker {
                Ranker::TrendKnn(_) => {
                    " Every vote for an item has one fade, whatever its own age: the mean fade of the \
                     item's events and of three average ones."
                },
                _ => "",
            };
            format!(
                "An event fades by half every {length:.1} {unit}, counted back from {since}.{trend}"
            )
        });
        format!("In {}, {votes}. {fading}", self.ranker)
    }
}

/// The sum of some votes. It is exact, since each is a whole number of the weights' units.
fn total(votes: &[NamedVote]) -> f64 {
    votes.iter().filter_map(|named| named.vote.value).fold(0.0, |sum, value| sum + value)
}

impl fmt::Display for VoteBasis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let voters = counted(self.votes.len() as u64, self.noun());
        let item = self.item.as_ref().map(|item| {
            let title = item.title.as_ref().map_or(String::new(), |title| format!(" ({title})"));
            printable(&format!("Item {}{title}", item.id))
        });
        let lead = match (&item, self.votes.len()) {
            _ if self.ranker == Ranker::Popular => String::new(),
            (Some(item), 0) => format!(" {item} has no vote, so it can only fill a list."),
            (Some(item), _) => format!(" {item} has votes from {voters}:"),
            (None, 0) => {
                format!(" The user has no {}, so popular items fill their list.", self.noun())
            }
            (None, ..=MOST_SHOWN) => format!(" The user has {voters}:"),
            (None, _) => format!(" The user has {voters}, of which these count most:"),
        };
        writeln!(f, "{}\n", paragraph(&(self.rule() + &lead)))?;
        if !self.votes.is_empty() {
            writeln!(f, "{}\n", self.table())?;
        }
        let Some(ScoredItem { popularity, barred, .. }) = &self.item else {
            return writeln!(f, "Add --item ID to see a score add up.");
        };
        let never = barred.map_or(String::new(), |barred| {
            format!(" It is never listed, since {}.", barred.name_and_words().1)
        });
        let summary = format!(
            "Score: {}. Equal scores go by popularity, and this item's is {popularity:.1}.{never}",
            score(total(&self.votes))
        );
        writeln!(f, "{}", paragraph(&summary))
    }
}
