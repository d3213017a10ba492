//! The predictions file: a row for each case, `k` and setting.

use std::io::Write;
use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, Float64Builder, StringBuilder, UInt32Builder};
use arrow_array::{RecordBatch, StringArray};
use raisweep_common::store::Store;
use raisweep_common::{CaseOutcomes, Outcome, Result, Run, Trial};
use raisweep_formats::{ParquetFile, push_text};

use crate::number::for_file;

/// Writes one dataset's rows.
pub struct PredictionRows<'a> {
    name: &'a str,
    store: &'a Store,
    /// The window's number, if the plan names several windows.
    window: Option<String>,
    /// For each `k` and series, the labels of each setting.
    labels: Vec<Vec<LeadingCells>>,
}

/// A row's first three cells.
struct LeadingCells {
    setting: String,
    k: String,
    /// The dataset, the setting and `k`, as CSV.
    text: Vec<u8>,
}

impl<'a> PredictionRows<'a> {
    /// The columns that every predictions file starts with.
    pub const COLUMNS: [&'static str; 9] =
        ["dataset", "setting", "k", "user", "item", "rating", "prediction", "neighbours", "reason"];

    /// Prepares the rows of the dataset called `name` in one window. Windows count from 1.
    pub fn new(name: &'a str, window: u32, trial: &'a Trial) -> Self {
        let one = |k: String, setting: String| {
            let mut text = Vec::new();
            push_text(&mut text, name.as_bytes());
            text.extend(format!(",{setting},{k},").bytes());
            LeadingCells { setting, k, text }
        };
        let tracks = trial.plan.ks.iter().flat_map(|k| trial.series.iter().map(move |of| (k, of)));
        let labels = tracks.map(|(k, series)| {
            series.treatments().map(|setting| one(k.to_string(), setting.to_string())).collect()
        });
        let window = trial.plan.holdout().names_several_windows().then(|| window.to_string());
        Self { name, store: &trial.store, window, labels: labels.collect() }
    }

    /// The file's header.
    pub fn columns(&self) -> Vec<&'static str> {
        Self::COLUMNS.into_iter().chain(self.window.as_ref().map(|_| "window")).collect()
    }

    /// A case's outcomes, each with the rows that have it. Every series starts with `full`, which is
    /// listed once.
    fn runs(&self, case: &CaseOutcomes) -> impl Iterator<Item = (Outcome, &[LeadingCells])> {
        let tracks = case.runs.iter().flat_map(|grids| grids.iter().enumerate()).zip(&self.labels);
        tracks.flat_map(|((grid, runs), labels)| {
            runs.iter().map(move |&Run { span, outcome }| {
                (outcome, &labels[span.range()][usize::from(grid > 0 && span.start == 0)..])
            })
        })
    }

    /// The rows of some cases, for Parquet: ids as they are, and predictions with all their digits.
    pub fn batch(&self, cases: &[CaseOutcomes]) -> Result<RecordBatch> {
        let mut texts: [StringBuilder; 6] = Default::default();
        let (mut ratings, mut values, mut counts) =
            (Float64Builder::new(), Float64Builder::new(), UInt32Builder::new());
        for case in cases {
            let user = ParquetFile::text(self.store.user_name(case.user)?)?;
            let item = ParquetFile::text(self.store.item_name(case.item)?)?;
            for (outcome, rows) in self.runs(case) {
                let (value, neighbours, reason) = match outcome {
                    Outcome::Predicted { value, neighbours } => (Some(value), neighbours, None),
                    Outcome::Missing(reason) => (None, 0, Some(reason.to_string())),
                };
                for LeadingCells { setting, k, .. } in rows {
                    let cells = [self.name, setting, k, user, item].map(Some).into_iter();
                    for (column, cell) in texts.iter_mut().zip(cells.chain([reason.as_deref()])) {
                        column.append_option(cell);
                    }
                    ratings.append_value(case.rating.value());
                    values.append_option(value);
                    counts.append_value(neighbours);
                }
            }
        }
        let [dataset, setting, k, user, item, reason] = &mut texts;
        let columns: [&mut dyn ArrayBuilder; 9] =
            [dataset, setting, k, user, item, &mut ratings, &mut values, &mut counts, reason];
        let mut columns = Vec::from(columns.map(|column| column.finish()));
        if let Some(window) = &self.window {
            columns.push(Arc::new(StringArray::new_repeated(window, columns[0].len())));
        }
        let columns = self.columns().into_iter().zip(columns);
        let columns = columns.map(|(name, column)| (name, column, true));
        Ok(RecordBatch::try_from_iter_with_nullable(columns).expect("every row fills every column"))
    }

    /// The rows of some cases, as CSV.
    pub fn text(&self, cases: &[CaseOutcomes]) -> Result<Vec<u8>> {
        let store = self.store;
        let window = self.window.as_ref().map_or(String::new(), |number| format!(",{number}"));
        let (mut text, mut rest) = (Vec::new(), Vec::new());
        for case in cases {
            rest.clear();
            push_text(&mut rest, store.user_name(case.user)?);
            rest.push(b',');
            push_text(&mut rest, store.item_name(case.item)?);
            write!(rest, ",{},", case.rating).expect("memory takes any write");
            let case_cells = rest.len();
            for (outcome, rows) in self.runs(case) {
                rest.truncate(case_cells);
                match outcome {
                    Outcome::Predicted { value, neighbours } => {
                        writeln!(rest, "{},{neighbours},{window}", for_file(value))
                    }
                    Outcome::Missing(reason) => writeln!(rest, ",0,{reason}{window}"),
                }
                .expect("memory takes any write");
                for labels in rows {
                    text.extend_from_slice(&labels.text);
                    text.extend_from_slice(&rest);
                }
            }
        }
        Ok(text)
    }
}
