//! Everything that decides a sweep's numbers. Threads, shards and back ends are not here, because
//! they decide none.

mod choices;
mod holdout;
mod measure;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

pub use self::choices::{K, Scope, Tolerance};
pub use self::holdout::Holdout;
pub use self::measure::{Measure, Similarity};
use crate::cuts::{MILLION, check_size};
use crate::{Bounds, Error, Grid, Influence, Kind, Result, Scale, decimal};

/// What to compute.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "BTreeMap<String, String>", try_from = "BTreeMap<String, String>")]
pub struct Plan {
    /// The ways to prune, at most one grid of each kind. None means the paper's intervals.
    pub cuts: Vec<Grid>,
    /// No cut leaves a history shorter than this.
    pub keep_at_least: u32,
    /// Whether each interval gets a twin that gives users each other's cuts.
    pub controls: bool,
    /// Decides whose cuts those are.
    pub seed: u64,
    /// Which ratings are hidden.
    pub holdout: Holdout,
    /// Whether one setting is chosen on an inner holdout, and only that one is judged.
    pub validate: bool,
    /// The neighbourhood sizes, each swept over the whole grid.
    pub ks: Vec<K>,
    /// Among whom the best `k` are chosen.
    pub scope: Scope,
    /// Users with fewer ratings are left out.
    pub min_ratings: NonZeroU32,
    /// A neighbour shares at least this many items.
    pub min_overlap: NonZeroU32,
    /// Where predictions are clipped, if not at the data's lowest and highest rating.
    pub scale: Option<Bounds>,
    /// The largest rise in MAE that counts as harmless.
    pub tolerance: Tolerance,
    /// How two users' ratings become a weight.
    pub measure: Measure,
    /// Whether the drift predictor is tried too, or for lists, used.
    pub drift: bool,
    /// For data with a social network: how influencers are chosen.
    pub influence: Influence,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            cuts: Vec::new(),
            keep_at_least: 0,
            controls: false,
            seed: 1,
            holdout: Holdout::Last(NonZeroU32::MIN),
            validate: false,
            ks: vec![K::All],
            scope: Scope::Raters,
            min_ratings: NonZeroU32::new(10).expect("10 is not zero"),
            min_overlap: NonZeroU32::MIN,
            scale: None,
            tolerance: Tolerance::Percent(1.0),
            measure: Measure::default(),
            drift: false,
            influence: Influence::default(),
        }
    }
}

impl Plan {
    /// The most neighbourhood sizes in one sweep.
    const MOST_KS: usize = 100;

    /// The keys that [`Self::set`] takes. They are the command line's flags.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        let plan = Self::default();
        let others =
            plan.options().map(|(key, _)| key).into_iter().chain(plan.extras().map(|(key, _)| key));
        Kind::CUTS.map(Kind::key).into_iter().chain(others)
    }

    /// Sets one option, spelled as on the command line.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let whole = |from| format!("write a whole number from {from}");
        let switch = || text.parse().map_err(|_| "write true or false");
        match key {
            "keep-at-least" => self.keep_at_least = text.parse().map_err(|_| whole(0))?,
            "controls" => self.controls = switch()?,
            "seed" => self.seed = text.parse().map_err(|_| whole(0))?,
            "holdout" => self.holdout = text.parse()?,
            "validate" => self.validate = switch()?,
            "k" => self.ks = text.split(',').map(str::parse).collect::<Result<_, _>>()?,
            "neighbours" => self.scope = text.parse()?,
            "min-ratings" => self.min_ratings = text.parse().map_err(|_| whole(1))?,
            "min-overlap" => self.min_overlap = text.parse().map_err(|_| whole(1))?,
            "scale" => self.scale = Some(text.parse()?),
            "tolerance" => self.tolerance = text.parse()?,
            "similarity" => self.measure.similarity = text.parse()?,
            "shrink" => self.measure.shrink = text.parse().map_err(|_| whole(0))?,
            "drift" => self.drift = switch()?,
            "social-window" => self.influence.window = text.parse()?,
            "influencers" => self.influence.influencers = text.parse().map_err(|_| whole(1))?,
            "influencers-per-category" => {
                self.influence.per_category = text.parse().map_err(|_| whole(1))?
            }
            "min-influence" => {
                let share =
                    decimal::times(text.trim().as_bytes(), MILLION).map(|share| share as u64);
                self.influence.threshold = share
                    .filter(|&share| share < MILLION)
                    .ok_or("write a share from 0 and below 1, such as 0.18")?;
            }
            _ => {
                let kind = Kind::CUTS
                    .into_iter()
                    .find(|kind| kind.key() == key)
                    .ok_or("there is no such option")?;
                let grid = Grid::parse(kind, text)?;
                self.cuts.retain(|other| other.kind != kind);
                self.cuts.push(grid);
            }
        }
        Ok(())
    }

    /// The options that, [set](Self::set) on the default plan, compute what this one does.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        let grids = self.grids().into_iter().filter(|grid| Kind::CUTS.contains(&grid.kind));
        let options = self.options().into_iter().filter_map(|(key, text)| Some((key, text?)));
        let grids = grids.map(|grid| (grid.kind.key(), grid.to_string()));
        grids.chain(options).chain(self.unusual_extras()).collect()
    }

    /// Those of the [extras](Self::extras) that don't have their default.
    fn unusual_extras(&self) -> impl Iterator<Item = (&'static str, String)> {
        let both = self.extras().into_iter().zip(Self::default().extras());
        both.filter(|(own, usual)| own != usual).map(|(own, _)| own)
    }

    /// Options that a plan lists only where they are used. Checkpoints are named by the list, so a
    /// new option belongs here.
    fn extras(&self) -> [(&'static str, String); 7] {
        let Influence { window, influencers, threshold, per_category } = self.influence;
        [
            ("similarity", self.measure.similarity.to_string()),
            ("shrink", self.measure.shrink.to_string()),
            ("drift", self.drift.to_string()),
            ("social-window", window.to_string()),
            ("influencers", influencers.to_string()),
            ("min-influence", Kind::Share.spell(threshold)),
            ("influencers-per-category", per_category.to_string()),
        ]
    }

    fn options(&self) -> [(&'static str, Option<String>); 11] {
        let text = |value: &dyn ToString| Some(value.to_string());
        [
            ("keep-at-least", text(&self.keep_at_least)),
            ("controls", text(&self.controls)),
            ("seed", text(&self.seed)),
            ("holdout", text(&self.holdout)),
            ("validate", text(&self.validate)),
            ("k", text(&Vec::from_iter(self.ks.iter().map(K::to_string)).join(","))),
            ("neighbours", text(&self.scope)),
            ("min-ratings", text(&self.min_ratings)),
            ("min-overlap", text(&self.min_overlap)),
            ("scale", self.scale.and_then(|bounds| text(&bounds))),
            ("tolerance", text(&self.tolerance)),
        ]
    }

    /// The grids in the order of their kinds: the intervals first, and last their controls and
    /// the drift predictor.
    pub fn grids(&self) -> Vec<Grid> {
        let mut grids = if self.cuts.is_empty() { vec![Grid::paper()] } else { self.cuts.clone() };
        grids.sort_by_key(|grid| grid.kind);
        grids.extend(self.controls.then(|| grids[0].with_kind(Kind::Control)));
        grids.extend(self.drift.then(Grid::drift));
        grids
    }

    /// Refuses a plan that is wrong for any data.
    pub fn check(&self) -> Result<()> {
        let values = self.cuts.iter().map(|grid| grid.values().len() as u64);
        check_size(values.sum()).map_err(Error::Request)?;
        if self.controls && self.grids()[0].kind != Kind::Rai {
            return Err(Error::Request(
                "--controls gives each interval a twin, so it needs --rai".into(),
            ));
        }
        if !self.controls && self.seed != Self::default().seed {
            return Err(Error::Request(
                "--seed shuffles the controls, so it needs --controls".into(),
            ));
        }
        if !(1..=Self::MOST_KS).contains(&self.ks.len()) {
            return Err(Error::Request(format!("--k takes 1 to {} values", Self::MOST_KS)));
        }
        match (1..self.ks.len()).find(|&at| self.ks[..at].contains(&self.ks[at])) {
            Some(at) => Err(Error::Request(format!("--k names {} twice", self.ks[at]))),
            None => Ok(()),
        }
    }

    /// Refuses options that would do nothing, for data with or without a network and categories.
    pub fn check_social(&self, has_network: bool, has_categories: bool) -> Result<()> {
        let usual = Self::default();
        let (own, paper) = (self.influence, usual.influence);
        let problem = if !has_network {
            (own != paper).then_some("the options for influencers need --social")
        } else if self.drift {
            Some("--drift has neighbours of its own, so it doesn't go with --social")
        } else if (&self.ks, self.scope, self.min_overlap)
            != (&usual.ks, usual.scope, usual.min_overlap)
        {
            Some("--k, --neighbours and --min-overlap don't apply with --social; see --influencers")
        } else if !has_categories {
            (own.per_category != paper.per_category)
                .then_some("--influencers-per-category needs --categories")
        } else {
            ((own.influencers, own.threshold) != (paper.influencers, paper.threshold)).then_some(
                "--influencers and --min-influence don't apply with --categories; see --influencers-per-category",
            )
        };
        problem.map_or(Ok(()), |problem| Err(Error::Request(problem.into())))
    }

    /// Refuses a plan that doesn't suit data on this scale.
    pub(crate) fn check_scale(&self, scale: &Scale) -> Result<()> {
        let (asked, found) = (self.bounds(scale), scale.bounds());
        if found.low < asked.low || found.high > asked.high {
            let Bounds { low, high } = found;
            return Err(Error::Request(format!(
                "the ratings run from {low} to {high}, beyond --scale {asked}"
            )));
        }
        let most = u32::MAX >> scale.level_bits();
        if self.grids().iter().any(|grid| u32::from(grid.size()) > most) {
            return Err(Error::Request(format!(
                "a scale of {} steps allows {most} settings of one kind, counting `full`; \
                 round the ratings, or use a smaller grid",
                scale.levels
            )));
        }
        Ok(())
    }

    /// Whether some `k` is `all`.
    pub fn uses_all_neighbours(&self) -> bool {
        self.ks.contains(&K::All)
    }

    /// The largest `k` other than `all`. One ranking of this length serves them all.
    pub fn ranking_length(&self) -> Option<u32> {
        let finite = |k: &K| if let K::Best(n) = k { Some(n.get()) } else { None };
        self.ks.iter().filter_map(finite).max()
    }

    /// The range of all ratings and predictions, for data on this scale.
    pub fn bounds(&self, scale: &Scale) -> Bounds {
        self.scale.unwrap_or_else(|| scale.bounds())
    }
}

impl From<Plan> for BTreeMap<String, String> {
    fn from(plan: Plan) -> Self {
        plan.entries().into_iter().map(|(key, text)| (key.into(), text)).collect()
    }
}

impl TryFrom<BTreeMap<String, String>> for Plan {
    type Error = String;

    fn try_from(entries: BTreeMap<String, String>) -> Result<Self, String> {
        let mut plan = Self::default();
        entries.iter().try_for_each(|(key, text)| plan.set(key, text))?;
        plan.check().map(|()| plan).map_err(|error| error.to_string())
    }
}
