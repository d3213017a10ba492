//! The commands that make and explain lists of items.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use raisweep_engine::{
    AsOf, Data, Explain, ListFormat, ListOptions, Plan, Recommend, Resources, Result, Timestamp,
};

use super::cluster::{ClusterFlags, SplitFlags};
use super::counts::{ThreadsFlag, count};
use super::declared::{CutFlags, PredictionFlags, ReadFlags, SocialFlags, apply};

/// The data, and the model that ranks its items.
#[derive(Debug, Args)]
pub struct ModelFlags {
    /// A file, folder or store of ratings or events, or - for standard input
    data: PathBuf,
    /// The items that may be recommended, and perhaps their titles [default: all in the data]
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    /// Never list these pairs of a user and an item, such as the rows of `prune --dropped`
    #[arg(long, value_name = "FILE")]
    exclude: Option<PathBuf>,
    /// trend-knn[:K], user-knn[:K], item-knn[:K] or popular; or pearson, which lists the highest predicted ratings
    #[arg(long, value_name = "M", help_heading = "The model")]
    model: Option<String>,
    /// Fade old events with this half-life: a time, or a percentage, where 5% is the time that the
    /// newest 5% of the rows span
    #[arg(long, value_name = "T|none", help_heading = "The model", allow_hyphen_values = true)]
    half_life: Option<String>,
    /// Let lists hold items that the user already has, as for groceries or music
    #[arg(long, help_heading = "The model")]
    repeats: bool,
    /// Cut the rows that the model is trained on, the user's own items, or both [default: both]
    #[arg(long, value_name = "both|training|query", help_heading = "The model")]
    applies_to: Option<String>,
    /// With --max-age, count ages from this time [default: the newest row's]
    #[arg(long, value_name = "DATE|now", help_heading = "Cuts", value_parser = time_or_now)]
    pub as_of: Option<Timestamp>,
    #[command(flatten)]
    cuts: CutFlags,
    #[command(flatten)]
    prediction: PredictionFlags,
    #[command(flatten)]
    social: SocialFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl ModelFlags {
    pub fn into_model(self) -> Result<(Data, Plan)> {
        let (mut data, mut plan) = (Data::from_argument(&self.data), Plan::default());
        (data.side.items, data.side.exclude) = (self.items, self.exclude);
        let of_model = [
            ("model", self.model),
            ("half-life", self.half_life),
            ("repeats", self.repeats.then(|| "true".into())),
            ("applies-to", self.applies_to),
        ];
        let of_model = of_model.into_iter().filter_map(|(key, text)| Some((key, text?))).collect();
        let given = [
            self.cuts.given,
            self.prediction.given,
            self.social.given,
            self.reading.given,
            of_model,
        ];
        let given = given.concat();
        // A flag implies its model even at its default, which the plan can't tell from no flag.
        plan.models = given.iter().find_map(|(key, _)| Some(vec![Plan::model_implied_by(key)?]));
        apply(given, |key, text| match Data::has_key(key) {
            true => data.set(key, text),
            false => plan.set(key, text),
        })?;
        Ok((data, plan))
    }
}

fn time_or_now(text: &str) -> Result<Timestamp, String> {
    match text.parse()? {
        AsOf::Time(time) => Ok(time),
        AsOf::Eligible => Err("write a date, or now".into()),
    }
}

/// Who gets a list, and what goes into it.
#[derive(Debug, Args)]
pub struct ListFlags {
    /// The users' ids
    #[arg(long, value_name = "ID", num_args = 1.., allow_negative_numbers = true)]
    #[arg(required_unless_present = "all")]
    user: Vec<String>,
    /// Every user
    #[arg(long, conflicts_with = "user")]
    all: bool,
    /// The most items in a list
    #[arg(long, value_name = "N", value_parser = count)]
    #[arg(default_value_t = ListOptions::default().top)]
    top: NonZeroU32,
    /// A list for each of the user's interests. It needs --categories
    #[arg(long)]
    per_category: bool,
    #[arg(long, alias = "min-neighbors", value_name = "N", value_parser = count, help = format!(
        "With pearson, an item needs this many neighbours behind its prediction [default: {}, or \
         fewer with a small --k; with --social, 1]",
        ListOptions::MIN_NEIGHBOURS
    ))]
    min_neighbours: Option<NonZeroU32>,
}

impl ListFlags {
    pub fn into_lists(self, as_of: Option<Timestamp>) -> (Option<Vec<String>>, ListOptions) {
        let Self { user, all, top, per_category, min_neighbours } = self;
        ((!all).then_some(user), ListOptions { top, per_category, min_neighbours, as_of })
    }
}

#[derive(Debug, Args)]
pub struct RecommendFlags {
    #[command(flatten)]
    lists: ListFlags,
    /// Write the lists to this .csv or .parquet file. Without it, --all prints CSV
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the lists as JSON
    #[arg(long)]
    json: bool,
    /// Replace a file that doesn't hold lists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    pub split: SplitFlags,
}

impl RecommendFlags {
    /// The format in which the lists are printed for programs, if they are.
    pub fn printed_format(&self) -> Option<ListFormat> {
        match self {
            Self { json: true, .. } => Some(ListFormat::Json),
            Self { lists: ListFlags { all: true, .. }, out: None, .. } => Some(ListFormat::Csv),
            _ => None,
        }
    }

    pub fn into_recommend(self) -> Result<Recommend> {
        let (users, lists) = self.lists.into_lists(self.model.as_of);
        let (data, plan) = self.model.into_model()?;
        Ok(Recommend {
            data,
            plan,
            users,
            lists,
            keep_rows: self.json || self.out.is_none(),
            out: self.out,
            overwrite: self.overwrite,
            resources: self.cluster.into_resources(self.split, Resources::default()),
        })
    }
}

#[derive(Debug, Args)]
pub struct ExplainFlags {
    /// The user's id
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    user: String,
    /// Show how this item's score adds up
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    item: Option<String>,
    /// Print JSON, with all neighbours
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    model: ModelFlags,
}

impl ExplainFlags {
    pub fn into_explain(self) -> Result<Explain> {
        let Self { user, item, threads, model, .. } = self;
        let (as_of, (data, plan)) = (model.as_of, model.into_model()?);
        Ok(Explain { data, plan, user, item, as_of, threads: threads.count })
    }
}
