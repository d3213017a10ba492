//! Which settings stand for a grid that is too large to list.

use std::collections::BTreeSet;
use std::mem::discriminant;

use raisweep_common::{Kind, Setting, TestKind, Treatment};

use crate::number::grouped;

/// The most values of a grid that is listed in full.
const MOST_LISTED: usize = 30;
/// About how many values stand for a larger grid.
const SAMPLED: u32 = 8;
/// The most values of a grid that a page's look-up table lists.
pub const MOST_LOOKED_UP: usize = 2_000;

/// Chooses which of some settings to list, given the notable ones.
pub type Sampler = fn(&[Treatment], &[Treatment]) -> BTreeSet<Treatment>;

/// Whether two settings can share an axis. Half-lives that are percentages and those that are times
/// can't.
pub fn is_same_grid(a: &Treatment, b: &Treatment) -> bool {
    let grid_of = |setting: &Treatment| match setting {
        Treatment::Fade(half_life) => (None, Some(discriminant(half_life))),
        _ => (setting.kind(), None),
    };
    grid_of(a) == grid_of(b)
}

pub fn is_large(count: usize) -> bool {
    count > MOST_LISTED
}

/// Chooses the settings to list. A small grid is listed in full. A large grid is listed by its
/// `notable` settings, and a few more that are spread as on its figure's axis. `settings` must be
/// grouped by kind.
pub fn sample(settings: &[Treatment], notable: &[Treatment]) -> BTreeSet<Treatment> {
    let mut listed = BTreeSet::from_iter(notable.iter().copied());
    for grid in settings.chunk_by(is_same_grid) {
        if !is_large(grid.len()) {
            listed.extend(grid);
            continue;
        }
        let place = |setting: Treatment| match setting.pruning() {
            Setting::Cut(Kind::Share, value) => value as f64,
            Setting::Cut(_, value) => (value as f64).ln(),
            _ if let Treatment::Fade(half_life) = setting => half_life.number().ln(),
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

/// Chooses the settings of a look-up table: all, or of a grid of over [`MOST_LOOKED_UP`] values,
/// every nth and the `notable` ones.
pub fn for_look_up(settings: &[Treatment], notable: &[Treatment]) -> BTreeSet<Treatment> {
    let grids = settings.chunk_by(is_same_grid);
    let spaced = grids.flat_map(|grid| grid.iter().step_by(grid.len().div_ceil(MOST_LOOKED_UP)));
    spaced.chain(notable).copied().collect()
}

/// Returns a note for the table if only `listed` of `all` settings are in it.
pub fn note(listed: usize, all: usize, test: TestKind) -> Option<String> {
    let [some, all_in_words] = [listed, all].map(|count| grouped(count as u64));
    (listed < all).then(|| {
        format!(
            "This lists {some} of the {all_in_words} settings; {} and --json have all.",
            test.csv_name()
        )
    })
}
