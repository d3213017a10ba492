//! Which format an export gets, from its name and the input's.

use std::path::Path;

use raisweep_common::{Error, Monitor, Result};

use crate::table::{Syntax, TableReader};
use crate::{Compression, Input, Options, extension};

/// How an export's rows are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Copied from the input's text.
    AsGiven(Option<Compression>),
    /// Copied from the input's Parquet.
    ParquetAsGiven,
    /// Converted to text with this separator.
    Delimited(u8, Option<Compression>),
    /// Converted to Parquet.
    Parquet,
}

impl Format {
    /// The format that a file's name asks for. Without a name, the rows stay as they were given.
    pub fn choose(path: Option<&Path>, input: &Input, options: &Options) -> Result<Self> {
        let source = first_file(input, options)?;
        let syntax = source.as_ref().map(|(_, syntax)| syntax);
        let Some(path) = path else {
            return Ok(match syntax {
                None => Self::Delimited(b',', None),
                Some(Syntax::Parquet) => Self::ParquetAsGiven,
                Some(_) => Self::AsGiven(None),
            });
        };
        let (wanted, compression) = (extension(path), Compression::of_name(path));
        let is_same_name = source.as_ref().is_some_and(|(name, _)| extension(name) == wanted);
        let separator = if wanted == "tsv" { b'\t' } else { b',' };
        let is_same_separator = matches!(syntax, Some(Syntax::Delimited(given)) if given.dialect.separator.text == [separator]);
        let refuse = |why| Err(Error::Request(format!("{} can't be written{why}", path.display())));
        Ok(match (wanted.as_str(), syntax) {
            ("parquet", _) if compression.is_some() => {
                return refuse(": Parquet compresses itself");
            }
            ("parquet", Some(Syntax::Parquet)) => Self::ParquetAsGiven,
            ("parquet", _) => Self::Parquet,
            ("zip" | "store" | "xlsx" | "tar", _) => {
                return refuse("; use the input's extension, .csv, .tsv or .parquet");
            }
            (_, Some(Syntax::Parquet)) if compression.is_none() && is_same_name => {
                Self::ParquetAsGiven
            }
            ("json" | "jsonl" | "ndjson", syntax)
                if !matches!(syntax, Some(Syntax::JsonLines(_))) =>
            {
                return refuse(": only JSON Lines can stay JSON Lines");
            }
            (_, None | Some(Syntax::Parquet)) => Self::Delimited(separator, compression),
            ("csv" | "tsv", _) if !is_same_name && !is_same_separator => {
                Self::Delimited(separator, compression)
            }
            _ => Self::AsGiven(compression),
        })
    }
}

/// An extension under which rows from a file of this name can be written, such as `csv.gz`. Text
/// keeps its layout and its compression.
pub fn extension_for_copy(name: &Path) -> String {
    extension_for_syntax(name, None)
}

/// [`extension_for_copy`], for a file whose `syntax` may be known, and may belie its name.
pub(crate) fn extension_for_syntax(name: &Path, syntax: Option<&Syntax>) -> String {
    let own = extension(name);
    let plain = match (own.as_str(), syntax) {
        (_, Some(Syntax::Parquet)) | ("parquet" | "store", None) => return "parquet".into(),
        ("json" | "jsonl" | "ndjson", None | Some(Syntax::JsonLines(_)))
        | ("csv" | "tsv" | "dat" | "data" | "inter" | "txt", _) => &own,
        (_, Some(Syntax::JsonLines(_))) => "jsonl",
        (_, Some(Syntax::Delimited(given))) if given.dialect.separator.text == b"," => "csv",
        _ => "txt",
    };
    match name.extension().filter(|_| Compression::of_name(name).is_some()) {
        Some(compression) => format!("{plain}.{}", compression.display()),
        None => plain.into(),
    }
}

/// The name and syntax of the first file that isn't empty. `None` for a store.
fn first_file<'a>(input: &'a Input, options: &Options) -> Result<Option<(&'a Path, Syntax)>> {
    if input.store()?.is_some() {
        return Ok(None);
    }
    for member in &input.members {
        let syntax = member.read(&Monitor::default(), |contents| {
            Ok(TableReader::open(member, contents, options, false)?
                .map(|(_, layout)| layout.syntax))
        })?;
        if let Some(syntax) = syntax {
            return Ok(Some((&member.name, syntax)));
        }
    }
    Ok(None)
}
