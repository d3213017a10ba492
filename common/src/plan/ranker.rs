//! The models of the ranking test, and the choices that only they have.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

/// The most neighbours of a user or an item in the ranking test.
const MOST_NEIGHBOURS: u32 = 10_000;

/// A model that lists items for a user. It sees who has which item, and no rating.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ranker {
    /// The given number of most similar users vote for their items.
    UserKnn(NonZeroU32),
    /// Like `UserKnn`, but a half-life fades a vote by its item's *trend*, which is the mean fade of
    /// all the item's events. That is steadier than the fade of one neighbour's event.
    TrendKnn(NonZeroU32),
    /// Each of the user's items votes for the given number of items that are most similar to it.
    ItemKnn(NonZeroU32),
    /// Nobody votes, so the list has the items that most users have.
    Popular,
    /// A function of the caller's, which is fitted anew for each setting. `--model` can't name it,
    /// and its plan has [its name](crate::Plan::external_name).
    External,
}

impl Ranker {
    /// `user-knn` with its default number of neighbours.
    pub const USER_KNN: Self = Self::UserKnn(NonZeroU32::new(200).unwrap());
    /// `trend-knn` with its default number of neighbours. It makes lists unless another model is
    /// named, and `docs/recommend.md` says how it was chosen.
    pub const TREND_KNN: Self = Self::TrendKnn(NonZeroU32::new(500).unwrap());
    /// `item-knn` with its default number of neighbours.
    pub const ITEM_KNN: Self = Self::ItemKnn(NonZeroU32::new(100).unwrap());

    /// The number of similar users who vote, if users do.
    pub fn user_neighbours(self) -> Option<NonZeroU32> {
        if let Self::UserKnn(k) | Self::TrendKnn(k) = self { Some(k) } else { None }
    }
}

/// A model that `--model` can name. The model decides which test is run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NamedModel {
    /// The rating test's model.
    Pearson,
    /// A model of the ranking test.
    Ranker(Ranker),
}

impl FromStr for NamedModel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, count) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        let k = |count: &str| {
            let k = count.trim().parse().ok().filter(|k: &NonZeroU32| k.get() <= MOST_NEIGHBOURS);
            k.ok_or_else(|| format!("{text:?} needs 1 to {MOST_NEIGHBOURS} neighbours"))
        };
        Ok(Self::Ranker(
            match (name.trim().to_lowercase().replace(['-', '_'], "").as_str(), count) {
                ("pearson", None) => return Ok(Self::Pearson),
                ("pearson", Some(_)) => return Err("pearson takes its neighbours from --k".into()),
                ("userknn", None) => Ranker::USER_KNN,
                ("userknn", Some(count)) => Ranker::UserKnn(k(count)?),
                ("trendknn", None) => Ranker::TREND_KNN,
                ("trendknn", Some(count)) => Ranker::TrendKnn(k(count)?),
                ("itemknn", None) => Ranker::ITEM_KNN,
                ("itemknn", Some(count)) => Ranker::ItemKnn(k(count)?),
                ("popular", None) => Ranker::Popular,
                _ => {
                    return Err(
                        "write pearson, user-knn[:K], trend-knn[:K], item-knn[:K] or popular"
                            .into(),
                    );
                }
            },
        ))
    }
}

impl fmt::Display for NamedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pearson => f.write_str("pearson"),
            Self::Ranker(ranker) => ranker.fmt(f),
        }
    }
}

impl fmt::Display for Ranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UserKnn(k) => write!(f, "user-knn:{k}"),
            Self::TrendKnn(k) => write!(f, "trend-knn:{k}"),
            Self::ItemKnn(k) => write!(f, "item-knn:{k}"),
            Self::Popular => f.write_str("popular"),
            Self::External => f.write_str("external"),
        }
    }
}

/// Which rows a cut shortens in the ranking test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AppliesTo {
    /// The training rows and the query.
    Both,
    /// The rows that give the neighbours, their votes and popularity. The query stays whole.
    Training,
    /// The items of the user who gets the list. The training rows stay whole.
    Query,
}

impl FromStr for AppliesTo {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "both" => Ok(Self::Both),
            "training" => Ok(Self::Training),
            "query" => Ok(Self::Query),
            _ => Err("write `both`, `training` or `query`".into()),
        }
    }
}

impl fmt::Display for AppliesTo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Both => "both",
            Self::Training => "training",
            Self::Query => "query",
        })
    }
}
