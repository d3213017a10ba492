//! What raisweep's coordinator and workers must agree on: the data, the plan, its cuts, the tasks,
//! and the scores that come of them.

mod cuts;
mod data;
mod error;
mod in_order;
mod monitor;
mod plan;
mod quote;
mod scores;
mod task;

pub use cuts::*;
pub use data::*;
pub use error::{Error, Result, StoreFault};
pub use in_order::render_in_order;
pub use monitor::{Monitor, Progress, Stage};
pub use plan::*;
pub use quote::{listed, quoted};
pub use scores::*;
pub use task::*;
