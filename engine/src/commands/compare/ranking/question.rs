//! What a caller's ranked model gets for one fit: rows to learn from, and users to make lists for.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{
    ArrayRef, Float64Array, Int64Array, RecordBatch, TimestampMillisecondArray,
    UInt32DictionaryArray,
};
use raisweep_common::store::{ItemId, Store, UserId};
use raisweep_common::{Result, Treatment};
use raisweep_formats::ParquetFile;

use super::judge::Judge;
use super::training_rows::TrainingRows;
use crate::commands::compare::comparison::table;

/// The rows that a caller's ranked model learns from, and the users that it must score items for.
///
/// Ids are dictionary arrays of large strings, whose 32-bit keys are the same in every fit.
#[derive(Debug, Clone)]
pub struct RankingQuestion {
    /// The dataset's place in the sweep.
    pub dataset: usize,
    /// The model's place among the names.
    pub model: usize,
    /// The first setting or half-life that the fit serves.
    pub treatment: Treatment,
    /// `user`, `item`, any `rating`, and `timestamp` of the surviving rows, repeats included, by user
    /// and oldest first. If the plan has half-lives, `weight` has each row's fade, from 0 to 1.
    pub train: RecordBatch,
    /// Each `user` who needs a list, and the `count` of their best items that is sure to fill it.
    /// A cut may leave a user no row in `train`.
    pub users: RecordBatch,
}

/// The ids of a dataset's users and items, which every question shares.
pub(super) struct Dictionaries {
    users: ArrayRef,
    items: ArrayRef,
}

impl Dictionaries {
    pub fn new(store: &Store) -> Result<Self> {
        let users = store.users().map(|user| store.user_name(user));
        let items = (0..store.summary().items as u32).map(|item| store.item_name(ItemId(item)));
        Ok(Self { users: texts(users)?, items: texts(items)? })
    }

    /// The table [`RankingQuestion::train`].
    pub fn train(&self, rows: TrainingRows) -> RecordBatch {
        let numbers = |name, values: Vec<f64>| {
            (!values.is_empty()).then(|| (name, Arc::new(Float64Array::from(values)) as ArrayRef))
        };
        let mut columns =
            vec![("user", ids(rows.users, &self.users)), ("item", ids(rows.items, &self.items))];
        columns.extend(numbers("rating", rows.ratings));
        columns.push(("timestamp", Arc::new(TimestampMillisecondArray::from(rows.times))));
        columns.extend(numbers("weight", rows.weights));
        table(columns)
    }

    /// The table [`RankingQuestion::users`].
    pub fn users(&self, judge: &Judge) -> RecordBatch {
        let (users, counts): (_, Vec<_>) =
            judge.counts().map(|(UserId(user), count)| (user, count as i64)).unzip();
        table(vec![
            ("user", ids(users, &self.users)),
            ("count", Arc::new(Int64Array::from(counts))),
        ])
    }
}

fn texts<'a>(names: impl Iterator<Item = Result<&'a [u8]>>) -> Result<ArrayRef> {
    let mut texts = LargeStringBuilder::new();
    for name in names {
        texts.append_value(ParquetFile::text(name?)?);
    }
    Ok(Arc::new(texts.finish()))
}

fn ids(places: Vec<u32>, names: &ArrayRef) -> ArrayRef {
    Arc::new(UInt32DictionaryArray::new(places.into(), Arc::clone(names)))
}
