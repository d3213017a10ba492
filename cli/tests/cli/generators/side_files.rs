//! Seeded communications, categories and interests, for ratings of some shape.

use fastrand::Rng;

use crate::generators::ratings::{DAY, START, Shape};
use crate::sandbox::Sandbox;

const CATEGORIES: usize = 5;

/// Writes three side files. `messages.csv` has shared message ids, counts, users without ratings,
/// and rows without a receiver.
/// In `kinds.csv` and `likes.csv`, an item or a user has up to three categories.
pub fn write_side_files(sandbox: &Sandbox, Shape { users, items, .. }: Shape, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let mut messages = String::from("sender,receiver,timestamp,message,count\n");
    for _ in 0..30 * users {
        let sender = rng.usize(..users + 3);
        let receiver = match rng.usize(..10) {
            0 => String::new(),
            _ => format!("u{}", sender + (rng.f64().powi(2) * 14.0) as usize),
        };
        let message = if rng.bool() { format!("m{}", rng.usize(..6)) } else { String::new() };
        let (time, count) = (START + rng.i64(0..130) * DAY, rng.u32(..4));
        messages += &format!("u{sender},{receiver},{time},{message},{count}\n");
    }
    sandbox.write("messages.csv", messages);
    for (file, header, prefix, count) in
        [("kinds.csv", "item", "", items), ("likes.csv", "user", "u", users)]
    {
        let mut text = format!("{header},category\n");
        for id in 0..count {
            for _ in 0..rng.usize(..4) {
                text += &format!("{prefix}{id},c{}\n", rng.usize(..CATEGORIES));
            }
        }
        sandbox.write(file, text);
    }
}
