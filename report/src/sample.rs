//! Which settings stand for a grid that is too large to list.

use std::collections::BTreeSet;

use raisweep_common::{Kind, Setting, Treatment};

use crate::number::grouped;

/// A grid of up to so many values is listed in full.
const MOST_LISTED: usize = 30;
/// A larger one is shown by about so many.
const SAMPLED: u32 = 8;

pub fn is_large(count: usize) -> bool {
    count > MOST_LISTED
}

/// All the settings of each small grid. Of a large one: those that are `notable`, and a few spread
/// as on its figure's axis. The settings come kind by kind.
pub fn sample(settings: &[Treatment], notable: &[Treatment]) -> BTreeSet<Treatment> {
    let mut listed = BTreeSet::from_iter(notable.iter().copied());
    for grid in settings.chunk_by(|a, b| a.kind() == b.kind()) {
        if !is_large(grid.len()) {
            listed.extend(grid);
            continue;
        }
        let place = |setting: Treatment| match setting.pruning() {
            Setting::Cut(Kind::Share, value) => value as f64,
            Setting::Cut(_, value) => (value as f64).ln(),
            _ => 0.0,
        };
        let placed = Vec::from_iter(grid.iter().map(|&setting| (place(setting), setting)));
        let last = placed.iter().rfind(|(place, _)| place.is_finite()).unwrap_or(&placed[0]);
        for step in 0..SAMPLED {
            let aim =
                placed[0].0 + (last.0 - placed[0].0) * f64::from(step) / f64::from(SAMPLED - 1);
            let nearest =
                placed.iter().min_by(|a, b| (a.0 - aim).abs().total_cmp(&(b.0 - aim).abs()));
            listed.extend(nearest.map(|(_, setting)| setting));
        }
        listed.extend(grid.last());
    }
    listed
}

/// Says so, if some settings are left out.
pub fn note(listed: usize, all: usize) -> Option<String> {
    let all_in_words = grouped(all as u64);
    (listed < all).then(|| {
        format!(
            "This lists {listed} of the {all_in_words} settings; results.csv and --json have all."
        )
    })
}
