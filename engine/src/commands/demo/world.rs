//! Generated users, items and ratings.
//!
//! A user chooses items whose subjects fit their interests, and rates them by how their qualities
//! fit their taste. The two are unrelated, so that choosing doesn't narrow the ratings.
//!
//! Every user takes breaks of up to 50 days, which change nothing. Most also take one pause of 61
//! to 120 days. With drift, they come back from it with new interests and tastes, so of the paper's
//! intervals only 60 days drops all the stale rows and no others.

use std::fmt::{self, Write};

use fastrand::Rng;

const DAY: i64 = 86_400;

/// The size of a world, and how choosy its users are.
pub struct Market {
    /// The number of users.
    pub users: usize,
    /// The number of items.
    pub items: usize,
    /// The number of random new items from which a user chooses each one. With 1, interests play
    /// no part.
    pub offers: usize,
}

/// Ratings, and the truth behind them. The ids are `u1` and `i1` onwards.
pub struct World {
    rows: Vec<Row>,
    /// Each item's qualities.
    pub items: Vec<Traits>,
    /// Each user's taste at the time of their last rating.
    pub tastes: Vec<Traits>,
}

struct Row {
    user: usize,
    item: usize,
    rating: u8,
    time: i64,
}

impl World {
    /// Generates a world. For a given seed, `drift` changes the items and ratings but not the times.
    pub fn new(market: &Market, drift: bool, rng: &mut Rng) -> Self {
        let mut shelf = Shelf::new(market, rng.clone().fork());
        let items = Vec::from_iter((0..market.items).map(|_| Traits::draw(rng)));
        let (mut rows, mut tastes) = (Vec::new(), Vec::new());
        for user in 1..=market.users {
            let count = rng.usize(50..=90);
            let pause_at = (rng.f64() < 0.7).then(|| count - rng.usize(15..=30));
            let (mut taste, later_taste) = (Traits::draw(rng), Traits::draw(rng));
            let mut interest = Traits::draw(&mut shelf.rng);
            let mut time = 1_500_000_000 + rng.i64(0..365 * DAY);
            rng.shuffle(&mut shelf.order);
            for at in 0..count {
                time += if pause_at == Some(at) {
                    if drift {
                        (taste, interest) = (later_taste, Traits::draw(&mut shelf.rng));
                    }
                    rng.i64(61 * DAY..=120 * DAY)
                } else if rng.f64() < 0.25 {
                    rng.i64(DAY..=50 * DAY)
                } else {
                    rng.i64(60..DAY)
                };
                let item = shelf.choose(at, &interest);
                let stars = 3.0 + taste.liking(&items[item]) + 0.5 * roughly_normal(rng);
                let rating = stars.round().clamp(1.0, 5.0) as u8;
                rows.push(Row { user, item: item + 1, rating, time });
            }
            tastes.push(taste);
        }
        Self { rows, items, tastes }
    }

    /// The rows as CSV, with their ratings.
    pub fn ratings_csv(&self) -> String {
        self.csv("user,item,rating,timestamp", |text, Row { user, item, rating, time }| {
            writeln!(text, "u{user},i{item},{rating},{time}")
        })
    }

    /// The rows as CSV, without their ratings.
    pub fn log_csv(&self) -> String {
        self.csv("user,item,timestamp", |text, Row { user, item, time, .. }| {
            writeln!(text, "u{user},i{item},{time}")
        })
    }

    fn csv(&self, header: &str, write: impl Fn(&mut String, &Row) -> fmt::Result) -> String {
        let mut text = format!("{header}\n");
        self.rows.iter().try_for_each(|row| write(&mut text, row)).expect("memory takes any write");
        text
    }
}

/// The items from which one user after another chooses.
struct Shelf {
    /// Every item's index: first those that the user has chosen, then the rest in random order.
    order: Vec<usize>,
    subjects: Vec<Traits>,
    offers: usize,
    /// Choices have random numbers of their own, so that they don't move the times.
    rng: Rng,
}

impl Shelf {
    fn new(market: &Market, mut rng: Rng) -> Self {
        let subjects = Vec::from_iter((0..market.items).map(|_| Traits::draw(&mut rng)));
        Self { order: Vec::from_iter(0..market.items), subjects, offers: market.offers, rng }
    }

    /// Returns the offered item that best fits `interest`, for a user who has `chosen` so many.
    fn choose(&mut self, chosen: usize, interest: &Traits) -> usize {
        let fit = |item: usize| interest.liking(&self.subjects[item]);
        for _ in 1..self.offers {
            let offer = self.rng.usize(chosen..self.order.len());
            if fit(self.order[offer]) > fit(self.order[chosen]) {
                self.order.swap(chosen, offer);
            }
        }
        self.order[chosen]
    }
}

/// An item's qualities or subjects, or a user's taste or interest.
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
