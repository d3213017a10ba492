//! Casts the votes of a case's best neighbours, setting by setting.

use raisweep_common::{Result, Trial, Voter};

use super::electorate::{self, Members, each_span, follow, places};
use super::rivals::Rivals;
use crate::ranking::judge::Judge;
use crate::ranking::training::{Label, faded, fades};
use crate::simd::prefetch;

/// [`Rivals`] pay if the users have at least so many items on average.
const LONG_HISTORIES: usize = 40;

/// Judges one case in every setting. Takes the case's voters for each grid from `voters`.
pub fn cast_votes(
    trial: &Trial,
    judge: &mut Judge,
    voters: &mut impl Iterator<Item = Vec<Voter>>,
) -> Result<()> {
    for (series, mut voters) in voters.take(judge.set.grids.len()).enumerate() {
        if !judge.case.may_hit_by_popularity && !voters.iter().any(|one| one.may_have_relevant) {
            continue;
        }
        electorate::sort(&mut voters);
        let k = electorate::neighbours(trial);
        judge.backend.enable(
            #[inline(always)]
            || vote_with_cuts(judge, series, &voters, k),
        );
        if series == 0 && !judge.set.fadings.is_empty() {
            voters.retain(|voter| voter.span.start == 0);
            vote_with_fades(trial, judge, &voters[..k.min(voters.len())])?;
        }
    }
    Ok(())
}

/// Between two settings, only the votes of the neighbours who changed are added and taken back.
#[inline(always)]
fn vote_with_cuts(judge: &mut Judge, series: usize, voters: &[Voter], k: usize) {
    let (histories, grid) = (&judge.set.histories, &judge.set.grids[series]);
    let place_of_cut = |voter: &Voter| grid.cuts.place_at(voter.user, voter.span.start);
    let cuts = Vec::from_iter(voters.iter().map(place_of_cut));
    let items = |at: usize| -> &[Label] {
        let length = cuts[at].map_or(0, |cut| grid.cuts.all[cut].length);
        &histories.of(voters[at].user)[..length as usize]
    };
    let nobody = vec![0; voters.len().div_ceil(64)];
    let has_rivals = histories.pairs() >= LONG_HISTORIES * histories.users() as usize
        && !voters.iter().all(|voter| voter.may_have_relevant);
    let popular_bits = if has_rivals { grid.popular_bits(histories) } else { &[] };
    let mut rivals = has_rivals.then(|| Rivals::new(judge.case.seen, judge.top, k));
    // No relevant item scores more than `most`. The sets say whose votes each sum holds.
    let (mut most, mut bounded, mut counted) = (0, nobody.clone(), None::<Vec<u64>>);
    each_span(
        voters,
        k,
        grid.cuts.settings,
        #[inline(always)]
        |span, best: &Members| {
            follow(
                &mut bounded,
                best,
                #[inline(always)]
                |at, sign| {
                    let Voter { weight, may_have_relevant, .. } = voters[at];
                    most += sign * i64::from(weight.0) * i64::from(may_have_relevant);
                    if let Some((rivals, cut)) = rivals.as_mut().zip(cuts[at]) {
                        rivals.add(&popular_bits[cut], weight, sign);
                    }
                },
            );
            if (most == 0 && !judge.case.may_hit_by_popularity)
                || rivals.as_ref().is_some_and(|rivals| rivals.count_above(most) >= judge.top)
            {
                return;
            }
            let changes = |held: &Vec<u64>| {
                held.iter().zip(best).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>()
            };
            if counted.as_ref().is_none_or(|held| changes(held) as usize > k) {
                judge.start_list(places(best).map(|at| items(at).len()).sum());
                counted = Some(nobody.clone());
            }
            let mut ballots = Vec::new();
            follow(counted.get_or_insert_default(), best, |at, sign| {
                ballots.push((items(at), sign * i64::from(voters[at].weight.0)));
            });
            for (at, &(items, vote)) in ballots.iter().enumerate() {
                ballots.get(at + 3).into_iter().for_each(|next| prefetch(next.0));
                judge.votes.add(items.iter().map(|&label| (label, vote)));
            }
            judge.judge_cuts(series, span);
        },
    );
}

/// `neighbours` are the best of the full history.
fn vote_with_fades(trial: &Trial, judge: &mut Judge, neighbours: &[Voter]) -> Result<()> {
    if !judge.case.may_hit_by_popularity && !neighbours.iter().any(|one| one.may_have_relevant) {
        return Ok(());
    }
    let ballot = |voter: &Voter| {
        let times = trial.split(voter.user)?.unwrap_or_default().training.times;
        Ok((judge.set.histories.of(voter.user), times, voter.weight))
    };
    let ballots = neighbours.iter().map(ballot).collect::<Result<Vec<_>>>()?;
    ballots.iter().for_each(|ballot| prefetch(&ballot.1[..ballot.1.len().min(16)]));
    for (place, fading) in judge.set.fadings.iter().enumerate() {
        judge.start_list(ballots.iter().map(|ballot| ballot.0.len()).sum());
        for &(items, times, weight) in &ballots {
            for (places, fade) in fades(times, fading.now, fading.half_life) {
                let vote = faded(weight, fade);
                judge.votes.add(items[places].iter().map(|&label| (label, vote)));
            }
        }
        judge.judge_fading(place);
    }
    Ok(())
}
