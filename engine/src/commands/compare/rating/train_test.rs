//! What a caller's model gets for one window and setting: ratings to learn from, and pairs to predict.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, Float64Array, RecordBatch, TimestampMillisecondArray};
use raisweep_common::store::Store;
use raisweep_common::{Result, Setting, Trial};
use raisweep_formats::ParquetFile;
use raisweep_worker::UserRatings;

use crate::commands::compare::comparison::table;

/// The ratings that a caller's model learns from, and the pairs that it must predict. Ids are text.
#[derive(Debug, Clone)]
pub struct TrainTest {
    /// The dataset's place in the sweep.
    pub dataset: usize,
    /// What `train` was pruned with.
    pub setting: Setting,
    /// `user`, `item`, `rating` and `timestamp` of the surviving ratings, by user, oldest first.
    pub train: RecordBatch,
    /// `user` and `item` of each hidden rating. The ratings' values and times are left out.
    pub test: RecordBatch,
}

impl TrainTest {
    pub(super) fn new(
        dataset: usize,
        setting: Setting,
        trial: &Trial,
        kept: &UserRatings,
        hidden: &UserRatings,
    ) -> Result<Self> {
        let (train, test) = (train(trial, kept)?, table(pairs(&trial.store, hidden)?));
        Ok(Self { dataset, setting, train, test })
    }
}

fn train(trial: &Trial, kept: &UserRatings) -> Result<RecordBatch> {
    let (store, scale) = (&trial.store, trial.scale());
    let levels = kept.iter().flat_map(|(_, history)| history.levels.iter().rev());
    let times = kept.iter().flat_map(|(_, history)| history.times.iter().rev());
    let ratings = Vec::from_iter(levels.map(|&level| scale.rating(level).value()));
    let times = Vec::from_iter(times.map(|time| time.0));
    let mut columns = pairs(store, kept)?;
    columns.push(("rating", Arc::new(Float64Array::from(ratings))));
    columns.push(("timestamp", Arc::new(TimestampMillisecondArray::from(times))));
    Ok(table(columns))
}

/// The columns `user` and `item`, by user and oldest first.
fn pairs(store: &Store, histories: &UserRatings) -> Result<Vec<(&'static str, ArrayRef)>> {
    let (mut users, mut items) = (LargeStringBuilder::new(), LargeStringBuilder::new());
    for (user, history) in histories {
        let user = ParquetFile::text(store.user_name(*user)?)?;
        for &item in history.items.iter().rev() {
            users.append_value(user);
            items.append_value(ParquetFile::text(store.item_name(item)?)?);
        }
    }
    Ok(vec![("user", Arc::new(users.finish())), ("item", Arc::new(items.finish()))])
}
