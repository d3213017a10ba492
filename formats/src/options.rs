//! What the user says about how to read files.

use raisweep_common::{Declaration, Group, OptionValue, TimeFormat};

use crate::condition::Condition;
use crate::roles::ColumnChoice;
use crate::schema::Schema;
use crate::table::Quote;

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

/// Parses an option's value into the [`Options`].
type Setter = fn(&mut Options, &str) -> Result<(), String>;

const fn value(key: &'static str, value_name: &'static str, help: &'static str) -> Declaration {
    Declaration::value(Group::Reading, key, value_name).help(help)
}

const OPTIONS: [(Declaration, Setter); 6] = [
    (
        value(
            "columns",
            "user=A,item=B,rating=C,time=D",
            "The columns, by name or by position from 1. Any that are left out are found as \
             usual. rating=none reads the file as a log",
        ),
        |of, text| ColumnChoice::parse(Schema::Ratings, text).map(|columns| of.columns = columns),
    ),
    (
        value(
            "time-unit",
            "s|ms|us|ns|d|excel",
            "The unit of times that count from 1970, or `excel` for a spreadsheet's day numbers",
        ),
        |of, text| text.parse().map(|unit| of.time = Some(TimeFormat::Unit(unit))),
    ),
    (
        value(
            "time-format",
            "FORMAT",
            "The strftime format of the times, such as '%d/%m/%Y %H:%M'",
        ),
        |of, text| {
            of.time = Some(TimeFormat::Text(text.into()));
            Ok(())
        },
    ),
    (
        value(
            "quote",
            "double|backslash|none",
            r#"How a quote is written inside a quoted field: "", \", or no field is quoted"#,
        ),
        |of, text| text.parse().map(|quote| of.quote = Some(quote)),
    ),
    (
        value(
            Options::WHERE,
            "CONDITION",
            "Read only the rows that meet this, such as 'rating>0' or event=purchase,cart. The \
             operators are = != < <= > >=. Repeat the flag for several conditions, which must all \
             hold",
        ),
        |of, text| {
            of.conditions = text.split('\n').map(str::parse).collect::<Result<_, _>>()?;
            Ok(())
        },
    ),
    (
        Declaration::switch(Group::Reading, "skip-bad-rows")
            .help("Go on past bad rows, and report them"),
        |of, text| bool::parse(text).map(|is_on| of.skip_bad_rows = is_on),
    ),
];

impl Options {
    /// The key whose flag may be given several times. Its text has a line for each.
    pub const WHERE: &str = "where";

    /// The options that [`Self::set`] takes.
    pub fn declarations() -> impl Iterator<Item = Declaration> {
        OPTIONS.into_iter().map(|(declaration, _)| declaration)
    }

    /// Sets one option, spelled as on the command line.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let option = OPTIONS.into_iter().find(|(option, _)| option.key == key);
        let (Declaration { key, .. }, set) = option.ok_or("there is no such option")?;
        set(self, text)?;
        let is_time = |key: &str| key.starts_with("time");
        self.given.retain(|(earlier, _)| *earlier != key && !(is_time(earlier) && is_time(key)));
        self.given.push((key, text.into()));
        Ok(())
    }

    /// Among columns with these names: the places of the user, the item, any rating and the time,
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
    /// read anew, so with any of those, only the columns are beyond use. Exclusions use those too.
    pub fn unused_by_store(
        &self,
        has_side_files: bool,
        has_exclusions: bool,
    ) -> Option<&'static str> {
        self.given.iter().map(|&(key, _)| key).find(|&key| match key {
            Self::WHERE | "skip-bad-rows" => false,
            "columns" => !has_exclusions,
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
