//! A quick proof that a list has no hit: enough of the most popular items outscore every relevant
//! item. It spares counting the votes, which on dense data costs as much as finding the neighbours.

use raisweep_common::Voter;
use wide::i32x8;

use super::electorate::{Members, follow};
use crate::ranking::judge::Judge;
use crate::ranking::training::Pruned;

/// The number of the first labels that can be rivals, in bytes of bits.
const BYTES: usize = 32;

/// Lower bounds on the scores of popular items that a case's list may hold.
pub struct Rivals<'a> {
    voters: &'a [Voter],
    /// For each voter, a bit for each of the first labels that they have and the list may hold.
    items: Vec<[u8; BYTES]>,
    /// The number of bytes in use, which have enough rivals between them.
    bytes: usize,
    top: usize,
    /// The voters whose votes are in `scores` and `most`.
    counted: Vec<u64>,
    /// For each of the first labels, its votes without their lowest `shift` bits.
    scores: [i32x8; BYTES],
    shift: u32,
    /// No relevant item has a higher score than this.
    most: i64,
}

impl<'a> Rivals<'a> {
    /// Rivals for the judge's case, of whose `voters` up to `k` vote at once.
    #[inline(always)]
    pub fn new(judge: &Judge, grid: &Pruned, voters: &'a [Voter], k: usize) -> Self {
        let mut listable = [u8::MAX; BYTES];
        for &label in judge.case.seen().iter().filter(|&&label| (label as usize) < 8 * BYTES) {
            listable[label as usize / 8] &= !(1 << (label % 8));
        }
        let mut rivals = 0;
        let has_enough = |byte: &u8| {
            rivals += byte.count_ones() as usize;
            rivals >= 2 * judge.top
        };
        let bytes = listable.iter().position(has_enough).map_or(BYTES, |last| last + 1);
        let bits = &grid.popular_bits;
        let cut = |voter: &Voter| grid.cuts.place_at(voter.user, voter.span.start);
        let items = |cut: Option<usize>| {
            let own: [u8; BYTES] = bytemuck::cast(cut.map_or([0; _], |cut| bits[cut]));
            std::array::from_fn(|at| own[at] & listable[at])
        };
        Self {
            voters,
            items: Vec::from_iter(voters.iter().map(cut)).into_iter().map(items).collect(),
            bytes,
            top: judge.top,
            counted: vec![0; voters.len().div_ceil(64)],
            scores: [i32x8::ZERO; _],
            shift: k.ilog2() + 1,
            most: 0,
        }
    }

    /// Whether the rivals surely fill the list when `best` vote.
    #[inline(always)]
    pub fn fill_list(&mut self, best: &Members) -> bool {
        const BITS: i32x8 = i32x8::from_array([1, 2, 4, 8, 16, 32, 64, 128]);
        let scores = &mut self.scores[..self.bytes];
        follow(
            &mut self.counted,
            best,
            #[inline(always)]
            |at, sign| {
                let Voter { weight, may_have_relevant, .. } = self.voters[at];
                self.most += sign * i64::from(weight.0) * i64::from(may_have_relevant);
                let vote = i32x8::splat((weight.0 >> self.shift) * sign as i32);
                for (scores, &byte) in scores.iter_mut().zip(&self.items[at]) {
                    *scores += (i32x8::splat(byte.into()) & BITS).simd_eq(BITS) & vote;
                }
            },
        );
        let bound = i32x8::splat((self.most >> self.shift) as i32);
        let above = scores.iter().map(|scores| scores.simd_gt(bound).to_bitmask().count_ones());
        above.sum::<u32>() as usize >= self.top
    }
}
