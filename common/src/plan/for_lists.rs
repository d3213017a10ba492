//! The plan of a request for lists, which has one model and one setting.

use super::half_life::{HalfLife, HalfLives};
use super::model::ModelKind;
use super::options::Plan;
use super::ranker::{AppliesTo, NamedModel, Ranker};
use crate::{Error, OptionValue, Result, Setting};

impl Plan {
    /// The half-life of a ranked model's lists, unless there is a cut or another is given.
    const HALF_LIFE_FOR_LISTS: &str = "5%";

    /// The model that an option implies for lists, if only one kind of model has the option.
    pub fn model_implied_by(key: &str) -> Option<NamedModel> {
        let models = Self::declarations().find(|option| option.key == key)?.models?;
        Some(match models.contains(&ModelKind::Ranker) {
            true => NamedModel::Ranker(Ranker::TREND_KNN),
            false => NamedModel::Pearson,
        })
    }

    /// The same plan with its one model named: the given one, or one that an option implies, or else
    /// `usual`. A ranked model also gets its half-life, if it has one.
    pub fn for_lists(&self, usual: NamedModel) -> Result<Self> {
        let implied = || self.given_options().find_map(|(of, _)| Self::model_implied_by(of.key));
        let model = match self.models.as_deref() {
            None => implied().unwrap_or(usual),
            Some(&[model]) if model != NamedModel::Ranker(Ranker::External) => model,
            Some(_) => {
                return Err(Error::Request("give --model one model".into()));
            }
        };
        if model == NamedModel::Pearson {
            return Ok(Self { models: None, ..self.clone() });
        }
        let half_lives = match &self.half_lives {
            None if self.cuts.is_empty() => HalfLives::parse(Self::HALF_LIFE_FOR_LISTS).ok(),
            given => given.clone().filter(|given| !given.values().is_empty()),
        };
        let problem = if half_lives.as_ref().is_some_and(|given| given.values().len() > 1) {
            "give --half-life one value"
        } else if self.cuts.is_empty() && self.applies_to != AppliesTo::Both {
            "--applies-to needs a cut"
        } else {
            return Ok(Self { models: Some(vec![model]), half_lives, ..self.clone() });
        };
        Err(Error::Request(problem.into()))
    }

    /// The one setting of a plan for lists. Without a cut, the setting is `full`.
    fn setting_for_lists(&self) -> Result<Setting> {
        match &self.cuts[..] {
            [] if self.keep_at_least > 0 => Err("--keep-at-least needs a cut"),
            [] => Ok(Setting::Full),
            [grid] if grid.size() <= 2 => Ok(grid.settings().last().unwrap_or(Setting::Full)),
            _ => Err("give one cut with one value, as in --rai 60d, or none"),
        }
        .map_err(|problem| Error::Request(problem.into()))
    }

    /// The kind of model that makes lists, where `main` would be the rating test's.
    pub fn model_for_lists(&self, main: ModelKind) -> ModelKind {
        match main {
            _ if self.ranker().is_some() => ModelKind::Ranker,
            ModelKind::Pearson if self.drift => ModelKind::Drift,
            _ => main,
        }
    }

    /// What a plan [for lists](Self::for_lists) comes to.
    pub fn list_recipe(&self) -> Result<ListRecipe> {
        Ok(ListRecipe {
            model: self.ranker().map_or(NamedModel::Pearson, NamedModel::Ranker),
            setting: self.setting_for_lists()?,
            half_life: self.half_lives.as_ref().and_then(|of| of.values().first().copied()),
        })
    }
}

/// The model and the setting that some lists were made with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ListRecipe {
    /// The model. `pearson` stands for every model that predicts ratings.
    pub model: NamedModel,
    /// The cut.
    pub setting: Setting,
    /// The half-life with which a ranked model fades old events.
    pub half_life: Option<HalfLife>,
}
