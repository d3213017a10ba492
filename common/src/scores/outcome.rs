//! From a case's merged evidence to its predictions (Eq. 4), worked out only at the settings where
//! something changes.

use std::cmp::Reverse;
use std::fmt;

use crate::store::{ItemId, UserId};
use crate::{Cut, Evidence, K, Neighbour, Predictor, Rating, Span, Tally, Target, Trial};

/// Why there is no prediction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The user has no training rating.
    NoHistory,
    /// Nobody else has a surviving rating of the item.
    UnseenItem,
    /// In a social network: the user has no influencer for the item.
    NoInfluencer,
    /// No usable neighbour rated the item.
    NoNeighbour,
}

impl Reason {
    /// Every reason. A case gets the first that applies, and the last applies to any case.
    pub const ALL: [Self; 4] =
        [Self::NoHistory, Self::UnseenItem, Self::NoInfluencer, Self::NoNeighbour];

    /// The name of the column that counts the reason's cases, such as `no_history`.
    pub fn column(self) -> String {
        self.to_string().replace('-', "_")
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoHistory => "no-history",
            Self::UnseenItem => "unseen-item",
            Self::NoInfluencer => "no-influencer",
            Self::NoNeighbour => "no-neighbour",
        })
    }
}

/// What came of a case in one setting.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    /// A prediction.
    Predicted {
        /// The predicted rating, clipped to the scale.
        value: f64,
        /// The number of neighbours behind it.
        neighbours: u32,
    },
    /// None, and why.
    Missing(Reason),
}

/// Consecutive settings with one outcome.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    /// The settings.
    pub span: Span,
    /// Their outcome.
    pub outcome: Outcome,
}

/// What came of a case in every setting and for every `k`.
#[derive(Debug, Clone, PartialEq)]
pub struct CaseOutcomes {
    /// The target.
    pub user: UserId,
    /// The hidden rating's item.
    pub item: ItemId,
    /// The hidden rating.
    pub rating: Rating,
    /// For each of the plan's `k` and each grid, runs that cover the grid in order.
    pub runs: Vec<Vec<Vec<Run>>>,
}

/// The tally from each listed setting up to the next; it is empty before the first.
type Steps = Vec<(u16, Tally)>;

impl CaseOutcomes {
    /// The key by which a dataset's predictions are ordered.
    pub fn order(&self) -> (ItemId, UserId) {
        (self.item, self.user)
    }

    /// Of the target's case at this place, from the evidence for each grid.
    pub(crate) fn new(
        trial: &Trial,
        target: &Target,
        case: usize,
        evidence: impl Iterator<Item = Evidence>,
    ) -> Self {
        let (scale, hidden) = (&trial.scale, target.split.hidden);
        let (item, rating) = (hidden.items[case], scale.rating(hidden.levels[case]));
        let is_social = trial.side_data.network.is_some();
        let mut by_k = vec![Vec::<Vec<Run>>::new(); trial.plan.ks.len()];
        for ((evidence, cuts), grid) in evidence.zip(&target.cuts).zip(&trial.grids) {
            if let Some(drift) = trial.drift_in(grid) {
                let (profile, tally) =
                    (drift.profile(target.user, target.split.training), evidence.first_tally());
                let features = drift.features(profile, item, &tally);
                let [timed, untimed] = [true, false].map(|is_timed| Outcome::Predicted {
                    value: trial.rating(drift.predict(&features, is_timed)),
                    neighbours: tally.neighbours as u32,
                });
                for grids in &mut by_k {
                    let run =
                        |(outcome, start)| Run { span: Span { start, end: start + 1 }, outcome };
                    grids.push(
                        [grids[0][0].outcome, timed, untimed]
                            .into_iter()
                            .zip(0..)
                            .map(run)
                            .collect(),
                    );
                }
                continue;
            }
            let Evidence { item_depth, influencer_depth, changes, best } = evidence;
            let outcome = |cut: &Cut, tally: &Tally, setting: u16| match tally.neighbours {
                _ if cut.length == 0 => Outcome::Missing(Reason::NoHistory),
                _ if setting >= item_depth => Outcome::Missing(Reason::UnseenItem),
                _ if is_social && setting >= influencer_depth => {
                    Outcome::Missing(Reason::NoInfluencer)
                }
                0 => Outcome::Missing(Reason::NoNeighbour),
                neighbours => Outcome::Predicted {
                    value: trial.rating(Predictor::Mean(cut.mean()).level(item, tally)),
                    neighbours: neighbours as u32,
                },
            };
            let ranking = Ranking::new(best);
            for (k, grids) in trial.plan.ks.iter().zip(&mut by_k) {
                let steps = match k {
                    K::All => running_totals(&changes),
                    K::Best(k) => ranking.best(k.get() as usize),
                };
                grids.push(runs(cuts, &steps, [item_depth, influencer_depth], outcome));
            }
        }

        Self { user: target.user, item, rating, runs: by_k }
    }
}

/// Splits the grid wherever the target's cut or the tally changes, and at the depths.
fn runs(
    cuts: &[Cut],
    steps: &Steps,
    depths: [u16; 2],
    outcome: impl Fn(&Cut, &Tally, u16) -> Outcome,
) -> Vec<Run> {
    let mut runs = Vec::with_capacity(cuts.len() + steps.len() + 1);
    let (mut steps, mut tally) = (steps.iter().peekable(), Tally::default());
    for cut in cuts.iter().rev() {
        let mut start = cut.span.start;
        while start < cut.span.end {
            while let Some(step) = steps.next_if(|step| step.0 <= start) {
                tally = step.1;
            }
            let ends = depths.into_iter().chain(steps.peek().map(|step| step.0));
            let end = ends.filter(|&end| end > start).fold(cut.span.end, u16::min);
            runs.push(Run { span: Span { start, end }, outcome: outcome(cut, &tally, start) });
            start = end;
        }
    }
    runs
}

fn running_totals(changes: &[(u16, Tally)]) -> Steps {
    let mut total = Tally::default();
    let step = |&(setting, change)| {
        total += change;
        (setting, total)
    };
    changes.iter().map(step).collect()
}

/// Neighbours from the best down, with the settings at which each comes and goes.
struct Ranking {
    neighbours: Vec<Neighbour>,
    /// (setting, place in `neighbours`), by setting.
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

    /// The tally of the best `k` along the grid. They are the neighbours present above a boundary,
    /// which moves only as far as the comings and goings push it.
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
