//! Which row each item has in a job's panels, and each target's way through those rows.

use raisweep_common::store::ItemId;

use super::cell::{Cells, Step};
use crate::neighbourhood::Neighbourhood;
use crate::shard::Shard;

/// The row that takes the ratings of all items that no target needs. It is never read.
pub const WASTE: u32 = 0;
/// A row that is never written.
pub const EMPTY: u32 = 1;

#[derive(Default)]
pub struct Routes {
    /// Each item's row, or [`WASTE`].
    row_of: Vec<u32>,
    /// The items that have a row.
    items: Vec<ItemId>,
    rows: Vec<u32>,
    steps: Vec<Step>,
    /// How far `rows` and `steps` reach: at first, and then at the end of each cut of each target.
    stops: Vec<(usize, usize)>,
    /// Each target's first stop.
    starts: Vec<usize>,
}

impl Routes {
    /// Gives a row to each item that a target rated or hides, and forgets the previous job.
    pub fn plan(&mut self, shard: &Shard, targets: &[&mut Neighbourhood], cells: &impl Cells) {
        self.items.drain(..).for_each(|item| self.row_of[item.index()] = WASTE);
        self.row_of.resize(shard.store.summary().items as usize, WASTE);
        self.rows.clear();
        self.steps.clear();
        self.starts.clear();
        self.stops = vec![(0, 0)];

        let mut added = Vec::new();
        for target in targets {
            self.starts.push(self.stops.len() - 1);
            self.assign(target.case.item);
            for (_, ratings) in target.ratings().by_depth(target.case.cuts) {
                added.clear();
                added.extend(ratings.iter().map(|(item, level)| (self.assign(item), level)));
                cells.route(&added, &mut self.rows, &mut self.steps);
                self.stops.push((self.rows.len(), self.steps.len()));
            }
        }
    }

    #[inline]
    fn assign(&mut self, item: ItemId) -> u32 {
        if self.row(item) == WASTE {
            self.row_of[item.index()] = self.row_count() as u32;
            self.items.push(item);
        }
        self.row(item)
    }

    pub fn row_count(&self) -> usize {
        EMPTY as usize + 1 + self.items.len()
    }

    #[inline(always)]
    pub fn row_of(&self) -> &[u32] {
        &self.row_of
    }

    #[inline(always)]
    pub fn row(&self, item: ItemId) -> u32 {
        self.row_of[item.index()]
    }

    /// The route of the target at this place.
    #[inline(always)]
    pub fn of(&self, target: usize) -> Route<'_> {
        let stops = &self.stops[self.starts[target]..];
        Route { routes: self, stops, at: stops[0] }
    }
}

/// How far one target has been streamed.
pub struct Route<'a> {
    routes: &'a Routes,
    stops: &'a [(usize, usize)],
    at: (usize, usize),
}

impl<'a> Route<'a> {
    /// The rows and steps from here to the end of the target's cut at this place.
    #[inline(always)]
    pub fn advance_through(&mut self, cut: usize) -> (&'a [u32], &'a [Step]) {
        let to = self.stops[cut + 1];
        let from = std::mem::replace(&mut self.at, to);
        (&self.routes.rows[from.0..to.0], &self.routes.steps[from.1..to.1])
    }
}
