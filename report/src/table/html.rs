//! A table as HTML.

use maud::{Html, html};

use super::{Column, DisplayTable};

/// The most columns that fit on paper. A wider table is split into parts of [`COLUMNS_IN_PART`].
const MOST_COLUMNS: usize = 12;
const COLUMNS_IN_PART: usize = 8;
/// The most characters of a text that is kept on one line.
const LONGEST_UNBROKEN: usize = 22;
/// The most lines of a table that is printed on one sheet.
const MOST_ON_SHEET: usize = 30;

impl DisplayTable {
    /// The table as HTML, without a caption, since a page numbers its own captions. Each part is in
    /// a box that scrolls, which `label` names for screen readers. A column of text without any is
    /// left out. `anchor` gives the id of a line that a link leads to.
    pub fn to_html(&self, label: &str, anchor: impl Fn(usize) -> Option<String>) -> Html {
        let is_unused = |at: usize| {
            !self.columns[at].is_number && self.lines.iter().all(|line| line.cells[at].is_empty())
        };
        let others = Vec::from_iter((1..self.columns.len()).filter(|&at| !is_unused(at)));
        let width = if others.len() < MOST_COLUMNS { MOST_COLUMNS } else { COLUMNS_IN_PART };
        html! {
            @for part in others.chunks(width) {
                .scroll tabindex="0" role="region" aria-label=(label) {
                    (self.part(&[&[0], part].concat(), &anchor))
                }
            }
        }
    }

    /// Whether the table may be split between sheets of paper.
    pub fn is_long(&self) -> bool {
        self.lines.len() > MOST_ON_SHEET
    }

    fn part(&self, places: &[usize], anchor: impl Fn(usize) -> Option<String>) -> Html {
        let heading = |at: usize| {
            let column = &self.columns[at];
            html! { th scope="col" class=[column.class(at, &column.heading)] { (column.heading) } }
        };
        let cell = |at: usize, text: &str| {
            let column = &self.columns[at];
            let class = column.class(at, if column.is_number { "" } else { text });
            html! { td class=[class] { (column.typeset(text)) } }
        };
        html! {
            table {
                thead { tr { @for &at in places { (heading(at)) } } }
                tbody {
                    @for (number, line) in self.lines.iter().enumerate() {
                        tr class=[line.stands_out.then_some("named")] id=[anchor(number)] {
                            @for &at in places { (cell(at, &line.cells[at])) }
                        }
                    }
                }
            }
        }
    }
}

impl Column {
    /// The classes of a cell with `text`, where the column is the table's `at`th. Numbers and the
    /// first column need none, which keeps a table of many settings small.
    fn class(&self, at: usize, text: &str) -> Option<String> {
        let is_long = text.chars().count() > LONGEST_UNBROKEN;
        let role = match at {
            0 => None,
            1 if self.is_pinned => Some("key"),
            _ if self.is_pinned => Some("effect"),
            _ => (!self.is_number).then_some("text"),
        };
        let classes = Vec::from_iter(role.into_iter().chain(is_long.then_some("long")));
        (!classes.is_empty()).then(|| classes.join(" "))
    }
}
