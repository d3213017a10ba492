//! Casts the votes of a case's best neighbours, setting by setting.
//!
//! The neighbours who may have a relevant item vote first, which gives the relevant items their
//! final scores. The others vote only until it is clear that the list has no hit.

use raisweep_common::{Span, Trial, Voter};

use super::electorate::{self, Members, each_span, follow, places};
use super::rivals::Rivals;
use crate::ranking::judge::Judge;
use crate::ranking::training::{Cuts, Histories, Label, Labels, faded, fades};
use crate::ranking::votes::Votes;
use crate::simd::{loading_ahead, prefetch, prefetch_at};

/// Judges one case in every setting. Takes the case's voters for each grid from `voters`.
pub fn cast_votes(trial: &Trial, judge: &mut Judge, voters: &mut impl Iterator<Item = Vec<Voter>>) {
    for (series, mut voters) in voters.take(judge.set.grids.len()).enumerate() {
        if !may_hit(judge, &voters) {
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
            voters.truncate(k);
            vote_with_fades(judge, voters);
        }
    }
}

fn may_hit(judge: &Judge, voters: &[Voter]) -> bool {
    judge.case.may_hit_by_popularity || voters.iter().any(|voter| voter.may_have_relevant)
}

#[inline(always)]
fn vote_with_cuts(judge: &mut Judge, series: usize, voters: &[Voter], k: usize) {
    let (histories, grid) = (&judge.set.histories, &judge.set.grids[series]);
    let mut with_relevant = vec![0; voters.len().div_ceil(64)];
    for (at, voter) in voters.iter().enumerate() {
        with_relevant[at / 64] |= u64::from(voter.may_have_relevant) << (at % 64);
    }
    let mut rivals = None;
    if !grid.popular_bits.is_empty() && voters.iter().any(|voter| !voter.may_have_relevant) {
        rivals = Some(Rivals::new(judge, grid, voters, k));
    }
    let counted = vec![0; with_relevant.len()];
    let mut count = Count { histories, cuts: &grid.cuts, voters, with_relevant, counted };
    judge.start_list();
    each_span(
        voters,
        k,
        grid.cuts.settings,
        #[inline(always)]
        |span, best: &Members| {
            let has_vote = best.iter().zip(&count.with_relevant).any(|(a, b)| a & b != 0);
            if let Some(rivals) = &mut rivals
                && rivals.fill_list(best)
            {
                return;
            }
            if has_vote || judge.case.may_hit_by_popularity {
                count.judge(judge, (series, span), best);
            }
        },
    );
}

/// A case's voters for one grid, and whose votes the judge holds. Between two settings, only the
/// votes that differ are added and taken back.
struct Count<'a> {
    histories: &'a Histories<'a>,
    cuts: &'a Cuts,
    voters: &'a [Voter],
    with_relevant: Vec<u64>,
    counted: Vec<u64>,
}

impl Count<'_> {
    fn judge(&mut self, judge: &mut Judge, (series, span): (usize, Span), best: &Members) {
        let count = |of: fn(u64, u64) -> u64| -> u32 {
            self.counted.iter().zip(best).map(|(&held, &best)| of(held, best).count_ones()).sum()
        };
        if count(|held, best| held & !best) > count(|held, best| held & best) {
            judge.start_list();
            self.counted.fill(0);
        }
        let first = best.iter().zip(&self.counted).zip(&self.with_relevant);
        let first = Vec::from_iter(first.map(|((best, held), relevant)| best & (held | relevant)));
        let mut changes = Vec::new();
        follow(&mut self.counted, &first, |at, sign| changes.push((at, sign)));
        self.cast(judge.votes, &changes);

        let rest = Vec::from_iter(best.iter().zip(&first).map(|(best, first)| best & !first));
        changes.clear();
        places(&rest).for_each(|at| changes.push((at, 1)));
        let to_beat = judge.best_relevant_score();
        let may_hit = judge.vote_while_hit_is_possible(&changes, to_beat, |votes, some| {
            some.iter().for_each(|&(at, _)| self.counted[at / 64] |= 1 << (at % 64));
            self.cast(votes, some);
        });
        if may_hit {
            judge.judge_cuts(series, span);
        }
    }

    /// Adds the votes of the voters at some places, each times 1 or -1.
    fn cast(&self, votes: &mut Votes, changes: &[(usize, i64)]) {
        let ballot = |&(at, sign): &(usize, i64)| -> (Labels, i64) {
            let Voter { user, span, weight, .. } = self.voters[at];
            let cut =
                self.cuts.place_at(user, span.start).map_or(0, |at| self.cuts.all()[at].length);
            (self.histories.of(user).at(0..cut as usize), sign * i64::from(weight.0))
        };
        let users = || changes.iter().map(|&(at, _)| self.voters[at].user);
        users().for_each(|user| self.histories.prefetch(user));
        users().for_each(|user| prefetch_at(self.cuts.all(), self.cuts.places(user).start));
        let ballots = Vec::from_iter(changes.iter().map(ballot));
        for &(items, vote) in loading_ahead(&ballots, 3, |ballot| ballot.0.prefetch()) {
            votes.add_to_each(items, vote);
        }
    }
}

/// `neighbours` are the best of the full history.
fn vote_with_fades(judge: &mut Judge, mut neighbours: Vec<Voter>) {
    if !may_hit(judge, &neighbours) {
        return;
    }
    neighbours.sort_by_key(|voter| !voter.may_have_relevant);
    let first = neighbours.partition_point(|voter| voter.may_have_relevant);
    let set = judge.set;
    for (place, fading) in set.fadings.iter().enumerate() {
        let cast = |votes: &mut Votes, voters: &[Voter]| {
            let times = |voter: &Voter| set.times[voter.user.0 as usize];
            // The later half-lives find the times and items in the cache.
            let load = |voter: &Voter| {
                if place == 0 {
                    prefetch(times(voter));
                    set.histories.of(voter.user).prefetch();
                }
            };
            for voter @ &Voter { user, weight, .. } in loading_ahead(voters, 2, load) {
                let labels = set.histories.of(user);
                if let Some(trends) = &fading.trends {
                    let vote = |label: Label| (label, faded(weight, trends[label as usize]));
                    votes.add(labels.iter().map(vote));
                    continue;
                }
                for (rows, fade) in fades(times(voter), fading.now, fading.half_life) {
                    votes.add_to_each(labels.at(rows), faded(weight, fade));
                }
            }
        };
        judge.start_list();
        cast(judge.votes, &neighbours[..first]);
        let to_beat = judge.best_relevant_score();
        if judge.vote_while_hit_is_possible(&neighbours[first..], to_beat, cast) {
            judge.judge_fading(place);
        }
    }
}
