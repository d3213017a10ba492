//! `raisweep demo`: commands run on generated data, in which the right answer is known.

mod social;
mod world;

use std::fs;
use std::path::Path;

use fastrand::Rng;
use raisweep_common::{Monitor, Plan, Result};
use raisweep_files::{Privacy, Scratch};
use raisweep_report::{Location, Report};

use self::world::{Market, World};
use crate::output::{CheckedFile, starts_with};
use crate::{Data, Output, Sweep};

const MARKET: Market = Market { users: 3_000, items: 400, offers: 5 };
/// The file of the generated rows.
const ROWS: &str = "synthetic.csv";
/// The folder that the advice suggests for a demo's files.
const FOLDER: &str = "raisweep-demo";

/// A default sweep of generated ratings, or of a generated log.
#[derive(Debug, Clone)]
pub struct Demo {
    /// Whether interests and tastes change at the long pauses.
    pub drift: bool,
    /// Whether [`Demo::run`] leaves the ratings out, so that only the ranking test runs.
    pub log: bool,
    /// The seed from which the rows are generated.
    pub seed: u64,
    /// Which files to write. A folder also gets the rows, as `synthetic.csv`.
    pub output: Output,
}

impl Demo {
    /// Writes the generated rows to a file, and sweeps that file like any other.
    pub fn run(&self, monitor: &Monitor) -> Result<Report> {
        let (rows, preferences) = match self.log {
            true => ("events", "Interests"),
            false => ("ratings", "Interests and tastes"),
        };
        let (change, answer) = match self.drift {
            true => ("change at pauses longer than 60 days", "rai=60d"),
            false => ("never change", "nothing"),
        };
        monitor.note(format!(
            "These {rows} are synthetic. {preferences} {change}, so the sweep should recommend {answer}."
        ));
        let world = World::new(&MARKET, self.drift, &mut Rng::with_seed(self.seed));
        let text = if self.log { world.log_csv() } else { world.ratings_csv() };
        let scratch = Scratch::create()?;
        let path = self.output.folder.as_deref().unwrap_or(scratch.path()).join(ROWS);
        let sweep = Sweep::new(vec![Data::at(&path)], Plan::default());
        self.write_and_sweep(
            &[(&path, &text)],
            sweep,
            if self.log { " --log" } else { "" },
            monitor,
        )
    }

    /// Writes the generated `files` and runs the sweep. A file that already starts with the same
    /// contents is replaced without `--overwrite`. On any error, the files that are new are removed
    /// again. `flag` is the one that chose this kind of demo, after a space.
    fn write_and_sweep(
        &self,
        files: &[(&Path, &str)],
        sweep: Sweep,
        flag: &str,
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
        let mut report =
            report.inspect_err(|_| new.iter().for_each(|path| drop(fs::remove_file(path))))?;
        // Without a folder the files are temporary, so the advice starts by writing them again.
        if self.output.folder.is_none() {
            let (drift, seed) = (if self.drift { "" } else { " --no-drift" }, self.seed);
            let made_by = Some(format!("raisweep demo{flag}{drift} --seed {seed} --out {FOLDER}"));
            let path = Path::new(FOLDER).join(ROWS);
            report.datasets[0].location = Some(Location { made_by, ..Location::of(&path) });
        }
        Ok(report)
    }
}
