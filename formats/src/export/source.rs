//! The record of an input file that a row came from.

use raisweep_common::Error;

use crate::decode::Decoder;
use crate::table::{Chunk, Quote, Record};

/// Where a row came from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub decoder: &'a Decoder<'a>,
    pub chunk: &'a Chunk,
    pub record: &'a Record<'a>,
}

impl Source<'_> {
    /// The way in which the record escapes a quote, if it does.
    #[inline]
    pub fn escaped_quote(self) -> Option<Quote> {
        let Chunk::Text(chunk) = self.chunk else { return None };
        self.record.fields.iter().any(|field| field.has_escapes()).then_some(chunk.quote)
    }

    pub fn fault(self, column: Option<usize>, problem: &str) -> Error {
        let label = column.map(|column| self.decoder.layout.label(column));
        self.decoder.fault_at(self.chunk, self.record, label, problem)
    }
}
