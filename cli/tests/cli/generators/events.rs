//! Seeded events in which users share tastes, so that lists often have hits.

use fastrand::Rng;

use crate::generators::ratings::{DAY, Row, START};

/// The number of days from [`START`] over which events are spread.
pub const DAYS: i64 = 400;

#[derive(Debug, Clone, Copy)]
pub struct Events {
    pub users: usize,
    pub items: usize,
    /// The most rows of one user. Most histories are far shorter, and many have one row.
    pub longest: usize,
    /// The percentage of rows that go back to one of the user's items on purpose.
    pub repeats: usize,
}

impl Events {
    pub const SMALL: Self = Self { users: 150, items: 60, longest: 40, repeats: 15 };

    /// Generates rows in sessions, with tied times. A row's item is popular, or near the user's
    /// taste, which moves with time. The ratings are random stars.
    pub fn rows(&self, seed: u64) -> Vec<Row> {
        let mut rng = Rng::with_seed(seed);
        let mut rows: Vec<Row> = Vec::new();
        for user in 0..self.users {
            let (first, taste) = (rows.len(), rng.usize(..self.items));
            let count = 1 + (rng.f64().powi(2) * self.longest as f64) as usize;
            let sessions = Vec::from_iter((0..rng.usize(1..12)).map(|_| rng.i64(0..DAYS)));
            for _ in 0..count {
                let (day, skew) = (sessions[rng.usize(..sessions.len())], rng.f64().powi(2));
                let item = if rows.len() > first && rng.usize(..100) < self.repeats {
                    rows[rng.usize(first..rows.len())].item.clone()
                } else if rng.usize(..3) == 0 {
                    ((skew * skew * self.items as f64) as usize).to_string()
                } else {
                    let offset = day as usize / 40 + (skew * self.longest as f64) as usize;
                    ((taste + offset) % self.items).to_string()
                };
                let time = START + day * DAY + rng.i64(0..3) * 2_000;
                let rating = rng.i64(1..=5) * 1_000_000;
                rows.push(Row { user: format!("u{user}"), item, rating, time });
            }
        }
        rows
    }

    pub fn log(&self, seed: u64) -> String {
        log(&self.rows(seed))
    }
}

/// A row at the start of a day, which counts from [`START`].
pub fn event(user: impl ToString, item: impl ToString, day: i64) -> Row {
    Row { user: user.to_string(), item: item.to_string(), rating: 0, time: START + day * DAY }
}

/// The rows as a CSV file without ratings.
pub fn log(rows: &[Row]) -> String {
    let line = |row: &Row| format!("{},{},{}\n", row.user, row.item, row.time);
    ["user,item,timestamp\n".into()].into_iter().chain(rows.iter().map(line)).collect()
}
