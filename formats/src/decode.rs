//! From a record's text to a rating, or to a message that says which value is wrong.

use raisweep_common::{Error, Monitor, Rating, Result, Timestamp};

use crate::assemble::LONGEST_ID;
use crate::input::Member;
use crate::roles::Role;
use crate::table::{Chunk, Layout, Malformed, Record, Table};
use crate::{Options, TimeFormat, TimeUnit, quoted};

/// The times' format is guessed from so many.
const SAMPLE: usize = 200;

/// One rating, as a file has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Row<'a> {
    /// Who rated.
    pub user: &'a [u8],
    /// What was rated.
    pub item: &'a [u8],
    /// How.
    pub rating: Rating,
    /// When.
    pub time: Timestamp,
}

/// Reads one file's records.
pub(crate) struct Decoder<'a> {
    pub member: &'a Member,
    pub layout: Layout,
    pub time: TimeFormat,
}

impl Decoder<'_> {
    /// Opens a file, decides how to read it, and hands it to `take`, unless it is empty.
    pub fn open<T>(
        member: &Member,
        options: &Options,
        wants_others: bool,
        monitor: &Monitor,
        take: impl FnOnce(Table, &Decoder) -> Result<T>,
    ) -> Result<Option<T>> {
        // The sample decides the times' format. If it leaves day and month open, the whole file does.
        let mut take = Some(take);
        let mut with_format = |known: Option<TimeFormat>| {
            member.read(monitor, |contents| {
                let Some((mut table, layout)) =
                    Table::open(member, contents, &options.columns, wants_others)?
                else {
                    return Ok(Ok(None));
                };
                let formats = match known {
                    _ if layout.has_typed_times => vec![TimeFormat::Unit(TimeUnit::Milliseconds)],
                    Some(format) => vec![format],
                    None => {
                        guess(table.peek()?, &layout).map_err(|problem| member.fault(problem))?
                    }
                };
                match <[_; 1]>::try_from(formats) {
                    Ok([time]) => take
                        .take()
                        .map(|take| take(table, &Decoder { member, layout, time }))
                        .transpose()
                        .map(Ok),
                    Err(formats) => settle(table, &layout, &formats, member, monitor).map(Err),
                }
            })
        };
        let mut known = options.time.clone();
        loop {
            match with_format(known)? {
                Ok(taken) => return Ok(taken),
                Err(settled) => known = Some(settled),
            }
        }
    }

    #[inline]
    pub fn row<'r>(&self, record: &Record<'r>) -> Option<Row<'r>> {
        let [user, item, rating, time] = *record.cells.as_ref().ok()?;
        Some(Row {
            user: id(user)?,
            item: id(item)?,
            rating: self::rating(rating)?,
            time: self.time.parse(time)?,
        })
    }

    /// What is wrong with a record that isn't a [row](Self::row).
    #[cold]
    pub fn fault(&self, chunk: &Chunk, record: &Record) -> Error {
        let (column, problem) = match &record.cells {
            Err(Malformed { column, problem }) => (column.clone(), problem.clone()),
            Ok(cells) => {
                let complaint = |role| Some((role, self.complaint(role, cells[role as usize])?));
                let (role, complaint) =
                    Role::ALL.into_iter().find_map(complaint).expect("a cell is wrong");
                let column = format!("{} ({role})", self.layout.labels[role as usize]);
                (Some(column), format!("{} {complaint}", quoted(cells[role as usize])))
            }
        };
        let ((unit, number), column) =
            (chunk.locate(record.at), column.map(|column| format!(", {column}")));
        self.member.fault(format!("{unit} {number}{}: {problem}", column.unwrap_or_default()))
    }

    fn complaint(&self, role: Role, cell: &[u8]) -> Option<String> {
        match role {
            _ if cell.is_empty() => Some("is empty".into()),
            Role::User | Role::Item => {
                id(cell).is_none().then(|| format!("is not an id of 1 to {LONGEST_ID} bytes"))
            }
            Role::Rating => rating(cell)
                .is_none()
                .then(|| format!("is not a number between -{0} and {0}", Rating::LIMIT)),
            Role::Time => self.time.parse(cell).is_none().then(|| self.time.complaint(cell)),
        }
    }
}

/// Where files were joined end to end, a byte-order mark may start a row.
#[inline]
fn id(cell: &[u8]) -> Option<&[u8]> {
    Some(cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell))
        .filter(|id| (1..=LONGEST_ID).contains(&id.len()))
}

#[inline]
fn rating(cell: &[u8]) -> Option<Rating> {
    Rating::parse(cell).or_else(|| with_decimal_comma(cell))
}

/// `4,5`. With three digits after it, the comma could as well mark thousands.
#[cold]
fn with_decimal_comma(cell: &[u8]) -> Option<Rating> {
    let (whole, fraction) = str::from_utf8(cell).ok()?.split_once(',')?;
    Rating::parse(format!("{whole}.{fraction}").as_bytes()).filter(|_| fraction.len() != 3)
}

/// Visits the times of a chunk, until `visit` gives an answer.
fn find_in_times<T>(
    chunk: &Chunk,
    layout: &Layout,
    mut visit: impl FnMut(&[u8]) -> Option<T>,
) -> Option<T> {
    let time = |record: Record| {
        record.cells.ok().and_then(|cells| visit(cells[Role::Time as usize])).map_or(Ok(()), Err)
    };
    chunk.records(layout, time).err()
}

fn guess(chunk: Option<&Chunk>, layout: &Layout) -> Result<Vec<TimeFormat>, String> {
    let mut sample = Vec::new();
    chunk.and_then(|chunk| {
        find_in_times(chunk, layout, |time| {
            sample.extend((!time.is_empty()).then(|| time.to_vec()));
            (sample.len() == SAMPLE).then_some(())
        })
    });
    TimeFormat::guess(&sample.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

/// The one of two formats that some time fits alone.
fn settle(
    mut table: Table,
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
