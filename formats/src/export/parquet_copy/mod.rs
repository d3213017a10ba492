//! Copies some rows of Parquet files into one. It works on the stored values, below Arrow, whose
//! types can't hold all of Parquet's: so no value, type or annotation changes.

mod categories;
mod column;
mod metadata;
mod pandas;
mod schema;

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use parquet::column::writer::ColumnWriter;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::properties::WriterProperties;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use raisweep_common::{Error, Monitor, Result};

use self::column::Values;
use self::schema::{FileSchema, JoinedSchema};
use super::sink::Output;
use crate::Input;
use crate::input::{Contents, Member};
use crate::table::{check_pages, guarded};

/// Writes one Parquet file. `chosen` says of each row of all the input's files whether it is
/// copied.
pub fn copy(input: &Input, chosen: &[bool], output: &mut Output, monitor: &Monitor) -> Result<()> {
    let (mut files, mut codec) = (Vec::new(), None);
    for member in &input.members {
        monitor.check()?;
        let Some((_, footer)) = open(member)? else { continue };
        codec = codec.or(footer
            .row_groups()
            .iter()
            .flat_map(|group| group.columns())
            .next()
            .map(|chunk| chunk.compression()));
        files.push(in_file(member, || FileSchema::new(member, &footer))?);
    }
    let joined = JoinedSchema::of(&files)?;
    let first = files.first().ok_or_else(|| changed(&input.members[0]))?.member;
    let mut stream = OutputWriter { output, failure: None };
    let mut write = || {
        let mut writer = in_file(first, || {
            let properties = WriterProperties::builder()
                .set_compression(codec.unwrap_or(parquet::basic::Compression::SNAPPY))
                .set_key_value_metadata(metadata::of(&files, &joined));
            SerializedFileWriter::new(&mut stream, joined.root()?, properties.build().into())
        })?;
        let mut rest = chosen;
        for schema @ FileSchema { member, .. } in &files {
            let (file, footer) = open(member)?.ok_or_else(|| changed(member))?;
            let mut first_row = 0;
            for group in footer.row_groups() {
                monitor.check()?;
                let rows =
                    usize::try_from(group.num_rows()).ok().and_then(|rows| rest.split_off(..rows));
                let rows = RowGroup {
                    file: &file,
                    group,
                    first_row,
                    chosen: rows.ok_or_else(|| changed(member))?,
                };
                if rows.chosen.contains(&true) {
                    in_file(member, || rows.write(schema, &joined, &mut writer))?;
                }
                first_row += rows.chosen.len();
            }
        }
        rest.first().map_or(Ok(()), |_| Err(changed(first)))?;
        in_file(first, || writer.close().map(drop))
    };
    let written = write();
    stream.failure.map_or(written, Err)
}

/// A member's file and footer, unless it is empty.
fn open(member: &Member) -> Result<Option<(Arc<File>, ParquetMetaData)>> {
    member.read(&Monitor::default(), |contents| {
        let Contents::Parquet(file) = contents else { return Ok(None) };
        let footer = in_file(member, || ParquetMetaDataReader::new().parse_and_finish(&file))?;
        Ok(Some((file.into(), footer)))
    })
}

fn in_file<T>(member: &Member, work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    guarded(work).map_err(|failure| failure.of(member))
}

fn changed(member: &Member) -> Error {
    member.fault("its footer doesn't count its rows, or it changed while it was being pruned")
}

/// One row group of one file.
struct RowGroup<'a> {
    file: &'a Arc<File>,
    group: &'a RowGroupMetaData,
    first_row: usize,
    chosen: &'a [bool],
}

impl RowGroup<'_> {
    fn write(
        &self,
        schema: &FileSchema,
        joined: &JoinedSchema,
        writer: &mut SerializedFileWriter<impl Write + Send>,
    ) -> Result<(), ParquetError> {
        let leaves = writer.schema_descr().columns().to_vec();
        let properties = Arc::clone(writer.properties());
        let mut group = writer.next_row_group()?;
        for (values, target) in joined.values_in(schema).into_iter().zip(leaves) {
            if let Values::Stored(leaf) | Values::Categories(leaf) = values {
                check_pages(self.file, self.group.column(leaf))?;
            }
            match values {
                Values::Stored(leaf) => write_column(&mut group, |writer| self.copy(leaf, writer)),
                Values::Categories(leaf) => {
                    let listed = categories::listed_in(self.pages(leaf)?)?;
                    let fill = |writer: &mut ColumnWriter| self.copy(leaf, writer);
                    let (chunk, closed) = categories::encode(target, &properties, &listed, fill)?;
                    group.append_column(&chunk, closed)
                }
                Values::Generated(generated) => write_column(&mut group, |writer| {
                    column::generate(generated, self.first_row, self.chosen, writer)
                }),
            }?;
        }
        group.close().map(drop)
    }

    /// A leaf's pages, which must have passed [`check_pages`].
    fn pages(&self, leaf: usize) -> Result<SerializedPageReader<File>, ParquetError> {
        let chunk = self.group.column(leaf);
        SerializedPageReader::new(Arc::clone(self.file), chunk, self.chosen.len(), None)
    }

    fn copy(&self, leaf: usize, writer: &mut ColumnWriter) -> Result<(), ParquetError> {
        let source = self.group.column(leaf).column_descr_ptr();
        column::copy(source, self.pages(leaf)?, self.chosen, writer)
    }
}

/// Writes a group's next column.
fn write_column(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    fill: impl FnOnce(&mut ColumnWriter) -> Result<(), ParquetError>,
) -> Result<(), ParquetError> {
    let mut writer = group.next_column()?.expect("the schema has a column for each");
    fill(writer.untyped())?;
    writer.close()
}

/// The output as a [`Write`] for the Parquet library. A failed write's error is kept here, since
/// the library would replace it with its own.
struct OutputWriter<'a> {
    output: &'a mut Output,
    failure: Option<Error>,
}

impl Write for OutputWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.append(bytes).map(|()| bytes.len()).map_err(|error| {
            self.failure.get_or_insert(error);
            io::ErrorKind::Other.into()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
