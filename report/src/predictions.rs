//! The predictions file: a row for each case, `k` and setting.

use std::io::Write;

use raisweep_common::store::Store;
use raisweep_common::{CaseOutcomes, Outcome, Plan, Result};

use crate::cell::push_text;
use crate::number::for_file;

/// The file's first line.
pub const PREDICTIONS_HEADER: &str =
    "dataset,setting,k,user,item,rating,prediction,neighbours,reason\n";

/// Writes one dataset's rows.
pub struct PredictionRows<'a> {
    store: &'a Store,
    /// The first three cells, for each `k` and setting.
    starts: Vec<Vec<Vec<u8>>>,
}

impl<'a> PredictionRows<'a> {
    /// For the dataset of this name.
    pub fn new(name: &str, store: &'a Store, plan: &Plan) -> Self {
        let start = |k, setting| {
            let mut text = Vec::new();
            push_text(&mut text, name.as_bytes());
            text.extend(format!(",{setting},{k},").bytes());
            text
        };
        let of_k = |k| plan.grid.settings().map(|setting| start(k, setting)).collect();
        Self { store, starts: plan.ks.iter().map(of_k).collect() }
    }

    /// The rows of some cases.
    pub fn of(&self, cases: &[CaseOutcomes]) -> Result<Vec<u8>> {
        let Self { store, starts } = self;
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
