//! `raisweep demo`: a sweep of generated ratings, in which the right answer is known.
//!
//! Every user takes breaks of up to 50 days, which change nothing. Most also take one pause of 61
//! to 120 days. With drift, they come back from it with new tastes, so of the paper's intervals
//! only 60 days drops all the stale ratings and no others.

use std::fmt::Write;
use std::fs;

use fastrand::Rng;
use raisweep_common::{Monitor, Plan, Result};
use raisweep_report::Report;

use crate::output::{start_file, starts_with};
use crate::{Data, Output, Sweep, data};

const USERS: usize = 3_000;
const ITEMS: usize = 400;
const DAY: i64 = 86_400;
const HEADER: &str = "user,item,rating,timestamp\n";

/// A sweep of the paper's grid on generated ratings.
#[derive(Debug, Clone)]
pub struct Demo {
    /// Whether tastes change at the long pauses.
    pub drift: bool,
    /// Each seed gives other ratings.
    pub seed: u64,
    /// Which files to write. A folder also gets the ratings, as `synthetic.csv`.
    pub output: Output,
}

impl Demo {
    /// Generates the ratings, and sweeps them as it would any other file.
    pub fn run(&self, monitor: &Monitor) -> Result<Report> {
        monitor.note(if self.drift {
            "These ratings are synthetic. Drift is planted at pauses longer than 60 days, \
             so the sweep should recommend rai=60d."
        } else {
            "These ratings are synthetic. No drift is planted, so the sweep should recommend nothing."
});
        let ratings = self.ratings();
        let scratch = data::scratch_folder()?;
        let path = self.output.folder.as_deref().unwrap_or(scratch.path()).join("synthetic.csv");
        let was_there = path.exists();
        let mut file = start_file(
            &path,
            &[],
            self.output.overwrite || starts_with(&path, ratings.as_bytes()),
        )?;
        file.append(ratings.as_bytes())?;
        file.commit()?;

        let sweep = Sweep {
            output: self.output.clone(),
            ..Sweep::new(vec![Data::at(&path)], Plan::default())
        };
        // A folder that was refused stays as it was.
        sweep.run(monitor).inspect_err(|_| drop((!was_there).then(|| fs::remove_file(&path))))
    }

    /// The ratings as CSV. Drift changes their values, and nothing else.
    fn ratings(&self) -> String {
        let mut rng = Rng::with_seed(self.seed);
        let mut items: Vec<_> = (1..=ITEMS).map(|item| (item, Traits::draw(&mut rng))).collect();
        let mut text = String::from(HEADER);
        for user in 1..=USERS {
            let count = rng.usize(50..=90);
            let pause_at = (rng.f64() < 0.7).then(|| count - rng.usize(15..=30));
            let (mut taste, later_taste) = (Traits::draw(&mut rng), Traits::draw(&mut rng));
            let mut time = 1_500_000_000 + rng.i64(0..365 * DAY);
            rng.shuffle(&mut items);
            for (at, (item, traits)) in items[..count].iter().enumerate() {
                time += if pause_at == Some(at) {
                    taste = if self.drift { later_taste } else { taste };
                    rng.i64(61 * DAY..=120 * DAY)
                } else if rng.f64() < 0.25 {
                    rng.i64(DAY..=50 * DAY)
                } else {
                    rng.i64(60..DAY)
                };
                let rating =
                    (3.0 + taste.liking(traits) + 0.5 * bell(&mut rng)).round().clamp(1.0, 5.0);
                writeln!(text, "u{user},i{item},{rating},{time}").expect("memory takes any write");
            }
        }
        text
    }
}

/// What an item is like, or what a user likes.
#[derive(Clone, Copy)]
struct Traits([f64; 3]);

impl Traits {
    fn draw(rng: &mut Rng) -> Self {
        Self(std::array::from_fn(|_| bell(rng)))
    }

    fn liking(&self, item: &Self) -> f64 {
        0.6 * self.0.iter().zip(item.0).map(|(taste, has)| taste * has).sum::<f64>()
    }
}

/// Roughly normal, with mean 0 and variance 1, and the same on every platform.
fn bell(rng: &mut Rng) -> f64 {
    2.0 * (rng.f64() + rng.f64() + rng.f64() - 1.5)
}
