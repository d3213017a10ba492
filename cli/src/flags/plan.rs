//! The flags that fill a plan, and name its side files.

use clap::Args;

use super::text::{Given, switch};

#[derive(Debug, Args)]
#[command(next_help_heading = "Cuts")]
pub struct CutFlags {
    /// Drop what came before the last pause that is longer than this
    #[arg(long, value_name = "GRID", allow_hyphen_values = true)]
    rai: Option<String>,
    /// Keep each user's newest N ratings
    #[arg(long, value_name = "N,...", allow_negative_numbers = true)]
    keep_last: Option<String>,
    /// Keep this share of each user's ratings, the newest, rounded up
    #[arg(long, value_name = "F,...", allow_negative_numbers = true)]
    keep_share: Option<String>,
    /// Keep ratings at most this long before the user's newest
    #[arg(long, value_name = "GRID", allow_hyphen_values = true)]
    window: Option<String>,
    /// Keep ratings at most this long before anybody's newest
    #[arg(long, value_name = "GRID", allow_hyphen_values = true)]
    max_age: Option<String>,
    /// As --rai, at X times the median of each user's gaps of a day or more
    #[arg(long, value_name = "X,...", allow_negative_numbers = true)]
    rai_factor: Option<String>,
    /// Never cut a history below N ratings
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    keep_at_least: Option<String>,
}

impl CutFlags {
    pub fn given(self) -> Given {
        vec![
            ("rai", self.rai),
            ("keep-last", self.keep_last),
            ("keep-share", self.keep_share),
            ("window", self.window),
            ("max-age", self.max_age),
            ("rai-factor", self.rai_factor),
            ("keep-at-least", self.keep_at_least),
        ]
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "The test")]
pub struct MethodFlags {
    /// Hide each user's last rating, their last N, or everybody's after a date [default: last]
    #[arg(long, value_name = "last|last:N|after:DATE")]
    holdout: Option<String>,
    /// Choose one setting on an inner holdout, and test only that. Use this for large grids
    #[arg(long)]
    validate: bool,
    /// Is it the pause, or just less history? Pair each interval with a twin that shuffles users'
    /// cuts
    #[arg(long)]
    controls: bool,
    /// Seeds that shuffle [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<String>,
    /// Leave out users with fewer ratings [default: 10]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min_ratings: Option<String>,
    /// The largest rise in MAE that is harmless, in rating points or as a share of the full
    /// history's [default: 1%]
    #[arg(long, value_name = "X|X%")]
    tolerance: Option<String>,
}

impl MethodFlags {
    pub fn given(self) -> Given {
        vec![
            ("holdout", self.holdout),
            ("validate", switch(self.validate)),
            ("controls", switch(self.controls)),
            ("seed", self.seed),
            ("min-ratings", self.min_ratings),
            ("tolerance", self.tolerance),
        ]
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Prediction")]
pub struct NeighbourFlags {
    /// How many neighbours make a prediction; a sweep takes a list [default: all]
    #[arg(long, value_name = "all|N,...", allow_negative_numbers = true)]
    k: Option<String>,
    /// Choose the best k among the item's raters, or among all users [default: raters]
    #[arg(long, alias = "neighbors", value_name = "raters|global")]
    neighbours: Option<String>,
    /// A neighbour shares at least this many items [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min_overlap: Option<String>,
    /// Clip predictions to this range [default: the lowest and highest rating]
    #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true)]
    scale: Option<String>,
    /// Eq. 3; Surprise's Pearson, with the co-rated items' means; or LensKit's cosine
    /// [default: paper]
    #[arg(long, value_name = "paper|corated|centred-cosine")]
    similarity: Option<String>,
    /// Multiply a similarity over n co-rated items by n / (n + N) [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    shrink: Option<String>,
    /// Use a predictor that fades old ratings. A sweep adds it as two rows
    #[arg(long)]
    drift: bool,
}

impl NeighbourFlags {
    pub fn given(self) -> Given {
        vec![
            ("k", self.k),
            ("neighbours", self.neighbours),
            ("min-overlap", self.min_overlap),
            ("scale", self.scale),
            ("similarity", self.similarity),
            ("shrink", self.shrink),
            ("drift", switch(self.drift)),
        ]
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Social network")]
pub struct SocialFlags {
    /// Predict from influencers. It has sender and receiver, and perhaps timestamp, message and
    /// count
    #[arg(long, value_name = "FILE")]
    social: Option<String>,
    /// Its columns, by name or by position from 1, if they aren't found as usual
    #[arg(long, value_name = "sender=A,receiver=B,...")]
    social_columns: Option<String>,
    /// Count communications at most this long before the newest [default: 90d]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    social_window: Option<String>,
    /// The most influencers that a user has [default: 30]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    influencers: Option<String>,
    /// An influencer gets more than this share of the user's communications [default: 0.18]
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    min_influence: Option<String>,
    /// Rows of item and category, or MovieLens's movies file. Influencers are then chosen by
    /// category
    #[arg(long, value_name = "FILE")]
    categories: Option<String>,
    /// Rows of user and category [default: the categories of each user's surviving ratings]
    #[arg(long, value_name = "FILE")]
    interests: Option<String>,
    /// With --categories, the most influencers that a user has in each [default: 8]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    influencers_per_category: Option<String>,
}

impl SocialFlags {
    pub fn given(self) -> Given {
        vec![
            ("social", self.social),
            ("social-columns", self.social_columns),
            ("social-window", self.social_window),
            ("influencers", self.influencers),
            ("min-influence", self.min_influence),
            ("categories", self.categories),
            ("interests", self.interests),
            ("influencers-per-category", self.influencers_per_category),
        ]
    }
}
