//! Reads the table that a caller's ranked model gives.

use std::fmt::Display;
use std::hash::{BuildHasher, Hash};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::cast;
use arrow_schema::DataType;
use foldhash::HashMap;
use foldhash::quality::FixedState;
use raisweep_common::store::{ItemId, Store, UserId};
use raisweep_common::{Error, Result, quoted};

/// One row of a model's answer.
#[derive(Clone, Copy)]
pub(super) struct Scored {
    pub user: UserId,
    pub item: ItemId,
    pub score: f64,
}

/// The rows of `answer` that have a score, by user. An [`Error::Request`] has the words that follow
/// "the model gave".
pub(super) fn read(answer: &RecordBatch, store: &Store) -> Result<Vec<Scored>> {
    if answer.num_rows() == 0 {
        return Ok(Vec::new());
    }
    let (users, items) = (column(answer, "user")?, column(answer, "item")?);
    let scores = column(answer, "score")?;
    if !scores.data_type().is_numeric() && !scores.data_type().is_null() {
        return Err(wrong_type("score", scores, "numbers"));
    }
    let scores = converted(scores, &DataType::Float64)?;
    let users = find_ids(users, "user", |id| store.find_user(id))?;
    let items = find_ids(items, "item", |id| store.find_item(id))?;
    let rows = users.into_iter().zip(items).zip(scores.as_primitive::<Float64Type>());
    let mut rows = Vec::from_iter(rows.filter_map(|((user, item), score)| {
        Some(Scored { user, item, score: score.filter(|&score| score > f64::NEG_INFINITY)? })
    }));
    rows.sort_by_key(|row| row.user);
    Ok(rows)
}

/// A hash of an answer's rows that doesn't depend on their order.
pub(super) fn hash(rows: &[Scored]) -> u64 {
    let state = FixedState::default();
    let of_row = |row: &Scored| state.hash_one((row.user.0, row.item.0, row.score.to_bits()));
    rows.iter().map(of_row).fold(0, u64::wrapping_add)
}

fn column<'a>(answer: &'a RecordBatch, name: &str) -> Result<&'a ArrayRef> {
    let names = Vec::from_iter(answer.schema_ref().fields().iter().map(|field| field.name()));
    match names.iter().filter(|given| **given == name).count() {
        1 => Ok(&answer[name]),
        _ => Err(Error::Request(format!(
            "a table with the columns {names:?}; it needs one each of \"user\", \"item\" and \"score\""
        ))),
    }
}

/// Looks up each id of the column called `role` with `find`, which gets the id as text.
fn find_ids<T: Copy>(
    ids: &ArrayRef,
    role: &str,
    find: impl Fn(&[u8]) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let values = ids.as_any_dictionary_opt().map_or(ids, |dictionary| dictionary.values());
    match values.data_type() {
        DataType::UInt64
        | DataType::Utf8
        | DataType::LargeUtf8
        | DataType::Utf8View
        | DataType::Null => {
            find_each(converted(ids, &DataType::Utf8View)?.as_string_view().iter(), role, find)
        }
        other if other.is_integer() => {
            let ids = converted(ids, &DataType::Int64)?;
            find_each(ids.as_primitive::<Int64Type>().iter(), role, find)
        }
        _ => Err(wrong_type(role, ids, "integers or text, as in `train`")),
    }
}

fn find_each<Id: Copy + Eq + Hash + Display, T: Copy>(
    ids: impl Iterator<Item = Option<Id>>,
    role: &str,
    find: impl Fn(&[u8]) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let mut known = HashMap::default();
    let one = |(at, id): (usize, Option<Id>)| {
        let id = id.ok_or_else(|| Error::Request(format!("no {role} in the row at index {at}")))?;
        if let Some(&found) = known.get(&id) {
            return Ok(found);
        }
        let text = id.to_string();
        let found = find(text.as_bytes())?.ok_or_else(|| {
            Error::Request(format!(
                "the {role} {}, which the data doesn't have; give ids as they are in `train`, not \
                 their places in a matrix",
                quoted(text.as_bytes())
            ))
        })?;
        known.insert(id, found);
        Ok(found)
    };
    ids.enumerate().map(one).collect()
}

fn converted(column: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    cast(column, to)
        .map_err(|error| Error::Request(format!("a column that can't be read ({error})")))
}

fn wrong_type(name: &str, column: &ArrayRef, wanted: &str) -> Error {
    Error::Request(format!("a column {name:?} of the type {}; give {wanted}", column.data_type()))
}
