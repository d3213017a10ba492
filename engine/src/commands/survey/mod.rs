//! `raisweep survey`: the paper's user study, from blind lists to a comparison of the variants.

mod analyse;
mod create;
mod folder;

pub use analyse::AnalyseSurvey;
pub use create::CreateSurvey;
pub(crate) use create::INTERVALS;
pub(crate) use folder::{SurveyFolder, read_key};
