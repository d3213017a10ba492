//! Generated users, items and ratings.
//!
//! Every user takes breaks of up to 50 days, which change nothing. Most also take one pause of 61
//! to 120 days. With drift, they come back from it with new tastes, so of the paper's intervals
//! only 60 days drops all the stale ratings and no others.

use std::fmt::Write;

use fastrand::Rng;

const DAY: i64 = 86_400;

/// Ratings, and the truth behind them. The ids are `u1` and `i1` onwards.
pub struct World {
    /// The ratings, as CSV.
    pub ratings: String,
    /// What each item is like.
    pub items: Vec<Traits>,
    /// Each user's taste at the time of their last rating.
    pub tastes: Vec<Traits>,
}

impl World {
    /// Generates a world. For a given seed, `drift` changes the ratings' values but not their items
    /// or times.
    pub fn new(users: usize, items: usize, drift: bool, rng: &mut Rng) -> Self {
        let items = Vec::from_iter((0..items).map(|_| Traits::draw(rng)));
        let mut shuffled = Vec::from_iter((1..).zip(&items));
        let (mut text, mut tastes) = (String::from("user,item,rating,timestamp\n"), Vec::new());
        for user in 1..=users {
            let count = rng.usize(50..=90);
            let pause_at = (rng.f64() < 0.7).then(|| count - rng.usize(15..=30));
            let (mut taste, later_taste) = (Traits::draw(rng), Traits::draw(rng));
            let mut time = 1_500_000_000 + rng.i64(0..365 * DAY);
            rng.shuffle(&mut shuffled);
            for (at, (item, traits)) in shuffled[..count].iter().enumerate() {
                time += if pause_at == Some(at) {
                    taste = if drift { later_taste } else { taste };
                    rng.i64(61 * DAY..=120 * DAY)
                } else if rng.f64() < 0.25 {
                    rng.i64(DAY..=50 * DAY)
                } else {
                    rng.i64(60..DAY)
                };
                let rating = (3.0 + taste.liking(traits) + 0.5 * roughly_normal(rng))
                    .round()
                    .clamp(1.0, 5.0);
                writeln!(text, "u{user},i{item},{rating},{time}").expect("memory takes any write");
            }
            tastes.push(taste);
        }
        Self { ratings: text, items, tastes }
    }
}

/// What an item is like, or what a user likes.
#[derive(Clone, Copy)]
pub struct Traits(pub [f64; 3]);

impl Traits {
    fn draw(rng: &mut Rng) -> Self {
        Self(std::array::from_fn(|_| roughly_normal(rng)))
    }

    /// How many stars above the middle this taste puts an item.
    pub fn liking(&self, item: &Self) -> f64 {
        0.6 * self.0.iter().zip(item.0).map(|(taste, has)| taste * has).sum::<f64>()
    }
}

/// Roughly normal, with mean 0 and variance 1, and the same on every platform.
pub fn roughly_normal(rng: &mut Rng) -> f64 {
    2.0 * (rng.f64() + rng.f64() + rng.f64() - 1.5)
}
