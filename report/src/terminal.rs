//! The results for a terminal: tables and a verdict for each dataset and `k` or ranked model, the
//! overview, and each dataset's advice.

use std::collections::HashSet;
use std::fmt;

use raisweep_common::TestKind;

use crate::basis::{Basis, ranking_basis};
use crate::comparability::caveats;
use crate::content::{SideBySide, View, gain_name, overviews};
use crate::table::DisplayTable;
use crate::test_kind::heading_of;
use crate::text::{WIDTH, paragraph, printable};
use crate::verdict::{all_disagreements, headline, in_words};
use crate::{Advice, AdvisedCommand, DatasetReport, Report, sample};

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
            let gain = gain_name(view.table.metric);
            self.say(&format!(
                "The {gain} (*) and its 95% interval (:) over the whole grid; up is better"
            ));
            self.blocks.push(panel.to_text());
        }
        view.further_tables().for_each(|table| self.table(table));
        self.say(&format!("Verdict: {}", in_words(view)));
    }

    /// Shows each test of a dataset, under its name if the report `has_both_tests`.
    fn dataset(&mut self, dataset: &DatasetReport, has_both_tests: bool) {
        let heading = |test: TestKind| has_both_tests.then(|| underlined(heading_of(test)));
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

    /// Shows a dataset's advice. Its commands are not wrapped, so that they can be copied.
    fn advice(&mut self, dataset: &DatasetReport) {
        let Advice { paragraphs, commands, .. } = dataset.advice_for_owner();
        self.blocks.push(underlined(&paragraph(&format!("Advice for {}", dataset.label()))));
        paragraphs.iter().for_each(|text| self.say(text));
        for AdvisedCommand { lead_in, line } in commands {
            self.blocks.push(format!("{}\n  {line}", paragraph(&lead_in)));
        }
    }
}

fn underlined(heading: &str) -> String {
    format!("{heading}\n{}", "=".repeat(heading.chars().count().min(WIDTH)))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut screen, has_both_tests) = (TerminalText::default(), self.tests().len() > 1);
        // A lone dataset's advice follows the overview, so that it is what stays on the screen.
        let lone = self.datasets.first().filter(|_| self.datasets.len() == 1);
        for dataset in &self.datasets {
            screen.dataset(dataset, has_both_tests);
            if lone.is_none() {
                screen.advice(dataset);
            }
        }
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
        if let Some(dataset) = lone {
            screen.advice(dataset);
        }
        screen.fmt(f)
    }
}

impl fmt::Display for TerminalText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.blocks.join("\n\n"))
    }
}
