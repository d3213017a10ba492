//! Converted rows as CSV or TSV.

use raisweep_common::Result;

use super::exact::ExactRow;
use crate::export::cell::{push_fixed, push_text};
use crate::export::sink::{Output, TextOutput};

pub struct TextRows {
    text: TextOutput,
    separator: u8,
    marked: u64,
}

impl TextRows {
    pub fn new(text: TextOutput, separator: u8) -> Self {
        Self { text, separator, marked: 0 }
    }

    pub fn start(&mut self, names: Vec<String>) {
        for name in names {
            push_text(&mut self.text.pending, name.as_bytes());
            self.text.pending.push(self.separator);
        }
        self.text.pending.pop();
        self.text.pending.push(b'\n');
    }

    /// Writes a row's user, item, any rating and time, without a line end.
    #[inline]
    pub(super) fn push(&mut self, ExactRow { row, rating, nanoseconds }: &ExactRow) {
        let line = &mut self.text.pending;
        for id in [row.user, row.item] {
            self.marked += u64::from(push_text(line, id));
            line.push(self.separator);
        }
        if let Some(rounded) = row.rating {
            match rating {
                Some(text) => line.extend(text.bytes()),
                None => push_fixed::<6>(line, rounded.0),
            }
            line.push(self.separator);
        }
        match *nanoseconds {
            Some(time) => push_fixed::<9>(line, time),
            None => push_fixed::<3>(line, row.time.0),
        }
    }

    pub fn push_other(&mut self, cell: &[u8]) {
        self.text.pending.push(self.separator);
        self.marked += u64::from(push_text(&mut self.text.pending, cell));
    }

    pub fn end_row(&mut self) {
        self.text.pending.push(b'\n');
    }

    pub fn flush(&mut self) -> Result<()> {
        self.text.flush()
    }

    /// Completes the output, and returns it with the number of cells that got an apostrophe.
    pub fn finish(mut self) -> Result<(Output, u64)> {
        self.flush().map(|()| (self.text.output, self.marked))
    }
}
