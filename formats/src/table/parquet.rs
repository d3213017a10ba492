//! Parquet. Its values become text, so that one set of rules reads every format.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::basic::{Compression, Encoding};
use parquet::column::page::Page;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use raisweep_common::store::Names;

use super::{Layout, Malformed, Record, Syntax, Trouble, describe_columns};
use crate::roles::Role;
use crate::{ColumnChoice, quoted};

const BATCH_ROWS: usize = 1 << 15;
/// So many bytes may be reserved on the word of one number in the file.
const TRUSTED_BYTES: u64 = 64 << 20;

pub struct Batches {
    reader: ParquetRecordBatchReader,
    /// Each role's column in a batch.
    columns: [usize; 4],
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
        let columns = choice.among(&names).map_err(Trouble::Data)?;
        if let Some(&nested) = columns.iter().find(|&&at| fields[at].data_type().is_nested()) {
            return Err(Trouble::Data(format!(
                "the column {} holds lists or records, not single values",
                quoted(names[nested])
            )));
        }
        let labels = columns.map(|at| format!("column {}", quoted(names[at])));
        let description = format!("Parquet ({})", describe_columns(columns.map(|at| names[at])));
        let others = (0..names.len()).filter(|at| wants_others && !columns.contains(at));
        let layout = Layout {
            others: others.map(|at| fields[at].name().clone()).collect(),
            has_typed_times: is_time(fields[columns[Role::Time as usize]].data_type()),
            ..Layout::new(Syntax::Parquet, labels, description)
        };

        let read: Vec<_> =
            (0..names.len()).filter(|at| wants_others || columns.contains(at)).collect();
        let columns = columns.map(|column| read.partition_point(|&at| at < column));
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
        Ok((Self { reader, columns, row: 1 }, layout))
    }

    pub(super) fn next(&mut self) -> Result<Option<ParquetChunk>, Trouble> {
        let Some(batch) = guarded(|| self.reader.next().transpose())? else { return Ok(None) };
        let first_row = self.row;
        self.row += batch.num_rows() as u64;
        Ok(Some(ParquetChunk { batch, first_row, columns: self.columns, others: OnceCell::new() }))
    }
}

pub struct ParquetChunk {
    pub batch: RecordBatch,
    pub first_row: u64,
    columns: [usize; 4],
    others: OnceCell<Vec<Names>>,
}

impl ParquetChunk {
    pub fn records<E>(&self, mut visit: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        let column = |role: Role| {
            let values = self.batch.column(self.columns[role as usize]);
            match role == Role::Time && is_time(values.data_type()) {
                true => as_text(&milliseconds(values)?),
                false => as_text(values),
            }
        };
        let columns = Role::ALL.into_iter().map(column).collect::<Result<Vec<_>, _>>();
        for at in 0..self.batch.num_rows() {
            let cells = match &columns {
                Ok(columns) => Ok(std::array::from_fn(|role| columns[role].get(at as u32))),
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
            let others = (0..self.batch.num_columns()).filter(|at| !self.columns.contains(at));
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

// The library reserves memory for whatever sizes a file states, and a failed allocation can't be
// caught. So those sizes are checked first.

fn require(is_sound: bool) -> io::Result<()> {
    if is_sound { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

/// A value of fixed width takes its room in a batch even if it is missing.
fn batch_rows(file: &ParquetMetaData, mask: &ProjectionMask) -> Result<usize, ParquetError> {
    let leaves = file.file_metadata().schema_descr().columns().iter().enumerate();
    let read = leaves.filter(|&(leaf, _)| mask.leaf_included(leaf));
    let width: u64 = read.map(|(_, column)| column.type_length().max(1) as u64).sum();
    match TRUSTED_BYTES / width.max(1) {
        0 => Err(ParquetError::General(format!("its rows are {width} bytes wide"))),
        rows => Ok(BATCH_ROWS.min(rows as usize)),
    }
}

fn check_pages(file: &Arc<File>, chunk: &ColumnChunkMetaData) -> Result<(), ParquetError> {
    let damaged = |cause: io::Error| match cause.kind() {
        io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
            let column = chunk.column_path().string();
            ParquetError::General(format!("a page of the column {column} is damaged"))
        }
        _ => cause.into(),
    };
    if check_headers(file, chunk).map_err(damaged)? {
        for page in SerializedPageReader::new(Arc::clone(file), chunk, 0, None)? {
            check_lengths(&page?, chunk).map_err(damaged)?;
        }
    }
    Ok(())
}

/// Returns whether any page holds delta-coded lengths, whose number no header states.
fn check_headers(file: &File, chunk: &ColumnChunkMetaData) -> io::Result<bool> {
    // A field's number in `PageHeader`, after that of the struct that it is in.
    const PLAIN_BYTES: (i64, i64) = (0, 2);
    const PACKED_BYTES: (i64, i64) = (0, 3);
    const DICTIONARY_VALUES: (i64, i64) = (7, 1);
    const ENCODINGS: [(i64, i64); 2] = [(5, 2), (8, 4)];

    let (start, length) = chunk.byte_range();
    let (mut file, mut left, mut has_lengths) =
        (BufReader::with_capacity(256, file), length, false);
    file.seek(SeekFrom::Start(start))?;
    while left > 0 {
        let (mut rest, mut header) = (file.by_ref().take(left), BTreeMap::new());
        read_struct(&mut rest, 0, 0, &mut header)?;
        let number = |field| header.get(&field).map(|&number| number as u64);
        let packed = number(PACKED_BYTES).unwrap_or(u64::MAX);
        let plain = match chunk.compression() {
            Compression::UNCOMPRESSED => packed,
            _ => number(PLAIN_BYTES).unwrap_or(u64::MAX),
        };
        require(packed <= rest.limit())?;
        require(plain <= TRUSTED_BYTES.max(packed).max(chunk.uncompressed_size().max(0) as u64))?;
        require(number(DICTIONARY_VALUES).unwrap_or(0) <= plain.max(1))?;
        has_lengths |= ENCODINGS.into_iter().any(|field| matches!(number(field), Some(6 | 7)));
        left = rest.limit() - packed;
        file.seek_relative(packed as i64)?;
    }
    Ok(has_lengths)
}

/// Collects the integers of a struct in Thrift's compact protocol. The library has no public way.
fn read_struct(
    bytes: &mut impl Read,
    parent: i64,
    depth: u32,
    numbers: &mut BTreeMap<(i64, i64), i64>,
) -> io::Result<()> {
    require(depth < 16)?;
    let mut field = 0i16;
    loop {
        let start = byte(bytes)?;
        if start & 15 == 0 {
            return Ok(());
        }
        field = match start >> 4 {
            0 => zigzag(bytes)? as i16,
            step => field.wrapping_add(step.into()),
        };
        let inner = if depth == 0 { field.into() } else { -1 };
        let (kind, count) = match start & 15 {
            // A Boolean field's value is its type.
            1 | 2 => continue,
            // A list or a set.
            9 | 10 => match byte(bytes)? {
                long @ 0xf0.. => (long & 15, varint(bytes)?),
                short => (short & 15, (short >> 4).into()),
            },
            kind => (kind, 1),
        };
        for _ in 0..count {
            match kind {
                1..=3 => skip(bytes, 1)?,
                4..=6 => drop(numbers.insert((parent, field.into()), zigzag(bytes)?)),
                7 => skip(bytes, 8)?,
                8 => varint(bytes).and_then(|length| skip(bytes, length))?,
                12 => read_struct(bytes, inner, depth + 1, numbers)?,
                _ => require(false)?,
            }
        }
    }
}

/// A page has no more delta-coded lengths than it has values.
fn check_lengths(page: &Page, chunk: &ColumnChunkMetaData) -> io::Result<()> {
    let runs = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return Ok(()),
    };
    let (bytes, values) = (&mut &page.buffer()[..], u64::from(page.num_values()));
    require(values as i64 <= chunk.num_values())?;
    match *page {
        Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
            skip(bytes, u64::from(def_levels_byte_len) + u64::from(rep_levels_byte_len))?
        }
        Page::DataPage { rep_level_encoding, def_level_encoding, .. } => {
            let column = chunk.column_descr();
            skip_levels(bytes, rep_level_encoding, column.max_rep_level(), values)?;
            skip_levels(bytes, def_level_encoding, column.max_def_level(), values)?;
        }
        Page::DictionaryPage { .. } => return Ok(()),
    }
    for run in 1..=runs {
        // A page of missing values may end here.
        if bytes.is_empty() {
            break;
        }
        let (block, parts, count) = (varint(bytes)?, varint(bytes)?, varint(bytes)?);
        require(count <= values && (1..=block).contains(&parts))?;
        if run < runs {
            skip_deltas(bytes, count, parts, block / parts)?;
        }
    }
    Ok(())
}

fn skip_levels(bytes: &mut &[u8], encoding: Encoding, highest: i16, count: u64) -> io::Result<()> {
    let length = match (highest, encoding) {
        (..=0, _) => 0,
        (_, Encoding::RLE) => {
            let mut length = [0; 4];
            bytes.read_exact(&mut length)?;
            u32::from_le_bytes(length).into()
        }
        _ => (count * u64::from(highest.ilog2() + 1)).div_ceil(8),
    };
    skip(bytes, length)
}

/// The first value, then blocks: each has its least delta, its parts' bit widths, and the parts.
fn skip_deltas(bytes: &mut &[u8], count: u64, parts: u64, per_part: u64) -> io::Result<()> {
    varint(bytes)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        varint(bytes)?;
        let widths = *bytes;
        skip(bytes, parts)?;
        for &width in widths[..parts as usize].iter().take(left.div_ceil(per_part) as usize) {
            skip(bytes, per_part.saturating_mul(width.into()) / 8)?;
            left = left.saturating_sub(per_part);
        }
    }
    Ok(())
}

fn byte(bytes: &mut impl Read) -> io::Result<u8> {
    let mut byte = [0];
    bytes.read_exact(&mut byte).map(|()| byte[0])
}

fn varint(bytes: &mut impl Read) -> io::Result<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let next = byte(bytes)?;
        number |= u64::from(next & 0x7f) << shift;
        if next < 0x80 {
            return Ok(number);
        }
    }
    Err(io::ErrorKind::InvalidData.into())
}

fn zigzag(bytes: &mut impl Read) -> io::Result<i64> {
    varint(bytes).map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
}

fn skip(bytes: &mut impl Read, length: u64) -> io::Result<()> {
    require(io::copy(&mut bytes.take(length), &mut io::sink())? == length)
}
