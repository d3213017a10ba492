//! The predictions file: a row for each case, `k` and setting, streamed to disk.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;

use raisweep_common::store::Store;
use raisweep_common::{CaseOutcomes, Outcome, Plan, Result, WholeFile};

use crate::cell::push_text;
use crate::number::for_file;

/// Takes blocks of outcomes from any thread, and writes them in the order of their numbers.
pub struct PredictionsFile(Mutex<Queue>);

struct Queue {
    file: WholeFile,
    next: usize,
    early: BTreeMap<usize, Vec<u8>>,
}

impl PredictionsFile {
    /// The file's first line.
    pub const HEADER: &str = "dataset,setting,k,user,item,rating,prediction,neighbours,reason\n";

    /// Starts the file.
    pub fn new(mut file: WholeFile) -> Result<Self> {
        file.append(Self::HEADER.as_bytes())?;
        Ok(Self(Mutex::new(Queue { file, next: 0, early: BTreeMap::new() })))
    }

    /// Starts a dataset. The function returned takes each of its blocks, numbered from 0.
    pub fn dataset<'a>(
        &'a self,
        name: &str,
        store: &'a Store,
        plan: &Plan,
    ) -> impl Fn(usize, &[CaseOutcomes]) -> Result<()> + Sync + use<'a> {
        let queue = || self.0.lock().expect("no writer panics");
        queue().next = 0;
        let row_start = |k, setting| {
            let mut text = Vec::new();
            push_text(&mut text, name.as_bytes());
            text.extend(format!(",{setting},{k},").bytes());
            text
        };
        let starts: Vec<Vec<_>> = plan
            .ks
            .iter()
            .map(|k| plan.grid.settings().map(|s| row_start(k, s)).collect())
            .collect();
        move |block, cases| {
            let text = rows(cases, &starts, store)?;
            queue().add(block, text)
        }
    }

    /// Gives the file its name.
    pub fn commit(self) -> Result<()> {
        self.0.into_inner().expect("no writer panics").file.commit()
    }
}

impl Queue {
    fn add(&mut self, block: usize, text: Vec<u8>) -> Result<()> {
        self.early.insert(block, text);
        while let Some(text) = self.early.remove(&self.next) {
            self.file.append(&text)?;
            self.next += 1;
        }
        Ok(())
    }
}

/// `starts` holds the first three cells, for each `k` and setting.
fn rows(cases: &[CaseOutcomes], starts: &[Vec<Vec<u8>>], store: &Store) -> Result<Vec<u8>> {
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
