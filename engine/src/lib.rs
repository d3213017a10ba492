//! Tests whether dropping what came before a long pause in each user's history makes predicted
//! ratings and lists of items better. Each of raisweep's commands is one type here, run from file to
//! report.
//!
//! Start with [`Sweep`]. It takes [`Data`], which is a file or an Arrow table, and a [`Plan`],
//! whose options are spelled as on the command line. [`Sweep::compare`] and
//! [`Sweep::compare_ranking`] test models of your own.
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
//! plan.set("model", "pearson")?;
//! let report = Sweep::new(vec![Data::at(&path)], plan).run(&Monitor::default())?;
//! println!("{report}");
//!
//! let kept = report.datasets[0].tables[0].rows.iter().map(|row| row.ratings_kept);
//! assert_eq!(Vec::from_iter(kept), [220, 220, 140]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod commands;
mod data;
mod dataset;
mod list_options;
mod memory;
mod output;
mod reach;
mod recommender;
mod resources;
mod scale_check;
mod trials;

pub use commands::compare::{Comparison, RankingQuestion, TrainTest};
pub use commands::demo::Demo;
pub use commands::explain::Explain;
pub use commands::import::Import;
pub use commands::inspect::Inspect;
pub use commands::prune::{AsOf, Prune, RemovalLimit};
pub use commands::rebuild::Rebuild;
pub use commands::recommend::Recommend;
pub use commands::survey::{AnalyseSurvey, CreateSurvey};
pub use commands::sweep::Sweep;
pub use commands::worker::Worker;
pub use data::Data;
pub use list_options::ListOptions;
pub use output::Output;
pub use raisweep_common::{
    AppliesTo, Bounds, Declaration, Error, Grid, Group, HalfLives, Holdout, Interval, K, Kind,
    Monitor, NamedModel, Plan, Progress, Ranker, Result, Scope, Stage, TestKind, Timestamp,
    Tolerance, Treatment,
};
pub use raisweep_coordinator::{Listen, Part};
pub use raisweep_files::{Privacy, Scratch};
pub use raisweep_formats::{Frame, Options as ReadOptions, SideFiles, is_catching_panics};
pub use raisweep_report::survey::{Analysis, Created};
pub use raisweep_report::{
    Explanation, Forecast, Inspection, ListFormat, Location, Pruning, Recommendations, Report, Tour,
};
pub use resources::Resources;
