//! The records of one chunk that go to one output as they are. Any thread can gather them.

use std::convert::Infallible;

use super::{Source, Tally};
use crate::decode::Decoder;
use crate::table::{Chunk, Quote};
use crate::{Compression, Row};

pub struct Excerpt {
    pub text: Vec<u8>,
    /// The text once more, if it is compressed.
    pub packed: Option<Vec<u8>>,
    /// The way in which a record escapes a quote, if any does, and that was looked for.
    pub escaped_quote: Option<Quote>,
}

impl Excerpt {
    /// Divides a chunk's records among outputs with these `compressions`: the kept records' output,
    /// and then the dropped ones'. Either may be left out.
    pub fn divide(
        chunk: &Chunk,
        decoder: &Decoder,
        compressions: &[Option<Compression>],
        looks_for_escapes: bool,
        keeps: impl Fn(Row) -> bool,
    ) -> (Vec<Self>, Tally) {
        let room = if let Chunk::Text(chunk) = chunk { chunk.text.len() } else { 0 };
        let empty = |_| Self { text: Vec::with_capacity(room), packed: None, escaped_quote: None };
        let (mut excerpts, mut tally) =
            (Vec::from_iter(compressions.iter().map(empty)), Tally::default());
        let Ok(()) = decoder.rows::<Infallible>(
            chunk,
            #[inline(always)]
            |decoded, record| {
                let is_kept = tally.judge(decoded, &keeps);
                if let Some(Self { text, escaped_quote, .. }) =
                    excerpts.get_mut(usize::from(!is_kept))
                {
                    text.extend_from_slice(record.raw);
                    if looks_for_escapes && escaped_quote.is_none() {
                        *escaped_quote = Source { decoder, chunk, record }.escaped_quote();
                    }
                }
                Ok(())
            },
        );
        for (Self { text, packed, .. }, compression) in excerpts.iter_mut().zip(compressions) {
            *packed = compression.filter(|_| !text.is_empty()).map(|way| way.pack(text));
        }
        (excerpts, tally)
    }
}
