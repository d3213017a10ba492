//! What `recommend` found, for people and for programs.

mod rows;
mod text;

use std::fmt;

use raisweep_common::{ListRecipe, Listing, NamedModel, Recommendation, Setting};

pub use self::rows::{ListRows, Rows};
pub use self::text::{ListFormat, ListText};
use crate::number::{counted, grouped};
use crate::text::paragraph;

const CLIPPED: &str = " Equal predictions go by their value before clipping, then by neighbours.";
const POPULAR: &str = " Equal scores go by popularity.";

/// Some users' lists.
#[derive(Debug, Clone)]
pub struct Recommendations {
    recipe: ListRecipe,
    listing: Listing,
    users: u64,
    /// The number of users who got at least one item.
    users_with_list: u64,
    recommendations: u64,
    /// Whether some list starts with two equal predictions.
    has_ties: bool,
    /// The lists' rows, as far as they were given to [`Self::add`].
    pub rows: Rows,
}

impl Recommendations {
    /// Starts the counts for `users` users, none of whom has a list yet.
    pub fn new(
        recipe: ListRecipe,
        listing: Listing,
        columns: &[&'static str],
        users: usize,
    ) -> Self {
        let (users, rows) = (users as u64, Rows::empty(columns));
        Self {
            recipe,
            listing,
            users,
            users_with_list: 0,
            recommendations: 0,
            has_ties: false,
            rows,
        }
    }

    /// Counts more users' lists, and keeps their rows if they are given.
    pub fn add(&mut self, lists: &[Recommendation], rows: Option<Rows>) {
        self.users_with_list += lists.chunk_by(|a, b| a.user == b.user).count() as u64;
        let mut each = Recommendation::lists(lists);
        self.has_ties |=
            rows.is_some() && each.any(|list| matches!(list, [a, b, ..] if a.value == b.value));
        self.recommendations += lists.len() as u64;
        if let Some(rows) = rows {
            self.rows.extend(rows);
        }
    }

    /// The counts, in words, and what to try for those who got nothing.
    pub fn summary(&self) -> String {
        let (least, without) = (self.listing.min_neighbours, self.users - self.users_with_list);
        let among = if self.listing.per_category { " in their interests" } else { "" };
        let remedy = match least.get() {
            _ if self.is_ranked() => format!("no item on offer{among} is new to them"),
            1 => format!(
                "no item on offer{among} is new to them and has a prediction; `raisweep explain` \
                 shows their history and neighbours"
            ),
            _ => format!(
                "no item on offer{among} is new to them and has {least} neighbours behind it. If \
                 `raisweep explain` shows that they have some, lower --min-neighbours"
            ),
        };
        let missing = match (without, self.users) {
            (0, _) => String::new(),
            (_, 1) => format!(" That is because {remedy}."),
            _ => format!(" For {} of them, {remedy}.", grouped(without)),
        };
        let found = counted(self.recommendations, "recommendation");
        format!("{found} for {}, {}.{missing}", counted(self.users, "user"), self.origin())
    }

    fn is_ranked(&self) -> bool {
        self.recipe.model != NamedModel::Pearson
    }

    /// The model and the setting, in words.
    fn origin(&self) -> String {
        let ListRecipe { model, setting, half_life } = self.recipe;
        match (setting, half_life) {
            _ if !self.is_ranked() => format!("with the setting {setting}"),
            (Setting::Full, Some(half_life)) => {
                format!("from {model} with a half-life of {half_life}")
            }
            (_, Some(half_life)) => {
                format!("from {model} with the setting {setting} and a half-life of {half_life}")
            }
            (_, None) => format!("from {model} with the setting {setting}"),
        }
    }
}

impl fmt::Display for Recommendations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(table) = self.rows.to_text() {
            writeln!(f, "{table}\n")?;
        }
        let ties = match self.has_ties {
            true if self.is_ranked() => POPULAR,
            true => CLIPPED,
            false => "",
        };
        writeln!(f, "{}", paragraph(&(self.summary() + ties)))
    }
}
