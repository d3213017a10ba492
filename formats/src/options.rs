//! What the user says about how to read files.

use crate::condition::Condition;
use crate::schema::Schema;
use crate::table::Quote;
use crate::{ColumnChoice, TimeFormat};

/// How to read files. The default suits most.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// Columns that don't have their usual name or place.
    pub(crate) columns: ColumnChoice,
    /// The times' unit or format, if it isn't to be guessed.
    pub(crate) time: Option<TimeFormat>,
    /// How fields are quoted, if that isn't to be worked out.
    pub(crate) quote: Option<Quote>,
    /// A row is read if all of these hold.
    pub(crate) conditions: Vec<Condition>,
    pub(crate) skip_bad_rows: bool,
    /// The options as they were set.
    given: Vec<(&'static str, String)>,
}

impl Options {
    /// The keys that [`Self::set`] takes. They are the command line's flags.
    pub const KEYS: [&str; 6] =
        ["columns", "time-unit", "time-format", "quote", Self::WHERE, "skip-bad-rows"];
    /// The key whose flag may be given several times. Its text has a line for each.
    pub const WHERE: &str = "where";

    /// Sets one option, spelled as on the command line.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let key =
            Self::KEYS.into_iter().find(|known| *known == key).ok_or("there is no such option")?;
        match key {
            "columns" => self.columns = ColumnChoice::parse(Schema::Ratings, text)?,
            "time-unit" => self.time = Some(TimeFormat::Unit(text.parse()?)),
            "time-format" => self.time = Some(TimeFormat::Text(text.into())),
            "quote" => self.quote = Some(text.parse()?),
            Self::WHERE => {
                self.conditions = text.split('\n').map(str::parse).collect::<Result<_, _>>()?
            }
            _ => self.skip_bad_rows = text.parse().map_err(|_| "write true or false")?,
        }
        let is_time = |key: &str| key.starts_with("time");
        self.given.retain(|(earlier, _)| *earlier != key && !(is_time(earlier) && is_time(key)));
        self.given.push((key, text.into()));
        Ok(())
    }

    /// Among columns with these names: the places of the user, the item, the rating and the time,
    /// and then of the columns that the conditions are about.
    pub fn find_columns(&self, names: &[String]) -> Result<Vec<usize>, String> {
        let columns = self.columns.among(names, &[])?;
        let tested = self.conditions.iter().map(|condition| condition.column(names, columns));
        columns.into_iter().flatten().map(Ok).chain(tested).collect()
    }

    /// Whether only some rows are to be read.
    pub fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// The first option that a store can't honour, since its import did the reading. Side files are
    /// read anew, so with any of those, only the columns are beyond use.
    pub fn unused_by_store(&self, has_side_files: bool) -> Option<&'static str> {
        self.given.iter().map(|&(key, _)| key).find(|&key| match key {
            Self::WHERE | "skip-bad-rows" => false,
            "columns" => true,
            _ => !has_side_files,
        })
    }

    /// The options for a store that was imported with these: those that side files may still need.
    pub fn after_import(&self, has_side_files: bool) -> Self {
        let mut left = Self::default();
        for (key, text) in self.given.iter().filter(|_| has_side_files) {
            if !matches!(*key, "columns" | Self::WHERE) {
                left.set(key, text).expect("it was set before");
            }
        }
        left
    }

    /// The options that, [set](Self::set) on the default, give these.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        self.given.clone()
    }
}
