//! Opens a file of any format, and hands out its chunks in order.

use std::io;

use arrow_array::RecordBatch;
use raisweep_common::{Monitor, Progress, Result};

use super::batches::{self, Batches};
use super::lines::Lines;
use super::window::{Text, UnreadWindow, Window};
use super::{Chunk, Layout, ReadFailure, ReadRequest, parquet};
use crate::Options;
use crate::input::{Contents, Member};

/// A file being read.
pub struct TableReader<'a> {
    member: &'a Member,
    source: Source<'a>,
    /// The chunk that [`Self::peek`] read, which [`Self::next`] returns first.
    ahead: Option<Chunk>,
}

enum Source<'a> {
    Text(Lines<'a>),
    Arrow(Batches<'a>),
}

impl<'a> TableReader<'a> {
    /// Opens a file and works out its layout. Returns `None` for an empty file. Parquet's columns
    /// without a role are read only with `wants_others`.
    pub fn open(
        member: &'a Member,
        contents: Contents<'a>,
        options: &Options,
        wants_others: bool,
    ) -> Result<Option<(Self, Layout)>> {
        let request = ReadRequest { options, partitions: &member.partitions, wants_others };
        let opened = match contents {
            Contents::Text(text, file) => Lines::open(text, file, request)
                .map(|opened| opened.map(|(lines, layout)| (Source::Text(lines), layout))),
            Contents::Parquet(file) => parquet::open(file, request)
                .map(|(batches, layout)| Some((Source::Arrow(batches), layout))),
            Contents::Frame(frame, monitor) => {
                let count =
                    |batch: &RecordBatch| monitor.tell(Progress::Advance(batch.num_rows() as u64));
                let chunks = frame.chunks().inspect(count).map(Ok);
                batches::layout("Arrow", frame.schema.fields(), request).map(|layout| {
                    let all = Vec::from_iter(0..layout.width());
                    Some((Source::Arrow(Batches::new(chunks, &layout, all)), layout))
                })
            }
        };
        let opened = opened.map_err(|failure| failure.of(member))?;
        Ok(opened.map(|(source, layout)| (Self { member, source, ahead: None }, layout)))
    }

    /// The next chunk. Passing a chunk that is `done` with lets its buffer be reused.
    pub fn next(&mut self, done: Option<Chunk>) -> Result<Option<Chunk>> {
        let next = match (self.ahead.take(), &mut self.source) {
            (Some(chunk), _) => Ok(Some(chunk)),
            (_, Source::Text(lines)) => {
                let spare = match done.and_then(Chunk::into_text) {
                    Some(Text::Gathered(spare)) => spare,
                    _ => Vec::new(),
                };
                lines.next(spare).map(|chunk| chunk.map(Chunk::Text))
            }
            (_, Source::Arrow(batches)) => {
                batches.next().map(|chunk| chunk.map(Box::new).map(Chunk::Arrow))
            }
        };
        next.map_err(|failure| failure.of(self.member))
    }

    /// About how many chunks are left, if that is known.
    pub(super) fn chunks_left(&self) -> Option<usize> {
        let Source::Text(lines) = &self.source else { return None };
        Some(usize::from(self.ahead.is_some()) + lines.windows_left()?)
    }

    /// The next window of a plain file, which must be read and then [added](Self::add_window) in
    /// its turn. `None` if the next chunk comes from [`Self::next`].
    pub(super) fn claim_window(&mut self) -> Option<UnreadWindow<'a>> {
        match (&self.ahead, &mut self.source) {
            (None, Source::Text(lines)) => lines.claim_window(),
            _ => None,
        }
    }

    /// The chunk that ends in this window, if any does.
    pub(super) fn add_window(&mut self, window: io::Result<Window>) -> Result<Option<Chunk>> {
        let Source::Text(lines) = &mut self.source else { unreachable!("only text has windows") };
        let chunk = window.map_err(ReadFailure::Io).and_then(|window| lines.add_window(window));
        Ok(chunk.map_err(|failure| failure.of(self.member))?.map(Chunk::Text))
    }

    /// Visits the remaining chunks in order, until `visit` fails.
    pub fn each_chunk(
        mut self,
        monitor: &Monitor,
        mut visit: impl FnMut(&Chunk) -> Result<()>,
    ) -> Result<()> {
        let mut done = None;
        while let Some(chunk) = self.next(done)? {
            monitor.check()?;
            visit(&chunk)?;
            done = Some(chunk);
        }
        Ok(())
    }

    /// The next chunk, without consuming it.
    pub fn peek(&mut self) -> Result<Option<&Chunk>> {
        self.ahead = self.next(None)?;
        Ok(self.ahead.as_ref())
    }
}
