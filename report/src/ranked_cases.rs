//! The file of `--ranking-cases`: a row for each case of the ranking test and each setting.

use std::io::Write;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use raisweep_common::store::Store;
use raisweep_common::{ListQuality, RankedCase, Result, Treatment, Trial};
use raisweep_formats::{ParquetFile, push_text};

use crate::number::for_file;

/// Writes the rows of one model in one window of one dataset.
pub struct RankedCaseRows<'a> {
    name: &'a str,
    model: String,
    window: String,
    store: &'a Store,
    /// For each series, the labels of each setting.
    labels: Vec<Vec<LeadingCells>>,
}

/// A row's cells before the user.
struct LeadingCells {
    setting: String,
    /// The dataset, the model, the setting and the window, as CSV.
    text: Vec<u8>,
}

impl<'a> RankedCaseRows<'a> {
    /// The file's header.
    pub const COLUMNS: [&'static str; 8] =
        ["dataset", "model", "setting", "window", "user", "ndcg", "recall", "hit_rate"];

    /// Prepares the rows of a trial of the dataset called `name`. Windows count from 1.
    pub fn new(name: &'a str, window: u32, trial: &'a Trial) -> Self {
        let model = trial.plan.model_name();
        let one = |setting: Treatment| {
            let mut text = Vec::new();
            push_text(&mut text, name.as_bytes());
            text.push(b',');
            push_text(&mut text, model.as_bytes());
            text.extend(format!(",{setting},{window},").bytes());
            LeadingCells { setting: setting.to_string(), text }
        };
        let labels = trial.series.iter().map(|of| of.treatments().map(one).collect()).collect();
        Self { name, model, window: window.to_string(), store: &trial.store, labels }
    }

    /// The number of rows that each case has, which is the number of settings.
    pub fn rows_per_case(&self) -> usize {
        1 + self.labels.iter().map(|series| series.len() - 1).sum::<usize>()
    }

    /// The qualities of a case's lists, each with the rows that have it. Every series starts with
    /// `full`, which is listed once.
    fn runs(&self, case: &RankedCase) -> impl Iterator<Item = (ListQuality, &[LeadingCells])> {
        case.runs.iter().zip(&self.labels).enumerate().flat_map(|(series, (runs, labels))| {
            runs.iter().map(move |&(span, quality)| {
                (quality, &labels[span.range()][usize::from(series > 0 && span.start == 0)..])
            })
        })
    }

    /// The rows of some cases, for Parquet, with ids as they are.
    pub fn batch(&self, cases: &[RankedCase]) -> Result<RecordBatch> {
        let [mut settings, mut users]: [StringBuilder; 2] = Default::default();
        let mut scores: [Float64Builder; 3] = Default::default();
        for case in cases {
            let user = ParquetFile::text(self.store.user_name(case.user)?)?;
            for (quality, rows) in self.runs(case) {
                rows.iter().for_each(|row| settings.append_value(&row.setting));
                users.append_value_n(user, rows.len());
                for (column, value) in scores.iter_mut().zip(quality.values()) {
                    column.append_value_n(value, rows.len());
                }
            }
        }
        let same = |text| StringArray::new_repeated(text, cases.len() * self.rows_per_case());
        let (name, model, window) = (same(self.name), same(&self.model), same(&self.window));
        let texts = [name, model, settings.finish(), window, users.finish()];
        let texts = texts.map(|column| Arc::new(column) as ArrayRef);
        let scores = scores.map(|mut column| Arc::new(column.finish()) as ArrayRef);
        let columns = Self::COLUMNS.into_iter().zip(texts.into_iter().chain(scores));
        Ok(RecordBatch::try_from_iter(columns).expect("every row fills every column"))
    }

    /// The rows of some cases, as CSV.
    pub fn text(&self, cases: &[RankedCase]) -> Result<Vec<u8>> {
        let (mut text, mut rest) = (Vec::new(), Vec::new());
        for case in cases {
            rest.clear();
            push_text(&mut rest, self.store.user_name(case.user)?);
            let user_cell = rest.len();
            for (quality, rows) in self.runs(case) {
                rest.truncate(user_cell);
                // Most lists have no hit, and formatting numbers would take most of the time.
                if quality.is_hit {
                    let [ndcg, recall, hit_rate] = quality.values().map(for_file);
                    writeln!(rest, ",{ndcg},{recall},{hit_rate}").expect("memory takes any write");
                } else {
                    rest.extend_from_slice(b",0,0,0\n");
                }
                for row in rows {
                    text.extend_from_slice(&row.text);
                    text.extend_from_slice(&rest);
                }
            }
        }
        Ok(text)
    }
}
