//! Refuses ratings on which a test of predictions would mean nothing.

use std::sync::Arc;

use raisweep_common::store::Store;
use raisweep_common::{Error, Level, Plan, Result, Splits, Window};

/// The fewest levels at which the lowest may stand for "not rated". On a smaller scale, such as 0
/// or 1, the lowest level is an ordinary rating.
const FEWEST_LEVELS: u64 = 5;

/// Refuses constant ratings, and a lowest value that seems to stand for "not rated".
pub(crate) fn check_ratings(store: &Arc<Store>, plan: &Plan) -> Result<()> {
    let summary = store.summary();
    let Some(scale) = summary.scale else { return Ok(()) };
    let lowest = scale.lowest;
    if scale.levels == 1 {
        return Err(Error::Request(format!(
            "every rating is {lowest}, so any prediction is right and no cut can be judged; if \
             another column holds the ratings, name it with --columns rating=NAME"
        )));
    } else if scale.levels < FEWEST_LEVELS || lowest.0 > 0 || plan.scale.is_some() {
        return Ok(());
    }
    // The count of level 1, and the lowest other level with its count.
    let (mut first, mut next, mut second) = (0u64, Level::MAX, 0u64);
    let splits = Splits::new(Arc::clone(store), Window::Whole, None)?;
    for user in store.users() {
        for &level in splits.get(user)?.training.levels {
            first += u64::from(level == 1);
            if (2..next).contains(&level) {
                (next, second) = (level, 0);
            }
            second += u64::from(level == next);
        }
    }
    if !is_far_commoner(first, second, summary.ratings) {
        return Ok(());
    }
    Err(Error::Request(format!(
        "the lowest rating, {lowest}, is far commoner than the next ({first} ratings against \
         {second}), so it may mean \"not rated\". If it does, add --where 'rating>{lowest}'; \
         if it is a rating, say so with --scale {}",
        scale.bounds(),
    )))
}

/// Whether the count `first` is three times `second`, with a margin for chance in a small file, and
/// is at least a thousandth of `all`, which is enough to move a result.
fn is_far_commoner(first: u64, second: u64, all: u64) -> bool {
    first >= 3 * second + 5 && first >= all / 1_000
}
