//! Writes the chosen rows of one leaf column of one row group.
//!
//! Parquet keeps a column as its values and two *levels* for each place: the definition level says
//! how far down the place is filled, and a repetition level of 0 starts a row.

use parquet::column::page::PageReader;
use parquet::column::reader::ColumnReaderImpl;
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescPtr;

const BATCH_ROWS: usize = 1 << 13;

/// Where one file's values for a leaf of the output come from.
pub enum Values {
    /// The file's leaf with this number.
    Stored(usize),
    /// The file's leaf with this number, whose dictionary lists its categories in order.
    Categories(usize),
    Generated(Generated),
}

/// The values of a column that a file doesn't store.
#[derive(Clone)]
pub enum Generated {
    Null,
    Text(Vec<u8>),
    /// A date, in days since 1970.
    Days(i32),
    /// `start + step * row`
    Sequence {
        start: i64,
        step: i64,
    },
}

/// Calls a generic function with the writer in its own type.
macro_rules! typed {
    ($writer:expr, $inner:ident => $call:expr) => {
        match $writer {
            ColumnWriter::BoolColumnWriter($inner) => $call,
            ColumnWriter::Int32ColumnWriter($inner) => $call,
            ColumnWriter::Int64ColumnWriter($inner) => $call,
            ColumnWriter::Int96ColumnWriter($inner) => $call,
            ColumnWriter::FloatColumnWriter($inner) => $call,
            ColumnWriter::DoubleColumnWriter($inner) => $call,
            ColumnWriter::ByteArrayColumnWriter($inner) => $call,
            ColumnWriter::FixedLenByteArrayColumnWriter($inner) => $call,
        }
    };
}

/// Copies the `chosen` rows of a leaf. The writer's column is the `source`, or the same made
/// optional.
pub fn copy(
    source: ColumnDescPtr,
    pages: impl PageReader + 'static,
    chosen: &[bool],
    writer: &mut ColumnWriter,
) -> Result<()> {
    let pages: Box<dyn PageReader> = Box::new(pages);
    typed!(writer, writer => copy_typed(source, pages, chosen, writer))
}

fn copy_typed<T: DataType>(
    source: ColumnDescPtr,
    pages: Box<dyn PageReader>,
    chosen: &[bool],
    writer: &mut ColumnWriterImpl<T>,
) -> Result<()> {
    let miscounted = || {
        ParquetError::General(format!("the column {} has another number of rows", source.path()))
    };
    let (filled, is_repeated) = (source.max_def_level(), source.max_rep_level() > 0);
    let added_level = writer.get_descriptor().max_def_level() - filled;
    let mut reader = ColumnReaderImpl::<T>::new(source.clone(), pages);
    let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (mut rows, mut is_chosen) = (chosen.iter(), false);
    loop {
        let (_, _, places @ 1..) = reader.read_records(
            BATCH_ROWS,
            Some(&mut definitions),
            Some(&mut repetitions),
            &mut values,
        )?
        else {
            return rows.next().map_or(Ok(()), |_| Err(miscounted()));
        };
        // A level that is always 0 isn't stored.
        definitions.resize(places, 0);
        repetitions.resize(places, 0);
        let (mut kept_places, mut kept_values, mut value) = (0, 0, 0);
        for place in 0..places {
            let (definition, repetition) = (definitions[place], repetitions[place]);
            if repetition == 0 {
                is_chosen = *rows.next().ok_or_else(miscounted)?;
            }
            (definitions[kept_places], repetitions[kept_places]) =
                (definition + added_level, repetition);
            kept_places += usize::from(is_chosen);
            if definition == filled {
                values.swap(kept_values, value);
                (kept_values, value) = (kept_values + usize::from(is_chosen), value + 1);
            }
        }
        let definitions_kept = (filled + added_level > 0).then(|| &definitions[..kept_places]);
        let repetitions_kept = is_repeated.then(|| &repetitions[..kept_places]);
        writer.write_batch(&values[..kept_values], definitions_kept, repetitions_kept)?;
        definitions.clear();
        repetitions.clear();
        values.clear();
    }
}

/// Writes a generated value for each `chosen` row, into an optional column. The row group starts at
/// `first_row` of its file.
pub fn generate(
    generated: Generated,
    first_row: usize,
    chosen: &[bool],
    writer: &mut ColumnWriter,
) -> Result<()> {
    let rows =
        Vec::from_iter((first_row as i64..).zip(chosen).filter_map(|(row, &is)| is.then_some(row)));
    for rows in rows.chunks(BATCH_ROWS) {
        let (empty, filled) = (vec![0; rows.len()], vec![1; rows.len()]);
        match (&generated, &mut *writer) {
            (Generated::Text(text), ColumnWriter::ByteArrayColumnWriter(writer)) => writer
                .write_batch(&vec![ByteArray::from(text.clone()); rows.len()], Some(&filled), None),
            (&Generated::Days(days), ColumnWriter::Int32ColumnWriter(writer)) => {
                writer.write_batch(&vec![days; rows.len()], Some(&filled), None)
            }
            (&Generated::Sequence { start, step }, ColumnWriter::Int64ColumnWriter(writer)) => {
                let values = rows.iter().map(|&row| start.wrapping_add(step.wrapping_mul(row)));
                writer.write_batch(&Vec::from_iter(values), Some(&filled), None)
            }
            (_, writer) => typed!(writer, writer => {
                let is_repeated = writer.get_descriptor().max_rep_level() > 0;
                writer.write_batch(&[], Some(&empty), is_repeated.then_some(&empty))
            }),
        }?;
    }
    Ok(())
}
