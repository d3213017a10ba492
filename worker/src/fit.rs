//! Makes the examples on which the drift predictor is fitted. Each hides a user's last training
//! rating, so no test rating plays a part.

use raisweep_common::store::UserId;
use raisweep_common::{Example, Monitor, Result, Split, Target, Trial};
use rayon::ThreadPool;

use crate::gather::gather_evidence;
use crate::job::{TrialJob, WorkerResources};
use crate::models::{Drift, Models, fit_coefficients};
use crate::shard_cache::ShardCache;
use crate::team::{SpareBuffers, Team};

/// The largest sample of users to fit on. Six coefficients gain nothing from a larger one.
const MOST_EXAMPLES: usize = 10_000;

/// An evenly spaced sample of the users, in the order in which the fit adds up their examples.
pub fn fit_sample(trial: &Trial) -> Result<Vec<UserId>> {
    let users =
        trial.hiding_last_training_rating().each(|user, Split { training, hidden, .. }| {
            Ok((!training.items.is_empty()).then(|| (hidden.items[0], user)))
        })?;
    let users = Vec::from_iter(users.into_iter().flatten());
    let step = users.len().div_ceil(MOST_EXAMPLES).max(1);
    let mut sample = Vec::from_iter(users.into_iter().step_by(step));
    sample.sort_unstable();
    Ok(sample.into_iter().map(|(_, user)| user).collect())
}

/// The example of each of `users`, in a trial whose models are built.
pub(crate) fn examples(
    job: TrialJob,
    users: &[UserId],
    pool: &ThreadPool,
    team: &Team,
) -> Result<Vec<Example>> {
    let trial = &job.trial.hiding_last_training_rating();
    let models = &Models::of_drift(pool.install(|| Drift::new(trial))?);
    let (inner, outer) =
        models.drift().zip(job.models.drift()).expect("a fit is of the drift predictor");
    let (targets, shards) = (Target::all(trial, users)?, ShardCache::new(job.shards, pool));
    let evidence = gather_evidence((trial, models), &shards, &Vec::from_iter(&targets), team)?;
    let example =
        |(target, evidence): (_, Vec<_>)| inner.example(trial, target, &evidence[0], outer);
    Ok(targets.iter().zip(evidence).map(example).collect())
}

/// Builds a trial's models and fits them in this process, for a command that runs no tasks.
pub fn fitted_models(
    trial: &Trial,
    resources: WorkerResources,
    monitor: &Monitor,
) -> Result<Models> {
    let (models, pool) = (Models::default(), resources.pool);
    pool.install(|| models.build(trial))?;
    if let Some(drift) = models.drift() {
        let everybody = 0..trial.store.summary().users as u32;
        let job = TrialJob { trial, models: &models, shards: std::slice::from_ref(&everybody) };
        let buffers = &SpareBuffers::new(resources.backend);
        let team = &Team { threads: resources.threads as usize, buffers, monitor };
        let examples = examples(job, &pool.install(|| fit_sample(trial))?, pool, team)?;
        drift.set_coefficients(fit_coefficients(&examples));
    }
    Ok(models)
}
