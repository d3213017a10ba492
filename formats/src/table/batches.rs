//! Arrow batches, from Parquet or from memory, as chunks of records.

use std::cell::OnceCell;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array, RecordBatch};
use arrow_schema::{ArrowError, Fields};
use raisweep_common::quoted;
use raisweep_common::store::Names;

use super::values::{
    as_text, float_ids_as_text, is_list_of_text, is_time, milliseconds, nanoseconds, unpacked,
};
use super::{Layout, Malformed, ReadFailure, ReadRequest, Record, Syntax};
use crate::schema::{Role, RoleColumns, Schema};

/// The layout of a table with these fields. `format` is for messages.
pub fn layout(format: &str, fields: &Fields, request: ReadRequest) -> Result<Layout, ReadFailure> {
    let names = Vec::from_iter(fields.iter().map(|field| field.name().clone()));
    let columns = request.options.columns.among(&names, request.partitions);
    let layout =
        columns.and_then(|columns| Layout::new(request, Syntax::Parquet, format, names, columns));
    let layout = layout.map_err(ReadFailure::Data)?;
    let of_role = |role| fields.get(layout.column_of(role)?);
    let read =
        layout.columns.iter().flatten().chain(&layout.tested).filter_map(|&at| fields.get(at));
    for field in read.filter(|field| field.data_type().is_nested()) {
        if of_role(Role::Category) != Some(field) || !is_list_of_text(field.data_type()) {
            return Err(ReadFailure::Data(format!(
                "the column {} holds lists or records, not single values",
                quoted(field.name().as_bytes())
            )));
        }
    }
    let has_typed_times = of_role(Role::Time).is_some_and(|field| is_time(field.data_type()));
    Ok(Layout { has_typed_times, ..layout })
}

pub struct Batches<'a> {
    source: Box<dyn Iterator<Item = Result<RecordBatch, ReadFailure>> + Send + 'a>,
    schema: Schema,
    columns: RoleColumns,
    read: Arc<[usize]>,
    row: u64,
}

impl<'a> Batches<'a> {
    /// `read` lists, in order, the layout's columns that the batches hold.
    pub fn new(
        source: impl Iterator<Item = Result<RecordBatch, ReadFailure>> + Send + 'a,
        layout: &Layout,
        read: Vec<usize>,
    ) -> Self {
        let columns = layout.columns.map(|column| column.filter(|&column| column < layout.width()));
        Self { source: Box::new(source), schema: layout.schema, columns, read: read.into(), row: 1 }
    }

    pub fn next(&mut self) -> Result<Option<ArrowChunk>, ReadFailure> {
        let Some(batch) = self.source.next().transpose()? else { return Ok(None) };
        let first_row = self.row;
        self.row += batch.num_rows() as u64;
        Ok(Some(ArrowChunk {
            batch,
            first_row,
            schema: self.schema,
            columns: self.columns,
            read: Arc::clone(&self.read),
            texts: vec![OnceCell::new(); self.read.len()],
            nanoseconds: OnceCell::new(),
        }))
    }
}

pub struct ArrowChunk {
    batch: RecordBatch,
    pub first_row: u64,
    schema: Schema,
    /// Each role's column in the layout, unless a partition has the role.
    columns: RoleColumns,
    /// For each of the batch's columns: its number in the layout, and its text once that is needed.
    read: Arc<[usize]>,
    texts: Vec<OnceCell<Result<Names, String>>>,
    nanoseconds: OnceCell<Option<Int64Array>>,
}

impl ArrowChunk {
    /// The column of a role, unless the file lacks the role or a partition has it.
    fn column_of(&self, role: Role) -> Option<usize> {
        self.columns[self.schema.slot(role)?]
    }

    fn place(&self, column: usize) -> usize {
        self.read.binary_search(&column).expect("a column that is asked for is read")
    }

    /// A column of the layout, as the file has it.
    pub fn column(&self, column: usize) -> &ArrayRef {
        self.batch.column(self.place(column))
    }

    /// A role's values: without a dictionary, and in milliseconds if they are typed times.
    pub fn values(&self, role: Role) -> Option<Result<ArrayRef, ArrowError>> {
        let values = self.column(self.column_of(role)?);
        Some(match role == Role::Time && is_time(values.data_type()) {
            true => milliseconds(values),
            false => unpacked(values),
        })
    }

    /// A role's values as text.
    pub fn cells(&self, role: Role) -> Option<Result<Names, ArrowError>> {
        Some(self.values(role)?.and_then(|values| {
            match values.data_type().is_floating() && role.is_id() {
                true => float_ids_as_text(&values),
                false => as_text(&values),
            }
        }))
    }

    /// Any column's values as text.
    pub fn text(&self, column: usize) -> Result<&Names, String> {
        let text = self.texts[self.place(column)].get_or_init(|| {
            let mut roles = self.schema.roles().iter();
            let role = roles.find(|&&role| self.column_of(role) == Some(column));
            let cells = role.and_then(|&role| self.cells(role));
            cells.unwrap_or_else(|| as_text(self.column(column))).map_err(|error| error.to_string())
        });
        text.as_ref().map_err(String::clone)
    }

    /// A row's typed time, if its type is finer than milliseconds and 64 bits hold it.
    pub fn nanoseconds(&self, row: usize) -> Option<i64> {
        let all =
            self.nanoseconds.get_or_init(|| nanoseconds(self.column(self.column_of(Role::Time)?)));
        all.as_ref().filter(|all| all.is_valid(row)).map(|all| all.value(row))
    }

    pub fn records<E>(&self, mut visit: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        let texts = self.columns.iter().map(|column| column.map(|at| self.text(at)).transpose());
        let texts: Result<Vec<_>, _> = texts.collect();
        for at in 0..self.batch.num_rows() {
            let cells = match &texts {
                Ok(texts) => Ok(std::array::from_fn(|slot| {
                    texts[slot].map_or(&[][..], |cells| cells.get(at as u32))
                })),
                Err(problem) => Err(Malformed::new(problem.clone())),
            };
            visit(Record { cells, raw: &[], at, fields: &[] })?;
        }
        Ok(())
    }
}
