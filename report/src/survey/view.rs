//! An analysis for people: in words, on a terminal and as a page.

use raisweep_analysis::SIGNIFICANCE;
use raisweep_analysis::repeated_measures::{Manova, mean};
use std::fmt;

use maud::html;

use super::{Analysis, answers, some_of};
use crate::ReportFile;
use crate::number::{counted, grouped, p_value};
use crate::page::{Exhibits, POLICY, document};
use crate::terminal::TerminalText;
use crate::text::printable;

const SIMULATED: &str = "These answers are simulated. A program gave them for generated users, and \
                         nobody was surveyed, so they show how the tool works and nothing about \
                         people.";

impl Analysis {
    /// CheckedAnswers `title` as simulated if the answers are, since a table or figure may be shared without
    /// its page.
    pub(super) fn labelled(&self, title: &str) -> String {
        if self.key.simulated { format!("{title} (simulated answers)") } else { title.into() }
    }

    /// Says in one sentence whether any cut beat the full history.
    fn headline(&self) -> String {
        let mut found = self.pairs.iter().filter(|pair| pair.is_significant());
        self.labelled(&match found.find(|pair| pair.second == 0) {
            _ if self.pairs.is_empty() => "The variants gave the same lists".into(),
            Some(pair) => {
                format!("{} satisfied more than the full history", self.groups[pair.first].name)
            }
            None => "No variant was shown to beat the full history".into(),
        })
    }

    fn standing(&self) -> String {
        let best = self.best();
        let (name, mean) = (&self.groups[best].name, mean(&self.columns[best]));
        let beaten = self.pairs.iter().filter(|pair| pair.first == best && pair.is_significant());
        let lead = match &Vec::from_iter(beaten.map(|pair| &*self.groups[pair.second].name))[..] {
            _ if self.pairs.is_empty() => return format!("Their mean satisfaction is {mean:.2}."),
            [] => "not significantly above any other".into(),
            [only] => format!("significantly above {only}"),
            [most @ .., last] => format!("significantly above {} and {last}", most.join(", ")),
        };
        format!("The highest mean is {mean:.2}, for {name}, which is {lead}.")
    }

    pub(super) fn verdict(&self) -> String {
        format!("{}. {}", self.headline(), self.standing())
    }

    fn manova_in_words(&self) -> String {
        let Manova { t_squared, f, freedom: (df1, df2), p, redundant } = match &self.manova {
            Ok(manova) => *manova,
            Err(why) => return format!("The MANOVA was skipped, since {why}."),
        };
        let finding = if p < SIGNIFICANCE { "differ" } else { "were not shown to differ" };
        let singular = match redundant {
            0 => String::new(),
            _ => format!(
                " The covariance is singular, so it leaves out {} that the others determine.",
                counted(redundant as u64, "difference")
            ),
        };
        format!(
            "By the repeated-measures MANOVA, the variants {finding}: Hotelling's T² is \
             {t_squared:.2}, F({df1}, {df2}) is {f:.2}, and p is {}.{singular}",
            p_value(p)
        )
    }

    /// A paragraph for each way in which participants or answers fell short.
    fn shortfalls(&self) -> Vec<String> {
        let left_out = [
            (&self.key.left_out, "some variant had no list for them"),
            (&self.silent, "they gave no answers"),
            (&self.lacking, "they have no score for some variant"),
        ];
        let left_out = left_out.into_iter().filter(|(ids, _)| !ids.is_empty()).map(|(ids, why)| {
            format!(
                "Left out, since {why} ({}): {}.",
                grouped(ids.len() as u64),
                printable(&some_of(ids))
            )
        });
        left_out.chain(answers::in_words(&self.problems)).collect()
    }

    /// The analysis's files: its figures and tables, and last `report.html`.
    pub fn files(&self) -> Vec<ReportFile> {
        let (mut page, key, shortfalls) = (Exhibits::default(), &self.key, self.shortfalls());
        let dataset = printable(&key.dataset);
        let content = html! {
            header {
                p.question { "raisweep · Which lists did the participants like best?" }
                h1 { (self.headline()) }
                p.lead { (self.standing()) }
                @if key.simulated { p.verdict { b { (SIMULATED) } } }
            }
            h2 { "Satisfaction" }
            (page.figures([self.satisfaction_figure()]))
            (page.table(self.satisfaction_table()))
            h2 { "Do the variants differ?" }
            p.verdict { (self.manova_in_words()) }
            @if let Some(figure) = self.lead_figure() { (page.figures([figure])) }
            @if let Some(table) = self.pairs_table() { (page.table(table)) }
            h2 { "Who and what counts" }
            @if shortfalls.is_empty() {
                p { "Every item has one valid score from its participant." }
            }
            @for shortfall in &shortfalls { p { (shortfall) } }
            footer {
                "Each score counts for every variant that proposed its item, and a participant's "
                "satisfaction with a variant is the mean of those scores. The design is from "
                "section 4.1 of Margaris and Vassilakis (2018), here “the paper”. The lists were "
                "made by raisweep " (printable(&key.release)) " from " (dataset) ", whose hash is "
                (printable(&key.hash)) "."
            }
        };
        let title = self.labelled(&format!("raisweep: a survey on {dataset}"));
        page.into_files(&document(&title, POLICY, content))
    }
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut screen = TerminalText::default();
        if self.key.simulated {
            screen.say(SIMULATED);
        }
        self.shortfalls().iter().for_each(|shortfall| screen.say(shortfall));
        screen.table(self.satisfaction_table());
        screen.say(&self.manova_in_words());
        self.pairs_table().into_iter().for_each(|table| screen.table(table));
        screen.say(&format!("Verdict: {}", self.verdict()));
        screen.fmt(f)
    }
}
