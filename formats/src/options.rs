//! What the user says about how to read files.

use crate::schema::Schema;
use crate::{ColumnChoice, TimeFormat};

/// How to read files. The default suits most.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// Columns that don't have their usual name or place.
    pub(crate) columns: ColumnChoice,
    /// The times' unit or format, if it isn't to be guessed.
    pub(crate) time: Option<TimeFormat>,
    pub(crate) skip_bad_rows: bool,
    /// The options as they were set.
    given: Vec<(&'static str, String)>,
}

impl Options {
    /// The keys that [`Self::set`] takes. They are the command line's flags.
    pub const KEYS: [&str; 4] = ["columns", "time-unit", "time-format", "skip-bad-rows"];

    /// Sets one option, spelled as on the command line.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let key =
            Self::KEYS.into_iter().find(|known| *known == key).ok_or("there is no such option")?;
        match key {
            "columns" => self.columns = ColumnChoice::parse(Schema::Ratings, text)?,
            "time-unit" => self.time = Some(TimeFormat::Unit(text.parse()?)),
            "time-format" => self.time = Some(TimeFormat::Text(text.into())),
            _ => self.skip_bad_rows = text.parse().map_err(|_| "write true or false")?,
        }
        let is_time = |key: &str| key.starts_with("time");
        self.given.retain(|(earlier, _)| *earlier != key && !(is_time(earlier) && is_time(key)));
        self.given.push((key, text.into()));
        Ok(())
    }

    /// The places of the user, the item, the rating and the time among columns with these names.
    pub fn find_columns(&self, names: &[String]) -> Result<Vec<usize>, String> {
        Ok(self.columns.among(names)?.into_iter().flatten().collect())
    }

    /// The options that, [set](Self::set) on the default, give these.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        self.given.clone()
    }
}
