//! The paper's user-kNN: neighbours by Eq. 3, and predictions by Eq. 4.

use std::cmp::Reverse;

use raisweep_common::{Case, Evidence, K, Neighbour, Run, Scope, Tally, Trial};

use super::mean_centred::{self, Steps};
use super::model::Model;

/// Predicts from the most similar users who rated the item.
pub struct Pearson;

impl Model for Pearson {
    fn weighs_others(&self, trial: &Trial) -> bool {
        trial.plan.scope == Scope::Global && trial.plan.ranking_length().is_some()
    }

    fn predict(&self, trial: &Trial, _: usize, case: Case, evidence: Evidence) -> Vec<Vec<Run>> {
        let ranking = Ranking::new(evidence.best);
        let at_k = |k: &K| {
            let steps = match k {
                K::All => mean_centred::running_totals(&evidence.changes),
                K::Best(k) => ranking.best(k.get() as usize),
            };
            mean_centred::runs(trial, case, &steps, evidence.item_depth, None)
        };
        trial.plan.ks.iter().map(at_k).collect()
    }
}

/// Neighbours from the best down, with the settings at which each comes and goes.
struct Ranking {
    neighbours: Vec<Neighbour>,
    /// Each start and end of a neighbour's span, as (setting, place in `neighbours`), ordered by
    /// setting.
    events: Vec<(u16, u32)>,
}

impl Ranking {
    fn new(mut neighbours: Vec<Neighbour>) -> Self {
        neighbours.sort_by_key(|neighbour| Reverse(neighbour.rank));
        let ends = |(n, place): (&Neighbour, u32)| [(n.span.start, place), (n.span.end, place)];
        let mut events: Vec<_> = neighbours.iter().zip(0..).flat_map(ends).collect();
        events.sort_unstable_by_key(|&(setting, _)| setting);
        Self { neighbours, events }
    }

    /// The tally of the best `k` along the grid. The best are the neighbours that are present above
    /// a boundary in the ranking, which moves only when a neighbour comes or goes.
    fn best(&self, k: usize) -> Steps {
        let mut present = vec![false; self.neighbours.len()];
        let (mut boundary, mut chosen, mut tally) = (0, 0, Tally::default());
        let mut count = |chosen: &mut usize, place: usize, is_chosen: bool| {
            if is_chosen {
                *chosen += 1;
                tally += self.neighbours[place].tally();
            } else {
                *chosen -= 1;
                tally -= self.neighbours[place].tally();
            }
            tally
        };
        let mut steps: Steps = Vec::new();
        for events in self.events.chunk_by(|a, b| a.0 == b.0) {
            let mut changed = None;
            for place in events.iter().map(|event| event.1 as usize) {
                present[place] ^= true;
                if place < boundary {
                    changed = Some(count(&mut chosen, place, present[place]));
                }
            }
            while chosen > k {
                boundary -= 1;
                if present[boundary] {
                    changed = Some(count(&mut chosen, boundary, false));
                }
            }
            while chosen < k && boundary < present.len() {
                if present[boundary] {
                    changed = Some(count(&mut chosen, boundary, true));
                }
                boundary += 1;
            }
            steps.extend(changed.map(|tally| (events[0].0, tally)));
        }
        steps
    }
}
