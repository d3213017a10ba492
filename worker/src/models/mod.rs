//! The models: each turns a window's training ratings into an outcome for every case and setting.

mod drift;
mod external;
mod external_lists;
mod mean_centred;
mod model;
mod pearson;
mod predictor;
mod social;
mod trial_models;

pub(crate) use drift::Drift;
pub use drift::coefficients::fit_coefficients;
pub use external::{External, UserRatings};
pub(crate) use model::Model;
pub use predictor::Predictor;
pub use social::influencers::{by_interest, influencers, influencers_for};
pub use trial_models::Models;
