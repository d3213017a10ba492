//! The Parquet library reserves memory for whatever sizes a page states, and a failed allocation
//! can't be caught. So each page's sizes are first compared with those in the file's footer. The
//! library checks the footer's own list lengths.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{Page, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

const BATCH_ROWS: usize = 1 << 15;
/// The most bytes that are reserved because of one number in the file, if no other confirms it.
const TRUSTED_BYTES: u64 = 64 << 20;

fn require(is_sound: bool) -> io::Result<()> {
    if is_sound { Ok(()) } else { Err(io::Error::other("it states an impossible size")) }
}

/// The rows to read at a time. A value of fixed width takes its room in a batch even if it is missing.
pub fn batch_rows(file: &ParquetMetaData, mask: &ProjectionMask) -> Result<usize, ParquetError> {
    let leaves = file.file_metadata().schema_descr().columns().iter().enumerate();
    let read = leaves.filter(|&(leaf, _)| mask.leaf_included(leaf));
    let width: u64 = read.map(|(_, column)| column.type_length().max(1) as u64).sum();
    match TRUSTED_BYTES / width.max(1) {
        0 => Err(ParquetError::General(format!("its rows are {width} bytes wide"))),
        rows => Ok(BATCH_ROWS.min(rows as usize)),
    }
}

/// Refuses a column chunk that has a page with an absurd size, dictionary or number of lengths.
pub fn check_pages(file: &Arc<File>, chunk: &ColumnChunkMetaData) -> Result<(), ParquetError> {
    let check = || -> Result<(), ParquetError> {
        let (start, length) = chunk.byte_range();
        require(start.saturating_add(length) <= file.len())?;
        let has = |wanted: [Encoding; 2]| chunk.encodings().any(|own| wanted.contains(&own));
        // Only the dictionary's count is needed, so its page is read without unpacking it.
        let (pages_to_read, compression) =
            match has([Encoding::DELTA_LENGTH_BYTE_ARRAY, Encoding::DELTA_BYTE_ARRAY]) {
                true => (usize::MAX, chunk.compression()),
                false => (
                    has([Encoding::PLAIN_DICTIONARY, Encoding::RLE_DICTIONARY]).into(),
                    Compression::UNCOMPRESSED,
                ),
            };
        let stored = chunk.clone().into_builder().set_compression(compression).build()?;
        let largest = TRUSTED_BYTES.max(length).max(chunk.uncompressed_size().max(0) as u64);
        let file = LimitedPages { file: Arc::clone(file), largest };
        let mut pages = SerializedPageReader::new(file.into(), &stored, 0, None)?;
        for page in pages.by_ref().take(pages_to_read) {
            check_counts(&page?, chunk)?;
        }
        while pages.peek_next_page()?.is_some() {
            pages.skip_next_page()?;
        }
        Ok(())
    };
    check().map_err(|cause| {
        let column = chunk.column_path().string();
        let cause = match cause {
            ParquetError::External(cause) => cause.to_string(),
            ParquetError::General(cause) => cause,
            other => other.to_string(),
        };
        ParquetError::General(format!("a page of the column {column} is damaged: {cause}"))
    })
}

/// A file that refuses a page whose unpacked size is over `largest`. The library doesn't show that
/// size, but it opens a reader at each page's header, where the size is the second number.
struct LimitedPages {
    file: Arc<File>,
    largest: u64,
}

impl Length for LimitedPages {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for LimitedPages {
    type T = BufReader<Arc<File>>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        let mut header = BufReader::with_capacity(256, Arc::clone(&self.file));
        header.seek(SeekFrom::Start(start))?;
        let fields = &mut header.fill_buf()?;
        // Each field is a byte whose upper half is 1, and then twice the number.
        let mut number = || require(byte(fields)? >> 4 == 1).and_then(|()| varint(fields));
        let (_page_type, unpacked_size) = (number()?, number()? / 2);
        require(unpacked_size <= self.largest)?;
        Ok(header)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        self.file.get_bytes(start, length)
    }
}

/// A dictionary has no more values than its chunk has bytes, and a data page has no more
/// delta-coded lengths than values.
fn check_counts(page: &Page, chunk: &ColumnChunkMetaData) -> io::Result<()> {
    let (bytes, values) = (&mut &page.buffer()[..], u64::from(page.num_values()));
    let runs = match page.encoding() {
        _ if page.is_dictionary_page() => {
            // Some writers understate a chunk's size, so a small dictionary always passes.
            return require(values as i64 <= chunk.uncompressed_size().max(1 << 20));
        }
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return Ok(()),
    };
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

/// Skips a delta-coded run of `count` integers: the first value, then blocks, each with its least
/// delta, its parts' bit widths, and the parts.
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

fn skip(bytes: &mut impl Read, length: u64) -> io::Result<()> {
    require(io::copy(&mut bytes.take(length), &mut io::sink())? == length)
}
