//! An id's number, until all ids are known and can be sorted.

use bytemuck::{Pod, Zeroable};

/// An id's provisional number, which may vary from run to run. Integers count up from 0, and the
/// tables' entries count down from -1, so that the codes in use lie close together.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Code(pub u32);

impl Code {
    #[inline]
    pub(super) fn of_entry(entry: u32) -> Self {
        Self(!entry)
    }
}
