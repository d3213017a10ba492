//! The fit of one trial's drift predictor. Workers make examples from a sample of the users, and
//! the trial's other tasks wait for the coefficients.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use prost::Message;
use raisweep_common::store::UserId;
use raisweep_common::{Coefficients, Example, Result, Trial};
use raisweep_proto::wire;
use raisweep_worker::{fit_coefficients, fit_sample};

use crate::Checkpoint;
use crate::checkpoint::BlockKey;

/// The number of users in a task.
const TASK_USERS: usize = 64;

/// A fit that is finished, or still lacks some examples.
pub(crate) struct DriftFit {
    /// The users whose examples are wanted. Empty if the checkpoint had the coefficients.
    pub sample: Vec<UserId>,
    /// The examples so far, at their users' places in the sample.
    examples: Mutex<Vec<Option<Example>>>,
    coefficients: OnceLock<Coefficients>,
}

impl DriftFit {
    /// Takes the coefficients from a checkpoint, where they have `key`, or else draws the sample.
    pub fn new(trial: &Trial, saved: Option<(&Checkpoint, BlockKey)>) -> Result<Self> {
        let decode = |message: &[u8]| wire::Coefficients::decode(message).ok()?.checked().ok();
        let saved = saved.and_then(|(checkpoint, key)| checkpoint.read(key, decode).ok());
        let sample = if saved.is_some() { Vec::new() } else { fit_sample(trial)? };
        let coefficients = saved.map_or_else(OnceLock::new, OnceLock::from);
        Ok(Self { examples: vec![None; sample.len()].into(), sample, coefficients })
    }

    /// The places of each task's users in the sample.
    pub fn tasks(&self) -> impl Iterator<Item = Range<usize>> {
        let users = self.sample.len();
        (0..users).step_by(TASK_USERS).map(move |start| start..users.min(start + TASK_USERS))
    }

    /// The coefficients, once they are fitted. With an empty sample they never are.
    pub fn coefficients(&self) -> Option<Coefficients> {
        self.coefficients.get().copied()
    }

    /// Adds the examples at some places. With the last, it fits the coefficients and saves them.
    pub fn add(
        &self,
        places: Range<usize>,
        examples: Vec<Example>,
        saving: Option<(&Checkpoint, BlockKey)>,
    ) -> Result<()> {
        let mut all = self.examples.lock().expect("no fit panics");
        all.splice(places, examples.into_iter().map(Some));
        let Some(all) = all.iter().copied().collect::<Option<Vec<_>>>() else { return Ok(()) };
        let fitted =
            wire::Coefficients::from(*self.coefficients.get_or_init(|| fit_coefficients(&all)));
        saving.map_or(Ok(()), |(checkpoint, key)| checkpoint.write(key, &fitted.encode_to_vec()))
    }
}
