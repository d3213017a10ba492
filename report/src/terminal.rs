//! The results for a terminal: a table and a verdict for each dataset and `k`, then the overview.

use std::collections::HashSet;
use std::fmt;

use crate::basis::Basis;
use crate::comparability::Comparability;
use crate::content::{SideBySide, View, overviews};
use crate::table::DisplayTable;
use crate::text::paragraph;
use crate::verdict::{headline, in_words};
use crate::{Report, sample};

/// Blocks of text, with an empty line between them.
#[derive(Default)]
pub(crate) struct TerminalText {
    blocks: Vec<String>,
    /// The tables' notes that were already printed, so that none is repeated.
    printed_notes: HashSet<String>,
}

impl TerminalText {
    pub fn say(&mut self, text: &str) {
        self.blocks.push(paragraph(text));
    }

    pub fn table(&mut self, table: DisplayTable) {
        self.say(&table.title);
        self.blocks.push(table.to_text());
        let new = table.notes.into_iter().filter(|note| self.printed_notes.insert(note.clone()));
        let new = Vec::from_iter(new);
        if !new.is_empty() {
            self.say(&new.join(" "));
        }
    }

    fn view(&mut self, view: View) {
        self.table(view.results());
        let large =
            view.kinds().into_iter().filter(|&kind| sample::is_large(view.rows(kind).count()));
        for panel in large.map(|kind| view.change(kind)).filter(|panel| !panel.is_empty()) {
            let label = view.table.metric.label;
            self.say(&format!(
                "The change in {label} (*) and its 95% interval (:), over the whole grid"
            ));
            self.blocks.push(panel.to_text());
        }
        view.controls().into_iter().chain(view.windows()).for_each(|table| self.table(table));
        self.say(&format!("Verdict: {}", in_words(view.table)));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut screen = TerminalText::default();
        for dataset in &self.datasets {
            dataset.detailed().for_each(|view| screen.view(view));
            screen.say(&Basis::of(dataset).in_words());
        }
        SideBySide::all(self)
            .iter()
            .flat_map(SideBySide::tables)
            .for_each(|table| screen.table(table));
        let overviews = overviews(self);
        if !overviews.is_empty() {
            overviews.into_iter().for_each(|table| screen.table(table));
            Comparability::of(self).caveats().iter().for_each(|caveat| screen.say(caveat));
            screen.say(&format!("Overall: {}", headline(self)));
        }
        screen.fmt(f)
    }
}

impl fmt::Display for TerminalText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.blocks.join("\n\n"))
    }
}
