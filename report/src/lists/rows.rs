//! Lists as a table, in each format.

use std::borrow::Cow;
use std::fmt::NumBuffer;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray, UInt32Array};
use raisweep_common::store::{Store, UserId};
use raisweep_common::{Lists, Recommendation, Result, SideData};
use raisweep_formats::{Labels, ParquetFile, push_text};
use serde_json::Value;

use crate::number::{nine_digits, push_for_file};
use crate::table::{Column, Line, unbroken};
use crate::text::{printable, shortened};

/// On a terminal, longer titles and lists of categories lose their middle.
const LONGEST_LABEL: usize = 36;

/// Names the users, items and categories of one dataset's lists.
pub struct ListRows<'a> {
    store: &'a Store,
    side_data: &'a SideData,
    labels: &'a Labels,
    unknown_users: &'a [String],
    columns: Vec<&'static str>,
}

impl<'a> ListRows<'a> {
    /// The columns that every table has.
    pub const COLUMNS: [&'static str; 5] = ["user", "rank", "item", "prediction", "neighbours"];

    /// Prepares the rows, adding the columns `category` and `title` where those are known.
    /// `unknown_users` are the ids of the users who are numbered after the store's.
    pub fn new(
        store: &'a Store,
        side_data: &'a SideData,
        labels: &'a Labels,
        unknown_users: &'a [String],
    ) -> Self {
        let mut columns = Self::COLUMNS.to_vec();
        columns.extend(side_data.categories.as_ref().map(|_| "category"));
        columns.extend(labels.has_titles().then_some("title"));
        Self { store, side_data, labels, unknown_users, columns }
    }

    /// The table's header.
    pub fn columns(&self) -> &[&'static str] {
        &self.columns
    }

    /// The rows of some whole lists.
    pub fn rows(&self, all: &[Recommendation]) -> Result<Rows> {
        let Self { store, labels, .. } = self;
        let mut rows = Rows::empty(&self.columns);
        for (name, values) in &mut rows.columns {
            match (*name, values) {
                ("user", Values::Ids(ids)) => {
                    for list in Recommendation::lists(all) {
                        let id = self.user_name(list[0].user)?;
                        list.iter().for_each(|_| ids.push_slice(id));
                    }
                }
                (_, Values::Ids(ids)) => {
                    // Looking all ids up first lets the CPU overlap the cache misses.
                    let found = all.iter().map(|one| store.item_name(one.item));
                    found.collect::<Result<Vec<_>>>()?.iter().for_each(|id| ids.push_slice(id));
                }
                ("rank", Values::Counts(ranks)) => {
                    Recommendation::lists(all).for_each(|list| ranks.extend(1..=list.len() as u32));
                }
                (_, Values::Counts(counts)) => counts.extend(all.iter().map(|one| one.neighbours)),
                (_, Values::Numbers(numbers)) => numbers.extend(all.iter().map(|one| one.value)),
                ("category", Values::Labels(texts)) => {
                    all.iter().for_each(|one| texts.push_slice(&self.categories(one)));
                }
                (_, Values::Labels(texts)) => {
                    let titles = all.iter().map(|one| labels.title(one.item).unwrap_or_default());
                    titles.for_each(|title| texts.push_slice(title));
                }
            }
        }
        rows.count = all.len();
        Ok(rows)
    }

    fn user_name(&self, user: UserId) -> Result<&[u8]> {
        match u64::from(user.0).checked_sub(self.store.summary().users) {
            Some(unknown) => Ok(self.unknown_users[unknown as usize].as_bytes()),
            None => self.store.user_name(user),
        }
    }

    /// The name of the list's category, or else those of all the item's categories.
    fn categories(&self, one: &Recommendation) -> Vec<u8> {
        let categories = match &one.category {
            Some(category) => std::slice::from_ref(category),
            None => self.side_data.categories_of(one.item),
        };
        Vec::from_iter(categories.iter().map(|&category| self.labels.category(category)))
            .join(&b'|')
    }
}

/// One column's values.
#[derive(Debug, Clone)]
enum Values {
    Ids(Lists<u8>),
    /// Titles or categories, which are empty where they aren't known.
    Labels(Lists<u8>),
    Counts(Vec<u32>),
    Numbers(Vec<f64>),
}

/// A table of recommendations.
#[derive(Debug, Clone)]
pub struct Rows {
    columns: Vec<(&'static str, Values)>,
    count: usize,
}

impl Rows {
    pub(super) fn empty(columns: &[&'static str]) -> Self {
        let values = |name| match name {
            "user" | "item" => Values::Ids(Lists::default()),
            "rank" | "neighbours" => Values::Counts(Vec::new()),
            "prediction" => Values::Numbers(Vec::new()),
            _ => Values::Labels(Lists::default()),
        };
        Self { columns: columns.iter().map(|&name| (name, values(name))).collect(), count: 0 }
    }

    /// Adds the rows of a table with the same columns.
    pub(super) fn extend(&mut self, more: Self) {
        use Values::*;
        self.count += more.count;
        for ((_, ours), (_, theirs)) in self.columns.iter_mut().zip(more.columns) {
            match (ours, theirs) {
                (Ids(ours) | Labels(ours), Ids(theirs) | Labels(theirs)) => {
                    theirs.iter().for_each(|text| ours.push_slice(text));
                }
                (Counts(ours), Counts(theirs)) => ours.extend(theirs),
                (Numbers(ours), Numbers(theirs)) => ours.extend(theirs),
                _ => unreachable!("the tables have the same columns"),
            }
        }
    }

    /// The id of the item in the first row.
    pub fn first_item(&self) -> Option<String> {
        self.columns.iter().find_map(|column| match column {
            ("item", Values::Ids(ids)) => Some(String::from_utf8_lossy(ids.iter().next()?).into()),
            _ => None,
        })
    }

    /// The first line of the CSV.
    pub(super) fn header(&self) -> String {
        Vec::from_iter(self.columns.iter().map(|column| column.0)).join(",") + "\n"
    }

    /// The rows as CSV, without the header.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for row in 0..self.count {
            for (_, values) in &self.columns {
                match values {
                    Values::Ids(all) | Values::Labels(all) => {
                        push_text(&mut text, all.get(row as u32));
                    }
                    Values::Counts(all) => {
                        text.extend_from_slice(
                            all[row].format_into(&mut NumBuffer::new()).as_bytes(),
                        );
                    }
                    Values::Numbers(all) => push_for_file(&mut text, all[row]),
                }
                text.push(b',');
            }
            text.pop();
            text.push(b'\n');
        }
        text
    }

    /// The rows for Parquet: ids as they are, and predictions with all their digits.
    pub fn to_batch(&self) -> Result<RecordBatch> {
        let column = |(name, values): &(&'static str, Values)| {
            let values: ArrayRef = match values {
                Values::Ids(ids) => {
                    let ids = ids.iter().map(|id| ParquetFile::text(id).map(Some));
                    Arc::new(ids.collect::<Result<StringArray>>()?)
                }
                Values::Labels(texts) => Arc::new(StringArray::from_iter(texts.iter().map(known))),
                Values::Counts(counts) => Arc::new(UInt32Array::from(counts.clone())),
                Values::Numbers(numbers) => Arc::new(Float64Array::from(numbers.clone())),
            };
            Ok((*name, values, true))
        };
        let columns = self.columns.iter().map(column).collect::<Result<Vec<_>>>()?;
        Ok(RecordBatch::try_from_iter_with_nullable(columns).expect("every row fills every column"))
    }

    /// An object for each row.
    pub(super) fn to_json(&self) -> impl Iterator<Item = Value> {
        let value = |values: &Values, row: usize| match values {
            Values::Ids(all) | Values::Labels(all) => known(all.get(row as u32)).into(),
            Values::Counts(all) => all[row].into(),
            Values::Numbers(all) => Value::from(nine_digits(all[row])),
        };
        (0..self.count).map(move |row| {
            self.columns.iter().map(|(name, values)| (*name, value(values, row))).collect()
        })
    }

    /// The rows as a table for a terminal, or `None` if there are no rows.
    pub(super) fn to_text(&self) -> Option<String> {
        let column = |(name, values): &(&str, Values)| match values {
            Values::Ids(_) | Values::Labels(_) => Column::text(name),
            _ => Column::number(name),
        };
        let cell = |values: &Values, row: usize| {
            let text = |all: &Lists<u8>| printable(&String::from_utf8_lossy(all.get(row as u32)));
            Some(match values {
                Values::Ids(all) => text(all),
                Values::Labels(all) => shortened(&text(all), LONGEST_LABEL),
                Values::Counts(all) => all[row].to_string(),
                Values::Numbers(all) => format!("{:.3}", all[row]),
            })
        };
        let line = |row| Line::new(self.columns.iter().map(|(_, values)| cell(values, row)), false);
        let (columns, lines) = (self.columns.iter().map(column), (0..self.count).map(line));
        (self.count > 0).then(|| unbroken(&Vec::from_iter(columns), &Vec::from_iter(lines)))
    }
}

/// A label as text, or `None` if it isn't known.
fn known(label: &[u8]) -> Option<Cow<'_, str>> {
    (!label.is_empty()).then(|| String::from_utf8_lossy(label))
}
