//! Makes the lists of a task's targets.

use raisweep_common::{
    Category, FinishedBlock, Listing, Monitor, Ranker, Recommendation, Result, Task, TaskResult,
    Trial, Weight,
};

use super::ballots::{Ballot, Voting, item_ballots};
use super::count::{Counter, Scored};
use super::offer::Offer;
use super::target::ListTarget;
use crate::models::by_interest;
use crate::ranking::buffers::Buffers;
use crate::ranking::training::TrainingSet;

/// What the lists of one trial share.
pub struct Lister<'a> {
    trial: &'a Trial,
    set: TrainingSet,
    voting: Voting,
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
    pub fn run(&self, task: &Task, buffers: &mut Buffers, monitor: &Monitor) -> Result<TaskResult> {
        let (Self { trial, set, .. }, backend) = (self, buffers.backend);
        let targets = task.targets.iter().map(|&user| ListTarget::new(trial, &set.histories, user));
        let targets = targets.collect::<Result<Vec<_>>>()?;
        let Buffers { votes, sieve, users, items, .. } = buffers;
        let counter = &mut Counter { votes, sieve, backend, items: set.histories.items() };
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
                        lists[at] = ballots.and_then(|all| self.lists(&targets[at], &all, counter));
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
                    *lists = self.lists(target, &ballots, counter);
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
        counter: &mut Counter,
    ) -> Result<Vec<Recommendation>> {
        let (histories, top) = (&self.set.histories, self.listing.top.get() as usize);
        let is_narrowed = matches!(self.offer, Offer::Narrowed { .. });
        let wanted = if is_narrowed { histories.items().max(top) } else { top };
        let mut scored = counter.best(ballots, &target.left_out, wanted);
        let item = |one: &Scored| histories.ids[one.label as usize];
        scored.retain(|one| self.trial.side_data.is_on_offer(item(one)));
        if self.listing.per_category && target.is_known {
            let interests = by_interest(self.trial, target.user, &scored, item)?;
            if !interests.is_empty() {
                let list = |(interest, scored)| self.list(target, Some(interest), scored);
                return Ok(interests.into_iter().flat_map(list).collect());
            }
        }
        Ok(self.list(target, None, scored))
    }

    /// Lists the best of `scored`, ties by popularity, and then the most popular of the other items.
    fn list(
        &self,
        target: &ListTarget,
        category: Option<Category>,
        mut scored: Vec<Scored>,
    ) -> Vec<Recommendation> {
        let top = self.listing.top.get() as usize;
        let popularity = self.set.only_popularity();
        let order = |a: &Scored, b: &Scored| {
            let by_popularity = || popularity.standing(a.label).cmp(&popularity.standing(b.label));
            b.score.cmp(&a.score).then_with(by_popularity)
        };
        if scored.len() > top {
            scored.select_nth_unstable_by(top, order);
            scored.truncate(top);
        }
        scored.sort_unstable_by(order);
        if scored.len() < top {
            let mut taken = Vec::with_capacity(scored.len() + target.left_out.len());
            taken.extend(scored.iter().map(|one| one.label).chain(target.left_out.iter().copied()));
            taken.sort_unstable();
            let popular = self.offer.most_popular(&self.set, category, top + target.left_out.len());
            let others =
                popular.iter().copied().filter(|label| taken.binary_search(label).is_err());
            let filling = others.take(top - scored.len());
            scored.reserve_exact(top - scored.len());
            scored.extend(filling.map(|label| Scored { label, score: 0, votes: 0 }));
        }
        let listed = |Scored { label, score, votes }| Recommendation {
            user: target.user,
            category,
            item: self.set.histories.ids[label as usize],
            value: Weight::as_similarity(score),
            neighbours: votes,
        };
        scored.into_iter().map(listed).collect()
    }
}
