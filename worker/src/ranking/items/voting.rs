//! Casts the votes of a case's own items, in the settings in which its list may have a hit.

use raisweep_common::{Result, Span, Trial, Weight};

use super::overlaps::{NeighbourLists, Overlaps};
use super::table::ItemNeighbours;
use crate::ranking::judge::Judge;
use crate::ranking::training::{Label, UserCut, faded, fades};
use crate::simd::prefetch;

/// Marking the users of a case's relevant items pays if they are at most so many.
const MOST_MARKS: u32 = 20_000;

/// One thread's buffers. Between two cases, nothing is marked.
#[derive(Default)]
pub struct ItemBuffers {
    overlaps: Overlaps,
    lists: NeighbourLists,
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
        for (stage, span) in self.sets.stages.iter().enumerate() {
            let step = |cut: &UserCut| Some((stage, span.overlap(cut.span)?, cut.length as usize));
            steps.extend(queries.iter().rev().filter_map(step));
        }
        let mut promising = u32::MAX;
        if !case.may_hit_by_popularity {
            promising = self.steps_with_relevant_vote(judge, &steps, buffers);
        }
        let steps = steps.iter().enumerate().filter(|(at, _)| promising >> at & 1 == 1);
        for (_, &(stage, span, length)) in steps {
            let query = &case.history[..length];
            judge.start_list(length * self.sets.k);
            self.vote(judge, query, stage, buffers, |weight| weight.0.into());
            judge.judge_cuts(band.series, span);
            let has_fades = band.is_first() && span.start == 0;
            for (place, fading) in judge.set.fadings.iter().enumerate().filter(|_| has_fades) {
                let times = case.split.training.times;
                judge.start_list(length * self.sets.k);
                for (places, fade) in fades(times, times[0], fading.half_life) {
                    self.vote(judge, &query[places], stage, buffers, |weight| faded(weight, fade));
                }
                judge.judge_fading(place);
            }
        }
        Ok(())
    }

    fn vote(
        &self,
        judge: &mut Judge,
        query: &[Label],
        stage: usize,
        ItemBuffers { overlaps, lists, .. }: &mut ItemBuffers,
        vote: impl Fn(Weight) -> i64,
    ) {
        for (at, &item) in query.iter().enumerate() {
            if let Some(next) = query.get(at + 2).and_then(|&next| self.kept(next)) {
                prefetch(next.at(stage).0);
                prefetch(next.at(stage).1);
            }
            let lists = self.kept(item).unwrap_or_else(|| {
                overlaps.find(
                    (judge.set, &self.sets),
                    item,
                    stage..stage + 1,
                    judge.backend,
                    lists,
                );
                lists
            });
            let (labels, weights) = lists.at(stage);
            judge
                .votes
                .add(labels.iter().zip(weights).map(|(&label, &weight)| (label, vote(weight))));
        }
    }

    /// A bit for each of `steps` in which a relevant item gets a vote. A step is a stage, some of its
    /// settings, and the length of the query there.
    fn steps_with_relevant_vote(
        &self,
        judge: &Judge,
        steps: &[(usize, Span, usize)],
        buffers: &mut ItemBuffers,
    ) -> u32 {
        let ItemBuffers { overlaps, lists, is_relevant, has_relevant } = buffers;
        let (set, case, first) = (judge.set, judge.case, self.sets.band.span.start);
        let holders = |label| set.grids[self.sets.band.series].holders.of(label, first).0;
        let users =
            case.relevant.iter().map(|&label| u64::from(set.histories.popularity[label as usize]));
        let query = &case.history[..steps.iter().fold(0, |most, step| most.max(step.2))];
        let marks_users = users.sum::<u64>() <= MOST_MARKS.into()
            && query.iter().any(|&item| self.kept(item).is_none());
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
        let mut found = 0;
        judge.backend.enable(
            #[inline(always)]
            || {
                for (place, &item) in query.iter().enumerate() {
                    let is_open = |at: &usize| found >> at & 1 == 0 && place < steps[*at].2;
                    let open = || (0..steps.len()).filter(is_open);
                    let Some((mildest, harshest)) = open().next().zip(open().next_back()) else {
                        break;
                    };
                    let lists = match self.kept(item) {
                        Some(kept) => kept,
                        None if marks_users
                            && !holders(item).iter().any(|user| has_relevant[user.0 as usize]) =>
                        {
                            continue;
                        }
                        None => {
                            let stages = steps[mildest].0..steps[harshest].0 + 1;
                            overlaps.find((set, &self.sets), item, stages, judge.backend, lists);
                            &*lists
                        }
                    };
                    for at in mildest..=harshest {
                        let labels = lists.at(steps[at].0).0;
                        let has_vote = found >> at & 1 == 0
                            && match case.relevant[..] {
                                [only] => {
                                    labels.iter().fold(false, |any, &label| any | (label == only))
                                }
                                _ => labels.iter().any(|&label| is_relevant[label as usize]),
                            };
                        found |= u32::from(has_vote) << at;
                    }
                }
            },
        );
        mark(is_relevant, has_relevant, false);
        found
    }
}
