//! Lists as a table, in each format.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray, UInt32Array};
use raisweep_common::store::Store;
use raisweep_common::{Recommendation, Result, SideData};
use raisweep_formats::{Labels, ParquetFile, push_text};
use serde_json::Value;

use crate::number::{for_file, nine_digits};
use crate::table::{Column, Line, unbroken};
use crate::text::{printable, shortened};

/// On a terminal, longer titles and lists of categories lose their middle.
const LONGEST_LABEL: usize = 36;

/// Names the users, items and categories of one dataset's lists.
pub struct ListRows<'a> {
    store: &'a Store,
    side_data: &'a SideData,
    labels: &'a Labels,
    columns: Vec<&'static str>,
}

impl<'a> ListRows<'a> {
    /// The columns that every table has.
    pub const COLUMNS: [&'static str; 5] = ["user", "rank", "item", "prediction", "neighbours"];

    /// Prepares the rows, adding the columns `category` and `title` where those are known.
    pub fn new(store: &'a Store, side_data: &'a SideData, labels: &'a Labels) -> Self {
        let mut columns = Self::COLUMNS.to_vec();
        columns.extend(side_data.categories.as_ref().map(|_| "category"));
        columns.extend(labels.has_titles().then_some("title"));
        Self { store, side_data, labels, columns }
    }

    /// The table's header.
    pub fn columns(&self) -> &[&'static str] {
        &self.columns
    }

    /// The rows of some whole lists.
    pub fn rows(&self, lists: &[Recommendation]) -> Result<Rows> {
        let Self { store, side_data, labels, columns } = self;
        let mut rows = Rows::empty(columns);
        let lists = lists.chunk_by(|a, b| (a.user, a.category) == (b.user, b.category));
        for (one, rank) in lists.flat_map(|list| list.iter().zip(1..)) {
            let categories = match &one.category {
                Some(category) => std::slice::from_ref(category),
                None => side_data.categories_of(one.item),
            };
            let names: Vec<_> =
                categories.iter().map(|&category| labels.category(category)).collect();
            let cell = |column: &&str| {
                Ok(match *column {
                    "user" => Cell::Text(store.user_name(one.user)?.into()),
                    "rank" => Cell::Count(rank),
                    "item" => Cell::Text(store.item_name(one.item)?.into()),
                    "prediction" => Cell::Number(one.value),
                    "neighbours" => Cell::Count(one.neighbours),
                    "category" => Cell::Text(names.join(&b'|').into()),
                    _ => Cell::Text(labels.title(one.item).unwrap_or_default().into()),
                })
            };
            rows.rows.push(columns.iter().map(cell).collect::<Result<_>>()?);
        }
        Ok(rows)
    }
}

#[derive(Debug, Clone)]
enum Cell {
    /// Text, which is empty if the value isn't known.
    Text(Box<[u8]>),
    Count(u32),
    Number(f64),
}

/// A table of recommendations.
#[derive(Debug, Clone)]
pub struct Rows {
    columns: Vec<&'static str>,
    rows: Vec<Vec<Cell>>,
}

impl Rows {
    pub(super) fn empty(columns: &[&'static str]) -> Self {
        Self { columns: columns.into(), rows: Vec::new() }
    }

    pub(super) fn extend(&mut self, more: Self) {
        self.rows.extend(more.rows);
    }

    /// The id of the item in the first row.
    pub fn first_item(&self) -> Option<String> {
        let column = self.columns.iter().position(|&name| name == "item")?;
        let Cell::Text(id) = &self.rows.first()?[column] else { return None };
        Some(String::from_utf8_lossy(id).into())
    }

    /// The first line of the CSV.
    pub(super) fn header(&self) -> String {
        self.columns.join(",") + "\n"
    }

    /// The rows as CSV, without the header.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for row in &self.rows {
            for (cell, at) in row.iter().zip(1..) {
                match cell {
                    Cell::Text(cell) => drop(push_text(&mut text, cell)),
                    Cell::Count(count) => text.extend(count.to_string().bytes()),
                    Cell::Number(number) => text.extend(for_file(*number).bytes()),
                }
                text.push(if at == row.len() { b'\n' } else { b',' });
            }
        }
        text
    }

    /// The rows for Parquet: ids as they are, and predictions with all their digits.
    pub fn to_batch(&self) -> Result<RecordBatch> {
        let column = |(at, &name): (usize, &&'static str)| {
            let (mut texts, mut counts, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
            for row in &self.rows {
                match &row[at] {
                    Cell::Text(text) if text.is_empty() => texts.push(None),
                    Cell::Text(id) if at < ListRows::COLUMNS.len() => {
                        texts.push(Some(ParquetFile::text(id)?.into()))
                    }
                    Cell::Text(label) => texts.push(Some(String::from_utf8_lossy(label))),
                    Cell::Count(count) => counts.push(*count),
                    Cell::Number(number) => numbers.push(*number),
                }
            }
            let values: ArrayRef = match name {
                "rank" | "neighbours" => Arc::new(UInt32Array::from(counts)),
                "prediction" => Arc::new(Float64Array::from(numbers)),
                _ => Arc::new(StringArray::from_iter(texts)),
            };
            Ok((name, values, true))
        };
        let columns = self.columns.iter().enumerate().map(column).collect::<Result<Vec<_>>>()?;
        Ok(RecordBatch::try_from_iter_with_nullable(columns).expect("every row fills every column"))
    }

    /// An object for each row.
    pub(super) fn to_json(&self) -> impl Iterator<Item = Value> {
        let value = |cell: &Cell| match cell {
            Cell::Text(text) if text.is_empty() => Value::Null,
            Cell::Text(text) => String::from_utf8_lossy(text).into(),
            Cell::Count(count) => (*count).into(),
            Cell::Number(number) => nine_digits(*number).into(),
        };
        let object = move |row: &Vec<Cell>| {
            Value::from_iter(self.columns.iter().copied().zip(row.iter().map(value)))
        };
        self.rows.iter().map(object)
    }

    /// The rows as a table for a terminal, or `None` if there are no rows.
    pub(super) fn to_text(&self) -> Option<String> {
        let column = |(name, cell): (&&str, &Cell)| match cell {
            Cell::Text(_) => Column::text(name),
            _ => Column::number(name),
        };
        let text = |(at, cell): (usize, &Cell)| match cell {
            Cell::Text(id) if at < ListRows::COLUMNS.len() => {
                printable(&String::from_utf8_lossy(id))
            }
            Cell::Text(label) => {
                shortened(&printable(&String::from_utf8_lossy(label)), LONGEST_LABEL)
            }
            Cell::Count(count) => count.to_string(),
            Cell::Number(number) => format!("{number:.3}"),
        };
        let columns = Vec::from_iter(self.columns.iter().zip(self.rows.first()?).map(column));
        let lines = self
            .rows
            .iter()
            .map(|row| Line::new(row.iter().enumerate().map(text).map(Some), false));
        Some(unbroken(&columns, &Vec::from_iter(lines)))
    }
}
