//! Parquet. Its values become text, so that one set of rules reads every format.

use std::cell::{Cell, OnceCell};
use std::fmt::Write;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use raisweep_common::store::Names;

use super::parquet_sizes::{batch_rows, check_pages};
use super::{Layout, Malformed, Record, Syntax, Trouble, describe_columns};
use crate::schema::{Columns, Role, Schema};
use crate::{ColumnChoice, quoted};

pub struct Batches {
    reader: ParquetRecordBatchReader,
    schema: Schema,
    /// Each role's column in a batch.
    columns: Columns,
    row: u64,
}

thread_local! {
    /// Whether a panic on this thread will become an error.
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Catches a panic without the text that it would print. Other panics reach the hook as before.
fn quietly<T>(run: impl FnOnce() -> T) -> Option<T> {
    static WRAP_HOOK: Once = Once::new();
    WRAP_HOOK.call_once(|| {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                hook(panic);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    IS_GUARDED.set(was_guarded);
    result.ok()
}

/// The library's errors, and its panics on some damaged files, as one kind of trouble.
pub fn guarded<T, E: ToString>(read: impl FnOnce() -> Result<T, E>) -> Result<T, Trouble> {
    let result = quietly(read)
        .map_or(Err("it is damaged".into()), |result| result.map_err(|error| error.to_string()));
    result.map_err(|cause| {
        Trouble::Data(format!("the Parquet file can't be read: {}", cause.escape_debug()))
    })
}

/// A dictionary's values are what counts.
fn value_type(of: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = of { values } else { of }
}

fn is_time(of: &DataType) -> bool {
    matches!(value_type(of), DataType::Timestamp(..) | DataType::Date32 | DataType::Date64)
}

impl Batches {
    pub(super) fn open(
        file: File,
        choice: &ColumnChoice,
        wants_others: bool,
    ) -> Result<(Self, Layout), Trouble> {
        let pages = Arc::new(file.try_clone().map_err(Trouble::Io)?);
        let builder = guarded(|| ParquetRecordBatchReaderBuilder::try_new(file))?;
        let fields = builder.schema().fields().clone();
        let names: Vec<_> = fields.iter().map(|field| field.name().as_bytes()).collect();
        let (schema, columns) = (choice.schema, choice.among(&names).map_err(Trouble::Data)?);
        if let Some(&nested) =
            columns.iter().flatten().find(|&&at| fields[at].data_type().is_nested())
        {
            return Err(Trouble::Data(format!(
                "the column {} holds lists or records, not single values",
                quoted(names[nested])
            )));
        }
        let labels = columns.map(|at| Some(format!("column {}", quoted(names[at?]))));
        let description = format!("Parquet ({})", describe_columns(schema, columns, &names));
        let others = (0..names.len()).filter(|&at| wants_others && !columns.contains(&Some(at)));
        let time = schema.slot(Role::Time).and_then(|slot| columns[slot]);
        let layout = Layout {
            others: others.map(|at| fields[at].name().clone()).collect(),
            has_typed_times: time.is_some_and(|at| is_time(fields[at].data_type())),
            ..Layout::new(schema, Syntax::Parquet, labels, description)
        };

        let read: Vec<_> =
            (0..names.len()).filter(|&at| wants_others || columns.contains(&Some(at))).collect();
        let columns = columns.map(|column| read.iter().position(|&at| Some(at) == column));
        let reader = guarded(|| {
            let mask = ProjectionMask::roots(builder.parquet_schema(), read);
            let rows = batch_rows(builder.metadata(), &mask)?;
            for group in builder.metadata().row_groups() {
                let chunks = group.columns().iter().enumerate();
                for (_, chunk) in chunks.filter(|&(leaf, _)| mask.leaf_included(leaf)) {
                    check_pages(&pages, chunk)?;
                }
            }
            builder.with_projection(mask).with_batch_size(rows).build()
        })?;
        Ok((Self { reader, schema, columns, row: 1 }, layout))
    }

    pub(super) fn next(&mut self) -> Result<Option<ParquetChunk>, Trouble> {
        let Some(batch) = guarded(|| self.reader.next().transpose())? else { return Ok(None) };
        let first_row = self.row;
        self.row += batch.num_rows() as u64;
        Ok(Some(ParquetChunk {
            batch,
            first_row,
            schema: self.schema,
            columns: self.columns,
            others: OnceCell::new(),
        }))
    }
}

pub struct ParquetChunk {
    pub batch: RecordBatch,
    pub first_row: u64,
    schema: Schema,
    columns: Columns,
    others: OnceCell<Vec<Names>>,
}

impl ParquetChunk {
    pub fn records<E>(&self, mut visit: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        let column = |(&role, column): (&Role, Option<usize>)| {
            column
                .map(|at| self.batch.column(at))
                .map(|values| match role == Role::Time && is_time(values.data_type()) {
                    true => as_text(&milliseconds(values)?),
                    false => as_text(values),
                })
                .transpose()
        };
        let columns: Result<Vec<_>, _> =
            self.schema.roles().iter().zip(self.columns).map(column).collect();
        for at in 0..self.batch.num_rows() {
            let cells = match &columns {
                Ok(columns) => Ok(std::array::from_fn(|slot| match columns.get(slot) {
                    Some(Some(cells)) => cells.get(at as u32),
                    _ => &[],
                })),
                Err(error) => Err(Malformed { column: None, problem: error.to_string() }),
            };
            visit(Record { cells, raw: &[], at, fields: &[] })?;
        }
        Ok(())
    }

    /// The columns that have no role. A value that can't be shown gives its error as its text.
    pub fn others(&self) -> &[Names] {
        self.others.get_or_init(|| {
            let or_error = |error: ArrowError| {
                let mut cells = Names::default();
                (0..self.batch.num_rows()).for_each(|_| cells.push(error.to_string().as_bytes()));
                cells
            };
            let others =
                (0..self.batch.num_columns()).filter(|&at| !self.columns.contains(&Some(at)));
            others.map(|at| as_text(self.batch.column(at)).unwrap_or_else(or_error)).collect()
        })
    }
}

/// Since 1970. A time zone only says how to show a time, so it is left as it is.
fn milliseconds(times: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let zone = if let DataType::Timestamp(_, zone) = value_type(times.data_type()) {
        zone.clone()
    } else {
        None
    };
    cast(&cast(times, &DataType::Timestamp(TimeUnit::Millisecond, zone))?, &DataType::Int64)
}

/// A missing value is empty.
fn as_text(values: &ArrayRef) -> Result<Names, ArrowError> {
    let mut cells = Names::default();
    let values = match value_type(values.data_type()) {
        DataType::Utf8
        | DataType::LargeUtf8
        | DataType::Utf8View
        | DataType::Binary
        | DataType::LargeBinary
        | DataType::BinaryView => {
            let values = cast(values, &DataType::LargeBinary)?;
            values
                .as_binary::<i64>()
                .iter()
                .for_each(|value| cells.push(value.unwrap_or_default()));
            return Ok(cells);
        }
        // Showing a named zone would take a database of zones.
        DataType::Timestamp(unit, Some(_)) => {
            cast(values, &DataType::Timestamp(*unit, Some("+00:00".into())))?
        }
        _ => values.clone(),
    };
    let (shown, mut text) =
        (ArrayFormatter::try_new(&values, &FormatOptions::default())?, String::new());
    for at in 0..values.len() {
        text.clear();
        write!(text, "{}", shown.value(at))
            .map_err(|error| ArrowError::CastError(error.to_string()))?;
        cells.push(text.as_bytes());
    }
    Ok(cells)
}
