//! Writes records as their text has them, with the values that their file's path gives them.

use std::mem::discriminant;

use raisweep_common::{Result, TimeFormat};

use super::Source;
use super::excerpt::Excerpt;
use super::partitions::{PartitionText, header, split_line_end};
use super::sink::TextOutput;
use crate::decode::Decoder;
use crate::table::{Chunk, Layout, Quote, Syntax};

const CONVERT: &str = "write another of .csv, .tsv and .parquet, which converts them";

pub struct AsGiven {
    pub text: TextOutput,
    /// What all files must share for their rows to read back as one: the layout of the first, the
    /// times' format of the first that gave a row, and the first way of escaping a quote.
    layout: Option<Layout>,
    time: Option<TimeFormat>,
    quote: Option<Quote>,
    has_several_files: bool,
    /// Whether the current file has given no row yet.
    is_new_file: bool,
    /// The current file's partitions, as the end of a record.
    partitions: PartitionText,
    /// The number of cells that got an apostrophe.
    pub marked: u64,
    is_mid_line: bool,
    /// In the Netflix Prize's layout, the last movie written.
    movie: Vec<u8>,
}

impl AsGiven {
    pub fn new(text: TextOutput, has_several_files: bool) -> Self {
        Self {
            text,
            layout: None,
            time: None,
            quote: None,
            has_several_files,
            is_new_file: true,
            partitions: PartitionText::default(),
            marked: 0,
            is_mid_line: false,
            movie: Vec::new(),
        }
    }

    pub fn start_file(&mut self, decoder: &Decoder) -> Result<()> {
        let layout = &decoder.layout;
        let refuse = || {
            decoder.member.fault(format!(
                "rows of this layout have no room for the values in their folder's name; {CONVERT}"
            ))
        };
        (self.partitions, self.is_new_file) = (PartitionText::to(layout).ok_or_else(refuse)?, true);
        if self.layout.is_none() {
            let header = header(layout, &self.partitions.keys);
            self.is_mid_line = header.last().is_some_and(|&byte| byte != b'\n');
            self.text.pending.extend(header);
            self.layout = Some(layout.clone());
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, source: Source) -> Result<()> {
        let raw = source.record.raw;
        self.start_records(raw);
        if self.has_several_files {
            self.check_fit(source.decoder, source.escaped_quote())?;
        }
        if let (Syntax::Netflix, [movie]) = (&source.decoder.layout.syntax, source.record.fields)
            && movie.text != self.movie
        {
            self.movie = movie.text.into();
            let line_end: &[u8] = if raw.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
            self.text.pending.extend([movie.text, b":", line_end].concat());
        }
        if !self.partitions.values.is_empty() {
            return self.push_with_partitions(source);
        }
        self.text.pending.extend_from_slice(raw);
        Ok(())
    }

    /// Whether the current file's records are copied with nothing added, so that any thread can
    /// gather them into an [`Excerpt`].
    pub fn takes_excerpts(&self, decoder: &Decoder) -> bool {
        matches!(decoder.layout.syntax, Syntax::Delimited(_) | Syntax::JsonLines(_))
            && self.partitions.values.is_empty()
    }

    /// Writes a chunk's records.
    pub fn write_excerpt(&mut self, decoder: &Decoder, excerpt: &Excerpt) -> Result<()> {
        if !excerpt.text.is_empty() {
            self.start_records(&excerpt.text);
            if self.has_several_files {
                self.check_fit(decoder, excerpt.escaped_quote)?;
            }
        }
        self.text.flush_with(&excerpt.text, excerpt.packed.as_deref())
    }

    /// Ends the line before these `records`, if its file left it open.
    #[inline(always)]
    fn start_records(&mut self, records: &[u8]) {
        if self.is_mid_line {
            self.text.pending.push(b'\n');
        }
        self.is_mid_line = !records.ends_with(b"\n");
    }

    fn push_with_partitions(&mut self, source: Source) -> Result<()> {
        let Source { decoder, record, chunk } = source;
        if let (Syntax::Delimited(_), Chunk::Text(chunk)) = (&decoder.layout.syntax, chunk)
            && self.partitions.values.contains(&b'"')
            && [chunk.quote, *self.quote.get_or_insert(chunk.quote)] != [Quote::Double; 2]
        {
            return Err(decoder.member.fault(format!(
                "a value in its folder's name needs quotes of another kind than its rows have; {CONVERT}"
            )));
        }
        self.marked += self.partitions.marked;
        let end = match &decoder.layout.syntax {
            _ if record.cells.is_err() => None,
            Syntax::Delimited(syntax) => {
                (record.fields.len() == syntax.width).then(|| split_line_end(record.raw).0.len())
            }
            _ => record.raw.iter().rposition(|&byte| byte == b'}'),
        };
        let problem = "the row is bad or padded, so the values in its folder's name can't be added \
                       to it; mend or remove the row";
        let (start, rest) = record.raw.split_at(end.ok_or_else(|| source.fault(None, problem))?);
        [start, &self.partitions.values, rest]
            .iter()
            .for_each(|part| self.text.pending.extend_from_slice(part));
        Ok(())
    }

    /// Refuses records that would be misread below those of earlier files. `escaped_quote` is the
    /// way in which they escape a quote, if they do.
    fn check_fit(&mut self, decoder: &Decoder, escaped_quote: Option<Quote>) -> Result<()> {
        let refuse = |what: String, remedy: &str| {
            Err(decoder.member.fault(format!(
                "{what}, so their rows can't go into one file as they are; {remedy}"
            )))
        };
        if std::mem::take(&mut self.is_new_file) {
            if !self.layout.as_ref().is_some_and(|first| is_same_table(first, &decoder.layout)) {
                return refuse(
                    "its columns differ from the first file's".into(),
                    "import them, and prune the store",
                );
            }
            if decoder.layout.has_row_names {
                return refuse("R names the rows of each file anew".into(), CONVERT);
            }
            let (first, own) =
                (self.time.get_or_insert_with(|| decoder.time.clone()), &decoder.time);
            if first != own {
                return refuse(
                    format!("its times are in {own}, and an earlier file's in {first}"),
                    CONVERT,
                );
            }
        }
        match escaped_quote {
            Some(quote) if *self.quote.get_or_insert(quote) != quote => {
                refuse("it escapes quotes in another way than an earlier file".into(), CONVERT)
            }
            _ => Ok(()),
        }
    }
}

fn is_same_table(a: &Layout, b: &Layout) -> bool {
    match (&a.syntax, &b.syntax) {
        (Syntax::Delimited(one), Syntax::Delimited(other)) => {
            (one.dialect.separator, a.columns, a.other_names())
                == (other.dialect.separator, b.columns, b.other_names())
        }
        (one, other) => discriminant(one) == discriminant(other) && a.labels == b.labels,
    }
}
