//! What to do about a dataset's results: a few sentences, and the commands that do it.
//!
//! `decision` chooses, `paragraphs` and `commands` put the choice into words, and `compose` joins
//! the two. `source` and `saving` hold what only a sweep, which has the data, can know.

mod commands;
mod compose;
mod decision;
mod other_models;
mod outlook;
mod paragraphs;
mod saving;
mod source;

pub use commands::AdvisedCommand;
pub use compose::Advice;
pub use saving::{PruneRule, Saving};
pub use source::{Location, Source, SourceKind};
