//! Writes a store's histories end to end, in id order, and turns their ratings into levels.

use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use raisweep_common::store::{Columns, Names, Pages, Store, Summary, Superseded};
use raisweep_common::{Bounds, Error, Level, Monitor, Rating, Result, Scale};
use rayon::prelude::*;

use super::block::CodedRow;
use super::history::Sorter;
use super::pieces::{PIECE_ROWS, Piece, RowColumns, TimeSpan, starts};
use super::{Collected, palette};

impl Collected {
    /// Messages name `path`.
    pub fn into_store(mut self, path: &Path, monitor: &Monitor) -> Result<Store> {
        let (columns, pieces) = RowColumns::fill(&mut self, monitor, Filled::of)?;
        let RowColumns { lengths, mut items, ratings: mut levels, mut times } = columns;
        let span = pieces.iter().map(|piece| piece.span).fold(TimeSpan::EMPTY, TimeSpan::hull);
        let filled = Vec::from_iter(pieces.iter().map(|piece| piece.rows.clone()));
        let superseded = Vec::from_iter(pieces.into_iter().flat_map(|piece| piece.superseded));
        close_gaps(&mut items, &filled);
        close_gaps(&mut levels, &filled);
        close_gaps(&mut times, &filled);

        let ratings = &self.blocks.ratings;
        let scale =
            palette::scale(ratings, (!superseded.is_empty()).then(|| levels.iter().copied()));
        check_limits(scale, &lengths, &self.users.names).map_err(Error::data(path))?;
        codes_to_levels(&mut levels, ratings, scale);
        let columns = Columns {
            summary: Summary {
                users: self.users.names.count().into(),
                items: self.items.names.count().into(),
                ratings: levels.len() as u64,
                superseded: superseded.len() as u64,
                scale,
                oldest: span.oldest,
                newest: span.newest,
            },
            starts: starts(&lengths),
            items,
            levels,
            times,
            superseded,
            user_names: self.users.names,
            item_names: self.items.names,
        };
        Ok(columns.into())
    }
}

/// A piece that holds its users' histories. Their superseded rows leave a gap at its end.
struct Filled {
    rows: Range<usize>,
    superseded: Vec<Superseded>,
    span: TimeSpan,
}

impl Filled {
    fn of(piece: &mut Piece, mut rows: &mut [CodedRow], sorter: &mut Sorter) -> Self {
        let (mut superseded, mut span, mut start) = (Vec::new(), TimeSpan::EMPTY, 0);
        for (at, user) in piece.users() {
            let own = rows.split_off_mut(..piece.lengths[at] as usize).expect("the lengths add up");
            let kept = sorter.without_repeats(user, own, &mut superseded);
            let history = start..start + kept.len();
            piece.write(history.clone(), sorter.newest_first(user, kept));
            (piece.lengths[at], start) = (kept.len() as u32, history.end);
            span = span.hull(TimeSpan::of(&piece.times[history]));
        }
        Self { rows: piece.first_row..piece.first_row + start, superseded, span }
    }
}

fn close_gaps<T: Pod>(column: &mut Pages<T>, filled: &[Range<usize>]) {
    let mut end = 0;
    for range in filled {
        if range.start > end {
            column.copy_within(range.clone(), end);
        }
        end += range.len();
    }
    column.truncate(end);
}

fn codes_to_levels(column: &mut [u32], ratings: &[Rating], scale: Scale) {
    let level = |rating: &Rating| ((rating.0 - scale.lowest.0) / scale.step.0 + 1) as Level;
    let levels: Vec<_> = ratings.par_iter().map(level).collect();
    column.par_chunks_mut(PIECE_ROWS).for_each(|codes| {
        codes.iter_mut().for_each(|code| *code = levels[*code as usize]);
    });
}

/// Fails with a message if the scale is too fine for the kernels, or a history too long.
fn check_limits(scale: Scale, lengths: &[u32], users: &Names) -> Result<(), String> {
    let (Scale { step, levels, .. }, Bounds { low, high }) = (scale, scale.bounds());
    if levels > Scale::MOST_LEVELS {
        return Err(format!(
            "the ratings run from {low} to {high} in steps of {step}, which makes {levels} steps; \
             the limit is {}, so round them, or check that this column holds ratings",
            Scale::MOST_LEVELS
        ));
    }
    let longest = scale.longest_history();
    match lengths.iter().position(|&length| length as usize > longest) {
        Some(user) => Err(format!(
            "user {:?} has {} ratings; on a scale of {levels} steps the limit is {longest}",
            String::from_utf8_lossy(users.get(user as u32)),
            lengths[user],
        )),
        None => Ok(()),
    }
}
