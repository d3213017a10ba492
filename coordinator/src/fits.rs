//! The finished fits of a caller's ranked model in a checkpoint. Each is a file like a block's.

use raisweep_common::{ListQuality, Result, Trial};

use crate::Checkpoint;
use crate::checkpoint::BlockKey;

/// How good the lists of one fit were.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FinishedFit {
    /// The quality of each case's list, by user.
    pub qualities: Vec<ListQuality>,
    /// The number of lists that were shorter than they could have been.
    pub short_lists: u32,
}

/// Identifies a fit among the fits of all sweeps.
#[derive(Debug, Clone, Copy)]
pub struct FitKey(BlockKey);

impl FitKey {
    /// Returns a function from a fingerprint of a fit's training rows to the fit's key in `trial`.
    /// The key covers the data, the window and the plan, which has the model's name.
    pub fn maker(trial: &Trial) -> Result<impl Fn(u128) -> Self + use<>> {
        let key = BlockKey::maker(trial)?(&[]);
        Ok(move |fingerprint| Self(key.with(fingerprint)))
    }
}

impl Checkpoint {
    /// Stores a fit as 32-bit words: its short lists, and then each case's NDCG and recall.
    pub fn save_fit(&self, key: FitKey, fit: &FinishedFit) -> Result<()> {
        let scores = fit.qualities.iter().flat_map(|quality| [quality.ndcg, quality.recall]);
        let words = [fit.short_lists].into_iter().chain(scores);
        self.write(key.0, &Vec::from_iter(words.flat_map(u32::to_le_bytes)))
    }

    /// The fit with so many `cases` that was saved under `key`, unless it is absent or damaged.
    pub fn load_fit(&self, key: FitKey, cases: usize) -> Option<FinishedFit> {
        let decode = |message: &[u8]| {
            let words =
                Vec::from_iter(message.as_chunks().0.iter().copied().map(u32::from_le_bytes));
            let (&short_lists, scores) = words.split_first()?;
            let is_possible =
                scores.len() == 2 * cases && scores.iter().all(|&score| score <= ListQuality::ONE);
            let quality =
                |&[ndcg, recall]: &[u32; 2]| ListQuality { ndcg, recall, is_hit: ndcg > 0 };
            let qualities = scores.as_chunks().0.iter().map(quality).collect();
            is_possible.then_some(FinishedFit { qualities, short_lists })
        };
        self.read(key.0, decode).ok()
    }

    /// Removes all but the fits in `keys`, and the drafts that killed processes left.
    pub fn keep_only_fits(&self, keys: impl IntoIterator<Item = FitKey>) {
        self.keep_only(keys.into_iter().map(|key| key.0));
    }
}
