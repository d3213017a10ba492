//! The files beside the ratings: communications, categories, interests, titles and a survey's
//! answers. They come in the same formats, through the same readers.

mod answers;
mod catalogue;
mod network;
mod places;
mod rows;

use std::path::{Path, PathBuf};

use raisweep_common::store::Store;
use raisweep_common::{Error, Interval, Monitor, Result, SideData};

pub use self::answers::{Answer, read_answers};
use self::catalogue::Catalogue;
pub use self::catalogue::Labels;
use self::rows::{Ids, Rows};
use crate::schema::Schema;
use crate::{ColumnChoice, Options};

/// The files that say more of one dataset's users and items.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SideFiles {
    /// Communications, or a plain list of edges.
    pub social: Option<PathBuf>,
    /// Its columns, where they don't have their usual names, as in `sender=A,receiver=B`.
    pub social_columns: Option<String>,
    /// Items with their categories, and perhaps their titles.
    pub categories: Option<PathBuf>,
    /// Users with their interests.
    pub interests: Option<PathBuf>,
    /// The items that may be recommended, and perhaps their titles.
    pub items: Option<PathBuf>,
}

impl SideFiles {
    /// The keys that [`Self::set`] takes. They are a sweep's flags.
    pub const KEYS: [&str; 4] = ["social", "social-columns", "categories", "interests"];

    /// Sets one option, spelled as on the command line. A path counts from `folder`.
    pub fn set(&mut self, key: &str, text: &str, folder: &Path) -> Result<(), String> {
        let path = Some(if text == "-" { text.into() } else { folder.join(text) });
        match key {
            "social" => self.social = path,
            "categories" => self.categories = path,
            "interests" => self.interests = path,
            "social-columns" => {
                ColumnChoice::parse(Schema::Communications, text)?;
                self.social_columns = Some(text.into());
            }
            _ => return Err("there is no such option".into()),
        }
        Ok(())
    }

    /// The options that, [set](Self::set) on the default, give these, with each path as `spell` has it.
    pub fn entries(&self, spell: impl Fn(&Path) -> String) -> Vec<(&'static str, String)> {
        let [social, categories, interests] = [&self.social, &self.categories, &self.interests]
            .map(|path| path.as_deref().map(&spell));
        let values = [social, self.social_columns.clone(), categories, interests];
        Self::KEYS.into_iter().zip(values).filter_map(|(key, text)| Some((key, text?))).collect()
    }

    /// The files that are given.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let all = [&self.social, &self.categories, &self.interests, &self.items];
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

    /// Reads the files, and finds their ids among the store's. `ratings` are the options for reading
    /// that, and communications count within `window` of the newest.
    pub fn read(
        &self,
        store: &Store,
        ratings: &Options,
        window: Interval,
        monitor: &Monitor,
    ) -> Result<(SideData, Labels)> {
        let rows = |path, columns| Rows::new(path, columns, ratings, monitor);
        let mut side_data = SideData::default();
        if let Some(path) = &self.social {
            let schema = Schema::Communications;
            let columns =
                self.social_columns.as_ref().map(|text| ColumnChoice::parse(schema, text));
            let columns = columns.transpose().map_err(Error::Request)?.unwrap_or(schema.into());
            side_data.network =
                Some(network::read(rows(path, columns), Ids::of_users(store)?, window)?);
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
