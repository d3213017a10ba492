//! The fast path for an Arrow batch whose times, and any ratings, are numbers. It takes only
//! batches without a bad row, and gives the same rows as reading the values as text would.

use std::fmt::NumBuffer;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, Int64Array};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use raisweep_common::store::Names;
use raisweep_common::{Rating, TimeFormat, Timestamp};

use crate::schema::Role;
use crate::table::{ArrowChunk, Chunk};
use crate::{Row, cells};

/// The number of ids that are formatted before any is read, since reading text just after it is
/// written would stall the CPU.
const GROUP: usize = 64;

/// All rows of a chunk, column by column.
pub(crate) struct NumericBatch {
    users: IdColumn,
    items: IdColumn,
    /// Empty in a log.
    ratings: Vec<Rating>,
    times: Vec<Timestamp>,
}

impl NumericBatch {
    /// `None` if the chunk has to be read record by record.
    pub fn of(chunk: &Chunk, format: &TimeFormat, is_log: bool) -> Option<Self> {
        let Chunk::Arrow(chunk) = chunk else { return None };
        Some(Self {
            times: times(chunk, format)?,
            ratings: if is_log { Vec::new() } else { ratings(chunk)? },
            users: IdColumn::of(chunk, Role::User)?,
            items: IdColumn::of(chunk, Role::Item)?,
        })
    }

    /// Visits each row with its place in the chunk, until `visit` fails.
    #[inline]
    pub fn each<E>(&self, mut visit: impl FnMut(usize, Row) -> Result<(), E>) -> Result<(), E> {
        let [mut user_digits, mut item_digits] = [const { [const { NumBuffer::new() }; GROUP] }; 2];
        for first in (0..self.times.len()).step_by(GROUP) {
            let rows = first..self.times.len().min(first + GROUP);
            let users = self.users.spell(rows.clone(), &mut user_digits);
            let items = self.items.spell(rows.clone(), &mut item_digits);
            for (at, (&user, &item)) in rows.zip(users.iter().zip(&items)) {
                visit(
                    at,
                    Row { user, item, rating: self.ratings.get(at).copied(), time: self.times[at] },
                )?;
            }
        }
        Ok(())
    }
}

/// A column of ids, none of them bad.
enum IdColumn {
    Whole(Int64Array),
    Text(Names),
}

impl IdColumn {
    fn of(chunk: &ArrowChunk, role: Role) -> Option<Self> {
        match whole(&chunk.values(role)?.ok()?) {
            Some(whole) => Some(Self::Whole(whole)),
            None => ids(chunk, role).map(Self::Text),
        }
    }

    fn spell<'a>(
        &'a self,
        rows: Range<usize>,
        digits: &'a mut [NumBuffer<i64>; GROUP],
    ) -> [&'a [u8]; GROUP] {
        let mut ids = [&[][..]; GROUP];
        match self {
            Self::Text(text) => {
                ids.iter_mut().zip(rows).for_each(|(id, at)| *id = text.get(at as u32))
            }
            Self::Whole(whole) => {
                let mut last = None;
                for ((id, digits), &number) in ids.iter_mut().zip(digits).zip(&whole.values()[rows])
                {
                    *id = match last {
                        Some((same, id)) if same == number => id,
                        _ => number.format_into(digits).as_bytes(),
                    };
                    last = Some((number, *id));
                }
            }
        }
        ids
    }
}

pub(crate) fn ids(chunk: &ArrowChunk, role: Role) -> Option<Names> {
    let cells = chunk.cells(role)?.ok()?;
    let is_id = |cell: &[u8]| cells::id(cell).is_some_and(|id| id.len() == cell.len());
    (0..cells.count()).all(|at| is_id(cells.get(at))).then_some(cells)
}

/// The chunk's ratings, or `None` if any is bad. Scales have few steps, so a small cache spares
/// most values the way through text.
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
            *known = (value, cells::rating(shown.value(at).to_string().as_bytes())?);
        }
        ratings[at] = known.1;
    }
    Some(ratings)
}

pub(crate) fn times(chunk: &ArrowChunk, format: &TimeFormat) -> Option<Vec<Timestamp>> {
    let whole = whole(&chunk.values(Role::Time)?.ok()?)?;
    let mut times = vec![Timestamp(0); whole.len()];
    for (time, &number) in times.iter_mut().zip(whole.values()) {
        *time = format.of_whole(number)?;
    }
    Some(times)
}

/// The values as `Int64`. `None` unless all are integers that fit, and none is missing.
pub(crate) fn whole(values: &ArrayRef) -> Option<Int64Array> {
    let whole = values.data_type().is_integer().then(|| cast(values, &DataType::Int64))?.ok()?;
    (whole.null_count() == 0).then(|| whole.as_primitive::<Int64Type>().clone())
}
