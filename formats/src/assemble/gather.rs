//! Lays the parts' histories end to end, in id order, and turns ratings into levels.

use std::ops::Range;

use bytemuck::{Zeroable, zeroed_vec};
use raisweep_common::store::{Columns, Summary};
use raisweep_common::{Level, Rating, Scale};
use rayon::prelude::*;

use super::histories::{Histories, Spread};
use super::interner::Sorted;

/// So many histories are copied in one piece of parallel work.
const PIECE: usize = 1024;

/// Fails with a message where the data is beyond a limit.
pub fn columns(mut parts: Vec<Histories>, users: Sorted, items: Sorted) -> Result<Columns, String> {
    let spread = parts.iter().filter_map(|part| part.spread).reduce(Spread::and);
    let spread = spread.expect("there is at least one row");
    let scale = scale(&spread)?;

    let sources: Vec<_> = (users.codes.par_iter())
        .map(|code| {
            let ends = &parts[code.part()].starts[code.index() as usize..];
            (code.part() as u32, ends[0]..ends[1])
        })
        .collect();
    let (mut starts, mut ratings) = (vec![0], 0);
    for (user, (_, range)) in sources.iter().enumerate() {
        if range.len() > scale.longest_history() {
            return Err(format!(
                "user {:?} has {} ratings; on a scale of {} steps the limit is {}",
                String::from_utf8_lossy(users.names.get(user as u32)),
                range.len(),
                scale.levels,
                scale.longest_history()
            ));
        }
        ratings += range.len() as u64;
        starts.push(ratings);
    }

    let mut superseded: Vec<_> =
        parts.iter_mut().flat_map(|p| std::mem::take(&mut p.superseded)).collect();
    superseded.par_sort_unstable();
    let gatherer = Gatherer { sources: &sources, total: ratings as usize };
    let level = |rating: Rating| ((rating.0 - scale.lowest.0) / scale.step.0 + 1) as Level;
    Ok(Columns {
        summary: Summary {
            users: users.codes.len() as u64,
            items: items.codes.len() as u64,
            ratings,
            superseded: superseded.len() as u64,
            scale,
            oldest: spread.oldest,
            newest: spread.newest,
        },
        starts,
        levels: gatherer.column(&mut parts, |part| &mut part.ratings, level),
        items: gatherer.column(&mut parts, |part| &mut part.items, |item| item),
        times: gatherer.column(&mut parts, |part| &mut part.times, |time| time),
        superseded,
        user_names: users.names,
        item_names: items.names,
    })
}

fn scale(spread: &Spread) -> Result<Scale, String> {
    let Spread { lowest, highest, .. } = *spread;
    let step = Rating(if spread.step == 0 { 1_000_000 } else { spread.step });
    let levels = ((highest.0 - lowest.0) / step.0 + 1) as u64;
    if levels > Scale::MOST_LEVELS {
        return Err(format!(
            "the ratings run from {lowest} to {highest} in steps of {step}, which makes {levels} \
             steps; the limit is {}, so round them, or check that this column holds ratings",
            Scale::MOST_LEVELS
        ));
    }
    Ok(Scale { lowest, step, levels })
}

struct Gatherer<'a> {
    /// Each user's part, and range within it.
    sources: &'a [(u32, Range<u32>)],
    total: usize,
}

impl Gatherer<'_> {
    /// Makes one column, and frees what it was made from, so that little is held twice.
    fn column<T: Copy + Sync, U: Zeroable + Send>(
        &self,
        parts: &mut [Histories],
        field: impl Fn(&mut Histories) -> &mut Vec<T>,
        convert: impl Fn(T) -> U + Sync,
    ) -> Vec<U> {
        let parts: Vec<_> = parts.iter_mut().map(|part| std::mem::take(field(part))).collect();
        let mut column = zeroed_vec(self.total);
        let mut rest = &mut column[..];
        let pieces = self.sources.chunks(PIECE).map(|sources| {
            let length = sources.iter().map(|(_, range)| range.len()).sum();
            (sources, rest.split_off_mut(..length).expect("the lengths add up"))
        });
        pieces.collect::<Vec<_>>().into_par_iter().for_each(|(sources, mut piece)| {
            for (part, range) in sources {
                let values = &parts[*part as usize][range.start as usize..range.end as usize];
                let history = piece.split_off_mut(..values.len()).expect("the lengths add up");
                history.iter_mut().zip(values).for_each(|(to, &from)| *to = convert(from));
            }
        });
        column
    }
}
