//! Tests whether dropping what came before a long pause in each user's ratings makes user-kNN
//! predict better. Each of raisweep's commands is one type here, run from file to report.
//!
//! Start with [`Sweep`]. It takes [`Data`], which is a file or an Arrow table, and a [`Plan`],
//! whose options are spelled as on the command line. [`Sweep::compare`] tests a model of your own.
//!
//! ```
//! use raisweep_engine::{Data, Monitor, Plan, Sweep};
//!
//! // Twenty users rate twelve items, and pause for 100 days after the fourth.
//! let mut text = String::from("user,item,rating,timestamp\n");
//! for (user, at) in (0..20).flat_map(|user| (0..12).map(move |at| (user, at))) {
//!     let (item, day) = ((user + at) % 12, if at < 4 { at } else { at + 100 });
//!     text += &format!("{user},{item},{},{}\n", 1 + item % 5, 1_600_000_000 + day * 86_400);
//! }
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("ratings.csv");
//! std::fs::write(&path, text)?;
//!
//! let mut plan = Plan::default();
//! plan.set("rai", "1y,60d")?;
//! let report = Sweep::new(vec![Data::at(&path)], plan).run(&Monitor::default())?;
//! println!("{report}");
//!
//! let kept = report.datasets[0].tables[0].rows.iter().map(|row| row.ratings_kept);
//! assert_eq!(Vec::from_iter(kept), [220, 220, 140]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod data;
mod dataset;
mod demo;
mod explain;
mod import;
mod inspect;
mod list_options;
mod output;
mod plan_file;
mod predictions;
mod prune;
mod rebuild;
mod recommend;
mod recommender;
mod report_folder;
mod resources;
mod round;
mod run_folder;
mod scale_check;
mod score_check;
mod survey;
mod sweep;
mod table_file;
mod trials;
mod worker;

pub use compare::Comparison;
pub use data::Data;
pub use demo::Demo;
pub use explain::Explain;
pub use import::Import;
pub use inspect::Inspect;
pub use list_options::ListOptions;
pub use output::Output;
pub use prune::{Prune, RemovalLimit};
pub use raisweep_common::{
    Bounds, Error, Grid, Holdout, Interval, K, Kind, Monitor, Plan, Progress, Result, Scope, Stage,
    Timestamp, Tolerance,
};
pub use raisweep_coordinator::{Listen, Part};
pub use raisweep_files::{Privacy, Scratch};
pub use raisweep_formats::{Frame, Options as ReadOptions, SideFiles};
pub use raisweep_report::survey::{Analysis, Created};
pub use raisweep_report::{
    Explanation, Forecast, Inspection, ListFormat, Pruning, Recommendations, Report, Tour,
};
pub use rebuild::Rebuild;
pub use recommend::Recommend;
pub use resources::Resources;
pub use round::TrainTest;
pub use survey::{AnalyseSurvey, CreateSurvey};
pub use sweep::Sweep;
pub use worker::Worker;
