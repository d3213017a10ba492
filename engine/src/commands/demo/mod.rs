//! `raisweep demo`: commands run on generated data, in which the right answer is known.

mod social;
mod world;

use std::fs;
use std::path::Path;

use fastrand::Rng;
use raisweep_common::{Monitor, Plan, Result};
use raisweep_files::{Privacy, Scratch};
use raisweep_report::Report;

use self::world::World;
use crate::output::{CheckedFile, starts_with};
use crate::{Data, Output, Sweep};

const USERS: usize = 3_000;
const ITEMS: usize = 400;

/// A sweep of the paper's grid on generated ratings.
#[derive(Debug, Clone)]
pub struct Demo {
    /// Whether tastes change at the long pauses.
    pub drift: bool,
    /// The seed from which the ratings are generated.
    pub seed: u64,
    /// Which files to write. A folder also gets the ratings, as `synthetic.csv`.
    pub output: Output,
}

impl Demo {
    /// Writes the generated ratings to a file, and sweeps that file like any other.
    pub fn run(&self, monitor: &Monitor) -> Result<Report> {
        monitor.note(if self.drift {
            "These ratings are synthetic. Drift is planted at pauses longer than 60 days, \
             so the sweep should recommend rai=60d."
        } else {
            "These ratings are synthetic. No drift is planted, so the sweep should recommend \
             nothing."
        });
        let world = World::new(USERS, ITEMS, self.drift, &mut Rng::with_seed(self.seed));
        let scratch = Scratch::create()?;
        let path = self.output.folder.as_deref().unwrap_or(scratch.path()).join("synthetic.csv");
        let sweep = Sweep::new(vec![Data::at(&path)], Plan::default());
        self.write_and_sweep(&[(&path, &world.ratings)], sweep, monitor)
    }

    /// Writes the generated `files` and runs the sweep. A file that already starts with the same
    /// contents is replaced without `--overwrite`. On any error, the files that are new are removed
    /// again.
    fn write_and_sweep(
        &self,
        files: &[(&Path, &str)],
        sweep: Sweep,
        monitor: &Monitor,
    ) -> Result<Report> {
        let new = Vec::from_iter(files.iter().map(|(path, _)| path).filter(|path| !path.exists()));
        let write = |&(path, text): &(&Path, &str)| {
            let may_replace = self.output.overwrite || starts_with(path, text.as_bytes());
            let mut file =
                CheckedFile::new(path, &[], &Privacy::default(), may_replace)?.start()?;
            file.append(text.as_bytes())?;
            file.commit()
        };
        let sweep = Sweep { output: self.output.clone(), ..sweep };
        let report = files.iter().try_for_each(write).and_then(|()| sweep.run(monitor));
        report.inspect_err(|_| new.iter().for_each(|path| drop(fs::remove_file(path))))
    }
}
