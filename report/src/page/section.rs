//! A part of the page that the contents lead to.

use maud::{Html, html};

pub struct Section {
    pub id: String,
    /// The text of a link to the section.
    pub name: String,
    pub title: String,
    pub content: Html,
}

impl Section {
    pub fn new(id: &str, title: &str, content: Html) -> Self {
        Self { id: id.into(), name: title.into(), title: title.into(), content }
    }

    pub fn link(&self) -> Html {
        html! { a href={ "#" (self.id) } { (self.name) } }
    }

    /// The section under a heading that stays in view, with a link back to the contents.
    pub fn to_html(&self) -> Html {
        html! {
            section id=(self.id) {
                header { h2 { (self.title) } a href="#contents" { "↑ Contents" } }
                (self.content)
            }
        }
    }
}

/// The id of the section on the report's `at`th dataset.
pub fn dataset_id(at: usize) -> String {
    format!("dataset-{}", at + 1)
}
