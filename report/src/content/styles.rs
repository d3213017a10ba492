//! The style of each kind of setting, which is the same in all figures of one dataset.

use raisweep_common::Kind;

pub const HALF_LIFE_STYLE: usize = 1;
/// A style that no kind of setting has.
pub const SPARE_STYLE: usize = 7;

pub fn style_of(kind: Kind) -> usize {
    match kind {
        Kind::Rai | Kind::Control => 0,
        Kind::Age => 2,
        Kind::Last => 3,
        Kind::Window => 4,
        Kind::Share => 5,
        Kind::Factor => 6,
    }
}
