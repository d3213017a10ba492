//! Casts the votes of a case's own items, in the settings in which its list may have a hit.

use raisweep_common::{Result, Span, Trial, Weight};

use super::lists::NeighbourLists;
use super::search::Search;
use super::table::ItemNeighbours;
use crate::ranking::judge::Judge;
use crate::ranking::training::{Label, UserCut, faded, fades};
use crate::ranking::votes::Votes;
use crate::simd::prefetch;

/// Marking the users of a case's relevant items pays if they are at most so many.
const MOST_MARKS: u64 = 20_000;

/// Stands for a score that is above 0, but wasn't worked out.
const UNKNOWN: i64 = i64::MAX;

/// A stage, those of its settings in which a case has one query, and the query's length.
type Step = (usize, Span, usize);

/// One thread's buffers. Between two cases, nothing is marked.
#[derive(Default)]
pub struct ItemBuffers {
    pub(super) search: Search,
    pub(super) lists: NeighbourLists,
    /// For each label, whether the item is relevant.
    is_relevant: Vec<bool>,
    /// For each user, whether they have a relevant item.
    has_relevant: Vec<bool>,
}

impl ItemNeighbours {
    /// Judges one case in the settings of the band.
    pub fn cast_votes(
        &self,
        trial: &Trial,
        judge: &mut Judge,
        buffers: &mut ItemBuffers,
    ) -> Result<()> {
        let (band, case) = (self.sets.band, judge.case);
        let mut queries = case.queries(trial, trial.series[band.series].grid())?;
        // An age limit may leave nothing of a query, whose list then has only popular items.
        let emptied = Span { start: queries.first().map_or(0, |cut| cut.span.end), ..band.span };
        queries.insert(0, UserCut { length: 0, span: emptied });
        let mut steps = Vec::new();
        for (stage, span) in self.sets.stages.iter().map(|stage| stage.span).enumerate() {
            let step = |cut: &UserCut| Some((stage, span.overlap(cut.span)?, cut.length as usize));
            steps.extend(queries.iter().rev().filter_map(step));
        }
        let bounds = self.relevant_scores(judge, &steps, buffers);
        for (&(stage, span, length), bound) in steps.iter().zip(bounds) {
            if bound == 0 && !case.may_hit_by_popularity {
                continue;
            }
            let (query, mut vote) = (&case.history[..length], self.voter(judge, stage, buffers));
            judge.start_list();
            if bound == UNKNOWN {
                vote(judge.votes, query, None);
                judge.judge_cuts(band.series, span);
            } else if judge
                .vote_while_hit_is_possible(query, bound, |votes, some| vote(votes, some, None))
            {
                judge.judge_cuts(band.series, span);
            }
            let has_fades = band.is_first() && span.start == 0;
            for (place, fading) in judge.set.fadings.iter().enumerate().filter(|_| has_fades) {
                let times = case.split.training.times;
                judge.start_list();
                for (places, fade) in fades(times, times[0], fading.half_life) {
                    vote(judge.votes, &query[places], Some(fade));
                }
                judge.judge_fading(place);
            }
        }
        Ok(())
    }

    /// Returns a function that adds some items' votes in a stage, with any fade.
    fn voter<'a>(
        &'a self,
        &Judge { set, backend, .. }: &Judge<'a>,
        stage: usize,
        ItemBuffers { search, lists, .. }: &'a mut ItemBuffers,
    ) -> impl FnMut(&mut Votes, &[Label], Option<u32>) + use<'a> {
        move |votes, items, fade| {
            for (at, &item) in items.iter().enumerate() {
                if let Some(next) = items.get(at + 2).and_then(|&next| self.kept(next)) {
                    prefetch(next.at(stage).0);
                    prefetch(next.at(stage).1);
                }
                let lists = self.kept(item).unwrap_or_else(|| {
                    search.find((set, &self.sets), item, stage..stage + 1, backend, lists);
                    lists
                });
                let (labels, weights) = lists.at(stage);
                let all = labels.iter().copied().zip(weights);
                match fade {
                    None => votes.add(all.map(|(label, weight)| (label, weight.0.into()))),
                    Some(fade) => {
                        votes.add(all.map(|(label, &weight)| (label, faded(weight, fade))))
                    }
                }
            }
        }
    }

    /// For each of `steps`, the score of the case's one relevant item. With several relevant items,
    /// 0 if none gets a vote, and otherwise [`UNKNOWN`].
    fn relevant_scores(
        &self,
        judge: &Judge,
        steps: &[Step],
        buffers: &mut ItemBuffers,
    ) -> Vec<i64> {
        let ItemBuffers { search, lists, is_relevant, has_relevant } = buffers;
        let (set, case, first) = (judge.set, judge.case, self.sets.band.span.start);
        let holders = |label| set.grids[self.sets.band.series].holders.of(label, first).0;
        let users =
            case.relevant.iter().map(|&at| u64::from(set.histories.popularity[at as usize]));
        let query = &case.history[..steps.iter().fold(0, |most, step| most.max(step.2))];
        // An item that shares no user with a relevant item has no vote for it.
        let marks_users =
            users.sum::<u64>() <= MOST_MARKS && query.iter().any(|&item| self.kept(item).is_none());
        is_relevant.resize(set.histories.items(), false);
        has_relevant.resize(set.histories.users() as usize, false);
        let mark = |is_relevant: &mut [bool], has_relevant: &mut [bool], value| {
            for &label in &case.relevant {
                is_relevant[label as usize] = value;
                if marks_users {
                    holders(label).iter().for_each(|user| has_relevant[user.0 as usize] = value);
                }
            }
        };
        mark(is_relevant, has_relevant, true);
        let mut scores = vec![0; steps.len()];
        for (place, &item) in query.iter().enumerate() {
            let kept = self.kept(item);
            let may_vote = match kept {
                Some(kept) => case.relevant.iter().any(|&label| kept.may_have(label)),
                None => {
                    !marks_users || holders(item).iter().any(|user| has_relevant[user.0 as usize])
                }
            };
            if !may_vote {
                continue;
            }
            let is_open = |&at: &usize| scores[at] != UNKNOWN && place < steps[at].2;
            let open = || (0..steps.len()).filter(is_open);
            let Some((mildest, harshest)) = open().next().zip(open().next_back()) else { continue };
            let lists = kept.unwrap_or_else(|| {
                let stages = steps[mildest].0..steps[harshest].0 + 1;
                search.find((set, &self.sets), item, stages, judge.backend, lists);
                lists
            });
            for (score, step) in scores.iter_mut().zip(steps).take(harshest + 1).skip(mildest) {
                let (labels, weights) = lists.at(step.0);
                if let [only] = case.relevant[..] {
                    *score += judge.backend.enable(
                        #[inline(always)]
                        || weight_of(only, labels, weights),
                    );
                } else if *score != UNKNOWN && labels.iter().any(|&at| is_relevant[at as usize]) {
                    *score = UNKNOWN;
                }
            }
        }
        mark(is_relevant, has_relevant, false);
        scores
    }
}

/// An item's weight among some neighbours, or 0 if it isn't one of them.
#[inline(always)]
fn weight_of(item: Label, labels: &[Label], weights: &[Weight]) -> i64 {
    let place = labels
        .iter()
        .zip(1u32..)
        .fold(0, |found, (&label, at)| found | if label == item { at } else { 0 });
    place.checked_sub(1).map_or(0, |place| weights[place as usize].0.into())
}
