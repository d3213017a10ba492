//! What a sweep compares with its baseline, which is the main model on the full history.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::half_life::{HalfLife, HalfLives};
use super::model::{ModelKind, ModelVariant};
use super::options::Plan;
use crate::{Grid, Kind, Setting};

/// What a row of results is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Treatment {
    /// The main model, after pruning with the given setting.
    Setting(Setting),
    /// Another model, on the full history.
    Rival(ModelVariant),
    /// The main model on the full history, with old events faded.
    Fade(HalfLife),
}

impl Treatment {
    /// The main model on the full history.
    pub const BASELINE: Self = Self::Setting(Setting::Full);

    /// How the histories are pruned.
    pub fn pruning(self) -> Setting {
        if let Self::Setting(setting) = self { setting } else { Setting::Full }
    }

    /// The other model, if the treatment is one.
    pub fn rival(self) -> Option<ModelVariant> {
        if let Self::Rival(variant) = self { Some(variant) } else { None }
    }

    /// The `kind` column of results: `full`, a kind of cut, or a rival model's name.
    pub fn kind_name(self) -> String {
        match self {
            Self::Setting(setting) => setting.kind().map_or("full".into(), |kind| kind.to_string()),
            Self::Rival(ModelVariant::Drift | ModelVariant::UntimedDrift) => "drift".into(),
            Self::Fade(_) => "half-life".into(),
        }
    }

    /// The kind of cut, if there is a cut.
    pub fn kind(self) -> Option<Kind> {
        self.pruning().kind()
    }

    /// The cut's value as a [number](Kind::number), if there is a cut.
    pub fn number(self) -> Option<f64> {
        self.pruning().number()
    }
}

impl fmt::Display for Treatment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting(setting) => setting.fmt(f),
            Self::Rival(variant) => variant.fmt(f),
            Self::Fade(half_life) => write!(f, "half-life={half_life}"),
        }
    }
}

/// Treatments that one pass over the data evaluates. The treatments are numbered, and 0 is the
/// baseline.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Series {
    /// The main model in each setting of a grid.
    Cuts(Grid),
    /// Each variant of another model.
    Rival(ModelKind),
    /// The main model with each half-life.
    Fades(HalfLives),
}

impl Series {
    /// The settings with which the series' pass prunes the histories.
    pub fn grid(&self) -> &Grid {
        static FULL: Grid = Grid::full();
        if let Self::Cuts(grid) = self { grid } else { &FULL }
    }

    fn variants(&self) -> &'static [ModelVariant] {
        if let Self::Rival(model) = self { model.variants() } else { &[] }
    }

    /// The half-lives of the treatments from number 1 on, if the series fades.
    pub fn half_lives(&self) -> &[HalfLife] {
        if let Self::Fades(half_lives) = self { half_lives.values() } else { &[] }
    }

    /// The number of treatments, the baseline included.
    pub fn size(&self) -> u16 {
        self.grid().size() + (self.variants().len() + self.half_lives().len()) as u16
    }

    /// The treatments, in the order of their numbers.
    pub fn treatments(&self) -> impl Iterator<Item = Treatment> {
        let rivals = self.variants().iter().copied().map(Treatment::Rival);
        let fades = self.half_lives().iter().copied().map(Treatment::Fade);
        self.grid().settings().map(Treatment::Setting).chain(rivals).chain(fades)
    }
}

impl Plan {
    /// All that a sweep evaluates: a series for each grid, then any half-lives or rival model.
    pub fn series(&self) -> Vec<Series> {
        let rivals = self.drift.then_some(Series::Rival(ModelKind::Drift));
        let fades = self.half_lives.clone().map(Series::Fades);
        self.grids().into_iter().map(Series::Cuts).chain(fades).chain(rivals).collect()
    }
}
