//! Everything that decides a sweep's numbers. Threads, shards and back ends are not here, because
//! they decide none.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use crate::{Bounds, Error, Grid, Result, Scale};

/// What to compute.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// The ways to prune.
    pub grid: Grid,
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
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            grid: Grid::default(),
            ks: vec![K::All],
            scope: Scope::Raters,
            min_ratings: NonZeroU32::new(10).expect("10 is not zero"),
            min_overlap: NonZeroU32::MIN,
            scale: None,
            tolerance: Tolerance::Percent(1.0),
        }
    }
}

impl Plan {
    /// The most neighbourhood sizes in one sweep.
    pub const MOST_KS: usize = 100;

    /// Refuses a plan that is wrong for any data.
    pub fn check(&self) -> Result<()> {
        if !(1..=Self::MOST_KS).contains(&self.ks.len()) {
            return Err(Error::Request(format!("--k takes 1 to {} values", Self::MOST_KS)));
        }
        match (1..self.ks.len()).find(|&at| self.ks[..at].contains(&self.ks[at])) {
            Some(at) => Err(Error::Request(format!("--k names {} twice", self.ks[at]))),
            None => Ok(()),
        }
    }

    /// Refuses a plan that doesn't suit data on this scale.
    pub fn check_scale(&self, scale: &Scale) -> Result<()> {
        let (asked, found) = (self.bounds(scale), scale.bounds());
        if found.low < asked.low || found.high > asked.high {
            let Bounds { low, high } = found;
            return Err(Error::Request(format!(
                "the ratings run from {low} to {high}, beyond --scale {asked}"
            )));
        }
        let most = u32::MAX >> scale.level_bits();
        if u32::from(self.grid.size()) > most {
            return Err(Error::Request(format!(
                "a scale of {} steps allows {most} settings; round the ratings, or use a smaller grid",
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

    /// Where predictions are clipped, for data on this scale.
    pub fn bounds(&self, scale: &Scale) -> Bounds {
        self.scale.unwrap_or_else(|| scale.bounds())
    }
}

/// How many neighbours make a prediction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum K {
    /// Every neighbour who rated the item.
    All,
    /// The best so many, within the [`Scope`].
    Best(NonZeroU32),
}

impl FromStr for K {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            all if all.eq_ignore_ascii_case("all") => Ok(Self::All),
            n => n.parse().map(Self::Best).map_err(|_| "write `all` or a number from 1".into()),
        }
    }
}

impl fmt::Display for K {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Best(n) => n.fmt(f),
        }
    }
}

/// Among whom the best `k` neighbours are chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Those who rated the item.
    Raters,
    /// Everybody; of the chosen, those who rated the item make the prediction.
    Global,
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "raters" => Ok(Self::Raters),
            "global" => Ok(Self::Global),
            _ => Err("write `raters` or `global`".into()),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Raters => "raters",
            Self::Global => "global",
        })
    }
}

/// The largest rise in MAE that counts as harmless.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tolerance {
    /// In rating points, written `0.005`.
    Points(f64),
    /// As a percentage of the full history's MAE, written `1%`.
    Percent(f64),
}

impl Tolerance {
    /// The tolerance in rating points.
    pub fn points(self, baseline_mae: f64) -> f64 {
        match self {
            Self::Points(points) => points,
            Self::Percent(percent) => percent / 100.0 * baseline_mae,
        }
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let amount = |text: &str| text.trim().parse().ok().filter(|n| (0.0..f64::MAX).contains(n));
        match text.strip_suffix('%') {
            Some(percent) => amount(percent).map(Self::Percent),
            None => amount(text).map(Self::Points),
        }
        .ok_or_else(|| "write rating points, as in 0.005, or a share of MAE, as in 1%".into())
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Points(points) => points.fmt(f),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}
