//! What to compute: the options, the holdout, the models, and what is compared with what.

mod check;
mod choices;
mod holdout;
mod measure;
mod model;
mod option;
mod options;
mod series;

pub use choices::{Fraction, K, Scope, Tolerance};
pub use holdout::{Holdout, Opening};
pub use measure::{Measure, Similarity};
pub use model::{ModelKind, ModelVariant};
pub use option::{Declaration, Group, OptionField, OptionValue};
pub use options::Plan;
pub use series::{Series, Treatment};
