//! Tests whether dropping what came before a long pause in each user's ratings makes user-kNN
//! predict better. Each of raisweep's commands is one type here, run from file to report.
//!
//! ```no_run
//! use raisweep_engine::{Data, Monitor, Plan, Sweep};
//!
//! let mut plan = Plan::default();
//! plan.set("rai", "90d,30d")?;
//! let sweep = Sweep::new(vec![Data::at("ratings.csv".as_ref())], plan);
//! println!("{}", sweep.run(&Monitor::default())?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod data;
mod demo;
mod explain;
mod import;
mod inspect;
mod output;
mod plan_file;
mod predictions;
mod prune;
mod rebuild;
mod recommend;
mod recommender;
mod report_folder;
mod resources;
mod run_folder;
mod survey;
mod sweep;
mod table_file;
mod trials;
mod worker;

pub use data::Data;
pub use demo::Demo;
pub use explain::Explain;
pub use import::Import;
pub use inspect::Inspect;
pub use output::Output;
pub use prune::Prune;
pub use raisweep_common::{
    Bounds, Error, Grid, Holdout, Interval, K, Kind, Monitor, Plan, Progress, Result, Scope, Stage,
    Tolerance,
};
pub use raisweep_coordinator::{Listen, Part};
pub use raisweep_formats::{Options as ReadOptions, SideFiles};
pub use raisweep_report::survey::{Analysis, Created};
pub use raisweep_report::{
    Explanation, Forecast, Inspection, Pruning, Recommendations, Report, Tour,
};
pub use rebuild::Rebuild;
pub use recommend::Recommend;
pub use recommender::ListOptions;
pub use resources::Resources;
pub use survey::{AnalyseSurvey, CreateSurvey};
pub use sweep::Sweep;
pub use worker::Worker;
