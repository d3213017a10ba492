//! The paper's social recommender: influencers take the place of neighbours (Eq. 5 to 8).

pub mod influencers;

use std::collections::BTreeMap;

use raisweep_common::{Case, Evidence, Monitor, Result, Run, Tally, Trial};

use self::influencers::{Influencer, influencers, influencers_for, interests};
use super::mean_centred;
use super::model::Model;
use crate::kernels::Kernels;
use crate::lists::neighbour_set::{NeighbourSet, similarity_to};
use crate::neighbourhood::Neighbourhood;
use crate::shard::Shard;
use crate::sparse::Sparse;
use crate::weighted_neighbour::WeightedNeighbour;

/// Predicts from a user's influencers, who are few enough to compare one by one.
pub struct Social;

impl Model for Social {
    fn weigh(
        &self,
        kernels: &mut Kernels,
        shard: &Shard,
        cases: &mut [Neighbourhood],
        monitor: &Monitor,
    ) -> Result<()> {
        cases.iter_mut().try_for_each(|case| {
            monitor.check().and_then(|()| weigh_influencers(&mut kernels.sparse, shard, case))
        })
    }

    fn predict(&self, trial: &Trial, _: usize, case: Case, evidence: Evidence) -> Vec<Vec<Run>> {
        let Evidence { item_depth, influencer_depth, changes, .. } = evidence;
        let steps = mean_centred::running_totals(&changes);
        vec![mean_centred::runs(trial, case, &steps, item_depth, Some(influencer_depth))]
    }

    fn neighbour_sets(
        &self,
        kernels: &mut Kernels,
        shard: &Shard,
        cases: &[Case],
        _: &mut Vec<Vec<WeightedNeighbour>>,
        monitor: &Monitor,
    ) -> Result<Vec<NeighbourSet>> {
        let one = |&case| {
            monitor.check().and_then(|()| all_influencers(&mut kernels.sparse, shard, case))
        };
        cases.iter().map(one).collect()
    }
}

/// Weighs a target against each influencer who rated the hidden item.
fn weigh_influencers(sparse: &mut Sparse, shard: &Shard, target: &mut Neighbourhood) -> Result<()> {
    let Case { user, item, .. } = target.case;
    let influencers = influencers_for(shard.trial, user, item, shard.grid)?;
    target.note_depth(shard.raters.depth(item));
    target.evidence.influencer_depth = influencers.iter().fold(0, |end, one| end.max(one.span.end));
    let mut marked = sparse.mark(shard, target.case);
    for Influencer { tie, mut span } in influencers {
        let rater = shard
            .candidate(tie.user)
            .and_then(|one| shard.raters.seek(&mut shard.raters.column(item), one));
        let (Some(rater), Some(totals)) = (rater, &mut target.totals) else { continue };
        span.end = span.end.min(rater.depth);
        marked.compare(rater.candidate, span, |pair| {
            if pair.weight.0 != 0 {
                let weight = i64::from(pair.weight.0) * i64::from(tie.count);
                totals.add(pair.span, Tally::of(weight, pair.theirs.deviation(rater.level)));
            }
        });
    }
    target.shrink_totals();
    Ok(())
}

/// For lists: a user's influencers, or with categories, the influencers in each of the user's
/// interests.
fn all_influencers(sparse: &mut Sparse, shard: &Shard, case: Case) -> Result<NeighbourSet> {
    let (trial, user, mut marked) = (shard.trial, case.user, sparse.mark(shard, case));
    let by_category = trial.side_data.categories.is_some();
    let topics = match by_category {
        true => interests(trial, user)?.into_iter().map(Some).collect(),
        false => vec![None],
    };
    let (mut neighbours, mut categories) = (Vec::new(), BTreeMap::new());
    for topic in topics {
        for Influencer { tie, .. } in influencers(trial, user, topic, shard.grid)? {
            let chosen_in = categories.entry(tie.user).or_insert_with(|| {
                let similar = similarity_to(&mut marked, tie.user);
                neighbours.push(WeightedNeighbour { count: tie.count, ..similar });
                Vec::new()
            });
            chosen_in.extend(topic);
        }
    }
    let categories = by_category.then_some(categories);
    Ok(NeighbourSet { user, cut: case.cuts[0], neighbours, categories })
}
