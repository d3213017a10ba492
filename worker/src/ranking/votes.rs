//! The items' scores for one list, as votes are added and taken back.

use foldhash::HashMap;

use super::training::{Label, Labels};

/// The cell of an item that the list leaves out. No votes lift it above 0.
pub const SEEN: i64 = i64::MIN / 2;

/// The number of cells that are compared at once, in a search for the highest.
const CHUNK: usize = 32;

/// The most items for which a list with few votes has a cell for each item.
const FEW_ITEMS: usize = 1 << 17;

/// The hash table of scores shrinks after a long list, but keeps room for at least twice so many.
const USUAL_HASHED: usize = 3_500;

/// An item's score, with the item.
pub type Leader = (i64, Label);

/// One thread's scores. Between two lists, every cell is 0.
#[derive(Default)]
pub struct Votes {
    /// For each label, twice the item's score. The lowest bit says that the item is in `voted`.
    cells: Vec<i64>,
    /// The first `voted_count` entries list the items that have had a vote, unless votes are dense.
    voted: Vec<Label>,
    voted_count: usize,
    /// The number of votes so far, however small.
    cast: usize,
    /// Whether `hashed` takes the place of `cells` and `voted`.
    is_hashed: bool,
    /// The scores of the items that have had a vote or are left out.
    hashed: HashMap<Label, i64>,
}

impl Votes {
    /// Starts a list that leaves out `seen`, among so many items. A large catalogue gets no cells,
    /// which would take megabytes in each thread, and miss the cache.
    pub fn start(&mut self, seen: &[Label], items: usize) {
        if items <= FEW_ITEMS {
            return self.start_for_many_votes(seen, items);
        }
        self.is_hashed = true;
        self.hashed.extend(seen.iter().map(|&label| (label, SEEN)));
    }

    /// Like [`Self::start`], for a list that gets votes for a good share of the items.
    pub fn start_for_many_votes(&mut self, seen: &[Label], items: usize) {
        self.is_hashed = false;
        if self.cells.len() != items {
            (self.cells, self.voted) = (vec![0; items], vec![0; items + 1]);
        }
        seen.iter().for_each(|&label| self.cells[label as usize] = SEEN);
    }

    /// Ends the list that was started with `seen`.
    pub fn finish(&mut self, seen: &[Label]) {
        let voted = &self.voted[..self.voted_count];
        match self.is_dense() {
            _ if self.is_hashed => {
                // A case's next list is usually about as long.
                let room = self.hashed.len().max(USUAL_HASHED);
                self.hashed.clear();
                self.hashed.shrink_to(2 * room);
            }
            true => self.cells.fill(0),
            false => voted.iter().chain(seen).for_each(|&at| self.cells[at as usize] = 0),
        }
        (self.voted_count, self.cast) = (0, 0);
    }

    /// Whether no vote was cast since the start.
    pub fn is_empty(&self) -> bool {
        self.cast == 0
    }

    /// Whether votes are so many that going through all cells is cheaper than listing the items.
    #[inline(always)]
    fn is_dense(&self) -> bool {
        !self.is_hashed && self.cast > self.cells.len() / 2
    }

    /// Adds votes. A negative vote takes an earlier one back.
    #[inline(always)]
    pub fn add(&mut self, votes: impl ExactSizeIterator<Item = (Label, i64)>) {
        self.cast += votes.len();
        if self.is_hashed {
            return votes.for_each(|(label, vote)| *self.hashed.entry(label).or_insert(0) += vote);
        } else if self.is_dense() {
            let cells = &mut self.cells[..];
            return votes.for_each(|(label, vote)| cells[label as usize] += 2 * vote);
        }
        let (cells, voted, mut count) =
            (&mut self.cells[..], &mut self.voted[..], self.voted_count);
        for (label, vote) in votes {
            let cell = cells[label as usize];
            (cells[label as usize], voted[count]) = ((cell + 2 * vote) | 1, label);
            count += usize::from(cell == 0);
        }
        self.voted_count = count;
    }

    /// Adds the same vote for each of some items.
    #[inline(always)]
    pub fn add_to_each(&mut self, labels: Labels, vote: i64) {
        if self.is_dense() {
            let cells = &mut self.cells[..];
            labels.for_each(|label| cells[label] += 2 * vote);
        } else {
            self.add(labels.iter().map(|label| (label, vote)));
        }
    }

    /// An item's score. It is negative for an item that the list leaves out.
    #[inline(always)]
    pub fn score(&self, label: Label) -> i64 {
        match self.is_hashed {
            true => self.hashed.get(&label).copied().unwrap_or(0),
            false => self.cells[label as usize] >> 1,
        }
    }

    /// Whether at least `top` items have more than `score`, which isn't negative.
    #[inline(always)]
    pub fn outscore(&self, top: usize, score: i64) -> bool {
        if self.is_hashed {
            return self.hashed.values().filter(|&&other| other > score).nth(top - 1).is_some();
        } else if !self.is_dense() {
            let voted = self.voted[..self.voted_count].iter();
            return voted.filter(|&&label| self.score(label) > score).nth(top - 1).is_some();
        }
        let mut above = 0;
        self.cells.chunks(8 * CHUNK).any(|cells| {
            above += cells.iter().filter(|&&cell| cell > 2 * score + 1).count();
            above >= top
        })
    }

    /// Finds the `top` highest scores above 0, and any that tie with the lowest of them. Gives up
    /// and returns `false` once `top` items have more than `to_beat`.
    #[inline(always)]
    pub fn leaders(&self, top: usize, to_beat: i64, leaders: &mut Vec<Leader>) -> bool {
        self.race(Race::new(leaders, top, to_beat, 0))
    }

    /// Finds the `top` highest scores above 0, and any that tie with the lowest of them. The lowest
    /// `spare_bits` of a score don't break a tie.
    #[inline(always)]
    pub fn highest(&self, top: usize, spare_bits: u32, leaders: &mut Vec<Leader>) {
        self.race(Race::new(leaders, top, i64::MAX, spare_bits));
    }

    /// Offers every score to `race`, unless it ends early. Returns whether it went on to the end.
    #[inline(always)]
    fn race(&self, mut race: Race) -> bool {
        if self.is_hashed {
            if !self.hashed.iter().all(|(&label, &score)| race.offer(score, label)) {
                return false;
            }
        } else if self.is_dense() {
            for (chunk, first) in self.cells.chunks(CHUNK).zip((0..).step_by(CHUNK)) {
                let least = 2 * race.least;
                if chunk.iter().fold(false, |any, &cell| any | (cell >= least))
                    && !chunk.iter().zip(first..).all(|(cell, label)| race.offer(cell >> 1, label))
                {
                    return false;
                }
            }
        } else if !self.voted[..self.voted_count].iter().all(|&at| race.offer(self.score(at), at)) {
            return false;
        }
        race.trim();
        true
    }
}

/// What [`Votes::highest`] finds, among scores that are kept elsewhere.
#[inline(always)]
pub fn highest_of(
    scores: impl Iterator<Item = Leader>,
    top: usize,
    spare_bits: u32,
    leaders: &mut Vec<Leader>,
) {
    let mut race = Race::new(leaders, top, i64::MAX, spare_bits);
    scores.for_each(|(score, label)| _ = race.offer(score, label));
    race.trim();
}

/// The highest scores so far.
struct Race<'a> {
    leaders: &'a mut Vec<Leader>,
    top: usize,
    /// No lower score can be among the highest.
    least: i64,
    /// The number of leaders at which they are trimmed.
    limit: usize,
    to_beat: i64,
    /// The number of scores above `to_beat`.
    ahead: usize,
    /// The number of a score's lowest bits that don't break a tie.
    spare_bits: u32,
}

impl<'a> Race<'a> {
    #[inline(always)]
    fn new(leaders: &'a mut Vec<Leader>, top: usize, to_beat: i64, spare_bits: u32) -> Self {
        leaders.clear();
        Self { leaders, top, least: 1, limit: 2 * top, to_beat, ahead: 0, spare_bits }
    }

    /// Returns whether the race goes on.
    #[inline(always)]
    fn offer(&mut self, score: i64, label: Label) -> bool {
        if score >= self.least {
            self.leaders.push((score, label));
            self.ahead += usize::from(score > self.to_beat);
            if self.leaders.len() >= self.limit {
                self.trim();
            }
        }
        self.ahead < self.top
    }

    fn trim(&mut self) {
        if let Some(last) = self.leaders.len().checked_sub(self.top) {
            let least = self.leaders.select_nth_unstable_by_key(last, |leader| leader.0).1.0;
            self.least = least >> self.spare_bits << self.spare_bits;
            self.leaders.retain(|leader| leader.0 >= self.least);
            self.limit = 2 * self.leaders.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_catalogue_gives_the_same_leaders_as_a_small_one() {
        let (mut random, mut votes) = (fastrand::Rng::with_seed(1), Votes::default());
        for count in [0, 3, 40, 500] {
            let cast = Vec::from_iter((0..count).map(|_| (random.u32(..100), random.i64(0..4))));
            let (seen, taken_back) = ([3, 50], &cast[..count / 3]);
            let [small, large] = [100, FEW_ITEMS + 1].map(|items| {
                votes.start(&seen, items);
                votes.add(cast.iter().copied());
                votes.add(taken_back.iter().map(|&(label, vote)| (label, -vote)));
                let mut leaders = Vec::new();
                votes.highest(5, 0, &mut leaders);
                leaders.sort_unstable();
                let scores = Vec::from_iter((0..100).map(|label| votes.score(label).max(-1)));
                let outscored = Vec::from_iter((0..20).map(|score| votes.outscore(5, score)));
                votes.finish(&seen);
                (leaders, scores, outscored)
            });
            assert_eq!(small, large);
        }
    }
}
