//! Seeded ratings of any shape.

use std::collections::BTreeSet;

use fastrand::Rng;

pub const DAY: i64 = 86_400;
/// The Unix time at which every generated history starts.
pub const START: i64 = 1_500_000_000;

#[derive(Debug, Clone)]
pub struct Row {
    pub user: String,
    pub item: String,
    /// In millionths.
    pub rating: i64,
    /// In seconds.
    pub time: i64,
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub users: usize,
    pub items: usize,
    /// The greatest length of a history. Most histories are far shorter.
    pub longest: usize,
    /// The lowest rating and the step, in millionths, and the number of values.
    pub scale: (i64, i64, i64),
}

pub const STARS: (i64, i64, i64) = (1_000_000, 1_000_000, 5);
pub const HALF_STARS: (i64, i64, i64) = (500_000, 500_000, 10);
pub const BINARY: (i64, i64, i64) = (0, 1_000_000, 2);
pub const HUNDREDTHS: (i64, i64, i64) = (-10_000_000, 10_000, 2_001);
pub const CONTINUOUS: (i64, i64, i64) = (1_000_000, 1, 4_000_001);

impl Shape {
    pub const SMALL: Self = Self { users: 60, items: 40, longest: 40, scale: STARS };

    /// Generates rows with popular items, tied times, gaps of whole days, repeated pairs, and users
    /// who always give the same rating.
    pub fn rows(&self, seed: u64) -> Vec<Row> {
        let mut rng = Rng::with_seed(seed);
        let (lowest, step, values) = self.scale;
        let mut rows = Vec::new();
        for user in 0..self.users {
            let count = 1 + (rng.f64().powi(2) * self.longest as f64) as usize;
            let constant = (rng.usize(..10) == 0).then(|| rng.i64(0..values));
            let (mut time, mut rated) = (START, BTreeSet::new());
            for _ in 0..count {
                let item = (rng.f64().powi(2) * self.items as f64) as usize;
                time += match rng.usize(..count) {
                    0..3 => rng.i64(0..12).pow(2) * DAY,
                    _ => rng.i64(0..3) * 2_000,
                };
                if rated.insert(item) || rng.usize(..4) == 0 {
                    let rating = lowest + step * constant.unwrap_or_else(|| rng.i64(0..values));
                    rows.push(Row {
                        user: format!("u{user}"),
                        item: item.to_string(),
                        rating,
                        time,
                    });
                }
            }
        }
        rows
    }

    pub fn csv(&self, seed: u64) -> String {
        csv(&self.rows(seed))
    }
}

/// Puts one rating in so many rows off the scale, as a mean of three stars would be.
pub fn with_strays(mut rows: Vec<Row>, rarity: usize) -> Vec<Row> {
    rows.iter_mut().step_by(rarity).for_each(|row| row.rating = 3_333_333);
    rows
}

pub fn csv(rows: &[Row]) -> String {
    let line =
        |row: &Row| format!("{},{},{},{}\n", row.user, row.item, row.rating as f64 / 1e6, row.time);
    ["user,item,rating,timestamp\n".into()].into_iter().chain(rows.iter().map(line)).collect()
}
