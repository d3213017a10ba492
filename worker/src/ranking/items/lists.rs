//! An item's best neighbours in consecutive stages of a band.

use raisweep_common::{Band, Weight};

use crate::ranking::training::Label;

/// A list for each stage, made from the harshest stage to the mildest.
#[derive(Default, Clone)]
pub struct NeighbourLists {
    /// A bit for each of the `labels`, by its remainder.
    summary: [u64; 32],
    /// Where each stage's list starts and ends.
    places: [(u32, u32); Band::WIDEST as usize],
    labels: Vec<Label>,
    weights: Vec<Weight>,
}

impl NeighbourLists {
    /// Empties every stage's list.
    pub fn clear(&mut self) {
        (self.summary, self.places) = Default::default();
        self.labels.clear();
        self.weights.clear();
    }

    /// Sets the list of a stage that has none yet.
    pub fn set(&mut self, stage: usize, neighbours: impl Iterator<Item = (Label, Weight)>) {
        let start = self.labels.len() as u32;
        for (label, weight) in neighbours {
            self.summary[label as usize / 64 % self.summary.len()] |= 1 << (label % 64);
            self.labels.push(label);
            self.weights.push(weight);
        }
        self.places[stage] = (start, self.labels.len() as u32);
    }

    /// `false` if an item is surely no neighbour in any stage.
    #[inline(always)]
    pub fn may_have(&self, label: Label) -> bool {
        self.summary[label as usize / 64 % self.summary.len()] >> (label % 64) & 1 == 1
    }

    /// The neighbours in a stage, and their weights.
    #[inline(always)]
    pub fn at(&self, stage: usize) -> (&[Label], &[Weight]) {
        let places = self.places[stage].0 as usize..self.places[stage].1 as usize;
        (&self.labels[places.clone()], &self.weights[places])
    }
}
