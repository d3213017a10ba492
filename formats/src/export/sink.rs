//! Where an export's bytes go.

use std::io::{self, Write};

use raisweep_common::{Error, Result};
use raisweep_files::WholeFile;

use crate::Compression;

/// Where an export's bytes go.
#[derive(Debug)]
pub enum Sink {
    /// To a file, which is still to be committed.
    File(WholeFile),
    /// To standard output.
    Stdout,
    /// Nowhere: they are only counted.
    Nowhere,
}

impl Sink {
    /// The sink's file, if it has one.
    pub fn into_file(self) -> Option<WholeFile> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// A sink, with the number of bytes written to it.
pub struct Output {
    pub sink: Sink,
    pub bytes: u64,
}

impl Output {
    pub fn new(sink: Sink) -> Self {
        Self { sink, bytes: 0 }
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes += bytes.len() as u64;
        match &mut self.sink {
            Sink::File(file) => file.append(bytes),
            Sink::Stdout => (io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
                .map_err(Error::io("write to", "standard output".as_ref())),
            Sink::Nowhere => Ok(()),
        }
    }
}

/// Text that is gathered a chunk at a time, and perhaps compressed.
pub struct TextOutput {
    pub output: Output,
    pub pending: Vec<u8>,
    pub compression: Option<Compression>,
}

impl TextOutput {
    pub fn new(sink: Sink, compression: Option<Compression>) -> Self {
        Self { output: Output::new(sink), pending: Vec::new(), compression }
    }

    /// Adds `text`, and flushes. `packed` is that text alone, compressed, if the output is.
    pub fn flush_with(&mut self, text: &[u8], packed: Option<&[u8]>) -> Result<()> {
        if self.pending.is_empty() && !text.is_empty() {
            return self.output.append(packed.unwrap_or(text));
        }
        self.pending.extend(text);
        self.flush()
    }

    pub fn flush(&mut self) -> Result<()> {
        // An empty stream is only worth writing as the whole file.
        let packed = (self.compression)
            .filter(|_| !self.pending.is_empty() || self.output.bytes == 0)
            .map(|way| way.pack(&self.pending));
        self.output.append(packed.as_ref().unwrap_or(&self.pending))?;
        self.pending.clear();
        Ok(())
    }
}
