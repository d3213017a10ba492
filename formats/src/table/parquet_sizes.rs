//! The Parquet library reserves memory for whatever sizes a file states, and a failed allocation
//! can't be caught. So those sizes are checked first.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use parquet::arrow::ProjectionMask;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::Page;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

const BATCH_ROWS: usize = 1 << 15;
/// So many bytes may be reserved on the word of one number in the file.
const TRUSTED_BYTES: u64 = 64 << 20;

fn require(is_sound: bool) -> io::Result<()> {
    if is_sound { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

/// A value of fixed width takes its room in a batch even if it is missing.
pub fn batch_rows(file: &ParquetMetaData, mask: &ProjectionMask) -> Result<usize, ParquetError> {
    let leaves = file.file_metadata().schema_descr().columns().iter().enumerate();
    let read = leaves.filter(|&(leaf, _)| mask.leaf_included(leaf));
    let width: u64 = read.map(|(_, column)| column.type_length().max(1) as u64).sum();
    match TRUSTED_BYTES / width.max(1) {
        0 => Err(ParquetError::General(format!("its rows are {width} bytes wide"))),
        rows => Ok(BATCH_ROWS.min(rows as usize)),
    }
}

pub fn check_pages(file: &Arc<File>, chunk: &ColumnChunkMetaData) -> Result<(), ParquetError> {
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
