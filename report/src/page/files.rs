//! The files of a report. Each file's first line gives its own name, so that raisweep can tell its
//! files from the user's, even from a copy that the user keeps under another name.

use std::collections::HashSet;

use crate::text::slug;

pub(super) const FIGURES: &str = "figures";
pub(super) const TABLES: &str = "tables";

/// A file that is made from the results, and can be made again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReportFile {
    /// The file's path in the output folder, with `/` after a folder.
    pub path: String,
    /// The file's contents.
    pub text: String,
}

impl ReportFile {
    /// The path of the page.
    pub const PAGE: &str = "report.html";
    /// The folders that hold the figures and the tables.
    pub const FOLDERS: [&str; 2] = [FIGURES, TABLES];

    /// Returns the first line that a report writes to the file at `path`.
    pub fn signature(path: &str) -> String {
        let text = format!("raisweep wrote this as {path}. Edit a copy: this one gets replaced.");
        if path.ends_with(".tex") { format!("% {text}\n") } else { format!("<!-- {text} -->\n") }
    }

    pub(super) fn new(path: String, text: &str) -> Self {
        Self { text: Self::signature(&path) + text, path }
    }
}

/// Collects a report's files, and keeps their names distinct.
#[derive(Default)]
pub(super) struct Files {
    pub all: Vec<ReportFile>,
    stems: HashSet<String>,
}

impl Files {
    /// Adds a file for each extension, and returns their shared path without an extension. A name
    /// that is taken gets a number, as when two datasets' names differ only in their punctuation.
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
