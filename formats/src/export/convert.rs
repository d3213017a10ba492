//! Converts rows to `user, item, rating, timestamp` and the input's other columns, as text or as
//! Parquet. What the new format would spoil or drop is refused.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, Float64Builder, StringBuilder};
use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{DataType, TimeUnit};
use raisweep_common::{Error, Result};

use super::cell::push_fixed;
use super::sink::{Output, Sink, TextOutput};
use super::{ParquetFile, Source, push_text};
use crate::decode::Decoder;
use crate::schema::{Role, Schema};
use crate::stored::COLUMNS;
use crate::table::{Chunk, Syntax, is_list_of_text};
use crate::{Row, quoted};

const KEEP_FORMAT: &str = "keep the input's own format";
const NANOS_PER_MILLI: i64 = 1_000_000;

pub struct Converter {
    target: Target,
    /// The names of the first file's other columns, and their numbers in the current file.
    names: Option<Vec<String>>,
    others: Vec<usize>,
}

enum Target {
    Text(TextRows),
    Parquet(Box<TypedRows>),
}

/// A row with the digits that its file has beyond those that raisweep computes with.
struct ExactRow<'a> {
    row: Row<'a>,
    rating: Option<String>,
    nanoseconds: Option<i64>,
}

impl Converter {
    pub fn to_text(text: TextOutput, separator: u8) -> Self {
        Self::new(Target::Text(TextRows { text, separator, marked: 0 }))
    }

    pub fn to_parquet(sink: Sink) -> Self {
        let rows = TypedRows {
            file: ParquetFile::new(sink.into_file()),
            names: Vec::new(),
            ids: Default::default(),
            ratings: Float64Builder::new(),
            times: Vec::new(),
            unit: None,
            others: Vec::new(),
        };
        Self::new(Target::Parquet(rows.into()))
    }

    fn new(target: Target) -> Self {
        Self { target, names: None, others: Vec::new() }
    }

    /// A store has no decoder, and no other columns.
    pub fn start_file(&mut self, decoder: Option<&Decoder>) -> Result<()> {
        let layout = decoder.map(|decoder| &decoder.layout);
        self.others = Vec::from_iter(layout.iter().flat_map(|layout| layout.others()));
        let mut names = layout.map(|layout| layout.other_names()).unwrap_or_default();
        // The keys of JSON Lines are no columns, for each line has its own.
        if let Some(layout) = layout.filter(|layout| matches!(layout.syntax, Syntax::JsonLines(_)))
        {
            let keys = self.others.partition_point(|&column| column < layout.width());
            self.others.drain(..keys);
            names.drain(..keys);
        }
        match (&self.names, decoder) {
            (Some(first), Some(decoder)) if *first != names => Err(decoder.member.fault(
                "its columns differ from the first file's, so their rows can't be converted to one \
                 table; import them, and prune the store",
            )),
            (Some(_), _) => Ok(()),
            (None, _) => {
                match &mut self.target {
                    Target::Text(rows) => rows.start(column_names(&names)),
                    Target::Parquet(rows) => rows.start(column_names(&names)),
                }
                self.names = Some(names);
                Ok(())
            }
        }
    }

    /// Takes a record with its row, if it has one. A store's rows have no source.
    pub fn push(&mut self, row: Option<Row>, source: Option<Source>) -> Result<()> {
        let fault = |column, problem: String| match source {
            Some(source) => source.fault(column, &problem),
            None => Error::Request(problem),
        };
        let row = row.ok_or_else(|| {
            let problem =
                "the row is kept, but has no sound user, item, rating and time to convert";
            fault(None, format!("{problem}; {KEEP_FORMAT}, or mend the row"))
        })?;
        let row = match source {
            Some(source) => source.exact(row)?,
            None => ExactRow { row, rating: None, nanoseconds: None },
        };
        match &mut self.target {
            Target::Text(rows) => rows.push(&row),
            Target::Parquet(rows) => rows.push(&row).map_err(|problem| fault(None, problem))?,
        }
        for (place, (&column, source)) in
            self.others.iter().filter_map(|column| Some((column, source?))).enumerate()
        {
            let cell = source.other_cell(column)?;
            match &mut self.target {
                Target::Text(rows) => rows.push_other(&cell),
                Target::Parquet(rows) => rows.others[place]
                    .append_value(as_utf8(&cell).map_err(|problem| fault(Some(column), problem))?),
            }
        }
        if let Target::Text(rows) = &mut self.target {
            rows.text.pending.push(b'\n');
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        match &mut self.target {
            Target::Text(rows) => rows.text.flush(),
            Target::Parquet(rows) if rows.times.is_empty() => Ok(()),
            Target::Parquet(rows) => rows.flush(),
        }
    }

    /// Also returns the number of cells that got an apostrophe.
    pub fn finish(self) -> Result<(Output, u64)> {
        match self.target {
            Target::Text(mut rows) => rows.text.flush().map(|()| (rows.text.output, rows.marked)),
            Target::Parquet(mut rows) => {
                let (file, bytes) = rows.flush().and_then(|()| rows.file.finish())?;
                Ok((Output { sink: file.map_or(Sink::Nowhere, Sink::File), bytes }, 0))
            }
        }
    }
}

impl<'a> Source<'a> {
    fn cell(self, column: usize) -> Result<Cow<'a, [u8]>> {
        self.chunk.cell(&self.decoder.layout, self.record, column).map_err(|cause| {
            self.fault(
                Some(column),
                &format!("values from here on can't be written as text ({cause}); {KEEP_FORMAT}"),
            )
        })
    }

    fn exact<'r>(self, row: Row<'r>) -> Result<ExactRow<'r>> {
        let Decoder { layout, time, .. } = self.decoder;
        if let Syntax::JsonLines(syntax) = &layout.syntax
            && let Some(key) = syntax.other_key(self.record.raw)
        {
            return Err(self.fault(None, &format!(
                "a conversion would drop the key {}; write .jsonl, or for four columns alone, import \
                 the file and prune the store",
                quoted(&key)
            )));
        }
        let of_role = |role| {
            self.cell(
                Schema::Ratings
                    .slot(role)
                    .and_then(|slot| layout.columns[slot])
                    .expect("ratings have all roles"),
            )
        };
        let rating = of_role(Role::Rating)?;
        let may_be_finer =
            rating.len() > 7 || rating.iter().any(|byte| matches!(byte, b'e' | b'E'));
        let rating = may_be_finer.then(|| String::from_utf8_lossy(&rating).replace(',', "."));
        let nanoseconds = match self.chunk {
            Chunk::Arrow(chunk) if layout.has_typed_times => chunk.nanoseconds(self.record.at),
            _ => time.nanoseconds(&of_role(Role::Time)?),
        };
        Ok(ExactRow {
            row,
            rating: rating.filter(|text| text.parse().ok() != Some(row.rating.value())),
            nanoseconds: nanoseconds.filter(|time| time % NANOS_PER_MILLI != 0),
        })
    }

    /// The text in a column without a role, if text can hold the value.
    fn other_cell(self, column: usize) -> Result<Cow<'a, [u8]>> {
        let refuse = |what| {
            Err(self.fault(Some(column), &format!("text can't hold {what}; write .parquet")))
        };
        let own = Some(self.chunk).filter(|_| column < self.decoder.layout.width());
        let Some(Chunk::Arrow(chunk)) = own else { return self.cell(column) };
        let is_plain_list = |of: &DataType| {
            is_list_of_text(of)
                || matches!(of, DataType::List(item) | DataType::LargeList(item) if item.data_type().is_numeric())
        };
        match chunk.column(column).data_type() {
            of if of.is_nested() && !is_plain_list(of) => refuse("these lists or records"),
            _ => self.cell(column).and_then(|cell| {
                if str::from_utf8(&cell).is_ok() { Ok(cell) } else { refuse("these bytes") }
            }),
        }
    }
}

fn as_utf8(cell: &[u8]) -> Result<&str, String> {
    str::from_utf8(cell).map_err(|_| {
        format!(
            "{} is not UTF-8, so Parquet can't hold it; write .csv, or save the input as UTF-8",
            quoted(cell)
        )
    })
}

/// An other column that would pass for one of the first four gets a suffix.
fn column_names(others: &[String]) -> Vec<String> {
    let mut names = Vec::from(COLUMNS.map(String::from));
    for (other, place) in others.iter().zip(COLUMNS.len() + 1..) {
        let is_role =
            Schema::Ratings.roles().iter().any(|role| role.tier(other.as_bytes()) == Some(0));
        let is_taken = is_role || names.iter().any(|name| name.eq_ignore_ascii_case(other));
        names.push(if is_taken {
            format!("{}_{place}", other.replace(':', "_"))
        } else {
            other.clone()
        });
    }
    names
}

struct TextRows {
    text: TextOutput,
    separator: u8,
    marked: u64,
}

impl TextRows {
    fn start(&mut self, names: Vec<String>) {
        for name in names {
            push_text(&mut self.text.pending, name.as_bytes());
            self.text.pending.push(self.separator);
        }
        self.text.pending.pop();
        self.text.pending.push(b'\n');
    }

    /// Leaves the line open.
    #[inline]
    fn push(&mut self, ExactRow { row, rating, nanoseconds }: &ExactRow) {
        let line = &mut self.text.pending;
        for id in [row.user, row.item] {
            self.marked += u64::from(push_text(line, id));
            line.push(self.separator);
        }
        match rating {
            Some(text) => line.extend(text.bytes()),
            None => push_fixed::<6>(line, row.rating.0),
        }
        line.push(self.separator);
        match *nanoseconds {
            Some(time) => push_fixed::<9>(line, time),
            None => push_fixed::<3>(line, row.time.0),
        }
    }

    fn push_other(&mut self, cell: &[u8]) {
        self.text.pending.push(self.separator);
        self.marked += u64::from(push_text(&mut self.text.pending, cell));
    }
}

/// The rows of the next batch of a Parquet file.
struct TypedRows {
    file: ParquetFile,
    names: Vec<String>,
    ids: [StringBuilder; 2],
    ratings: Float64Builder,
    /// In nanoseconds.
    times: Vec<i128>,
    /// The coarsest unit that holds the first batch's times.
    unit: Option<TimeUnit>,
    others: Vec<StringBuilder>,
}

impl TypedRows {
    fn start(&mut self, names: Vec<String>) {
        self.others.resize_with(names.len() - COLUMNS.len(), StringBuilder::new);
        self.names = names;
    }

    fn push(&mut self, ExactRow { row, rating, nanoseconds }: &ExactRow) -> Result<(), String> {
        for (column, id) in self.ids.iter_mut().zip([row.user, row.item]) {
            column.append_value(as_utf8(id)?);
        }
        let finer = rating.as_ref().and_then(|text| text.parse().ok());
        self.ratings.append_value(finer.unwrap_or(row.rating.value()));
        let time =
            nanoseconds.map_or(i128::from(row.time.0) * i128::from(NANOS_PER_MILLI), i128::from);
        self.times.push(time);
        match self.unit.is_none_or(|unit| in_unit(time, unit).is_some()) {
            true => Ok(()),
            false => Err(UNFIT_TIMES.into()),
        }
    }

    fn flush(&mut self) -> Result<()> {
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
        let [users, items] = self.ids.each_mut().map(ArrayBuilder::finish);
        let first: [ArrayRef; 4] = [users, items, Arc::new(self.ratings.finish()), times];
        let columns = first.into_iter().chain(self.others.iter_mut().map(ArrayBuilder::finish));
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
