//! Makes the lists of a task's targets.

use std::ops::Range;

use raisweep_common::{
    Category, Listing, Ranker, Recommendation, Result, Task, TaskResult, Trial, Weight,
};

use super::ballots::{Ballot, UserVoting, Voting, item_ballots};
use super::count::{Counter, Scored};
use super::offer::Offer;
use super::target::ListTarget;
use crate::lists::{UserLists, by_task};
use crate::models::by_interest;
use crate::ranking::buffers::Buffers;
use crate::ranking::training::TrainingSet;
use crate::ranking::users::{Query, UserIndex};
use crate::shard_cache::ShardCache;
use crate::team::Team;

/// The most targets in one thread's share of a round.
const LARGEST_SHARE: usize = 2048;

/// What the lists of one trial share.
pub struct Lister<'a> {
    trial: &'a Trial,
    set: TrainingSet<'a>,
    voting: Voting,
    listing: Listing,
    offer: Offer,
    shards: ShardCache<'a, UserIndex>,
}

impl<'a> Lister<'a> {
    /// Prepares the training rows and the model, in parallel.
    pub fn new(
        trial: &'a Trial,
        ranker: Ranker,
        listing: Listing,
        shards: ShardCache<'a, UserIndex>,
    ) -> Result<Self> {
        let (set, keeps_ballots) =
            (TrainingSet::new(trial, shards.count())?, listing.is_for_many && shards.is_whole());
        let (voting, offer) = rayon::join(
            || Voting::new(trial, &set, ranker, keeps_ballots),
            || Offer::new(trial, &set, listing.per_category),
        );
        Ok(Self { trial, voting: voting?, set, listing, offer, shards })
    }

    /// Makes the lists of each of `tasks`.
    pub fn run(&self, tasks: &[Task], team: &Team) -> Result<Vec<TaskResult>> {
        let Self { trial, set, .. } = self;
        let mut users = Task::all_targets(tasks);
        let shares = team.map(team.shares(&mut users, LARGEST_SHARE), |_, users| {
            let target = |&user| ListTarget::new(trial, &set.histories, user);
            users.iter().map(target).collect::<Result<Vec<_>>>()
        })?;
        let lists = match &self.voting {
            Voting::UserKnn(voting) if self.listing.is_for_many => {
                self.lists_by_index(voting, &shares, team)?
            }
            _ => team.map(&shares, |buffers, targets| {
                let one = |target| {
                    team.monitor
                        .check()
                        .and_then(|()| self.lists_alone(target, &mut buffers.ranking))
                };
                targets.iter().map(one).collect()
            })?,
        };
        Ok(by_task(trial, tasks, lists.into_iter().flatten()))
    }

    /// The lists of `user-knn` for each share's targets, whose neighbours are found shard by shard.
    fn lists_by_index(
        &self,
        voting: &UserVoting,
        shares: &[Vec<ListTarget>],
        team: &Team,
    ) -> Result<Vec<UserLists>> {
        let Self { trial, set, .. } = self;
        let mut shares = Vec::from_iter(shares.iter().map(|targets| {
            let queries =
                targets.iter().map(|of| Query::for_list(of.user, &of.query, of.unlabelled));
            (targets, Vec::from_iter(queries))
        }));
        let index = |users: Range<u32>| Ok(UserIndex::new(trial, set, 0, &users, voting.k));
        let mut all = Vec::new();
        self.shards.each(index, |index, is_last| {
            all = team.map(&mut shares, |buffers, (targets, queries)| {
                let Buffers { backend, votes, sieve, users, .. } = &mut buffers.ranking;
                let (backend, items) = (*backend, set.histories.items());
                let counter = &mut Counter { votes, sieve, backend, items };
                let mut lists = Vec::from_iter(targets.iter().map(|_| Ok(Vec::new())));
                index.search(queries, is_last, (users, backend), team.monitor, |at, voters| {
                    let ballots = voting.ballots((trial, set), &voting.best(voters));
                    lists[at] = ballots.and_then(|all| self.lists(&targets[at], &all, counter));
                })?;
                lists.into_iter().collect()
            })?;
            Ok(())
        })?;
        Ok(all)
    }

    /// The lists of a target whose voters are found without an index of users.
    fn lists_alone(
        &self,
        target: &ListTarget,
        buffers: &mut Buffers,
    ) -> Result<Vec<Recommendation>> {
        let (Self { trial, set, .. }, backend) = (self, buffers.backend);
        let Buffers { votes, sieve, items, .. } = buffers;
        let ballots = match &self.voting {
            Voting::UserKnn(voting) => {
                voting.ballots((trial, set), &voting.scan(trial, set, target))?
            }
            Voting::ItemKnn(of) => item_ballots(of, set, target, items, backend),
            Voting::Popular => Vec::new(),
        };
        let counter = &mut Counter { votes, sieve, backend, items: set.histories.items() };
        self.lists(target, &ballots, counter)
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
