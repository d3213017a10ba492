//! What a dataset holds, in a few words, so that a misread file shows at once.

use raisweep_common::Timestamp;
use raisweep_common::store::Summary;

use crate::number::counted;

/// The counts, the scale and the time span.
pub fn describe(summary: &Summary) -> String {
    let Summary { users, items, ratings, superseded, scale, oldest, newest } = *summary;
    let bounds = scale.bounds();
    let values = match scale.levels {
        1 => format!("all {}", bounds.low),
        _ => format!("{} to {} in steps of {}", bounds.low, bounds.high, scale.step),
    };
    let repeats = match superseded {
        0 => "no repeated pairs".into(),
        rows => format!("{} of repeated pairs set aside", counted(rows, "older row")),
    };
    let counts = [(ratings, "rating"), (users, "user"), (items, "item")];
    let [ratings, users, items] = counts.map(|(count, noun)| counted(count, noun));
    format!(
        "{ratings} ({values}) by {users} of {items}, {} to {}, {repeats}",
        date(oldest),
        date(newest)
    )
}

pub(crate) fn date(time: Timestamp) -> String {
    jiff::Timestamp::from_millisecond(time.0)
        .map_or("?".into(), |time| time.strftime("%F").to_string())
}
