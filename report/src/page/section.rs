//! A part of the page that the contents lead to.

use maud::{Markup, html};

pub struct Section {
    pub id: String,
    /// The text of a link to the section.
    pub name: String,
    pub title: String,
    pub content: Markup,
}

impl Section {
    pub fn new(id: &str, title: &str, content: Markup) -> Self {
        Self { id: id.into(), name: title.into(), title: title.into(), content }
    }

    pub fn link(&self) -> Markup {
        html! { a href={ "#" (self.id) } { (self.name) } }
    }

    /// The section under a heading that stays in view, with a link back to the contents.
    pub fn to_html(&self) -> Markup {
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
