//! A module for each of raisweep's commands.

pub mod compare;
pub mod demo;
pub mod explain;
pub mod import;
pub mod inspect;
pub mod prune;
pub mod rebuild;
pub mod recommend;
pub mod survey;
pub mod sweep;
pub mod worker;
