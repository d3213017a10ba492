//! A file of any format as chunks of records. Chunks come in order, and can be parsed on any thread.

mod batches;
mod chunk;
mod delimited;
mod dialect;
mod failure;
mod header;
mod json;
mod layout;
mod lines;
mod netflix;
mod parquet;
mod parquet_sizes;
mod reader;
mod record;
mod request;
mod scan;
mod split;
mod stray;
mod values;

pub use self::batches::ArrowChunk;
pub use self::chunk::Chunk;
pub use self::dialect::{Dialect, Quote, Separator};
pub use self::failure::ReadFailure;
pub use self::layout::{Layout, Syntax};
pub use self::parquet::{guarded, is_catching_panics};
pub use self::parquet_sizes::check_pages;
pub use self::reader::TableReader;
pub use self::record::{Malformed, Record};
pub use self::request::ReadRequest;
pub use self::split::{Field, Records};
pub use self::values::is_list_of_text;
