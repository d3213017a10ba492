//! Grids of cuts for property tests.

use proptest::collection::btree_set;
use proptest::prelude::*;

use crate::oracles::naive_split::Cut;

/// Some intervals, at times with their controls, and some values of the other kinds.
pub fn cuts() -> impl Strategy<Value = Vec<Cut>> {
    let some = |cut: fn(i64) -> Cut, most: i64, fewest| {
        btree_set(1..=most, fewest..3)
            .prop_map(move |values| Vec::from_iter(values.into_iter().map(cut)))
    };
    let kinds = [
        some(Cut::Rai, 125, 1),
        some(Cut::Last, 20, 0),
        some(Cut::Share, 10, 0),
        some(Cut::Window, 200, 0),
        some(Cut::Age, 500, 0),
        some(Cut::Factor, 30, 0),
    ];
    (kinds, any::<bool>()).prop_map(|(kinds, has_controls)| {
        let twin = |cut: &Cut| {
            if let Cut::Rai(days) = *cut
                && has_controls
            {
                Some(Cut::Control(days))
            } else {
                None
            }
        };
        kinds.concat().into_iter().chain(kinds[0].iter().filter_map(twin)).collect()
    })
}
