//! Reading input files and stores.

mod conditions;
mod damaged;
mod folders;
mod layouts;
mod logs;
mod quotes;
mod refusals;
mod saved_files;
mod spellings;
mod store;
