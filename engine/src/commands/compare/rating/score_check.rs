//! Whether the scores of a caller's model can be taken as predicted ratings.

use raisweep_common::decimal::grouped;
use raisweep_common::{Bounds, Error, Result, Setting};
use raisweep_report::Clipping;

/// A score that misses the scale by no more than `ROUNDING` times its size has only been rounded,
/// as a 32-bit mean of top ratings may be.
const ROUNDING: f64 = 1e-6;

/// Checks a model's answers on one dataset, and counts the scores that have to be clipped.
#[derive(Clone, Default)]
pub(crate) struct ScoreCheck {
    total: Clipping,
    /// The most scores in any answer so far.
    most_scores: u64,
}

impl ScoreCheck {
    /// Refuses an answer that isn't a number or NaN for each pair, or is mostly outside the scale.
    pub fn accept(
        &mut self,
        values: &[f64],
        pairs: usize,
        bounds: Bounds,
        setting: Setting,
    ) -> Result<()> {
        let checked = check_shape(values, pairs).and_then(|()| self.check_scale(values, bounds));
        checked.map_err(|problem| Error::Request(format!("at {setting}, the model gave {problem}")))
    }

    /// The counts so far, or `None` if no score was clipped.
    pub fn clipping(&self) -> Option<Clipping> {
        (self.total.clipped > 0).then_some(self.total)
    }

    fn check_scale(&mut self, values: &[f64], bounds: Bounds) -> Result<(), String> {
        let scores = values.iter().copied().filter(|value| !value.is_nan());
        let is_outside =
            |score: &f64| (score - bounds.clip(*score)).abs() > ROUNDING * score.abs().max(1.0);
        let count = scores.clone().count() as u64;
        let outside = scores.clone().filter(is_outside).count() as u64;
        self.total.scores += count;
        self.total.clipped += outside;
        // A harsh cut may leave so few scores that most of them are outside by chance.
        self.most_scores = self.most_scores.max(count);
        if 2 * outside <= self.most_scores {
            return Ok(());
        }
        let low = scores.clone().fold(f64::INFINITY, f64::min);
        let high = scores.fold(f64::NEG_INFINITY, f64::max);
        Err(format!(
            "scores from {low} to {high}, and {} of the {} lie outside the scale {}. They are \
             judged as predicted ratings, so counts, ranks and probabilities won't do. If they are \
             ratings, clip them in the model, or give a wider --scale",
            grouped(outside),
            grouped(count),
            bounds
        ))
    }
}

fn check_shape(values: &[f64], pairs: usize) -> Result<(), String> {
    let problem = if values.len() != pairs {
        format!("{} predictions for {pairs} pairs", values.len())
    } else if let Some(at) = values.iter().position(|value| value.is_infinite()) {
        format!("{} for the pair at index {at}", values[at])
    } else {
        return Ok(());
    };
    Err(format!("{problem}; give a number, or NaN, for each test pair"))
}
