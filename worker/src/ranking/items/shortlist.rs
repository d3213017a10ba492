//! The items that may be among one item's best neighbours in one stage.

use crate::ranking::cosine::{Margin, closeness_factor};
use crate::ranking::training::Label;

/// An item that may be among the best neighbours.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub closeness: f32,
    pub label: Label,
    pub overlap: u32,
    pub size: u32,
}

impl Candidate {
    #[inline(always)]
    pub fn new(label: Label, overlap: u32, size: u32) -> Self {
        Self { closeness: overlap as f32 * closeness_factor(size), label, overlap, size }
    }
}

/// The candidates of one item in one stage.
#[derive(Default)]
pub struct Shortlist {
    pub candidates: Vec<Candidate>,
    /// No candidate with a lower closeness is among the best.
    pub floor: f32,
    keys: Vec<u32>,
}

impl Shortlist {
    #[inline(always)]
    pub fn offer(&mut self, candidate: Candidate) {
        let count = self.candidates.len();
        self.candidates.push(candidate);
        self.candidates.truncate(count + usize::from(candidate.closeness >= self.floor));
    }

    /// Drops the candidates that `count` others surely beat.
    #[inline(always)]
    pub fn thin(&mut self, count: usize, margin: Margin) {
        let Some(place) = self.candidates.len().checked_sub(count) else { return };
        // Positive floats are ordered as their bits are.
        self.keys.clear();
        self.keys.extend(self.candidates.iter().map(|candidate| candidate.closeness.to_bits()));
        let last = f32::from_bits(*self.keys.select_nth_unstable(place).1);
        self.floor = self.floor.max(margin.below(last));
        let (candidates, mut kept) = (&mut self.candidates[..], 0);
        for at in 0..candidates.len() {
            let is_kept = candidates[at].closeness >= self.floor;
            candidates.copy_within(at..=at, kept);
            kept += usize::from(is_kept);
        }
        self.candidates.truncate(kept);
    }
}
