//! A window's training rows, arranged for the ranked models.

mod cuts;
mod fading;
mod histories;
mod holders;
mod labels;
mod popularity;
mod set;

pub use cuts::{Cuts, UserCut};
pub use fading::{fade_as_share, faded, fades};
pub use histories::Histories;
pub use labels::{Label, Labels};
pub use popularity::{Popularity, UNFADED};
pub use set::{Pruned, TrainingSet};
