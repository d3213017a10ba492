//! The part of a grid that one task of `item-knn` evaluates.

use crate::Span;

/// The settings of one `item-knn` task. Each item has its own neighbours in each setting, so a
/// worker can hold them for only a few settings at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Band {
    /// The series' place in the trial.
    pub series: usize,
    /// The settings of the series' grid.
    pub span: Span,
}

impl Band {
    /// The most settings in a band.
    pub const WIDEST: u16 = 16;

    /// Whether the band is a trial's first, which also evaluates the half-lives.
    pub fn is_first(self) -> bool {
        self.series == 0 && self.span.start == 0
    }
}
