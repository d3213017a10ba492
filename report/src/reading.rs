//! What a dataset holds, in a few words, so that a misread file shows at once.

use raisweep_common::store::Summary;
use raisweep_common::{Scale, Timestamp};

use crate::number::counted;

/// The counts, the scale and the time span.
pub fn describe(summary: &Summary) -> String {
    let Summary { users, items, ratings, repeats, scale, oldest, newest } = *summary;
    let rows = match scale.map(|scale| (scale, scale.bounds(), counted(ratings, "rating"))) {
        Some((Scale { levels: 1, .. }, bounds, count)) => format!("{count} (all {})", bounds.low),
        Some((scale, bounds, count)) => {
            format!("{count} ({} to {} in steps of {})", bounds.low, bounds.high, scale.step)
        }
        None => counted(summary.rows(), "event"),
    };
    let repeats = match (repeats, scale) {
        (0, _) => "no repeated pairs".into(),
        (_, None) => counted(ratings, "distinct pair"),
        (_, Some(_)) => format!("{} of repeated pairs set aside", counted(repeats, "older row")),
    };
    let (users, items) = (counted(users, "user"), counted(items, "item"));
    format!("{rows} by {users} of {items}, {} to {}, {repeats}", date(oldest), date(newest))
}

pub(crate) fn date(time: Timestamp) -> String {
    jiff::Timestamp::from_millisecond(time.0)
        .map_or("?".into(), |time| time.strftime("%F").to_string())
}
