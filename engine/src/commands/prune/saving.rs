//! What `prune` would remove from a dataset that is already in memory, for a sweep's advice.

use raisweep_common::store::Store;
use raisweep_common::{Grid, Kind, Pruner, Result, UserRows};
use raisweep_report::{PruneRule, Saving};
use rayon::prelude::*;

use super::anchor::{before_strays, eligible_times, why_stray};
use super::judge::Rule;

/// Counts what `advised` drops from `store`, whose input also had so many `unread_rows`.
pub(crate) fn saving(store: &Store, unread_rows: u64, advised: PruneRule) -> Result<Saving> {
    let grid = &Grid::parse(advised.kind, &advised.kind.spell(advised.value))
        .expect("a setting's value reads back");
    let min_ratings = advised.min_ratings.get() as usize;
    let (mut newest, mut as_of) = (store.summary().newest, None);
    if advised.kind == Kind::Age {
        let times;
        (newest, times) = eligible_times(store, min_ratings)?;
        if why_stray(newest, grid, times)?.is_some() {
            as_of = Some(before_strays(store)?);
        }
    }
    let pruner = Pruner { floor: advised.keep_at_least, newest: as_of.unwrap_or(newest) };
    let rule = Rule { grid, pruner, min_ratings };
    let count = |rows: &mut UserRows, user| {
        rows.load(user)?;
        let lost = rule.rows_lost(store, user, rows)?;
        Ok([lost as u64, (lost > 0).into(), (lost == rows.times().len()).into()])
    };
    let [rows_dropped, users_cut, users_emptied] = (store.par_users())
        .map_init(|| UserRows::new(store), count)
        .try_reduce(|| [0; 3], |a, b| Result::Ok([a[0] + b[0], a[1] + b[1], a[2] + b[2]]))?;
    let rows = store.summary().rows() + unread_rows;
    Ok(Saving { rule: advised, as_of, rows, rows_dropped, users_cut, users_emptied })
}
