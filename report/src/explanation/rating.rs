//! The people behind a predicted rating.

use std::fmt;

use raisweep_common::{Bounds, Reason};
use serde_json::{Value, json};

use crate::number::{counted, grouped, nine_digits, signed};
use crate::table::{Column, Line, unbroken};
use crate::text::{paragraph, printable};

/// The most neighbours, influencers or own items that a terminal lists.
pub(super) const MOST_SHOWN: usize = 20;

/// One user's neighbours, and perhaps one of their predictions.
#[derive(Debug, Clone)]
pub struct RatingBasis {
    /// Whether influencers take the place of neighbours.
    pub is_social: bool,
    /// All of the user's neighbours or influencers, by falling weight.
    pub people: Vec<Person>,
    /// The prediction that was asked about.
    pub prediction: Option<Prediction>,
}

/// A neighbour or an influencer.
#[derive(Debug, Clone)]
pub struct Person {
    /// The person's user id.
    pub user: String,
    /// The person's similarity to the user (the paper's Eq. 3).
    pub similarity: f64,
    /// The number of co-rated items.
    pub overlap: u32,
    /// For an influencer, the level of influence on the user (the paper's Eq. 1).
    pub influence: Option<f64>,
}

/// How a prediction adds up.
#[derive(Debug, Clone)]
pub struct Prediction {
    /// The item's id.
    pub item: String,
    /// The item's title, if it is known.
    pub title: Option<String>,
    /// The user's own rating of the item, if there is one.
    pub own_rating: Option<f64>,
    /// The prediction before clipping, or why there is none.
    pub unclipped: Result<f64, Reason>,
    /// The named terms whose sum is the prediction. `shares` add up to the term `neighbours`.
    pub terms: Vec<(&'static str, f64)>,
    /// The range to which the prediction is clipped.
    pub bounds: Bounds,
    /// The part of each person behind the prediction, by falling weight.
    pub shares: Vec<WeightedRating>,
}

/// One person's part in a prediction.
#[derive(Debug, Clone)]
pub struct WeightedRating {
    /// The neighbour or influencer.
    pub person: Person,
    /// The person's rating of the item.
    pub rating: f64,
    /// The rating that was expected of the person: their mean, or with drift, what the biases
    /// predict.
    pub mean: f64,
    /// The weight of `rating - mean`. Without drift, the absolute weights add up to 1.
    pub weight: f64,
}

impl WeightedRating {
    fn contribution(&self) -> f64 {
        self.weight * (self.rating - self.mean)
    }

    fn to_json(&self) -> Value {
        let mut object = self.person.to_json();
        for (key, value) in [
            ("rating", self.rating),
            ("mean", self.mean),
            ("deviation", self.rating - self.mean),
            ("weight", self.weight),
            ("contribution", self.contribution()),
        ] {
            object[key] = nine_digits(value).into();
        }
        object
    }
}

impl Person {
    fn to_json(&self) -> Value {
        json!({
            "user": self.user,
            "similarity": nine_digits(self.similarity),
            "overlap": self.overlap,
            "influence": self.influence.map(nine_digits),
        })
    }

    fn cells(&self) -> Vec<String> {
        let mut cells = vec![
            printable(&self.user),
            format!("{:.3}", self.similarity),
            self.overlap.to_string(),
        ];
        cells.extend(self.influence.map(|influence| format!("{influence:.3}")));
        cells
    }
}

impl RatingBasis {
    /// Adds to an explanation's JSON. If an item was asked about, `neighbours` lists only the people
    /// behind that item's prediction.
    pub(super) fn add_to(&self, document: &mut Value) {
        document["neighbours"] = match &self.prediction {
            None => self.people.iter().map(Person::to_json).collect(),
            Some(Prediction { item, title, own_rating, unclipped, terms, bounds, shares }) => {
                document["item"] = json!(item);
                document["title"] = json!(title);
                document["own_rating"] = json!(own_rating);
                document["unclipped"] = json!(unclipped.ok().map(nine_digits));
                document["prediction"] =
                    json!(unclipped.ok().map(|value| nine_digits(bounds.clip(value))));
                document["terms"] =
                    Value::from_iter(terms.iter().map(|&(name, value)| (name, nine_digits(value))));
                document["reason"] = json!(unclipped.err().map(|reason| reason.to_string()));
                shares.iter().map(WeightedRating::to_json).collect()
            }
        };
    }

    fn noun(&self) -> &'static str {
        if self.is_social { "influencer" } else { "neighbour" }
    }

    fn table(&self, more: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
        let numbers =
            ["similarity", "overlap"].into_iter().chain(self.is_social.then_some("influence"));
        let mut columns = vec![Column::text(self.noun())];
        columns.extend(numbers.chain(more.iter().copied()).map(Column::number));
        let lines = rows.map(|row| Line::new(row.into_iter().map(Some), false));
        unbroken(&columns, &Vec::from_iter(lines))
    }

    fn write_people(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let people = counted(self.people.len() as u64, self.noun());
        if self.people.is_empty() {
            return writeln!(f, "They have no {}.", self.noun());
        }
        let which = if self.people.len() > MOST_SHOWN { ", of whom these weigh most" } else { "" };
        let table = self.table(&[], self.people.iter().take(MOST_SHOWN).map(Person::cells));
        writeln!(
            f,
            "They have {people}{which}:\n\n{table}\n\nAdd --item ID to see a prediction add up."
        )
    }

    fn write_prediction(&self, f: &mut fmt::Formatter<'_>, of: &Prediction) -> fmt::Result {
        let title = of.title.as_ref().map_or(String::new(), |title| format!(" ({title})"));
        let own = of.own_rating.map_or(String::new(), |rating| {
            format!(" The user rated it {rating}, so it is never recommended to them.")
        });
        let item = printable(&format!("Item {}{title}", of.item));
        let value = match of.unclipped {
            Ok(value) => value,
            Err(reason) => {
                let text = format!("{item} has no prediction: {}.{own}", self.in_words(reason));
                return writeln!(f, "{}", paragraph(&text));
            }
        };
        let (listed, rest) = of.shares.split_at(of.shares.len().min(MOST_SHOWN));
        let row = |share: &WeightedRating| {
            let numbers = [share.weight, share.rating - share.mean, share.contribution()];
            [share.person.cells(), vec![share.rating.to_string()], numbers.map(signed).into()]
                .concat()
        };
        let others = (!rest.is_empty()).then(|| {
            let mut cells = vec![String::new(); 7 + usize::from(self.is_social)];
            cells[0] = format!("{} more", grouped(rest.len() as u64));
            cells[6 + usize::from(self.is_social)] =
                signed(rest.iter().map(WeightedRating::contribution).sum());
            cells
        });
        let table = self.table(
            &["rating", "weight", "deviation", "adds"],
            listed.iter().map(row).chain(others),
        );
        let people = counted(of.shares.len() as u64, self.noun());
        let clipped = match of.bounds.clip(value) {
            clipped if clipped != value => format!(", which is clipped to {clipped}"),
            _ => String::new(),
        };
        let terms = of.terms.iter().map(|&(name, value)| format!("{name} {}", signed(value)));
        let sum =
            format!("Prediction: {} = {value:.4}{clipped}.{own}", Vec::from_iter(terms).join(", "));
        let lead = format!(
            "{item} is predicted by {people}. Each adds their weight times their rating's \
             deviation from what is usual for them."
        );
        writeln!(f, "{}\n\n{table}\n\n{}", paragraph(&lead), paragraph(&sum))
    }

    fn in_words(&self, reason: Reason) -> String {
        let cause = match reason {
            Reason::NoHistory => "the user has no rating left".into(),
            Reason::UnseenItem => "nobody else has a rating of it left".into(),
            Reason::NoInfluencer => "the user has no influencer for it".into(),
            Reason::NoNeighbour => format!("no {} with a weight has rated it", self.noun()),
        };
        format!("{cause} ({reason})")
    }
}

impl fmt::Display for RatingBasis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.prediction {
            Some(prediction) => self.write_prediction(f, prediction),
            None => self.write_people(f),
        }
    }
}
