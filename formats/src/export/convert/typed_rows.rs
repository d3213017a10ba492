//! Converted rows as Parquet.

use arrow_array::builder::{ArrayBuilder, Float64Builder, StringBuilder};
use arrow_array::{Int64Array, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{DataType, TimeUnit};
use raisweep_common::{Error, Result, quoted};

use super::exact::{ExactRow, NANOS_PER_MILLI};
use crate::export::ParquetFile;
use crate::export::sink::{Output, Sink};
use crate::stored::column_names;

/// The rows of the next batch of a Parquet file.
pub struct TypedRows {
    file: ParquetFile,
    names: Vec<String>,
    ids: [StringBuilder; 2],
    /// `None` for a log.
    ratings: Option<Float64Builder>,
    /// The times, in nanoseconds since 1970.
    times: Vec<i128>,
    /// The coarsest unit that holds the first batch's times.
    unit: Option<TimeUnit>,
    others: Vec<StringBuilder>,
}

impl TypedRows {
    pub fn new(sink: Sink) -> Self {
        Self {
            file: ParquetFile::new(sink.into_file()),
            names: Vec::new(),
            ids: Default::default(),
            ratings: None,
            times: Vec::new(),
            unit: None,
            others: Vec::new(),
        }
    }

    pub fn start(&mut self, names: Vec<String>, is_log: bool) {
        self.ratings = (!is_log).then(Float64Builder::new);
        self.others.resize_with(names.len() - column_names(is_log).len(), StringBuilder::new);
        self.names = names;
    }

    pub(super) fn push(
        &mut self,
        ExactRow { row, rating, nanoseconds }: &ExactRow,
    ) -> Result<(), String> {
        for (column, id) in self.ids.iter_mut().zip([row.user, row.item]) {
            column.append_value(as_utf8(id)?);
        }
        if let (Some(ratings), Some(rounded)) = (&mut self.ratings, row.rating) {
            let finer = rating.as_ref().and_then(|text| text.parse().ok());
            ratings.append_value(finer.unwrap_or(rounded.value()));
        }
        let time =
            nanoseconds.map_or(i128::from(row.time.0) * i128::from(NANOS_PER_MILLI), i128::from);
        self.times.push(time);
        match self.unit.is_none_or(|unit| in_unit(time, unit).is_some()) {
            true => Ok(()),
            false => Err(UNFIT_TIMES.into()),
        }
    }

    /// Adds a cell to the column at `place` among those without a role.
    pub fn push_other(&mut self, place: usize, cell: &[u8]) -> Result<(), String> {
        as_utf8(cell).map(|text| self.others[place].append_value(text))
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.times.is_empty() { Ok(()) } else { self.write_batch() }
    }

    /// Completes the output. A file without rows still gets its columns.
    pub fn finish(mut self) -> Result<Output> {
        let (file, bytes) = self.write_batch().and_then(|()| self.file.finish())?;
        Ok(Output { sink: file.map_or(Sink::Nowhere, Sink::File), bytes })
    }

    fn write_batch(&mut self) -> Result<()> {
        let in_one_unit = |unit| {
            let times =
                self.times.iter().map(|&time| in_unit(time, unit)).collect::<Option<Vec<_>>>()?;
            Some((unit, Int64Array::from(times)))
        };
        let mut units = self.unit.into_iter().chain([
            TimeUnit::Millisecond,
            TimeUnit::Microsecond,
            TimeUnit::Nanosecond,
        ]);
        let (unit, times) =
            units.find_map(in_one_unit).ok_or_else(|| Error::Request(UNFIT_TIMES.into()))?;
        let times = cast(&times, &DataType::Timestamp(unit, Some("UTC".into())))
            .expect("integers can be times");
        self.unit = Some(unit);
        self.times.clear();
        let ids = self.ids.iter_mut().map(ArrayBuilder::finish);
        let roles = ids.chain(self.ratings.as_mut().map(ArrayBuilder::finish)).chain([times]);
        let columns = roles.chain(self.others.iter_mut().map(ArrayBuilder::finish));
        let batch = RecordBatch::try_from_iter(self.names.iter().zip(columns));
        self.file.write(&batch.expect("every row fills every column"))
    }
}

const UNFIT_TIMES: &str =
    "a time doesn't fit the unit that the first times gave Parquet's column; write .csv";

/// A time in nanoseconds as a number of this unit, if that is whole and fits.
fn in_unit(nanoseconds: i128, unit: TimeUnit) -> Option<i64> {
    let size = match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    };
    (nanoseconds / size).try_into().ok().filter(|_| nanoseconds % size == 0)
}

fn as_utf8(cell: &[u8]) -> Result<&str, String> {
    str::from_utf8(cell).map_err(|_| {
        format!(
            "{} is not UTF-8, so Parquet can't hold it; write .csv, or save the input as UTF-8",
            quoted(cell)
        )
    })
}
