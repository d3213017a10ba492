//! A table for people to read. Its cells are plain text, which each format escapes in its own way,
//! so no caller has to.

mod html;
mod latex;
mod markdown;
mod text;

pub use text::{draw, unbroken};

/// A table with its caption.
pub struct DisplayTable {
    /// The stem of the names of the table's files.
    pub name: String,
    pub title: String,
    /// Sentences that explain the table's columns and rows.
    pub notes: Vec<String>,
    pub columns: Vec<Column>,
    pub lines: Vec<Line>,
}

#[derive(Clone)]
pub struct Column {
    heading: String,
    is_number: bool,
    is_pinned: bool,
    on_terminal: Shown,
}

/// Whether a terminal shows a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Always,
    IfRoom,
    Never,
}

pub struct Line {
    pub cells: Vec<String>,
    /// Whether the line is set in bold, in the formats that have bold.
    pub stands_out: bool,
}

impl Column {
    pub fn text(heading: &str) -> Self {
        Self {
            heading: heading.into(),
            is_number: false,
            is_pinned: false,
            on_terminal: Shown::Always,
        }
    }

    pub fn number(heading: &str) -> Self {
        Self { is_number: true, ..Self::text(heading) }
    }

    /// Returns the column as one that stays in view while a page's table scrolls, as the first
    /// column always does. A second column stays at the left, and a later one at the right.
    pub fn pinned(self) -> Self {
        Self { is_pinned: true, ..self }
    }

    pub fn on_terminal(self, on_terminal: Shown) -> Self {
        Self { on_terminal, ..self }
    }

    /// Typesets a cell for print: numbers get a true minus sign, and `..` becomes "to".
    fn typeset(&self, cell: &str) -> String {
        if self.is_number { cell.replace('-', "−").replace("..", " to ") } else { cell.into() }
    }
}

impl Line {
    /// Makes a line in which each missing value is an empty cell.
    pub fn new(cells: impl IntoIterator<Item = Option<String>>, stands_out: bool) -> Self {
        Self { cells: cells.into_iter().map(Option::unwrap_or_default).collect(), stands_out }
    }
}

impl DisplayTable {
    /// The title and the notes, as one paragraph.
    fn caption(&self) -> String {
        format!("{}. {}", self.title, self.notes.join(" "))
    }

    /// The headings and the lines for a markup language, given how it escapes and emboldens text.
    fn marked_up(
        &self,
        escape: fn(&str) -> String,
        bold: fn(String) -> String,
    ) -> (Vec<String>, Vec<Vec<String>>) {
        let line = |line: &Line| {
            let cell = |(column, cell): (&Column, &String)| match escape(&column.typeset(cell)) {
                text if line.stands_out && !text.is_empty() => bold(text),
                text => text,
            };
            self.columns.iter().zip(&line.cells).map(cell).collect()
        };
        let headings = self.columns.iter().map(|column| escape(&column.heading));
        (headings.collect(), self.lines.iter().map(line).collect())
    }
}
