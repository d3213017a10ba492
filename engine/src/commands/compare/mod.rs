//! Sweeps in which the caller's own models predict ratings or rank items. The holdout, the cuts, the
//! statistics and the report are those of any other sweep.

mod comparison;
mod ranking;
mod rating;

pub use self::comparison::Comparison;
pub use self::ranking::RankingQuestion;
pub use self::rating::TrainTest;
