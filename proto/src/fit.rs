//! The drift predictor's examples and coefficients, to messages and back.

use raisweep_common::{Coefficients, Example, Features};

use crate::expected::ensure;
use crate::{Expected, Invalid, wire};

/// Examples are in levels, so no number in one comes near this size.
const LARGEST: f64 = 1e12;

impl From<&Example> for wire::Example {
    fn from(
        &Example { features, target, is_at_end: [is_lowest, is_highest], spread }: &Example,
    ) -> Self {
        Self { features: features.into(), target, is_lowest, is_highest, spread }
    }
}

impl From<Coefficients> for wire::Coefficients {
    fn from(Coefficients { timed, untimed }: Coefficients) -> Self {
        Self { timed: timed.into(), untimed: untimed.into() }
    }
}

impl wire::Coefficients {
    /// Decodes and checks the coefficients.
    pub fn checked(&self) -> Result<Coefficients, Invalid> {
        Ok(Coefficients { timed: features(&self.timed)?, untimed: features(&self.untimed)? })
    }
}

impl Expected<'_> {
    /// Decodes and checks the example of each of the task's targets.
    pub(crate) fn examples(&self, examples: &[wire::Example]) -> Result<Vec<Example>, Invalid> {
        ensure(examples.len() == self.task.targets.len(), "number of cases")?;
        let example = |example: &wire::Example| {
            let wire::Example { target, is_lowest, is_highest, spread, .. } = *example;
            ensure(target.abs() < LARGEST && (0.0..LARGEST).contains(&spread), "fit")?;
            let features = features(&example.features)?;
            Ok(Example { features, target, is_at_end: [is_lowest, is_highest], spread })
        };
        examples.iter().map(example).collect()
    }
}

fn features(values: &[f64]) -> Result<Features, Invalid> {
    ensure(values.iter().all(|value| value.abs() < LARGEST), "fit")?;
    values.try_into().map_err(|_| Invalid("fit"))
}
