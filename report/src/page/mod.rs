//! `report.html`: one page that needs no script and no other file.

mod datasets;
mod document;
mod exhibits;
mod files;
mod layout;
mod opening;
mod reproduce;
mod section;
mod terms;

pub(crate) use document::{POLICY, document};
pub(crate) use exhibits::Exhibits;
pub use files::ReportFile;
