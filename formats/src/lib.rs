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
mod time;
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

use roles::ColumnChoice;
use time::{TimeFormat, TimeUnit};

/// A value for a message: short, in quotes, and without control characters.
fn quoted(value: &[u8]) -> String {
    let text = String::from_utf8_lossy(value);
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few values, [`quoted`].
fn listed<T: AsRef<[u8]>>(values: impl IntoIterator<Item = T>) -> String {
    let mut values = values.into_iter();
    let first: Vec<_> = values.by_ref().take(12).map(|value| quoted(value.as_ref())).collect();
    first.join(", ") + if values.next().is_some() { ", ..." } else { "" }
}
