//! Which of a case's voters are the best `k` in each setting.

use raisweep_common::{Ranker, Span, Trial, Voter};

use crate::simd::bits;

/// A set of voters, as a bit for each place in their order.
pub type Members = [u64];

/// The places of a set's voters.
#[inline(always)]
pub fn places(members: &Members) -> impl Iterator<Item = usize> {
    members.iter().enumerate().flat_map(|(at, &word)| bits(word).map(move |bit| 64 * at + bit))
}

/// Calls `change` for each voter who is in one set but not in the other, with 1 if they join `held`
/// and -1 if they leave. Then `held` equals `members`.
#[inline(always)]
pub fn follow(held: &mut Members, members: &Members, mut change: impl FnMut(usize, i64)) {
    for (at, (held, &word)) in held.iter_mut().zip(members).enumerate() {
        for bit in bits(std::mem::replace(held, word) ^ word) {
            change(64 * at + bit, 2 * (word >> bit & 1) as i64 - 1);
        }
    }
}

/// Sorts voters from the best to the worst.
pub fn sort(voters: &mut Vec<Voter>) {
    let key = |(at, voter): (u32, &Voter)| !voter.rank().to_bits() << 32 | u128::from(at);
    let mut keys = Vec::from_iter((0..).zip(&*voters).map(key));
    keys.sort_unstable();
    *voters = keys.iter().map(|&key| voters[key as u32 as usize]).collect();
}

/// Goes through a grid of `settings`, and calls `visit` with each span in which the best `k` of the
/// sorted `voters` stay the same.
#[inline(always)]
pub fn each_span(voters: &[Voter], k: usize, settings: u16, mut visit: impl FnMut(Span, &Members)) {
    let ends = |(place, voter): (u32, &Voter)| [(voter.span.start, place), (voter.span.end, place)];
    let mut changes = Vec::from_iter((0..).zip(voters).flat_map(ends));
    radsort::sort_by_key(&mut changes, |change| change.0);
    let mut present = vec![0u64; voters.len().div_ceil(64)];
    let (mut best, mut next, mut start) = (present.clone(), present.clone(), 0);
    for changes in changes.chunk_by(|a, b| a.0 == b.0).take_while(|all| all[0].0 < settings) {
        changes.iter().for_each(|&(_, place)| present[place as usize / 64] ^= 1 << (place % 64));
        let mut room = k;
        for (next, &word) in next.iter_mut().zip(&present) {
            let beyond = if room < 64 { bits(word).nth(room) } else { None };
            *next = beyond.map_or(word, |bit| word & ((1 << bit) - 1));
            room -= next.count_ones() as usize;
        }
        if next != best {
            let end = changes[0].0;
            if start < end {
                visit(Span { start, end }, &best);
            }
            (start, best, next) = (end, next, best);
        }
    }
    visit(Span { start, end: settings }, &best);
}

/// The number of neighbours in a trial of `user-knn`.
pub fn neighbours(trial: &Trial) -> usize {
    trial.plan.ranker().and_then(Ranker::user_neighbours).expect("users vote").get() as usize
}
