//! People's files to and from the column store.
//!
//! An [`Input`] is some files or a [`Frame`], each of which becomes a stream of records, whatever
//! its format. [`read`] turns those into a store, and [`split`] passes them on to other files.
//! [`SideFiles`] say more of its users and items.

mod assemble;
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
mod roles;
mod schema;
mod side;
mod stored;
mod table;

pub use compression::{Compression, extension};
pub use cutoff::Cutoff;
pub use decode::Row;
pub use export::{Export, Exported, Format, ParquetFile, Sink, blame_row, mask, push_text, split};
pub use frame::Frame;
pub use frame_times::FrameTimes;
pub use input::Input;
pub use options::Options;
pub use read::{Reading, read, read_as_log};
pub use side::{Answer, Labels, SideFiles, read_answers};

use raisweep_common::{TimeFormat, TimeUnit, listed, quoted};
use roles::ColumnChoice;
