//! The quick way through an Arrow batch whose ratings and times are numbers. It takes only batches
//! without a fault, and gives the rows that their text would.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use raisweep_common::store::Names;
use raisweep_common::{Rating, Timestamp};

use crate::schema::Role;
use crate::table::{ArrowChunk, Chunk};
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
        Some(Self {
            times: times(chunk, format)?,
            ratings: ratings(chunk)?,
            users: ids(chunk, Role::User)?,
            items: ids(chunk, Role::Item)?,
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

pub(crate) fn ids(chunk: &ArrowChunk, role: Role) -> Option<Names> {
    let cells = chunk.cells(role)?.ok()?;
    let is_id = |cell: &[u8]| decode::id(cell).is_some_and(|id| id.len() == cell.len());
    (0..cells.count()).all(|at| is_id(cells.get(at))).then_some(cells)
}

/// Scales have few steps, so a value goes through text only if it isn't among the recent ones.
pub(crate) fn ratings(chunk: &ArrowChunk) -> Option<Vec<Rating>> {
    let values = chunk.values(Role::Rating)?.ok().filter(|values| values.null_count() == 0)?;
    let of = values.data_type();
    let floats = (of.is_integer() || of.is_floating()).then(|| cast(&values, &DataType::Float64));
    let shown = ArrayFormatter::try_new(&values, &FormatOptions::default()).ok()?;
    let (mut recent, mut ratings) = ([(f64::NAN, Rating(0)); 1024], vec![Rating(0); values.len()]);
    for (at, &value) in floats?.ok()?.as_primitive::<Float64Type>().values().iter().enumerate() {
        let bits = value.to_bits();
        let known =
            &mut recent[((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as usize];
        if known.0 != value {
            *known = (value, decode::rating(shown.value(at).to_string().as_bytes())?);
        }
        ratings[at] = known.1;
    }
    Some(ratings)
}

pub(crate) fn times(chunk: &ArrowChunk, format: &TimeFormat) -> Option<Vec<Timestamp>> {
    let whole = whole(&chunk.values(Role::Time)?.ok()?)?;
    let mut times = vec![Timestamp(0); whole.len()];
    for (time, &number) in times.iter_mut().zip(whole.as_primitive::<Int64Type>().values()) {
        *time = format.of_whole(number)?;
    }
    Some(times)
}

/// As `Int64`, if they are integers that fit it, and none is missing.
pub(crate) fn whole(values: &ArrayRef) -> Option<ArrayRef> {
    let whole = values.data_type().is_integer().then(|| cast(values, &DataType::Int64))?;
    whole.ok().filter(|whole| whole.null_count() == 0)
}
