//! The commands other than `sweep`, and what all commands share.

mod demo;
mod flags;
mod inspect;
mod lists;
mod logs;
mod manual;
mod privacy;
mod prune;
mod survey;
