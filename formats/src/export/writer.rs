//! One export being written, in any format.

use raisweep_common::store::Store;
use raisweep_common::{Monitor, Result};
use raisweep_files::WholeFile;

use super::as_given::AsGiven;
use super::convert::Converter;
use super::sink::{Output, Sink, TextOutput};
use super::{Format, Source, parquet_copy};
use crate::decode::Decoder;
use crate::table::Syntax;
use crate::{Input, Row};

/// One output to write.
#[derive(Debug)]
pub struct Export {
    /// The format of the output's rows.
    pub format: Format,
    /// The output's destination.
    pub sink: Sink,
}

/// What was written.
#[derive(Debug)]
pub struct Exported {
    /// The file, if there is one. It is still to be committed.
    pub file: Option<WholeFile>,
    /// The output's size in bytes.
    pub bytes: u64,
    /// The cells that got an apostrophe, to stay text in a spreadsheet.
    pub marked: u64,
}

pub enum Writer {
    AsGiven(Box<AsGiven>),
    Converted(Converter),
    /// A copy of Parquet's stored values, which is made at the end. `chosen` says of each input row
    /// whether it is copied.
    ParquetCopy {
        output: Output,
        chosen: Vec<bool>,
    },
}

impl Writer {
    pub fn new(Export { format, sink }: Export, input: &Input) -> Self {
        match format {
            Format::AsGiven(compression) => {
                let text = TextOutput::new(sink, compression);
                Self::AsGiven(AsGiven::new(text, input.members.len() > 1).into())
            }
            Format::ParquetAsGiven => {
                Self::ParquetCopy { output: Output::new(sink), chosen: Vec::new() }
            }
            Format::Delimited(separator, compression) => {
                Self::Converted(Converter::to_text(TextOutput::new(sink, compression), separator))
            }
            Format::Parquet => Self::Converted(Converter::to_parquet(sink)),
        }
    }

    pub fn start_file(&mut self, decoder: &Decoder) -> Result<()> {
        match self {
            Self::Converted(writer) => writer.start_file(decoder),
            Self::AsGiven(writer) => writer.start_file(decoder),
            Self::ParquetCopy { .. } if decoder.layout.syntax == Syntax::Parquet => Ok(()),
            Self::ParquetCopy { .. } => Err(decoder
                .member
                .fault("it is not Parquet, as the first file is; write .csv, which converts both")),
        }
    }

    /// The writer, if it takes the current file's records a chunk at a time.
    pub fn for_excerpts(&mut self, decoder: &Decoder) -> Option<&mut AsGiven> {
        match self {
            Self::AsGiven(writer) if writer.takes_excerpts(decoder) => Some(writer),
            _ => None,
        }
    }

    /// A store's rows are always converted.
    pub fn start_store(&mut self, store: &Store) {
        if let Self::Converted(writer) = self {
            writer.start(store.summary().scale.is_none(), Vec::new());
        }
    }

    /// Takes the input's record with this number, counted from 0 over all files.
    #[inline(always)]
    pub fn push(&mut self, number: usize, row: Option<Row>, source: Option<Source>) -> Result<()> {
        match (self, source) {
            (Self::AsGiven(writer), Some(source)) => writer.push(source),
            (Self::Converted(writer), _) => writer.push(row, source),
            (Self::ParquetCopy { chosen, .. }, Some(_)) => {
                chosen.resize(number, false);
                chosen.push(true);
                Ok(())
            }
            (_, None) => unreachable!("a store's rows are converted"),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        match self {
            Self::AsGiven(writer) => writer.text.flush(),
            Self::Converted(writer) => writer.flush(),
            Self::ParquetCopy { .. } => Ok(()),
        }
    }

    /// Completes the output. `records` is the number of records in the whole input.
    pub fn finish(self, input: &Input, records: usize, monitor: &Monitor) -> Result<Exported> {
        let (Output { sink, bytes }, marked) = match self {
            Self::AsGiven(mut writer) => {
                writer.text.flush().map(|()| (writer.text.output, writer.marked))?
            }
            Self::Converted(writer) => writer.finish()?,
            Self::ParquetCopy { mut output, mut chosen } => {
                chosen.resize(records, false);
                parquet_copy::copy(input, &chosen, &mut output, monitor).map(|()| (output, 0))?
            }
        };
        Ok(Exported { file: sink.into_file(), bytes, marked })
    }
}
