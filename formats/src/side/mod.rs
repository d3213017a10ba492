//! The files beside the ratings: communications, categories, interests, titles and a survey's
//! answers. They come in the same formats, through the same readers.

mod answers;
mod catalogue;
mod exclusions;
mod id_index;
mod network;
mod rows;

use std::path::{Path, PathBuf};

use raisweep_common::store::Store;
use raisweep_common::{
    Declaration, Error, Group, Interval, ModelKind, Monitor, OptionField, OptionValue, Result,
    SideData, options,
};

pub use self::answers::{Answer, read_answers};
use self::catalogue::Catalogue;
pub use self::catalogue::Labels;
pub use self::exclusions::read_exclusions;
use self::rows::{KnownIds, SideReader};
use crate::Options;
use crate::roles::ColumnChoice;
use crate::schema::Schema;

options! {
    /// The files that say more of one dataset's users and items.
    #[derive(Debug, Clone, PartialEq, Eq)]
    pub struct SideFiles {
        {
            /// The items that may be recommended, and perhaps their titles.
            items: Option<PathBuf>,
            /// The pairs of a user and an item that no list may hold.
            exclude: Option<PathBuf>,
        }

        /// Predict from influencers. The file has sender and receiver, and perhaps timestamp,
        /// message and count
        social: Option<PathBuf> = Declaration::value(Group::Social, "social", "FILE");

        /// The columns of --social, by name or by position from 1, if they aren't found as usual
        social_columns: Option<SocialColumns> =
            Declaration::value(Group::Social, "social-columns", "sender=A,receiver=B,...");

        /// Rows of item and category, or MovieLens's movies file. Influencers are then chosen by
        /// category
        categories: Option<PathBuf> = Declaration::value(Group::Social, "categories", "FILE");

        /// Rows of user and category, in place of the categories of each user's surviving ratings
        interests: Option<PathBuf> = Declaration::value(Group::Social, "interests", "FILE");
    }
}

/// The columns of a file of communications, with the text that chose them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SocialColumns(ColumnChoice, String);

impl OptionValue for SocialColumns {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self(ColumnChoice::parse(Schema::Communications, text)?, text.into()))
    }

    fn spell(&self) -> Option<String> {
        Some(self.1.clone())
    }
}

impl SideFiles {
    /// The options that [`Self::set`] takes.
    pub fn declarations() -> impl Iterator<Item = Declaration> {
        Self::FIELDS.iter().map(|field| field.declaration)
    }

    /// Sets one option, spelled as on the command line.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        (OptionField::find(Self::FIELDS, key)?.set)(self, text)
    }

    /// The options that, [set](Self::set) on the default, give these files.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        let entry = |field: &OptionField<Self>| Some((field.declaration.key, (field.get)(self)?));
        Self::FIELDS.iter().filter_map(entry).collect()
    }

    /// The same files, with `change` applied to each path.
    pub fn map_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let Self { social, categories, interests, items, exclude, .. } = &mut self;
        for path in [social, categories, interests, items, exclude] {
            *path = path.as_deref().map(&change);
        }
        self
    }

    /// The built-in model that predicts from these files.
    pub fn model(&self) -> ModelKind {
        ModelKind::for_side_data(self.social.is_some(), self.categories.is_some())
    }

    /// The files that are given.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let all = [&self.social, &self.categories, &self.interests, &self.items, &self.exclude];
        all.into_iter().filter_map(Option::as_deref)
    }

    /// Refuses what makes no sense for any data.
    pub fn check(&self) -> Result<()> {
        let problem = match self {
            Self { interests: Some(_), categories: None, .. } => "--interests needs --categories",
            Self { social_columns: Some(_), social: None, .. } => "--social-columns needs --social",
            _ => return Ok(()),
        };
        Err(Error::Request(problem.into()))
    }

    /// Reads the files, apart from `exclude`, and finds their ids among the store's. `ratings` are the
    /// options for reading the store, and communications count within `window` of the newest.
    pub fn read(
        &self,
        store: &Store,
        ratings: &Options,
        window: Interval,
        monitor: &Monitor,
    ) -> Result<(SideData, Labels)> {
        let rows = |path, columns| SideReader::new(path, columns, ratings, monitor);
        let mut side_data = SideData::default();
        if let Some(path) = &self.social {
            let columns = self.social_columns.clone();
            let columns = columns.map_or(Schema::Communications.into(), |columns| columns.0);
            side_data.network =
                Some(network::read(rows(path, columns), KnownIds::of_users(store)?, window)?);
        }
        let mut labels = Labels::default();
        if let Some(path) = &self.categories {
            let catalogue = Catalogue::read(rows(path, Schema::Categories.into()), store)?;
            (side_data.categories, labels) = (Some(catalogue.categories), catalogue.labels);
        }
        if let Some(path) = &self.interests {
            let interests = labels.read_interests(rows(path, Schema::Interests.into()), store)?;
            side_data.interests = Some(interests);
        }
        if let Some(path) = &self.items {
            let catalogue = Catalogue::read(rows(path, Schema::Items.into()), store)?;
            side_data.on_offer = Some(catalogue.is_listed);
            labels.titles.extend(catalogue.labels.titles);
        }
        Ok((side_data, labels))
    }
}
