//! The results for a terminal: tables and a verdict for each dataset and `k` or ranked model, then
//! the overview.

use std::collections::HashSet;
use std::fmt;

use raisweep_common::TestKind;

use crate::basis::{Basis, ranking_basis};
use crate::comparability::caveats;
use crate::content::{SideBySide, View, overviews};
use crate::table::DisplayTable;
use crate::test_kind::heading_of;
use crate::text::{paragraph, printable};
use crate::verdict::{all_disagreements, headline, in_words};
use crate::{DatasetReport, Report, sample};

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
        view.further_tables().for_each(|table| self.table(table));
        self.say(&format!("Verdict: {}", in_words(view)));
    }

    /// Shows each test of a dataset, under its name if the report `has_both_tests`.
    fn dataset(&mut self, dataset: &DatasetReport, has_both_tests: bool) {
        let heading = |test: TestKind| {
            has_both_tests
                .then(|| format!("{}\n{}", heading_of(test), "=".repeat(heading_of(test).len())))
        };
        if dataset.has_rating_test() {
            self.blocks.extend(heading(TestKind::Rating));
            dataset.detailed().for_each(|view| self.view(view));
            self.say(&Basis::of(dataset).in_words());
        }
        if let Some(basis) = ranking_basis(dataset) {
            self.blocks.extend(heading(TestKind::Ranking));
            dataset.ranking_views().for_each(|view| self.view(view));
            self.say(&basis);
        }
        for why in &dataset.left_out {
            self.say(&format!("{}: {}", dataset.label(), printable(why)));
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut screen, has_both_tests) = (TerminalText::default(), self.tests().len() > 1);
        self.datasets.iter().for_each(|dataset| screen.dataset(dataset, has_both_tests));
        SideBySide::all(self)
            .iter()
            .flat_map(SideBySide::tables)
            .for_each(|table| screen.table(table));
        overviews(self).into_iter().for_each(|table| screen.table(table));
        caveats(self).iter().for_each(|caveat| screen.say(caveat));
        match &headline(self)[..] {
            _ if self.views().nth(1).is_none() => {}
            [answer] => screen.say(&format!("Overall: {answer}")),
            answers => screen.say(&format!("Overall:\n{}", answers.join("\n"))),
        }
        all_disagreements(self).iter().for_each(|words| screen.say(words));
        screen.fmt(f)
    }
}

impl fmt::Display for TerminalText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.blocks.join("\n\n"))
    }
}
