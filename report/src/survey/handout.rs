//! A participant's files: a form and a sheet. They are made from [`Question`]s, which hold nothing
//! but what the participant may see.

use maud::{Html, html};
use raisweep_formats::push_text;

use super::{Item, Key, Participant, SurveyId, TOP_SCORE};
use crate::page::{POLICY, document};
use crate::text::slug;

const HEADER: &str = "participant,item,title,category,survey,score";
/// Without this mark, Excel doesn't take a file for UTF-8.
const BYTE_ORDER_MARK: char = '\u{feff}';
/// The most characters of an id that go into a file's name.
const LONGEST_SLUG: usize = 40;

struct Question<'a> {
    name: &'a str,
    category: &'a str,
    /// The question's CSV row, up to the score.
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
}

/// What one participant of a survey gets.
pub struct Handout<'a> {
    /// The participant who gets the handout.
    pub participant: &'a Participant,
    /// The survey's id as text, or nothing.
    survey: String,
}

impl Key {
    /// A handout for each participant.
    pub fn handouts(&self) -> impl Iterator<Item = Handout<'_>> {
        let survey = self.id.as_ref().map(SurveyId::to_string).unwrap_or_default();
        let handout = move |participant| Handout { participant, survey: survey.clone() };
        self.participants.iter().map(handout)
    }
}

impl Handout<'_> {
    fn questions(&self) -> impl Iterator<Item = Question<'_>> {
        self.participant.items.iter().map(|Item { id, title, category, .. }| {
            let mut row = Vec::new();
            for cell in [&self.participant.id, id, title, category, &self.survey] {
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
        format!("{BYTE_ORDER_MARK}{HEADER}\n{}", String::from_iter(rows))
    }

    /// The sheet with the scores that a program gave, each marked as simulated.
    pub fn to_simulated_sheet(&self, scores: impl IntoIterator<Item = u8>) -> String {
        let row = |(Question { row, .. }, score)| format!("{row}{score},simulated\n");
        let rows = String::from_iter(self.questions().zip(scores).map(row));
        format!("{BYTE_ORDER_MARK}{HEADER},source\n{rows}")
    }

    /// A page that needs no other file, and saves the sheet with its scores filled in.
    pub fn to_form(&self) -> String {
        let Self { participant: Participant { id, file, .. }, survey } = self;
        let storage = format!("raisweep:{survey}:{file}");
        let title = "How well do these suit you?";
        let content = html! {
            style { (Html::from_already_escaped_const(include_str!("form.css"))) }
            header {
                p.question { "Survey " (survey) ", for participant " bdi { (id) } }
                h1 { (title) }
                p {
                    "Each item below was recommended for you. Score each recommendation from "
                    b { "0 (totally unsatisfactory)" } " to "
                    b { (TOP_SCORE) " (totally satisfactory)" } ". Their order means nothing."
                }
                p.on-screen {
                    "Click a score, or type it and press Tab for the next item. Backspace clears "
                    "it. Then save your answers, and give the saved file to whoever gave you this "
                    "page. The page itself sends nothing anywhere."
                }
                noscript { p.verdict.on-screen {
                    "Saving needs JavaScript. Print this page, or fill in " (file) ".csv."
                } }
            }
            form autocomplete="off" data-header=(HEADER) data-storage=(storage)
                data-file={ "answers-" (file) ".csv" } {
                @for (question, number) in self.questions().zip(1..) {
                    fieldset data-row=(question.row) {
                        legend {
                            span.place { (number) "." } " " bdi { (question.name) } " "
                            small { bdi { (question.category) } }
                        }
                        button.plain.on-screen type="button" tabindex="-1" { "Clear" }
                        .scale { @for score in 0..=TOP_SCORE {
                            label {
                                input type="radio" name={ "q" (number) } value=(score);
                                span { (score) }
                            }
                        } }
                    }
                }
                .bar.on-screen {
                    button #save type="button" { "Save answers" }
                    output aria-live="polite" {}
                }
                footer.on-screen {
                    details {
                        summary { "If no file was saved" }
                        label {
                            "Copy this text, and send it in place of the file."
                            textarea readonly rows="6" {}
                        }
                    }
                    p {
                        "On a shared computer, clear your scores once you have handed them in. "
                        button #clear-all .plain type="button" { "Clear all" }
                    }
                }
            }
            script { (Html::from_already_escaped_const(include_str!("form.js"))) }
        };
        document(
            title,
            &format!("{POLICY}; script-src 'unsafe-inline'; form-action 'none'"),
            content,
        )
    }
}
