//! `recommend` and `explain`.

mod exclusions;
mod predicted;
mod ranked;
