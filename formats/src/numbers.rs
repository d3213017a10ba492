//! The quick way through an Arrow batch whose ratings and times are numbers. It takes only batches
//! without a fault, and gives the rows that their text would.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use foldhash::HashMap;
use raisweep_common::store::Names;
use raisweep_common::{Rating, Timestamp};

use crate::schema::Role;
use crate::table::Chunk;
use crate::{Row, TimeFormat, decode};

/// All rows of a chunk, column by column.
pub(crate) struct SoundRows {
    users: Names,
    items: Names,
    ratings: Vec<Rating>,
    times: Vec<Timestamp>,
}

impl SoundRows {
    /// `None` if the chunk has to be read record by record.
    pub fn of(chunk: &Chunk, format: &TimeFormat) -> Option<Self> {
        let Chunk::Arrow(chunk) = chunk else { return None };
        let numbers = |role| chunk.values(role)?.ok().filter(|values| values.null_count() == 0);
        let ids = |role| chunk.cells(role)?.ok().filter(are_ids);
        Some(Self {
            times: times(&numbers(Role::Time)?, format)?,
            ratings: ratings(&numbers(Role::Rating)?)?,
            users: ids(Role::User)?,
            items: ids(Role::Item)?,
        })
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        (0..).zip(self.ratings.iter().zip(&self.times)).map(|(at, (&rating, &time))| Row {
            user: self.users.get(at),
            item: self.items.get(at),
            rating,
            time,
        })
    }
}

fn are_ids(cells: &Names) -> bool {
    let is_id = |cell: &[u8]| decode::id(cell).is_some_and(|id| id.len() == cell.len());
    (0..cells.count()).all(|at| is_id(cells.get(at)))
}

/// Scales have few steps, so only each value's first row goes through text.
fn ratings(values: &ArrayRef) -> Option<Vec<Rating>> {
    let of = values.data_type();
    let floats = (of.is_integer() || of.is_floating()).then(|| cast(values, &DataType::Float64));
    let shown = ArrayFormatter::try_new(values, &FormatOptions::default()).ok()?;
    let (mut known, mut ratings) = (HashMap::default(), Vec::with_capacity(values.len()));
    for (at, value) in floats?.ok()?.as_primitive::<Float64Type>().values().iter().enumerate() {
        let parse = || decode::rating(shown.value(at).to_string().as_bytes());
        ratings.push((*known.entry(value.to_bits()).or_insert_with(parse))?);
    }
    Some(ratings)
}

fn times(values: &ArrayRef, format: &TimeFormat) -> Option<Vec<Timestamp>> {
    let whole = values.data_type().is_integer().then(|| cast(values, &DataType::Int64))?;
    let whole = whole.ok().filter(|whole| whole.null_count() == 0)?;
    let mut times = Vec::with_capacity(whole.len());
    for &number in whole.as_primitive::<Int64Type>().values() {
        times.push(format.of_whole(number)?);
    }
    Some(times)
}
