//! Lists as one CSV or JSON document, made piece by piece so that it is never whole in memory.

use serde_json::json;

use super::{Recommendations, Rows};

/// The start of each line of a row, which is two levels deep in the JSON document.
const ROW_INDENT: &str = "\n    ";

/// How lists are printed for programs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListFormat {
    /// A header, and a line for each row.
    Csv,
    /// The counts, and an object for each row.
    Json,
}

/// Gives a document's [`start`](Self::start), any number of [`rows`](Self::rows), and its
/// [`end`](Self::end).
pub struct ListText<'a> {
    format: ListFormat,
    counts: &'a Recommendations,
    has_rows: bool,
}

impl<'a> ListText<'a> {
    /// `counts` must have counted all the lists, since JSON starts with the totals.
    pub fn new(format: ListFormat, counts: &'a Recommendations) -> Self {
        Self { format, counts, has_rows: false }
    }

    /// The text before the first row.
    pub fn start(&self) -> Vec<u8> {
        let Recommendations { recipe, listing, users, users_with_list, rows, .. } = self.counts;
        match self.format {
            ListFormat::Csv => rows.header().into_bytes(),
            ListFormat::Json => {
                let empty = json!({
                    "model": recipe.model.to_string(),
                    "setting": recipe.setting.to_string(),
                    "half_life": recipe.half_life.map(|half_life| half_life.to_string()),
                    "min_neighbours": (!self.counts.is_ranked()).then_some(listing.min_neighbours),
                    "users": users,
                    "users_with_list": users_with_list,
                    "recommendations": [],
                });
                format!("{empty:#}").trim_end_matches("]\n}").into()
            }
        }
    }

    /// The text of some rows, as it would follow other rows. Any thread may make it.
    pub fn rows(format: ListFormat, rows: &Rows) -> Vec<u8> {
        if format == ListFormat::Csv {
            return rows.to_csv();
        }
        let mut text = Vec::new();
        for row in rows.to_json() {
            text.push(b',');
            // JSON escapes the line breaks in its strings, so these lines are all layout.
            for line in format!("{row:#}").split('\n') {
                text.extend_from_slice(ROW_INDENT.as_bytes());
                text.extend_from_slice(line.as_bytes());
            }
        }
        text
    }

    /// What to print of the [text](Self::rows) of the next rows.
    pub fn next<'t>(&mut self, text: &'t [u8]) -> &'t [u8] {
        let is_first = !text.is_empty() && !std::mem::replace(&mut self.has_rows, true);
        if is_first && self.format == ListFormat::Json { &text[1..] } else { text }
    }

    /// The text after the last row.
    pub fn end(self) -> Vec<u8> {
        match self.format {
            ListFormat::Csv => "",
            ListFormat::Json if self.has_rows => "\n  ]\n}\n",
            ListFormat::Json => "]\n}\n",
        }
        .into()
    }
}

impl Recommendations {
    /// One JSON document, with the counts and the rows.
    pub fn to_json(&self) -> String {
        let mut text = ListText::new(ListFormat::Json, self);
        let rows = ListText::rows(ListFormat::Json, &self.rows);
        let document = [text.start(), text.next(&rows).into(), text.end()].concat();
        String::from_utf8(document).expect("JSON is UTF-8")
    }
}
