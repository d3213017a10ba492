//! What `explain` found, for people and for programs.

mod rating;
mod timeline;
mod votes;

use std::fmt;

use raisweep_common::ListRecipe;
use serde_json::json;

pub use self::rating::{Person, Prediction, RatingBasis, WeightedRating};
pub use self::timeline::Timeline;
pub use self::votes::{Barred, NamedVote, ScoredItem, VoteBasis};
use crate::number::{counted, grouped, nine_digits};
use crate::text::{paragraph, printable};

/// One user's history, and what their list rests on.
#[derive(Debug, Clone)]
pub struct Explanation {
    /// The user's id.
    pub user: String,
    /// The model, the cut and the half-life.
    pub recipe: ListRecipe,
    /// The user's history.
    pub timeline: Timeline,
    /// What the model makes of the history.
    pub basis: ListBasis,
}

/// What a list rests on.
#[derive(Debug, Clone)]
pub enum ListBasis {
    /// Other people's ratings.
    Ratings(RatingBasis),
    /// A ranked model's votes.
    Votes(VoteBasis),
}

impl Explanation {
    /// One JSON document.
    pub fn to_json(&self) -> String {
        let mut document = json!({
            "user": self.user,
            "model": self.recipe.model.to_string(),
            "setting": self.recipe.setting.to_string(),
            "half_life": self.recipe.half_life.map(|half_life| half_life.to_string()),
            "ratings": self.timeline.ratings,
            "ratings_kept": self.timeline.kept,
            "mean": self.timeline.mean.map(nine_digits),
            "timeline": self.timeline.to_json(),
        });
        match &self.basis {
            ListBasis::Ratings(basis) => basis.add_to(&mut document),
            ListBasis::Votes(basis) => basis.add_to(&mut document),
        }
        format!("{document:#}\n")
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { user, recipe, timeline, basis } = self;
        let (all, kept) = (counted(timeline.ratings, timeline.noun), grouped(timeline.kept));
        let mean =
            timeline.mean.map_or(String::new(), |mean| format!(", with a mean of {mean:.4}"));
        let (user, setting) = (printable(user), recipe.setting);
        let lead = format!("User {user} has {all}. The setting {setting} keeps {kept}{mean}.");
        writeln!(f, "{}\n\n{timeline}", paragraph(&lead))?;
        match basis {
            ListBasis::Ratings(basis) => basis.fmt(f),
            ListBasis::Votes(basis) => basis.fmt(f),
        }
    }
}
