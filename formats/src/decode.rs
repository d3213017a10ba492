//! From a record's text to a row, or to a message that says which value is wrong.

use raisweep_common::store::LONGEST_ID;
use raisweep_common::{Error, Monitor, Rating, Result, TimeFormat, TimeUnit, quoted};

use crate::cells::{self, count, id, is_missing, message, rating};
use crate::condition::{Filter, Times, Unjudged};
use crate::input::Member;
use crate::numbers::NumericBatch;
use crate::schema::{Role, Schema};
use crate::table::{Chunk, Layout, Malformed, Record, TableReader};
use crate::{Options, Row};

/// The number of times from which a file's time format is guessed.
const SAMPLE: usize = 200;

/// What a record turns out to be.
#[derive(Clone, Copy)]
pub(crate) enum Decoded<'a> {
    Row(Row<'a>),
    /// A record that `--where` leaves out, with its row if the record is sound.
    Excluded(Option<Row<'a>>),
    Bad,
}

/// Reads one file's records.
pub(crate) struct Decoder<'a> {
    pub member: &'a Member,
    pub layout: Layout,
    pub time: TimeFormat,
    filter: Filter,
    /// [`Layout::is_log`], which is asked for every row.
    is_log: bool,
}

impl<'a> Decoder<'a> {
    fn new(
        member: &'a Member,
        layout: Layout,
        time: TimeFormat,
        options: &Options,
    ) -> Result<Self> {
        let times = Times { format: &time, is_typed: layout.has_typed_times };
        let filter = Filter::new(&options.conditions, &layout.tested, layout.columns, times);
        let filter = filter.map_err(|problem| member.fault(problem))?;
        Ok(Self { member, filter, is_log: layout.is_log(), layout, time })
    }

    /// Opens a file, works out its layout and time format, and calls `take`. Returns `None` for an
    /// empty file. `wants_others` also reads Parquet's columns that have no role.
    pub fn open<T>(
        member: &Member,
        options: &Options,
        wants_others: bool,
        monitor: &Monitor,
        take: impl FnOnce(TableReader, &Decoder) -> Result<T>,
    ) -> Result<Option<T>> {
        // The sample decides the times' format. If it leaves day and month open, the whole file does.
        let mut take = Some(take);
        let mut with_format = |known: Option<TimeFormat>, is_settled: bool| {
            member.read(monitor, |contents| {
                let Some((mut table, layout)) =
                    TableReader::open(member, contents, options, wants_others)?
                else {
                    return Ok(Ok(None));
                };
                let formats = match known {
                    _ if layout.has_typed_times => vec![TimeFormat::Unit(TimeUnit::Milliseconds)],
                    Some(format) if layout.schema == Schema::Ratings || is_settled => vec![format],
                    // A side file uses the dataset's `--time-format` only if its own is unclear.
                    given => match (guess(table.peek()?, &layout), given) {
                        (Ok(formats), Some(given)) if formats.len() > 1 => vec![given],
                        (Err(_), Some(given)) => vec![given],
                        (formats, _) => formats.map_err(|problem| member.fault(problem))?,
                    },
                };
                match <[_; 1]>::try_from(formats) {
                    Ok([time]) => take
                        .take()
                        .map(|take| take(table, &Decoder::new(member, layout, time, options)?))
                        .transpose()
                        .map(Ok),
                    Err(formats) => settle(table, &layout, &formats, member, monitor).map(Err),
                }
            })
        };
        let (mut known, mut is_settled) = (options.time.clone(), false);
        loop {
            match with_format(known, is_settled)? {
                Ok(taken) => return Ok(taken),
                Err(settled) => (known, is_settled) = (Some(settled), true),
            }
        }
    }

    #[inline]
    pub fn has_times(&self) -> bool {
        self.layout.column_of(Role::Time).is_some()
    }

    /// Visits each record with the result of decoding it, until `visit` fails.
    #[inline]
    pub fn rows<E>(
        &self,
        chunk: &Chunk,
        mut visit: impl FnMut(Decoded, &Record) -> Result<(), E>,
    ) -> Result<(), E> {
        if !self.filter.is_empty() {
            return self.filtered_rows(chunk, &mut visit);
        }
        self.all_rows(
            chunk,
            #[inline(always)]
            |row, record| visit(row.map_or(Decoded::Bad, Decoded::Row), record),
        )
    }

    fn filtered_rows<E>(
        &self,
        chunk: &Chunk,
        visit: &mut dyn FnMut(Decoded, &Record) -> Result<(), E>,
    ) -> Result<(), E> {
        self.all_rows(chunk, |row, record| {
            let decoded = match (record.cells.is_ok().then(|| self.matches(chunk, record)), row) {
                (Some(Ok(true)), Some(row)) => Decoded::Row(row),
                (Some(Ok(false)), _) => Decoded::Excluded(row),
                _ => Decoded::Bad,
            };
            visit(decoded, record)
        })
    }

    fn matches(&self, chunk: &Chunk, record: &Record) -> Result<bool, Unjudged> {
        self.filter.holds(|column| chunk.cell(&self.layout, record, column))
    }

    /// Visits each record with its row, or `None` if it has none, whatever the conditions say.
    #[inline]
    fn all_rows<E>(
        &self,
        chunk: &Chunk,
        mut visit: impl FnMut(Option<Row>, &Record) -> Result<(), E>,
    ) -> Result<(), E> {
        match NumericBatch::of(chunk, &self.time, self.is_log) {
            Some(rows) => rows.each(
                #[inline(always)]
                |at, row| visit(Some(row), &Record::without_cells(at)),
            ),
            None => chunk.records(
                &self.layout,
                #[inline(always)]
                |record| visit(self.row(&record), &record),
            ),
        }
    }

    #[inline(always)]
    fn row<'r>(&self, record: &Record<'r>) -> Option<Row<'r>> {
        let [user, item, rating, time, _] = *record.cells.as_ref().ok()?;
        Some(Row {
            user: id(user)?,
            item: id(item)?,
            rating: if self.is_log { None } else { Some(cells::rating(rating)?) },
            time: self.time.parse(time)?,
        })
    }

    /// The error for a bad record, which names the first wrong cell.
    #[cold]
    pub fn fault(&self, chunk: &Chunk, record: &Record) -> Error {
        let (column, problem) = match &record.cells {
            Err(Malformed { column, problem, .. }) => (column.clone(), problem.clone()),
            Ok(_) if let Err(Unjudged { column, problem }) = self.matches(chunk, record) => {
                (Some(self.layout.label(column)), problem)
            }
            Ok(cells) => {
                let roles = self.layout.schema.roles().iter().zip(&self.layout.labels).zip(cells);
                let mut complaints = roles.filter_map(|((&role, label), cell)| {
                    let (label, complaint) = (label.as_ref()?, self.complaint(role, cell)?);
                    Some((
                        Some(format!("{label} ({role})")),
                        format!("{} {complaint}", quoted(cell)),
                    ))
                });
                complaints.next().expect("a cell is wrong")
            }
        };
        self.fault_at(chunk, record, column, &problem)
    }

    /// An error that names the record's line or row, and the `column` if one is given.
    pub fn fault_at(
        &self,
        chunk: &Chunk,
        record: &Record,
        column: Option<String>,
        problem: &str,
    ) -> Error {
        let ((unit, number), column) =
            (chunk.locate(record.at), column.map(|column| format!(", {column}")));
        self.member.fault(format!("{unit} {number}{}: {problem}", column.unwrap_or_default()))
    }

    fn complaint(&self, role: Role, cell: &[u8]) -> Option<String> {
        match role {
            Role::Message => message(cell)
                .is_none()
                .then(|| format!("is text, not a message's id{}", unless("message"))),
            Role::Category | Role::Title | Role::Score | Role::Survey => None,
            Role::Receiver | Role::Count if is_missing(cell) => None,
            _ if cell.is_empty() => Some("is empty".into()),
            _ if role.is_id() && is_missing(cell) => Some("stands for a missing id".into()),
            Role::Count => count(cell).is_none().then(|| {
                format!("is not a whole number from 0 to {}{}", u32::MAX, unless("count"))
            }),
            Role::User | Role::Item | Role::Sender | Role::Receiver => {
                id(cell).is_none().then(|| format!("is not an id of 1 to {LONGEST_ID} bytes"))
            }
            Role::Rating => rating(cell)
                .is_none()
                .then(|| format!("is not a number between -{0} and {0}", Rating::LIMIT)),
            Role::Time => self.time.parse(cell).is_none().then(|| self.time.complaint(cell)),
        }
    }
}

fn unless(role: &str) -> String {
    format!(" (to leave the column out, give --social-columns {role}=none)")
}

/// Visits the times of a chunk, until `visit` gives an answer.
fn find_in_times<T>(
    chunk: &Chunk,
    layout: &Layout,
    mut visit: impl FnMut(&[u8]) -> Option<T>,
) -> Option<T> {
    let slot = layout.schema.slot(Role::Time)?;
    let time =
        |record: Record| record.cells.ok().and_then(|cells| visit(cells[slot])).map_or(Ok(()), Err);
    chunk.records(layout, time).err()
}

fn guess(chunk: Option<&Chunk>, layout: &Layout) -> Result<Vec<TimeFormat>, String> {
    let mut sample = Vec::new();
    chunk.and_then(|chunk| {
        find_in_times(chunk, layout, |time| {
            sample.extend((!is_missing(time)).then(|| time.to_vec()));
            (sample.len() == SAMPLE).then_some(())
        })
    });
    TimeFormat::guess(&sample.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

/// Chooses between day-first and month-first `formats`, by the file's first time that fits only
/// one.
fn settle(
    mut table: TableReader,
    layout: &Layout,
    formats: &[TimeFormat],
    member: &Member,
    monitor: &Monitor,
) -> Result<TimeFormat> {
    let mut example = None;
    while let Some(chunk) = table.next(None)? {
        monitor.check()?;
        let only = |time: &[u8]| match formats
            .iter()
            .filter(|format| format.parse(time).is_some())
            .collect::<Vec<_>>()[..]
        {
            [only] => Some(only.clone()),
            _ => {
                example.get_or_insert_with(|| quoted(time));
                None
            }
        };
        match find_in_times(&chunk, layout, only) {
            Some(format) if member.is_rereadable() => return Ok(format),
            Some(_) => break,
            None => {}
        }
    }
    Err(member.fault(format!(
        "in dates such as {}, it is unclear whether the day or the month comes first; \
         say which with --time-format, as in '%d/%m/%Y' or '%m/%d/%Y %H:%M'",
        example.unwrap_or_default()
    )))
}
