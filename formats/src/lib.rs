//! People's files to and from the column store.
//!
//! An [`Input`] is some files or a [`Frame`], each of which becomes a stream of records, whatever its format.
//! [`read`] turns those into a store; [`filter`] passes them on to other files.
//! [`SideFiles`] say more of its users and items.

mod assemble;
mod compression;
mod decode;
mod export;
mod frame;
mod input;
mod numbers;
mod options;
mod read;
mod rewind;
mod roles;
mod schema;
mod side;
mod table;
mod timelines;

pub use compression::{Compression, extension};
pub use decode::Row;
pub use export::{Export, Exported, ParquetFile, export_store, filter, mask, push_text};
pub use frame::Frame;
pub use input::Input;
pub use options::Options;
pub use read::{Reading, read};
pub use rewind::rewind;
pub use side::{Answer, Labels, SideFiles, read_answers};
pub use timelines::Timelines;

use raisweep_common::{TimeFormat, TimeUnit, listed, quoted};
use roles::ColumnChoice;
