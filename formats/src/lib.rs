//! People's files to and from the column store.
//!
//! An [`Input`] is some files or a [`Frame`], each of which becomes a stream of records, whatever
//! its format. [`read`] turns the records into a store, and [`split`] passes them on to other files.
//! [`SideFiles`] say more of its users and items.

mod assemble;
mod cells;
mod compression;
mod condition;
mod cutoff;
mod decode;
mod export;
mod frame;
mod frame_times;
mod input;
mod numbers;
mod options;
mod read;
mod reading;
mod roles;
mod row;
mod schema;
mod side;
mod stored;
mod table;
mod threads;

pub use compression::{Compression, extension};
pub use cutoff::Cutoff;
pub use export::{
    Export, Exported, Fingerprint, Format, ParquetFile, Sink, Tally, blame_row, extension_for_copy,
    mask, push_text, split,
};
pub use frame::Frame;
pub use frame_times::FrameTimes;
pub use input::Input;
pub use options::Options;
pub use read::{read, read_as_log, read_with_usable_ratings};
pub use reading::Reading;
pub use row::Row;
pub use side::{Answer, Labels, SideFiles, read_answers, read_exclusions};
pub use table::is_catching_panics;
