//! The files of a report. Each starts with a line that names it, which tells it from a user's own
//! file, and even from a copy that the user keeps under another name.

use std::collections::HashSet;

use crate::text::slug;

pub(super) const FIGURES: &str = "figures";
pub(super) const TABLES: &str = "tables";

/// A file that is made from the results, and can be made again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReportFile {
    /// Where it goes in the output folder, with `/` after a folder.
    pub path: String,
    /// Its contents.
    pub text: String,
}

impl ReportFile {
    /// The path of the page.
    pub const PAGE: &str = "report.html";
    /// The folders that hold all the others.
    pub const FOLDERS: [&str; 2] = [FIGURES, TABLES];

    /// How the file at this path starts, if a report wrote it.
    pub fn signature(path: &str) -> String {
        let text = format!("raisweep wrote this as {path}. Edit a copy: this one gets replaced.");
        if path.ends_with(".tex") { format!("% {text}\n") } else { format!("<!-- {text} -->\n") }
    }

    pub(super) fn new(path: String, text: &str) -> Self {
        Self { text: Self::signature(&path) + text, path }
    }
}

/// The files so far.
#[derive(Default)]
pub(super) struct Files {
    pub all: Vec<ReportFile>,
    stems: HashSet<String>,
}

impl Files {
    /// Adds a file for each extension, and returns the name that they share. It gets a number if it
    /// is taken, as it is when two datasets' names differ only in their punctuation.
    pub fn add(&mut self, folder: &str, name: &str, formats: &[(&str, String)]) -> String {
        let name = slug(name);
        let numbered = (2..).map(|number| format!("{folder}/{name}-{number}"));
        let mut stems = [format!("{folder}/{name}")].into_iter().chain(numbered);
        let stem = stems.find(|stem| self.stems.insert(stem.clone())).unwrap_or_default();
        let file =
            |(extension, text): &(_, String)| ReportFile::new(format!("{stem}.{extension}"), text);
        self.all.extend(formats.iter().map(file));
        stem
    }
}
