//! A Parquet file as Arrow batches, whatever damage it has.

use std::cell::Cell;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::batches::{Batches, layout};
use super::parquet_sizes::{batch_rows, check_pages};
use super::{Layout, Trouble};
use crate::ColumnChoice;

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

pub(super) fn open(
    file: File,
    choice: &ColumnChoice,
    wants_others: bool,
) -> Result<(Batches<'static>, Layout), Trouble> {
    let pages = Arc::new(file.try_clone().map_err(Trouble::Io)?);
    let builder = guarded(|| ParquetRecordBatchReaderBuilder::try_new(file))?;
    let fields = builder.schema().fields();
    let (layout, columns) = layout("Parquet", fields, choice, wants_others)?;
    let read: Vec<_> =
        (0..fields.len()).filter(|&at| wants_others || columns.contains(&Some(at))).collect();
    let columns = columns.map(|column| read.iter().position(|&at| Some(at) == column));
    let mut reader = guarded(|| {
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

    let batches = std::iter::from_fn(move || guarded(|| reader.next().transpose()).transpose());
    Ok((Batches::new(batches, choice.schema, columns), layout))
}
