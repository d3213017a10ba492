//! A participant's files: a form and a sheet. They are made from [`Question`]s, which hold nothing
//! but what the participant may see.

use maud::{PreEscaped, html};
use raisweep_formats::push_text;

use super::{Item, Participant, TOP_SCORE};
use crate::page::{POLICY, document};
use crate::text::slug;

/// Without the byte order mark, Excel doesn't take a file for UTF-8.
const HEADER: &str = "\u{feff}participant,item,title,category,score";
/// So much of an id goes into a file's name.
const LONGEST_SLUG: usize = 40;

struct Question<'a> {
    name: &'a str,
    category: &'a str,
    /// Its CSV row, up to the score.
    row: String,
}

impl Participant {
    /// A safe name for the files of the participant with this id and number. Only an id that is its
    /// own slug goes without the number, so names differ even where case doesn't count.
    pub fn file_name(id: &str, number: usize) -> String {
        match String::from_iter(slug(id).chars().take(LONGEST_SLUG)) {
            slug if slug == id => format!("for-{slug}"),
            slug => format!("for-{slug}_{number}"),
        }
    }

    fn questions(&self) -> impl Iterator<Item = Question<'_>> {
        self.items.iter().map(|Item { id, title, category, .. }| {
            let mut row = Vec::new();
            for cell in [&self.id, id, title, category] {
                push_text(&mut row, cell.as_bytes());
                row.push(b',');
            }
            let name = if title.is_empty() { id } else { title };
            Question { name, category, row: String::from_utf8_lossy(&row).into() }
        })
    }

    /// A CSV file whose last column is for the scores.
    pub fn to_sheet(&self) -> String {
        let rows = self.questions().map(|question| question.row + "\n");
        format!("{HEADER}\n{}", String::from_iter(rows))
    }

    /// The sheet with the scores that a program gave, each marked as simulated.
    pub fn to_simulated_sheet(&self, scores: impl IntoIterator<Item = u8>) -> String {
        let row = |(Question { row, .. }, score)| format!("{row}{score},simulated\n");
        format!("{HEADER},source\n{}", String::from_iter(self.questions().zip(scores).map(row)))
    }

    /// A page that needs no other file, and saves the sheet with its scores filled in.
    pub fn to_form(&self) -> String {
        let title = "How well do these suit you?";
        let content = html! {
            style { (PreEscaped(include_str!("form.css"))) }
            header {
                p.question { "A survey for participant " bdi { (self.id) } }
                h1 { (title) }
                p {
                    "Each item below was recommended for you. Score each recommendation from "
                    b { "0 (totally unsatisfactory)" } " to "
                    b { (TOP_SCORE) " (totally satisfactory)" } ". Their order means nothing."
                }
                p.on-screen {
                    "Then save your answers, and give the saved file to whoever gave you this "
                    "page. The page itself sends nothing anywhere."
                }
                noscript { p.verdict.on-screen {
                    "Saving needs JavaScript. Print this page, or fill in " (self.file) ".csv."
                } }
            }
            form data-header=(HEADER) data-file={ "answers-" (self.file) ".csv" } {
                @for (question, number) in self.questions().zip(1..) {
                    fieldset data-row=(question.row) {
                        legend {
                            span.place { (number) "." } " " bdi { (question.name) } " "
                            small { bdi { (question.category) } }
                        }
                        .scale { @for score in 0..=TOP_SCORE {
                            label {
                                input type="radio" name={ "q" (number) } value=(score);
                                span { (score) }
                            }
                        } }
                    }
                }
                .bar.on-screen {
                    button type="button" { "Save answers" }
                    output aria-live="polite" {}
                }
            }
            script { (PreEscaped(include_str!("form.js"))) }
        };
        document(
            title,
            &format!("{POLICY}; script-src 'unsafe-inline'; form-action 'none'"),
            content,
        )
    }
}
