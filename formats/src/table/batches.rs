//! Arrow batches, from Parquet or from memory, as chunks of records.

use std::cell::OnceCell;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, Fields};
use raisweep_common::store::Names;

use super::values::{as_text, is_time, milliseconds, nan_as_null, unpacked};
use super::{Layout, Malformed, Record, Syntax, Trouble, describe_columns};
use crate::schema::{Columns, Role, Schema};
use crate::{ColumnChoice, quoted};

/// The layout of a table with these fields, and each role's column. `format` is for messages.
pub fn layout(
    format: &str,
    fields: &Fields,
    choice: &ColumnChoice,
    wants_others: bool,
) -> Result<(Layout, Columns), Trouble> {
    let names: Vec<_> = fields.iter().map(|field| field.name().as_bytes()).collect();
    let (schema, columns) = (choice.schema, choice.among(&names).map_err(Trouble::Data)?);
    if let Some(&nested) = columns.iter().flatten().find(|&&at| fields[at].data_type().is_nested())
    {
        return Err(Trouble::Data(format!(
            "the column {} holds lists or records, not single values",
            quoted(names[nested])
        )));
    }
    let labels = columns.map(|at| Some(format!("column {}", quoted(names[at?]))));
    let description = format!("{format} ({})", describe_columns(schema, columns, &names));
    let others = (0..names.len()).filter(|&at| wants_others && !columns.contains(&Some(at)));
    let time = schema.slot(Role::Time).and_then(|slot| columns[slot]);
    let layout = Layout {
        others: others.map(|at| fields[at].name().clone()).collect(),
        has_typed_times: time.is_some_and(|at| is_time(fields[at].data_type())),
        ..Layout::new(schema, Syntax::Parquet, labels, description)
    };

    Ok((layout, columns))
}

pub struct Batches<'a> {
    source: Box<dyn Iterator<Item = Result<RecordBatch, Trouble>> + Send + 'a>,
    schema: Schema,
    /// Each role's column in a batch.
    columns: Columns,
    row: u64,
}

impl<'a> Batches<'a> {
    pub fn new(
        source: impl Iterator<Item = Result<RecordBatch, Trouble>> + Send + 'a,
        schema: Schema,
        columns: Columns,
    ) -> Self {
        Self { source: Box::new(source), schema, columns, row: 1 }
    }

    pub fn next(&mut self) -> Result<Option<ArrowChunk>, Trouble> {
        let Some(batch) = self.source.next().transpose()? else { return Ok(None) };
        let first_row = self.row;
        self.row += batch.num_rows() as u64;
        Ok(Some(ArrowChunk {
            batch,
            first_row,
            schema: self.schema,
            columns: self.columns,
            others: OnceCell::new(),
        }))
    }
}

pub struct ArrowChunk {
    pub batch: RecordBatch,
    pub first_row: u64,
    schema: Schema,
    columns: Columns,
    others: OnceCell<Vec<Names>>,
}

impl ArrowChunk {
    /// A role's values: without a dictionary, and in milliseconds if they are typed times.
    pub fn values(&self, role: Role) -> Option<Result<ArrayRef, ArrowError>> {
        let values = self.batch.column(self.columns[self.schema.slot(role)?]?);
        Some(match role == Role::Time && is_time(values.data_type()) {
            true => milliseconds(values),
            false => unpacked(values),
        })
    }

    /// A role's values as text. NaN is nobody's id, but a missing one.
    pub fn cells(&self, role: Role) -> Option<Result<Names, ArrowError>> {
        let is_id = matches!(role, Role::User | Role::Item);
        let text = |values| as_text(&if is_id { nan_as_null(values)? } else { values });
        Some(self.values(role)?.and_then(text))
    }

    pub fn records<E>(&self, mut visit: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        let columns: Result<Vec<_>, _> =
            self.schema.roles().iter().map(|&role| self.cells(role).transpose()).collect();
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
