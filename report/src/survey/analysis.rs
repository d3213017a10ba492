//! From scores for items to a comparison of the variants.

use raisweep_analysis::repeated_measures::{BonferroniTest, Centred, Manova, mean};
use raisweep_common::Rating;
use raisweep_formats::Answer;

use super::answers::{self, CheckedAnswers, Problem};
use super::key::Group;
use super::{Item, Key};

/// What a survey's answers show.
#[derive(Debug, Clone)]
pub struct Analysis {
    pub(super) key: Key,
    /// The ids of the participants who scored an item of every variant. No others are analysed.
    pub(super) participants: Vec<String>,
    /// The ids of the participants who gave no answer at all.
    pub(super) silent: Vec<String>,
    /// The ids of the participants who answered, but have no score for some variant.
    pub(super) lacking: Vec<String>,
    pub(super) problems: Vec<Problem>,
    /// The distinct variants.
    pub(super) groups: Vec<Group>,
    /// For each group, each participant's mean score for the group's items.
    pub(super) columns: Vec<Vec<f64>>,
    /// Every pair of groups, in the order of their means.
    pub(super) pairs: Vec<Pair>,
    pub(super) manova: Result<Manova, String>,
}

/// Two variants, by their places among the groups. The first has the higher mean, or the same.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    pub first: usize,
    pub second: usize,
    pub difference: f64,
    pub test: Option<BonferroniTest>,
}

impl Pair {
    pub fn is_significant(&self) -> bool {
        self.test.is_some_and(|test| test.is_significant())
    }
}

impl Analysis {
    /// Credits each score to every variant that proposed its item. `files` holds each file's name
    /// and answers. Returns an error in words if any answer is another survey's, or no participant
    /// counts.
    pub fn new(key: Key, files: &[(String, Vec<Answer>)]) -> Result<Self, String> {
        answers::check_survey(&key, files)?;
        let CheckedAnswers { scores, problems } = CheckedAnswers::new(&key, files);
        let (mut participants, mut silent, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
        let mut lists = Vec::new();
        for (participant, scores) in key.participants.iter().zip(scores) {
            let id = participant.id.clone();
            let Some(scores) = scores else {
                silent.push(id);
                continue;
            };
            let scored = participant.items.iter().zip(scores);
            let list = Vec::from_iter(scored.filter_map(|(item, score)| Some((item, score?))));
            if (0..key.variants.len()).all(|variant| satisfaction(&list, variant).is_some()) {
                participants.push(id);
                lists.push(list);
            } else {
                lacking.push(id);
            }
        }
        if participants.is_empty() {
            let start = String::from(match lacking.is_empty() {
                true => "the answers hold no score for any item of this survey",
                false => "no participant has scored an item of every variant",
            });
            return Err(answers::in_words(&problems).fold(start, |all, more| all + "\n" + &more));
        }

        let groups = key.groups(lists.iter().flatten().map(|(item, _)| *item));
        let column = |group: &Group| {
            lists.iter().filter_map(|list| satisfaction(list, group.place)).collect()
        };
        let columns = Vec::from_iter(groups.iter().map(column));
        let (pairs, manova) = (pairs(&columns), Manova::of(&columns));
        Ok(Self { key, participants, silent, lacking, problems, groups, columns, pairs, manova })
    }

    /// The variant with the highest mean.
    pub(super) fn best(&self) -> usize {
        self.pairs.first().map_or(0, |pair| pair.first)
    }

    /// For each rank from the first, the share of the participants who put the variant there.
    /// Variants that tie share the better rank.
    pub(super) fn rank_shares(&self, variant: usize) -> Vec<f64> {
        let mut counts = vec![0u32; self.columns.len()];
        for (at, own) in self.columns[variant].iter().enumerate() {
            counts[self.columns.iter().filter(|other| other[at] > *own).count()] += 1;
        }
        counts.into_iter().map(|count| f64::from(count) / self.participants.len() as f64).collect()
    }
}

/// The mean score of a variant's items. The sum is exact, so equal means tie.
fn satisfaction(list: &[(&Item, Rating)], variant: usize) -> Option<f64> {
    let own = list.iter().filter(|(item, _)| item.variants.contains(&variant));
    let (sum, count) = own.fold((0, 0u32), |(sum, count), (_, score)| (sum + score.0, count + 1));
    (count > 0).then(|| sum as f64 / f64::from(count) * Rating(1).value())
}

fn pairs(columns: &[Vec<f64>]) -> Vec<Pair> {
    let mut order = Vec::from_iter(0..columns.len());
    order.sort_by(|&a, &b| mean(&columns[b]).total_cmp(&mean(&columns[a])));
    let (mut pairs, tests) = (Vec::new(), order.len() * (order.len() - 1) / 2);
    for (at, &first) in order.iter().enumerate() {
        for &second in &order[at + 1..] {
            let differences = Centred::difference(&columns[first], &columns[second]);
            let test = BonferroniTest::of(&differences, tests);
            pairs.push(Pair { first, second, difference: differences.mean.max(0.0), test });
        }
    }
    pairs
}
