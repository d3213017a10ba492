//! A Parquet file as Arrow batches, whatever damage it has.

use std::cell::Cell;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use arrow_schema::{DataType, Schema, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type as PhysicalType;
use parquet::errors::ParquetError;

use super::batches::{Batches, layout};
use super::parquet_sizes::{batch_rows, check_pages};
use super::values::value_type;
use super::{Layout, ReadFailure, ReadRequest};

thread_local! {
    /// Whether a panic on this thread will become an error.
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread is about to become the error for a damaged Parquet file. A
/// program's panic hook can ask, and then print nothing.
pub fn is_catching_panics() -> bool {
    IS_GUARDED.get()
}

/// Runs a call into the Parquet library, and turns its errors, and its panics on some damaged
/// files, into a [`ReadFailure`].
pub fn guarded<T, E: ToString>(read: impl FnOnce() -> Result<T, E>) -> Result<T, ReadFailure> {
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(was_guarded);
    let result = result
        .map_or(Err("it is damaged".into()), |result| result.map_err(|error| error.to_string()));
    result.map_err(|cause| {
        ReadFailure::Data(format!("the Parquet file can't be read: {}", cause.escape_debug()))
    })
}

/// The file's metadata, with types that can hold all its values. A dictionary's keys may be too
/// narrow for the values of several row groups, and nanoseconds end in the year 2262.
fn metadata(file: &File) -> Result<ArrowReaderMetadata, ParquetError> {
    let stated = ArrowReaderMetadata::load(file, ArrowReaderOptions::new())?;
    let columns = stated.parquet_schema().root_schema().get_fields();
    let fields = stated.schema().fields().iter().zip(columns).map(|(field, column)| {
        let is_int96 = column.is_primitive() && column.get_physical_type() == PhysicalType::INT96;
        let of = match value_type(field.data_type()) {
            DataType::Timestamp(_, zone) if is_int96 => {
                DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            of => of.clone(),
        };
        field.as_ref().clone().with_data_type(of)
    });
    let roomy = Schema::new(Vec::from_iter(fields));
    if roomy.fields() == stated.schema().fields() {
        return Ok(stated);
    }
    let options = ArrowReaderOptions::new().with_schema(roomy.into());
    ArrowReaderMetadata::try_new(Arc::clone(stated.metadata()), options)
}

pub(super) fn open(
    file: File,
    request: ReadRequest,
) -> Result<(Batches<'static>, Layout), ReadFailure> {
    let pages = Arc::new(file.try_clone().map_err(ReadFailure::Io)?);
    let metadata = guarded(|| metadata(&file))?;
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
    let layout = layout("Parquet", builder.schema().fields(), request)?;
    let is_read = |column: &usize| {
        request.wants_others
            || layout.columns.contains(&Some(*column))
            || layout.tested.contains(column)
    };
    let read = Vec::from_iter((0..layout.width()).filter(is_read));
    let mut reader = guarded(|| {
        let mask = ProjectionMask::roots(builder.parquet_schema(), read.iter().copied());
        let rows = batch_rows(builder.metadata(), &mask)?;
        for group in builder.metadata().row_groups() {
            let chunks = group.columns().iter().enumerate();
            for (_, chunk) in chunks.filter(|&(leaf, _)| mask.leaf_included(leaf)) {
                check_pages(&pages, chunk)?;
            }
        }
        builder.with_projection(mask).with_batch_size(rows).build()
    })?;

    let batches = std::iter::from_fn(move || guarded(|| reader.next().transpose()).transpose());
    Ok((Batches::new(batches, &layout, read), layout))
}
