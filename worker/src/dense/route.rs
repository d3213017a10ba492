//! Assigns a panel row to each item that a job's targets need, and lists each target's rows in the
//! order in which the kernel reads them: the target's *route*.

use raisweep_common::store::ItemId;

use super::cell::{Cells, Leg, Step};
use super::row_offsets::{RowOffsets, WASTE};
use crate::neighbourhood::Neighbourhood;
use crate::panel_limits::LANES;
use crate::shard::{Packed, Shard};

/// A row that is never written, and so stays zero. Routes are padded with it.
pub const EMPTY: u32 = 1;

/// The rows and routes of one job.
#[derive(Default)]
pub struct Routes {
    offsets: RowOffsets,
    /// The number of items that have a row.
    items: usize,
    /// The row of each target's hidden item.
    hidden: Vec<u32>,
    /// The rows of all routes, one route after another.
    rows: Vec<u32>,
    steps: Vec<Step>,
    /// The lengths of `rows` and `steps`: first `(0, 0)`, and then after each cut of each user.
    stops: Vec<(usize, usize)>,
    /// The index in `stops` at which each user's route starts.
    starts: Vec<usize>,
}

impl Routes {
    /// Gives a row to each item that a target rated or hides, and forgets the previous job.
    pub fn plan(&mut self, shard: &Shard, targets: &[&mut Neighbourhood], cells: &impl Cells) {
        let packed = shard.packed();
        self.offsets.reset(shard);
        self.items = 0;
        self.hidden.clear();
        self.rows.clear();
        self.steps.clear();
        self.starts.clear();
        self.stops = vec![(0, 0)];

        let mut added = Vec::new();
        for cases in targets.chunk_by(Neighbourhood::have_one_user) {
            let target = &cases[0];
            self.starts.push(self.stops.len() - 1);
            for of in cases {
                let row = self.assign(packed, of.case.item);
                self.hidden.push(row);
            }
            for (_, ratings) in target.ratings().by_depth(target.case.cuts) {
                added.clear();
                added
                    .extend(ratings.iter().map(|(item, level)| (self.assign(packed, item), level)));
                cells.route(&added, &mut self.rows, &mut self.steps);
                self.stops.push((self.rows.len(), self.steps.len()));
            }
        }
    }

    #[inline]
    fn assign(&mut self, packed: Option<&Packed>, item: ItemId) -> u32 {
        let next = self.row_count();
        let offset = self.offsets.entry(packed, item);
        if *offset == WASTE {
            *offset = (next * LANES) as u32;
            self.items += 1;
        }
        *offset / LANES as u32
    }

    pub fn row_count(&self) -> usize {
        EMPTY as usize + 1 + self.items
    }

    #[inline(always)]
    pub fn offsets(&self) -> &RowOffsets {
        &self.offsets
    }

    /// The row of each target's hidden item.
    #[inline(always)]
    pub fn hidden(&self) -> &[u32] {
        &self.hidden
    }

    /// Returns the route of the job's user number `user`.
    #[inline(always)]
    pub fn of(&self, user: usize) -> Route<'_> {
        let stops = &self.stops[self.starts[user]..];
        Route { routes: self, stops, at: stops[0] }
    }
}

/// A cursor along one user's route.
pub struct Route<'a> {
    routes: &'a Routes,
    stops: &'a [(usize, usize)],
    at: (usize, usize),
}

impl<'a> Route<'a> {
    /// Advances to the end of the user's cut number `cut`, and returns the rows and steps passed.
    #[inline(always)]
    pub fn advance_through(&mut self, cut: usize) -> Leg<'a> {
        let to = self.stops[cut + 1];
        let from = std::mem::replace(&mut self.at, to);
        let Routes { rows, steps, .. } = self.routes;
        Leg { rows: &rows[from.0..to.0], steps: &steps[from.1..to.1] }
    }
}
