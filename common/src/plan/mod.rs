//! What to compute: the options, the holdout, the models, and what is compared with what.

mod check;
mod choices;
mod for_lists;
mod half_life;
mod holdout;
mod measure;
mod model;
mod option;
mod options;
mod per_test;
mod ranker;
mod series;

pub use choices::{Fraction, K, Scope, Tolerance};
pub use for_lists::ListRecipe;
pub use half_life::{HalfLife, HalfLives};
pub use holdout::{Holdout, Opening};
pub use measure::{Measure, Similarity};
pub use model::{ModelKind, ModelVariant};
pub use option::{Declaration, Group, OptionField, OptionValue};
pub use options::Plan;
pub use per_test::TestKind;
pub use ranker::{AppliesTo, NamedModel, Ranker};
pub use series::{Series, Treatment};
