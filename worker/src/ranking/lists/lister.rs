//! Counts each target's votes, and makes their lists.

use std::cmp::Reverse;

use raisweep_common::{
    Category, FinishedBlock, Listing, Monitor, Ranker, Recommendation, Result, Task, TaskResult,
    Trial, Weight,
};

use super::ballots::{Ballot, Voting, item_ballots};
use super::offer::Offer;
use super::target::ListTarget;
use crate::models::by_interest;
use crate::ranking::buffers::Buffers;
use crate::ranking::training::TrainingSet;
use crate::ranking::votes::{Leader, Votes};
use crate::simd::{Backend, loading_ahead, prefetch};

/// The most ballots for which an item's score and its number of votes fit one sum.
const MOST_PACKED_BALLOTS: usize = (1 << 15) - 1;

/// What the lists of one trial share.
pub struct Lister<'a> {
    pub(super) trial: &'a Trial,
    pub(super) set: TrainingSet,
    pub(super) voting: Voting,
    listing: Listing,
    offer: Offer,
}

impl<'a> Lister<'a> {
    /// Prepares the training rows and the model, in parallel.
    pub fn new(trial: &'a Trial, ranker: Ranker, listing: Listing) -> Result<Self> {
        let set = TrainingSet::new(trial)?;
        let (voting, offer) = rayon::join(
            || Voting::new(trial, &set, ranker, listing),
            || Offer::new(trial, &set, listing.per_category),
        );
        Ok(Self { trial, voting: voting?, set, listing, offer })
    }

    /// Makes the lists of a task's targets.
    pub(crate) fn run(
        &self,
        task: &Task,
        buffers: &mut Buffers,
        monitor: &Monitor,
    ) -> Result<TaskResult> {
        let (Self { trial, set, .. }, backend) = (self, buffers.backend);
        let targets = task.targets.iter().map(|&user| ListTarget::new(trial, &set.histories, user));
        let targets = targets.collect::<Result<Vec<_>>>()?;
        let Buffers { votes, users, items, .. } = buffers;
        let mut lists = Vec::from_iter(targets.iter().map(|_| Ok(Vec::new())));
        match &self.voting {
            Voting::UserKnn(voting) => {
                voting.search(
                    (trial, set),
                    &targets,
                    users,
                    backend,
                    monitor,
                    |at, neighbours| {
                        let ballots = voting.ballots((trial, set), &neighbours);
                        lists[at] =
                            ballots.and_then(|all| self.lists(&targets[at], &all, votes, backend));
                    },
                )?;
            }
            voting => {
                for (lists, target) in lists.iter_mut().zip(&targets) {
                    monitor.check()?;
                    let ballots = match voting {
                        Voting::ItemKnn(of) => item_ballots(of, set, target, items, backend),
                        _ => Vec::new(),
                    };
                    *lists = self.lists(target, &ballots, votes, backend);
                }
            }
        }
        let recommendations = lists.into_iter().collect::<Result<Vec<_>>>()?.concat();
        Ok(TaskResult::Finished(FinishedBlock { recommendations, ..FinishedBlock::empty(trial) }))
    }

    /// One target's list, or their list for each interest.
    fn lists(
        &self,
        target: &ListTarget,
        ballots: &[Ballot],
        votes: &mut Votes,
        backend: Backend,
    ) -> Result<Vec<Recommendation>> {
        let (histories, top) = (&self.set.histories, self.listing.top.get() as usize);
        // The lowest bits of an item's sum count its votes.
        let is_packed = ballots.len() <= MOST_PACKED_BALLOTS;
        let count_bits = if is_packed { usize::BITS - ballots.len().leading_zeros() } else { 0 };
        let is_narrowed = self.listing.per_category || !self.offer.has_every_item();
        let (wanted, mut leaders) = (if is_narrowed { histories.items() } else { top }, Vec::new());
        votes.start(&target.left_out, histories.items());
        backend.enable(
            #[inline(always)]
            || {
                cast(ballots, votes, |vote| {
                    (vote << count_bits) + i64::from(vote > 0 && is_packed)
                });
                votes.highest(wanted, count_bits, &mut leaders);
            },
        );
        leaders.retain(|leader| self.offer.has(leader.1));

        let (mut lists, mut interests) = (Vec::with_capacity(top), Ok(Vec::new()));
        if self.listing.per_category && target.is_known {
            let item = |leader: &Leader| histories.ids[leader.1 as usize];
            interests = by_interest(self.trial, target.user, &leaders, item);
        }
        let mut add = |category, leaders| {
            self.add_list(target, category, leaders, votes, count_bits, &mut lists)
        };
        match &mut interests {
            Ok(all) if !all.is_empty() => all.iter_mut().for_each(|(one, of)| add(Some(*one), of)),
            _ => add(None, &mut leaders),
        }
        votes.finish(&target.left_out);
        if !is_packed {
            self.count_votes(ballots, votes, &mut lists);
        }
        interests.map(|_| lists)
    }

    /// Lists the best leaders, ties by popularity, and then the most popular items without a vote.
    fn add_list(
        &self,
        target: &ListTarget,
        category: Option<Category>,
        leaders: &mut [Leader],
        votes: &Votes,
        count_bits: u32,
        lists: &mut Vec<Recommendation>,
    ) {
        let top = self.listing.top.get() as usize;
        let order = |&(sum, label): &Leader| (Reverse(sum >> count_bits), self.offer.place(label));
        let best = top.min(leaders.len());
        if best < leaders.len() {
            leaders.select_nth_unstable_by_key(best, order);
        }
        leaders[..best].sort_unstable_by_key(order);
        let unvoted = self.offer.items(category).filter(|&label| votes.score(label) == 0);
        let listed = leaders[..best].iter().copied().chain(unvoted.map(|label| (0, label)));
        lists.extend(listed.take(top).map(|(sum, label)| Recommendation {
            user: target.user,
            category,
            item: self.set.histories.ids[label as usize],
            value: Weight::as_similarity(sum >> count_bits),
            neighbours: (sum & ((1 << count_bits) - 1)) as u32,
        }));
    }

    /// Sets each listed item's number of votes, in a round of its own.
    fn count_votes(&self, ballots: &[Ballot], votes: &mut Votes, lists: &mut [Recommendation]) {
        let histories = &self.set.histories;
        votes.start(&[], histories.items());
        cast(ballots, votes, |vote| (vote > 0).into());
        for listed in lists {
            listed.neighbours = histories.label(listed.item).map_or(0, |at| votes.score(at)) as u32;
        }
        votes.finish(&[]);
    }
}

/// Adds the `value` of each of the ballots' votes.
#[inline(always)]
fn cast(ballots: &[Ballot], votes: &mut Votes, value: impl Fn(i64) -> i64) {
    for ballot in loading_ahead(ballots, 8, |ballot| prefetch(&ballot.entries)) {
        votes.add(ballot.votes().map(|(label, vote)| (label, value(vote))));
    }
}
