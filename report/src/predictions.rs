//! The predictions file: a row for each case, `k` and setting.

use std::io::Write;

use arrow_array::RecordBatch;
use arrow_array::builder::{ArrayBuilder, Float64Builder, StringBuilder, UInt32Builder};
use raisweep_common::store::Store;
use raisweep_common::{CaseOutcomes, Outcome, Plan, Result};
use raisweep_formats::{ParquetFile, push_text};

use crate::number::for_file;

/// The file's first line.
pub const PREDICTIONS_HEADER: &str =
    "dataset,setting,k,user,item,rating,prediction,neighbours,reason\n";

/// Writes one dataset's rows.
pub struct PredictionRows<'a> {
    name: &'a str,
    store: &'a Store,
    plan: &'a Plan,
    /// The first three cells, for each `k` and setting.
    starts: Vec<Vec<Vec<u8>>>,
}

impl<'a> PredictionRows<'a> {
    /// For the dataset of this name.
    pub fn new(name: &'a str, store: &'a Store, plan: &'a Plan) -> Self {
        let start = |k, setting| {
            let mut text = Vec::new();
            push_text(&mut text, name.as_bytes());
            text.extend(format!(",{setting},{k},").bytes());
            text
        };
        let of_k = |k| plan.grid.settings().map(|setting| start(k, setting)).collect();
        Self { name, store, plan, starts: plan.ks.iter().map(of_k).collect() }
    }

    /// The rows of some cases, for Parquet: ids as they are, and predictions with all their digits.
    pub fn batch(&self, cases: &[CaseOutcomes]) -> Result<RecordBatch> {
        let settings: Vec<_> =
            self.plan.grid.settings().map(|setting| setting.to_string()).collect();
        let ks: Vec<_> = self.plan.ks.iter().map(ToString::to_string).collect();
        let mut texts: [StringBuilder; 6] = Default::default();
        let (mut ratings, mut values, mut counts) =
            (Float64Builder::new(), Float64Builder::new(), UInt32Builder::new());
        for case in cases {
            let user = ParquetFile::text(self.store.user_name(case.user)?)?;
            let item = ParquetFile::text(self.store.item_name(case.item)?)?;
            for (run, k) in
                case.runs.iter().zip(&ks).flat_map(|(runs, k)| runs.iter().map(move |run| (run, k)))
            {
                let (value, neighbours, reason) = match run.outcome {
                    Outcome::Predicted { value, neighbours } => (Some(value), neighbours, None),
                    Outcome::Missing(reason) => (None, 0, Some(reason.to_string())),
                };
                for setting in &settings[run.span.range()] {
                    let cells = [self.name, setting, k, user, item]
                        .map(Some)
                        .into_iter()
                        .chain([reason.as_deref()]);
                    texts
                        .iter_mut()
                        .zip(cells)
                        .for_each(|(column, cell)| column.append_option(cell));
                    ratings.append_value(case.rating.value());
                    values.append_option(value);
                    counts.append_value(neighbours);
                }
            }
        }
        let [dataset, setting, k, user, item, reason] = &mut texts;
        let columns: [&mut dyn ArrayBuilder; 9] =
            [dataset, setting, k, user, item, &mut ratings, &mut values, &mut counts, reason];
        let columns = PREDICTIONS_HEADER
            .trim_end()
            .split(',')
            .zip(columns)
            .map(|(name, column)| (name, column.finish(), true));
        Ok(RecordBatch::try_from_iter_with_nullable(columns).expect("every row fills every column"))
    }

    /// The rows of some cases, as CSV.
    pub fn text(&self, cases: &[CaseOutcomes]) -> Result<Vec<u8>> {
        let Self { store, starts, .. } = self;
        let (mut text, mut rest) = (Vec::new(), Vec::new());
        for case in cases {
            rest.clear();
            push_text(&mut rest, store.user_name(case.user)?);
            rest.push(b',');
            push_text(&mut rest, store.item_name(case.item)?);
            write!(rest, ",{},", case.rating).expect("memory takes any write");
            let case_cells = rest.len();
            for (runs, starts) in case.runs.iter().zip(starts) {
                for run in runs {
                    rest.truncate(case_cells);
                    match run.outcome {
                        Outcome::Predicted { value, neighbours } => {
                            writeln!(rest, "{},{neighbours},", for_file(value))
                        }
                        Outcome::Missing(reason) => writeln!(rest, ",0,{reason}"),
                    }
                    .expect("memory takes any write");
                    for start in &starts[run.span.range()] {
                        text.extend_from_slice(start);
                        text.extend_from_slice(&rest);
                    }
                }
            }
        }
        Ok(text)
    }
}
