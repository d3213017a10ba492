//! Assigns a panel row to each item that a job's targets need, and lists each target's rows in the
//! order in which the kernel reads them: the target's *route*.

use super::cell::{Cells, Leg, Step};
use super::row_offsets::RowOffsets;
use crate::neighbourhood::Neighbourhood;
use crate::shard::Shard;
use crate::simd::{loading_ahead, prefetch};

/// The rows and routes of one job.
#[derive(Default)]
pub struct Routes {
    offsets: RowOffsets,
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
        self.hidden.clear();
        self.rows.clear();
        self.steps.clear();
        self.starts.clear();
        self.stops = vec![(0, 0)];

        let users = Vec::from_iter(targets.chunk_by(Neighbourhood::have_one_user));
        let load = |cases: &&[&mut Neighbourhood]| {
            prefetch(cases[0].case.history.items);
            prefetch(cases[0].case.history.levels);
            prefetch(cases[0].case.cuts);
        };
        let (scale, mut added, mut narrowed) = (&shard.panel_scale, Vec::new(), Vec::new());
        for cases in loading_ahead(&users, 2, load) {
            let target = &cases[0];
            self.starts.push(self.stops.len() - 1);
            cases
                .iter()
                .for_each(|of| self.offsets.assign(packed, &[of.case.item], &mut self.hidden));
            for (_, ratings) in target.ratings().by_depth(target.case.cuts) {
                added.clear();
                self.offsets.assign(packed, ratings.items, &mut added);
                let mut levels = ratings.levels;
                if !scale.is_of_data {
                    narrowed.clear();
                    narrowed.extend(levels.iter().map(|&level| scale.narrow(level)));
                    levels = &narrowed;
                }
                cells.route(&added, levels, &mut self.rows, &mut self.steps);
                self.stops.push((self.rows.len(), self.steps.len()));
            }
        }
    }

    pub fn row_count(&self) -> usize {
        self.offsets.count()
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
