//! Copies a column of categories with its whole dictionary, from which pandas takes the categories
//! and their order.
//!
//! The Parquet library lists values in a dictionary as it meets them. So it is first given the
//! source's dictionary as rows, and the pages of those rows are left out of the file.

use bytes::Bytes;
use parquet::column::page::{CompressedPage, Page, PageReader, PageWriteSpec, PageWriter};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, ColumnWriterImpl};
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

/// The dictionary's rows are repeated until they fill whole pages of this size.
const PAGE_ROWS: usize = 1 << 13;

/// The values in the dictionary of a column of text or bytes, if it has one.
pub fn listed_in(mut pages: impl PageReader) -> Result<Vec<ByteArray>> {
    let Some(Page::DictionaryPage { mut buf, .. }) = pages.get_next_page()? else {
        return Ok(Vec::new());
    };
    let mut values = Vec::new();
    while let Some((length, rest)) = buf.split_first_chunk() {
        let length = u32::from_le_bytes(*length) as usize;
        if length > rest.len() {
            return Err(ParquetError::EOF("a dictionary ends within a value".into()));
        }
        values.push(buf.split_to(4 + length).slice(4..).into());
    }
    Ok(values)
}

/// A column chunk of the rows that `fill` writes, whose dictionary starts with the `categories`.
pub fn encode(
    column: ColumnDescPtr,
    properties: &WriterProperties,
    categories: &[ByteArray],
    fill: impl FnOnce(&mut ColumnWriter) -> Result<()>,
) -> Result<(Bytes, ColumnCloseResult)> {
    let properties = (properties.clone().into_builder())
        .set_write_batch_size(PAGE_ROWS)
        .set_data_page_row_count_limit(PAGE_ROWS)
        .set_data_page_size_limit(usize::MAX)
        .set_dictionary_page_size_limit(usize::MAX)
        .set_statistics_enabled(EnabledStatistics::None);
    let extra_rows = categories.len().next_multiple_of(PAGE_ROWS);
    let filled = vec![column.max_def_level(); extra_rows];
    let mut chunk = TrackedWrite::new(Vec::new());
    let pages = LaterPages { pages: SerializedPageWriter::new(&mut chunk), extra_rows, offset: 0 };
    let mut writer = ColumnWriterImpl::new(column, properties.build().into(), Box::new(pages));
    let values = Vec::from_iter(categories.iter().cycle().take(extra_rows).cloned());
    writer.write_batch(&values, Some(&filled), None)?;

    let mut writer = ColumnWriter::ByteArrayColumnWriter(writer);
    fill(&mut writer)?;
    let closed = writer.close()?;
    let metadata = closed.metadata.into_builder().clear_page_encoding_stats();
    let closed = ColumnCloseResult {
        rows_written: closed.rows_written - extra_rows as u64,
        metadata: metadata.set_unencoded_byte_array_data_bytes(None).build()?,
        offset_index: None,
        ..closed
    };
    Ok((chunk.into_inner()?.into(), closed))
}

/// Writes the dictionary's page, and the pages that follow the `extra_rows`.
struct LaterPages<W> {
    pages: W,
    extra_rows: usize,
    offset: u64,
}

impl<W: PageWriter> PageWriter for LaterPages<W> {
    fn write_page(&mut self, page: CompressedPage) -> Result<PageWriteSpec> {
        if self.extra_rows > 0 && page.compressed_page().is_data_page() {
            let rest = self.extra_rows.checked_sub(page.num_values() as usize);
            self.extra_rows = rest.expect("the extra rows fill whole pages");
            return Ok(PageWriteSpec { offset: self.offset, ..PageWriteSpec::new() });
        }
        self.pages.write_page(page).inspect(|written| self.offset += written.bytes_written)
    }

    fn close(&mut self) -> Result<()> {
        self.pages.close()
    }
}
