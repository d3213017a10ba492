//! The account of how an input was read, for the user to check.

use std::fmt;
use std::path::Path;

use raisweep_common::decimal::grouped;
use raisweep_common::listed;

use crate::Options;
use crate::decode::Decoder;
use crate::export::extension_for_syntax;

/// How an input was read.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// For each distinct layout: the first file that has it, the number of such files, and the
    /// layout in words.
    layouts: Vec<(String, usize, String)>,
    /// An extension under which the rows can be written, as they were given if that is possible.
    pub extension: String,
    /// The user's conditions, in words.
    conditions: String,
    /// The number of rows that the conditions left out.
    pub excluded: u64,
    /// The number of bad rows that were skipped.
    pub skipped_rows: u64,
    /// The lines that the skipped rows take. A row with a line end in quotes takes several.
    pub skipped_lines: u64,
    /// The errors of the first few skipped rows.
    pub first_skipped: Vec<String>,
}

impl Reading {
    pub(crate) fn new(options: &Options) -> Self {
        let conditions = Vec::from_iter(options.conditions.iter().map(ToString::to_string));
        Self { conditions: conditions.join(" and "), ..Self::default() }
    }

    /// The account of opening a store.
    pub(crate) fn of_store(name: &Path, is_log: bool, options: &Options) -> Self {
        let layout =
            if is_log { "a column store of a log without ratings" } else { "a column store" };
        let layouts = vec![(name.display().to_string(), 1, layout.into())];
        Self { layouts, extension: "parquet".into(), ..Self::new(options) }
    }

    /// Notes the layout of one more file.
    pub(crate) fn add_file(&mut self, decoder: &Decoder) {
        let Decoder { layout: file, time, .. } = decoder;
        let mut layout = format!("{}, times in {time}", file.description);
        if file.is_log() {
            layout += ", as a log without ratings";
            // One of these may be a rating under an unusual name.
            let unused =
                Vec::from_iter(file.others().filter(|column| !file.tested.contains(column)));
            if !unused.is_empty() {
                let names = listed(unused.into_iter().map(|column| file.name_of(column)));
                layout += &format!(" (unused: {names})");
            }
        }
        if self.layouts.is_empty() {
            self.extension = extension_for_syntax(&decoder.member.name, Some(&file.syntax));
        } else if file.has_row_names || self.layouts[0].2 != layout {
            // Such files can become one only by a conversion.
            self.extension = "parquet".into();
        }
        match self.layouts.iter_mut().find(|known| known.2 == layout) {
            Some(known) => known.1 += 1,
            None => self.layouts.push((decoder.member.name.display().to_string(), 1, layout)),
        }
    }

    /// The reason why the input gave no row.
    pub(crate) fn why_empty(&self) -> String {
        match &self.first_skipped[..] {
            _ if self.excluded > 0 => {
                let (rows, conditions) = (grouped(self.excluded), &self.conditions);
                format!("none of its {rows} rows meets --where {conditions}")
            }
            [example, ..] => format!("every row is bad; the first is {example}"),
            [] if self.layouts.is_empty() => "the file is empty".into(),
            [] => "the file has columns, but no ratings or events".into(),
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, (file, count, layout)) in self.layouts.iter().enumerate() {
            let more = if *count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            write!(f, "{}{file}{more}, {layout}", if at > 0 { "; " } else { "" })?;
        }
        if !self.conditions.is_empty() {
            let (conditions, rows) = (&self.conditions, grouped(self.excluded));
            write!(f, ", where {conditions} (which leaves out {rows} of the rows)")?;
        }
        Ok(())
    }
}
