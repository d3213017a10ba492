//! The plan, and the declaration of each of its options.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::choices::{Fraction, K, Scope, Tolerance};
use super::half_life::HalfLives;
use super::holdout::Holdout;
use super::measure::{Measure, Similarity};
use super::model::ModelKind::{Drift, External, Pearson, Ranker, Social, SocialByCategory};
use super::option::{Declaration, Group, OptionField, spelled_as_displayed};
use super::ranker::{self, AppliesTo, NamedModel};
use crate::{Bounds, Grid, Interval, Kind, Scale, options};

spelled_as_displayed!(Bounds, Holdout, K, Scope, Fraction, Similarity, Tolerance);
spelled_as_displayed!(AppliesTo, NamedModel);

options! {
    /// Everything that decides a sweep's numbers. Threads, shards and back ends decide none.
    ///
    /// A sweep's plan holds what the user set. Each trial has the plan of [one model](Self::per_model).
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    #[serde(into = "BTreeMap<String, String>", try_from = "BTreeMap<String, String>")]
    pub struct Plan {
        {
            /// The ways to prune, at most one grid of each kind. None means the paper's intervals.
            cuts: Vec<Grid>,
            /// In the plan of a [caller's ranked model](Self::for_external_ranker), the model's name.
            external_name: Option<String>,
        }

        /// Never cut a history below N items
        keep_at_least: u32 = Declaration::value(Group::Cuts, "keep-at-least", "N").default("0");

        /// The models to test, as a list. pearson is the rating test. user-knn[:K], trend-knn[:K],
        /// item-knn[:K] and popular are the ranking test. The default is pearson,user-knn, as far
        /// as the data allows; with --social, pearson
        models: Option<Vec<NamedModel>> = Declaration::value(Group::Test, "model", "M,...");

        /// Hide each user's last item, or their last N; or test in windows that open at dates or
        /// at percentages of the rows. rolling is after:80%,85%,90%,95%. The default is rolling
        /// in the ranking test and with --max-age, and otherwise last
        holdout: Option<Holdout> =
            Declaration::value(Group::Test, "holdout", "last|last:N|rolling|after:A,B,...");

        /// End each window at most this long after its start
        horizon: Option<Interval> = Declaration::value(Group::Test, "horizon", "TIME");

        /// Choose one setting on an inner holdout, and test only that. Use this for large grids
        validate: bool = Declaration::switch(Group::Test, "validate");

        /// Is it the pause, or just less history? Pair each interval with a twin that shuffles
        /// users' cuts
        controls: bool = Declaration::switch(Group::Test, "controls");

        /// Seeds the shuffle of --controls
        seed: u64 = Declaration::value(Group::Test, "seed", "N").default("1");

        /// Leave out users with fewer items. The default is 10 in the rating test, and 1 in the
        /// ranking test
        min_ratings: Option<NonZeroU32> = Declaration::value(Group::Test, "min-ratings", "N");

        /// The largest loss that is harmless, as a share of the full history's MAE or NDCG; or for
        /// the rating test alone, in rating points
        tolerance: Tolerance = Declaration::value(Group::Test, "tolerance", "X|X%").default("1%");

        /// The length of each list, up to 1,000
        top: NonZeroU32 =
            Declaration::value(Group::Ranking, "top", "N").default("10").only_for(&[Ranker]);

        /// Fade old events, with each of these half-lives: times, or percentages, where 5% is the
        /// time that the newest 5% of the rows span. Without any cut, the default is 2%,5%,10%,20%
        half_lives: Option<HalfLives> =
            Declaration::value(Group::Ranking, "half-life", "GRID|none").only_for(&[Ranker]);

        /// Let lists hold items that the user already has, as for groceries or music
        repeats: bool = Declaration::switch(Group::Ranking, "repeats").only_for(&[Ranker]);

        /// Cut the rows that the model is trained on, the user's own items, or both
        applies_to: AppliesTo =
            Declaration::value(Group::Ranking, "applies-to", "both|training|query")
                .default("both")
                .only_for(&[Ranker]);

        /// How many neighbours make a prediction; a sweep takes a list
        ks: Vec<K> = Declaration::value(Group::Prediction, "k", "all|N,...")
            .default("all")
            .only_for(&[Pearson]);

        /// Choose the best k among the item's raters, or among all users
        scope: Scope = Declaration::value(Group::Prediction, "neighbours", "raters|global")
            .default("raters")
            .only_for(&[Pearson]);

        /// A neighbour shares at least this many items
        min_overlap: NonZeroU32 = Declaration::value(Group::Prediction, "min-overlap", "N")
            .default("1")
            .only_for(&[Pearson]);

        /// Clip predictions to this range, in place of the lowest and highest rating
        scale: Option<Bounds> = Declaration::value(Group::Prediction, "scale", "LOW..HIGH")
            .only_for(&[Pearson, Social, SocialByCategory, Drift, External]);

        /// Eq. 3; Surprise's Pearson, with the co-rated items' means; or LensKit's cosine
        similarity: Similarity =
            Declaration::value(Group::Prediction, "similarity", "paper|corated|centred-cosine")
                .default("paper")
                .only_for(&[Pearson, Social, SocialByCategory]);

        /// Multiply a similarity over n co-rated items by n / (n + N)
        shrink: u32 = Declaration::value(Group::Prediction, "shrink", "N")
            .default("0")
            .only_for(&[Pearson, Social, SocialByCategory]);

        /// Use a predictor that fades old ratings. A sweep adds it as two rows
        drift: bool = Declaration::switch(Group::Prediction, "drift").only_for(&[Pearson, Drift]);

        /// Count communications at most this long before the newest
        social_window: Interval = Declaration::value(Group::Social, "social-window", "TIME")
            .default("90d")
            .only_for(&[Social, SocialByCategory]);

        /// The most influencers that a user has
        influencers: NonZeroU32 = Declaration::value(Group::Social, "influencers", "N")
            .default("30")
            .only_for(&[Social]);

        /// An influencer gets more than this share of the user's communications
        min_influence: Fraction = Declaration::value(Group::Social, "min-influence", "F")
            .default("0.18")
            .only_for(&[Social]);

        /// With --categories, the most influencers that a user has in each
        influencers_per_category: NonZeroU32 =
            Declaration::value(Group::Social, "influencers-per-category", "N")
                .default("8")
                .only_for(&[SocialByCategory]);
    }
}

/// The options that [`Plan::entries`] lists even at their defaults. Checkpoints are named by a
/// plan's entries, so this list is part of their format, and never changes.
const ALWAYS_LISTED: [&str; 11] = [
    "keep-at-least",
    "controls",
    "seed",
    "holdout",
    "validate",
    "k",
    "neighbours",
    "min-ratings",
    "min-overlap",
    "scale",
    "tolerance",
];

/// In a stored plan, the name of a caller's ranked model follows this prefix, as the `model`.
const EXTERNAL_PREFIX: &str = "external:";

/// An option's key, and its value as it would be typed.
type Entry = (&'static str, String);

impl Plan {
    /// The options that [`Self::set`] takes: one for each kind of cut, then the others.
    pub fn declarations() -> impl Iterator<Item = Declaration> {
        let cut = |kind: Kind| {
            Declaration::value(Group::Cuts, kind.key(), kind.value_name()).help(kind.help())
        };
        Kind::CUTS.map(cut).into_iter().chain(Self::FIELDS.iter().map(|field| field.declaration))
    }

    /// Sets one option, spelled as on the command line.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let Some(kind) = Kind::CUTS.into_iter().find(|kind| kind.key() == key) else {
            return (OptionField::find(Self::FIELDS, key)?.set)(self, text);
        };
        let grid = Grid::parse(kind, text)?;
        self.cuts.retain(|other| other.kind != kind);
        self.cuts.push(grid);
        Ok(())
    }

    /// The keys and values that, [set](Self::set) on the default plan, give this very plan. What is
    /// unset stays so, and gets each test's own default.
    pub fn given_entries(&self) -> Vec<Entry> {
        let cuts = Kind::CUTS.map(|kind| self.cuts.iter().find(|grid| grid.kind == kind));
        let cuts = cuts.into_iter().flatten().map(|grid| (grid.kind.key(), grid.to_string()));
        cuts.chain(self.given_options().map(|(option, text)| (option.key, text))).collect()
    }

    /// For the plan of [one model](Self::per_model): the keys and values that, [set](Self::set) on
    /// the default plan, give an equivalent plan. The test's defaults are filled in.
    pub fn entries(&self) -> Vec<Entry> {
        let settled = self.settled();
        let listed = |key| Some((key, (OptionField::find(Self::FIELDS, key).ok()?.get)(&settled)?));
        let changed = self.changed_options().map(|(option, text)| (option.key, text));
        let changed = changed.filter(|(key, _)| !ALWAYS_LISTED.contains(key));
        let listed = ALWAYS_LISTED.into_iter().filter_map(listed);
        self.grid_entries().chain(listed).chain(changed).collect()
    }

    /// The [entries](Self::entries) that a command line needs: the grids, and the options that
    /// don't have their default. With an age, the holdout is always named, since releases differ in
    /// its default.
    pub fn entries_to_type(&self) -> Vec<Entry> {
        let mut changed = Vec::from_iter(self.changed_options().map(|(option, _)| option.key));
        changed.extend(self.cuts_by_age().then_some("holdout"));
        let is_needed = |(key, _): &Entry| {
            OptionField::find(Self::FIELDS, key).is_err() || changed.contains(key)
        };
        self.entries().into_iter().filter(is_needed).collect()
    }

    /// The options that are set, and not to their declared default, each with its value.
    pub(super) fn given_options(&self) -> impl Iterator<Item = (Declaration, String)> {
        self.clone().differences(Self::default())
    }

    /// The options whose values aren't those of a rating test with the same cuts and no option.
    fn changed_options(&self) -> impl Iterator<Item = (Declaration, String)> {
        self.settled().differences(Self { cuts: self.cuts.clone(), ..Self::default() }.settled())
    }

    fn differences(self, usual: Self) -> impl Iterator<Item = (Declaration, String)> {
        Self::FIELDS.iter().filter_map(move |OptionField { declaration, get, .. }| {
            Some((*declaration, get(&self).filter(|text| Some(text) != get(&usual).as_ref())?))
        })
    }

    /// The same plan, with the defaults that depend on other options filled in.
    fn settled(&self) -> Self {
        let (holdout, min_ratings) = (Some(self.holdout()), Some(self.min_ratings()));
        Self { holdout, min_ratings, ..self.clone() }
    }

    fn grid_entries(&self) -> impl Iterator<Item = Entry> {
        let grids = self.grids().into_iter().filter(|grid| grid.kind != Kind::Control);
        grids.map(|grid| (grid.kind.key(), grid.to_string()))
    }

    /// The grids in the order of their kinds: the intervals first, and their controls last.
    pub fn grids(&self) -> Vec<Grid> {
        let mut grids = if self.cuts.is_empty() { vec![Grid::paper()] } else { self.cuts.clone() };
        grids.sort_by_key(|grid| grid.kind);
        grids.extend(self.controls.then(|| grids[0].with_kind(Kind::Control)));
        grids
    }

    /// Whether some setting drops the rows that are older than an age.
    pub fn cuts_by_age(&self) -> bool {
        self.cuts.iter().any(|grid| grid.kind == Kind::Age)
    }

    /// How two users' ratings become a weight.
    #[inline]
    pub fn measure(&self) -> Measure {
        Measure { similarity: self.similarity, shrink: self.shrink }
    }

    /// Whether some `k` is `all`.
    pub fn uses_all_neighbours(&self) -> bool {
        self.ks.contains(&K::All)
    }

    /// The largest `k` other than `all`. One ranking of that many neighbours serves every smaller
    /// `k` too.
    pub fn ranking_length(&self) -> Option<u32> {
        let finite = |k: &K| if let K::Best(n) = k { Some(n.get()) } else { None };
        self.ks.iter().filter_map(finite).max()
    }

    /// The range of all ratings and predictions, for data on `scale`.
    pub fn bounds(&self, scale: &Scale) -> Bounds {
        self.scale.unwrap_or_else(|| scale.bounds())
    }
}

impl From<Plan> for BTreeMap<String, String> {
    fn from(plan: Plan) -> Self {
        let name =
            plan.external_name.iter().map(|name| ("model", [EXTERNAL_PREFIX, name].concat()));
        plan.entries().into_iter().chain(name).map(|(key, text)| (key.into(), text)).collect()
    }
}

impl TryFrom<BTreeMap<String, String>> for Plan {
    type Error = String;

    fn try_from(entries: BTreeMap<String, String>) -> Result<Self, String> {
        let mut plan = Self::default();
        for (key, text) in &entries {
            match text.strip_prefix(EXTERNAL_PREFIX).filter(|_| key == "model") {
                Some(name) => {
                    plan.models = Some(vec![NamedModel::Ranker(ranker::Ranker::External)]);
                    plan.external_name = Some(name.into());
                }
                None => plan.set(key, text)?,
            }
        }
        plan.check().map(|()| plan).map_err(|error| error.to_string())
    }
}
