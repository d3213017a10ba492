//! All that the cases of one trial share, whatever their shard or band.

use raisweep_common::store::UserId;
use raisweep_common::{AppliesTo, Goal, Grid, Ranker, Result, Span, Timestamp, Trial};
use rayon::prelude::*;

use super::cuts::Cuts;
use super::fading::Fading;
use super::histories::Histories;
use super::holders::Holders;
use super::labels::Label;
use super::popularity::{Popularity, Source};
use crate::parallel::{Jagged, try_map};

/// Each setting lists this many popular items beyond the length of a list. For a user who has
/// nearly all of them, more are found when needed.
const SPARE_POPULAR: usize = 1024;

/// [`Pruned::popular_bits`] pay if the users have at least so many items on average.
const LONG_HISTORIES: usize = 40;

/// A window's training rows in every setting of a trial.
pub struct TrainingSet<'a> {
    pub histories: Histories<'a>,
    /// For each user, the times of their items. Empty without half-lives.
    pub times: Vec<&'a [Timestamp]>,
    /// The rows under each of the trial's grids.
    pub grids: Vec<Pruned>,
    /// The trial's half-lives.
    pub fadings: Vec<Fading>,
    /// For each label, a number of items that are more popular in every setting.
    pub fewest_ahead: Vec<u16>,
}

/// The training rows in every setting of one grid.
pub struct Pruned {
    pub cuts: Cuts,
    pub holders: Holders,
    /// The [stages](Cuts::stages), each with its most popular items.
    stages: Vec<(Span, Vec<Label>)>,
    /// For each of [`Cuts::all`], a bit for each of the first 256 labels that the cut has. Empty
    /// unless users vote in a test, and their histories are long.
    pub popular_bits: Vec<[u64; 4]>,
}

impl<'a> TrainingSet<'a> {
    /// Builds the set for a trial that runs in so many `shards`, in parallel.
    pub fn new(trial: &'a Trial, shards: usize) -> Result<Self> {
        let histories = Histories::new(trial, shards)?;
        let times_of = |user| Ok(trial.split(user)?.unwrap_or_default().training.times);
        let times = match trial.plan.half_lives {
            Some(_) => try_map(trial.store.par_users(), times_of)?,
            None => Vec::new(),
        };
        let top =
            if let Goal::Recommend(listing) = trial.goal { listing.top } else { trial.plan.top };
        let leading = top.get() as usize + SPARE_POPULAR;
        let prune = |grid| Pruned::new(trial, &histories, grid, leading);
        let (grids, fadings) = rayon::join(
            || Vec::from_iter(trial.grids()).into_par_iter().map(prune).collect::<Result<Vec<_>>>(),
            || Fading::all(trial, &histories, &times, leading),
        );
        let (grids, fadings) = (grids?, fadings?);
        let mut fewest_ahead = vec![leading.min(u16::MAX.into()) as u16; histories.items()];
        let stages = grids.iter().flat_map(|grid| &grid.stages).map(|stage| &stage.1);
        for leading in stages.chain(fadings.iter().map(|fading| &fading.leading)) {
            for (place, &label) in (0..u16::MAX).zip(leading) {
                fewest_ahead[label as usize] = fewest_ahead[label as usize].min(place);
            }
        }
        Ok(Self { histories, times, grids, fadings, fewest_ahead })
    }

    /// In a set with one setting: the items' popularity, faded by any half-life.
    pub fn only_popularity(&self) -> Popularity<'_> {
        let histories = &self.histories;
        match self.fadings.first() {
            Some(fading) => fading.popularity(histories),
            None => {
                let (source, leading) =
                    (Source::Counts(&histories.popularity), &self.grids[0].stages[0].1);
                Popularity { histories, source, leading }
            }
        }
    }
}

impl Pruned {
    fn new(trial: &Trial, histories: &Histories, grid: &Grid, leading: usize) -> Result<Self> {
        let cuts = Cuts::new(trial, grid, trial.plan.applies_to != AppliesTo::Query)?;
        let with_users = matches!(trial.plan.ranker(), Some(Ranker::ItemKnn(_)));
        let holders = Holders::new(histories, &cuts, with_users);
        let with_leading = |span: Span| {
            let popularity = Popularity::new(histories, Source::Setting(&holders, span.start));
            (span, popularity.most_popular(leading))
        };
        let stages = cuts.stages().into_par_iter().map(with_leading).collect();
        let needs_bits = trial.plan.ranker().and_then(Ranker::user_neighbours).is_some()
            && !matches!(trial.goal, Goal::Recommend(_))
            && histories.pairs() >= LONG_HISTORIES * histories.users() as usize;
        let popular_bits = if needs_bits { popular_bits(histories, &cuts) } else { Vec::new() };
        Ok(Self { cuts, holders, stages, popular_bits })
    }

    /// The part of `span` in each stage that it meets, with the stage's popularity.
    pub fn stages<'a>(
        &'a self,
        histories: &'a Histories,
        span: Span,
    ) -> impl Iterator<Item = (Span, Popularity<'a>)> {
        let first = self.stages.partition_point(|stage| stage.0.end <= span.start);
        self.stages[first..].iter().map_while(move |(stage, leading)| {
            let source = Source::Setting(&self.holders, stage.start);
            Some((stage.overlap(span)?, Popularity { histories, source, leading }))
        })
    }
}

fn popular_bits(histories: &Histories, cuts: &Cuts) -> Vec<[u64; 4]> {
    let fill = |user: usize, of_cuts: &mut [[u64; 4]]| {
        let user = UserId(user as u32);
        // The fifth word takes all later labels, which spares a branch.
        let mut bits = [0u64; 5];
        for (of_cut, (places, _)) in of_cuts.iter_mut().zip(cuts.layers(user)) {
            for label in histories.of(user).at(places).iter() {
                bits[(label as usize / 64).min(4)] |= 1 << (label % 64);
            }
            of_cut.copy_from_slice(&bits[..4]);
        }
    };
    let count = |user: usize| cuts.of(UserId(user as u32)).len();
    Jagged::with_lengths(histories.users() as usize, count, fill).into_values()
}
