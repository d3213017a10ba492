//! Panels under one caption.

use super::panel::Panel;
use super::series::{Series, Shape};

/// The most curves that are easy to follow in a panel of the usual size.
const MOST_UNCROWDED: usize = 5;

/// Panels that share a legend and a caption.
pub struct Figure {
    /// The stem of the name of the figure's file.
    pub name: String,
    /// The data that the figure is about, such as the dataset and `k`.
    pub subject: String,
    pub title: String,
    pub note: String,
    pub panels: Vec<Panel>,
}

impl Figure {
    /// The subject and the title.
    pub fn heading(&self) -> String {
        format!("{}: {}", self.subject, self.title)
    }

    /// The number of panels side by side, where there is room. Four panels make a square.
    pub fn columns(&self) -> usize {
        let most = if self.panels.len() == 4 || self.is_crowded() { 2 } else { 3 };
        self.panels.len().clamp(1, most)
    }

    /// Whether a panel has so many curves that it should be drawn larger.
    pub fn is_crowded(&self) -> bool {
        self.panels.iter().any(|panel| panel.curves() > MOST_UNCROWDED)
    }

    /// The first series of each name, with the reference lines last. Panels that name their own
    /// series add none.
    pub(super) fn legend(&self) -> Vec<&Series> {
        let sharing = self.panels.iter().filter(|panel| !panel.has_own_legend);
        let mut named: Vec<&Series> = Vec::new();
        for series in sharing.flat_map(|panel| &panel.series) {
            if !series.name.is_empty() && named.iter().all(|other| other.name != series.name) {
                named.push(series);
            }
        }
        named.sort_by_key(|series| series.shape == Shape::Level);
        named
    }
}
