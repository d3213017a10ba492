//! Fits the drift predictor on each user's last training rating, hidden from an inner trial.

use raisweep_common::{Monitor, Result, Target, Trial};
use rayon::prelude::*;

use crate::kernels::Kernels;
use crate::shard::Shard;
use crate::simd::Backend;

/// The largest sample of users to fit on. Six coefficients gain nothing from a larger one.
const MOST_EXAMPLES: usize = 10_000;
/// The number of users that a thread weighs at a time.
const BLOCK: usize = 625;

/// Fits the coefficients of the trial's drift predictor, if it has one, on the training ratings of
/// an evenly spaced sample of users.
pub fn fit_drift(trial: &mut Trial, backend: Backend, monitor: &Monitor) -> Result<()> {
    let Some(inner) = trial.for_fit()? else { return Ok(()) };
    let users = inner.each(|user, split| {
        Ok(split
            .hidden
            .items
            .first()
            .filter(|_| !split.training.items.is_empty())
            .map(|&item| (item, user)))
    })?;
    let users = Vec::from_iter(users.into_iter().flatten());
    let mut sample =
        Vec::from_iter(users.iter().step_by(users.len().div_ceil(MOST_EXAMPLES).max(1)));
    sample.sort_unstable();

    let shards = Shard::prepare(&inner, 0..inner.store.summary().users as u32)?;
    let examples = |kernels: &mut Kernels, block: &[&(_, _)]| {
        let targets = Target::all(&inner, &Vec::from_iter(block.iter().map(|&&(_, user)| user)))?;
        let evidence = kernels.weigh(
            &shards[0],
            targets.iter().flat_map(|of| of.cases(0)).collect(),
            monitor,
        )?;
        Ok(Vec::from_iter(
            targets.iter().zip(evidence).filter_map(|(of, evidence)| of.example(&inner, &evidence)),
        ))
    };
    let blocks = sample.par_chunks(BLOCK).map_init(|| Kernels::new(backend), examples);
    let examples = blocks.collect::<Result<Vec<_>>>()?.concat();
    trial.drift.iter_mut().for_each(|drift| drift.fit(&examples));
    Ok(())
}
