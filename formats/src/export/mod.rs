//! Rows of an input or a store, written to other files: as they were given, or converted.

mod cell;
mod parquet;
mod writers;

use std::path::{Path, PathBuf};

use raisweep_common::store::{Store, UserId};
use raisweep_common::{Error, Monitor, Progress, Result, Stage, WholeFile};

pub use self::cell::push_text;
pub use self::parquet::ParquetFile;
use self::writers::{Source, TextFile, Writer};
use crate::decode::Decoder;
use crate::table::{Layout, Syntax};
use crate::{Compression, Input, Options, Row, extension};

/// A file to write. Its name decides its format.
#[derive(Debug, Default)]
pub struct Export {
    /// Without a name, rows stay as they were given.
    pub path: Option<PathBuf>,
    /// Without a file, the bytes are only counted.
    pub file: Option<WholeFile>,
}

/// A file that is written, but not yet committed.
#[derive(Debug)]
pub struct Exported {
    /// The file, unless there was none.
    pub file: Option<WholeFile>,
    /// Its size.
    pub bytes: u64,
    /// The cells that got an apostrophe, to stay text in a spreadsheet.
    pub marked: u64,
}

impl Export {
    /// `source` is the first file read, and its layout; or `None` for a store.
    fn writer(self, source: Option<(&Path, &Layout)>) -> Result<Writer> {
        let path = self.path.unwrap_or_default();
        let (wanted, syntax) = (extension(&path), source.map(|(_, layout)| &layout.syntax));
        let is_same_name = source.is_some_and(|(name, _)| extension(name) == wanted);
        let (others, compression) =
            (source.map_or(&[][..], |(_, layout)| &layout.others), Compression::of_name(&path));
        let text = |file| TextFile::new(file, compression);
        let separator = if wanted == "tsv" { b'\t' } else { b',' };
        let refuse = |why| Err(Error::Request(format!("{} {why}", path.display())));
        Ok(match (wanted.as_str(), syntax) {
            ("parquet", _) if compression.is_some() => {
                return refuse("can't be written: Parquet compresses itself");
            }
            ("parquet", Some(Syntax::Parquet)) => Writer::same_parquet(self.file),
            ("parquet", _) => Writer::new_parquet(self.file, others),
            ("zip" | "store" | "xlsx" | "tar", _) => {
                return refuse(
                    "can't be written; use the input's extension, .csv, .tsv or .parquet",
                );
            }
            (_, Some(Syntax::Parquet))
                if compression.is_none() && (is_same_name || path == Path::new("")) =>
            {
                Writer::same_parquet(self.file)
            }
            ("json" | "jsonl" | "ndjson", syntax)
                if !matches!(syntax, Some(Syntax::JsonLines(_))) =>
            {
                return refuse("can't be written: only JSON Lines can stay JSON Lines");
            }
            (_, None | Some(Syntax::Parquet)) => Writer::csv(text(self.file), separator, others),
            ("csv" | "tsv", syntax)
                if !is_same_name
                    && !matches!(syntax, Some(Syntax::Delimited(given)) if given.separator.text == [separator]) =>
            {
                Writer::csv(text(self.file), separator, others)
            }
            _ => {
                Writer::as_given(text(self.file), source.map_or(&[], |(_, layout)| &layout.header))
            }
        })
    }
}

/// Reads the input again, and writes each row to the export that `choose` picks, if it picks one.
/// Bad rows, which the first reading must have skipped, go nowhere.
pub fn filter(
    input: &Input,
    options: &Options,
    exports: Vec<Export>,
    monitor: &Monitor,
    mut choose: impl FnMut(Row) -> Option<usize>,
) -> Result<Vec<Exported>> {
    let (mut exports, mut writers, mut first) = (Some(exports), Vec::new(), None::<Layout>);
    monitor.tell(Progress::Begin(Stage::Pruning, input.bytes()));
    for member in &input.members {
        Decoder::open(member, options, true, monitor, |mut table, decoder| {
            let layout = &decoder.layout;
            if let Some(exports) = exports.take() {
                writers = exports
                    .into_iter()
                    .map(|export| export.writer(Some((&member.name, layout))))
                    .collect::<Result<_>>()?;
            }
            let first = first.get_or_insert_with(|| layout.clone());
            if (&first.syntax, &first.labels, &first.others)
                != (&layout.syntax, &layout.labels, &layout.others)
            {
                return Err(member.fault("its columns differ from the first file's, so their rows can't go into one; import them, and prune the store"));
            }
            let mut done = None;
            while let Some(chunk) = table.next(done)? {
                monitor.check()?;
                decoder.rows(
                    &chunk,
                    #[inline(always)]
                    |row, record| {
                        if let Some(row) = row
                            && let Some(writer) = choose(row).and_then(|at| writers.get_mut(at))
                        {
                            writer.push(row, Some(Source { chunk: &chunk, layout, record }))?;
                        }
                        Ok::<_, Error>(())
                    },
                )?;
                writers.iter_mut().try_for_each(|writer| writer.flush(Some(&chunk)))?;
                done = Some(chunk);
            }
            Ok(())
        })?;
    }
    monitor.tell(Progress::End);
    writers.into_iter().map(Writer::finish).collect()
}

/// Reads the input again, and says of each record whether `keep` keeps it. No bad row is kept.
pub fn mask(
    input: &Input,
    options: &Options,
    monitor: &Monitor,
    mut keep: impl FnMut(Row) -> bool,
) -> Result<Vec<bool>> {
    let mut mask = Vec::new();
    monitor.tell(Progress::Begin(Stage::Pruning, input.bytes()));
    for member in &input.members {
        Decoder::open(member, options, false, monitor, |mut table, decoder| {
            while let Some(chunk) = table.next(None)? {
                monitor.check()?;
                decoder.rows(&chunk, |row, _| {
                    mask.push(row.is_some_and(&mut keep));
                    Ok::<_, Error>(())
                })?;
            }
            Ok(())
        })?;
    }
    monitor.tell(Progress::End);
    Ok(mask)
}

/// Like [`filter`] for a store, whose rows have four columns. They go by user, from the oldest to the
/// newest; the rows that the store set aside come last.
pub fn export_store(
    store: &Store,
    exports: Vec<Export>,
    monitor: &Monitor,
    mut choose: impl FnMut(Row) -> Option<usize>,
) -> Result<Vec<Exported>> {
    let mut writers =
        exports.into_iter().map(|export| export.writer(None)).collect::<Result<Vec<_>>>()?;
    let (summary, mut rows) = (store.summary(), 0u64);
    let mut write = |user, item, rating, time| {
        let row = Row { user: store.user_name(user)?, item: store.item_name(item)?, rating, time };
        choose(row)
            .and_then(|at| writers.get_mut(at))
            .map_or(Ok(()), |writer| writer.push(row, None))?;
        rows += 1;
        if rows.is_multiple_of(1 << 15) {
            monitor.tell(Progress::Advance(1 << 15));
            monitor.check()?;
            writers.iter_mut().try_for_each(|writer| writer.flush(None))?;
        }
        Ok::<_, Error>(())
    };
    monitor.tell(Progress::Begin(Stage::Pruning, Some(summary.ratings + summary.superseded)));
    for user in (0..summary.users as u32).map(UserId) {
        let history = store.history(user)?;
        for at in (0..history.items.len()).rev() {
            write(
                user,
                history.items[at],
                summary.scale.rating(history.levels[at]),
                history.times[at],
            )?;
        }
    }
    store
        .superseded()?
        .iter()
        .try_for_each(|row| write(row.user, row.item, row.rating, row.time))?;
    monitor.tell(Progress::End);
    writers.into_iter().map(Writer::finish).collect()
}
