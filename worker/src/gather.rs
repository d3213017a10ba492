//! Gathers the evidence on some targets' cases from all shards.

use raisweep_common::store::ItemId;
use raisweep_common::{Evidence, Result, Target, Trial};

use crate::models::Models;
use crate::neighbourhood::Neighbourhood;
use crate::shard::Shard;
use crate::shard_cache::ShardCache;
use crate::team::Team;

/// About the most cases in one thread's share. More would outgrow the cache.
const LARGEST_SHARE: usize = 512;
/// The cases of a user with at least so many stay in one share, where they share the user's
/// similarities. Other cases go with those of the same item, with which they share the raters.
const MANY_CASES: usize = 12;

/// Where a case is: its item, its target's place, and its place among the target's cases.
type CaseAt = (ItemId, u32, u32);

/// The evidence for each of `targets`, by case and then by series.
pub fn gather_evidence<'a>(
    (trial, models): (&'a Trial, &'a Models),
    shards: &ShardCache<'a, Vec<Shard<'a>>>,
    targets: &[&Target],
    team: &Team,
) -> Result<Vec<Vec<Evidence>>> {
    let (shares, series) = (share_out(targets, team), trial.series.len());
    // Each of a share's series, with a neighbourhood for each case.
    let mut parts = Vec::new();
    for share in &shares {
        parts.extend((0..series).map(|series| (share, series, Vec::new())));
    }
    let pool = shards.pool;
    let prepare = |users| models.prepare(trial, users, Some(pool));
    shards.each(prepare, |shards, _| {
        let weigh = team.map(&mut parts, |buffers, &mut (share, series, ref mut cases)| {
            if cases.is_empty() {
                cases.extend(share.iter().map(|&(_, target, case)| {
                    let case = targets[target as usize].case(case as usize, series);
                    Neighbourhood::new(case, &shards[series])
                }));
            }
            models.of_series(series).weigh(
                &mut buffers.kernels,
                &shards[series],
                cases,
                team.monitor,
            )
        });
        weigh.map(drop)
    })?;
    // The search among those who didn't rate an item can stop early only if all raters are known.
    let weighs_others = |series: usize| models.of_series(series).weighs_others(trial);
    if (0..series).any(weighs_others) {
        shards.each(prepare, |shards, _| {
            let parts = parts.iter_mut().filter(|part| weighs_others(part.1));
            let weigh = team.map(parts, |buffers, (_, series, cases)| {
                buffers.kernels.weigh_others(&shards[*series], cases, team.monitor)
            });
            weigh.map(drop)
        })?;
    }

    let empty = |target: &&Target| vec![Evidence::default(); target.case_count() * series];
    let mut evidence = Vec::from_iter(targets.iter().map(empty));
    for (share, at, cases) in parts {
        for (&(_, target, case), found) in share.iter().zip(cases) {
            evidence[target as usize][case as usize * series + at] = found.into_evidence();
        }
    }
    Ok(evidence)
}

/// Splits the cases into shares for the team's threads. Each share is sorted by item.
fn share_out(targets: &[&Target], team: &Team) -> Vec<Vec<CaseAt>> {
    let cases_of = |target: u32| {
        let hidden = targets[target as usize].split.hidden.items;
        hidden.iter().zip(0..).map(move |(&item, case)| (item, target, case))
    };
    let by_item = |users: &[u32]| {
        let mut cases = Vec::from_iter(users.iter().copied().flat_map(cases_of));
        radsort::sort_by_key(&mut cases, |case| case.0.0);
        cases
    };
    let count = |&target: &u32| targets[target as usize].case_count();
    let has_many = |target: &u32| count(target) >= MANY_CASES;
    let (with_many, with_few): (Vec<_>, Vec<_>) = (0..targets.len() as u32).partition(has_many);
    let (mut shares, mut users) = (Vec::<Vec<_>>::new(), Vec::new());
    let (mut left, mut cases) = (with_many.iter().map(count).sum(), 0);
    for user in with_many {
        users.push(user);
        cases += count(&user);
        if cases >= team.share(left, LARGEST_SHARE) {
            shares.push(by_item(&std::mem::take(&mut users)));
            left -= std::mem::take(&mut cases);
        }
    }
    shares.extend(team.shares(&mut by_item(&with_few), LARGEST_SHARE).into_iter().map(Vec::from));
    shares
}
