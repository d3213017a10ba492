//! From the start of delimited text: its separator, its header, and which column is which.

use memchr::memmem;
use raisweep_common::{TimeFormat, decimal, quoted};

use super::delimited::Delimited;
use super::dialect::{Dialect, Quote, Separator};
use super::split::{Field, Records};
use super::{Layout, ReadRequest, Syntax};
use crate::roles::ColumnChoice;
use crate::schema::{Role, Schema};

/// The number of records from which a layout is worked out.
const SAMPLE: usize = 100;

/// One of a file's first records, without the empty fields at its end.
struct SampledRow<'a> {
    fields: Vec<Field<'a>>,
    /// The number of fields, counting the empty ones at the end.
    padded_width: usize,
    start: usize,
    end: usize,
}

fn sample(text: &[u8], dialect: Dialect) -> Vec<SampledRow<'_>> {
    let (mut records, mut fields, mut sample) =
        (Records::new(text, dialect), Vec::new(), Vec::new());
    while sample.len() < SAMPLE && records.next(&mut fields).unwrap_or(true) {
        let padded_width = fields.len();
        while fields.pop_if(|field| field.text.is_empty()).is_some() {}
        sample.push(SampledRow {
            fields: fields.clone(),
            padded_width,
            start: records.start,
            end: records.at,
        });
    }
    sample
}

/// A file's first records, as one dialect splits them.
struct Sample<'a> {
    dialect: Dialect,
    rows: Vec<SampledRow<'a>>,
    /// The commonest width, and how many records have it.
    width: usize,
    count: usize,
    /// The record that has the most of the usual names, above any data.
    header: Option<usize>,
}

impl<'a> Sample<'a> {
    fn new(text: &'a [u8], dialect: Dialect, request: ReadRequest) -> Self {
        let choice = &request.options.columns;
        let (schema, mut rows) = (choice.schema, sample(text, dialect));
        let known =
            |row: &SampledRow| row.fields.iter().filter(|field| choice.knows(field.text)).count();
        if schema != Schema::Ratings {
            // With so few columns, a comment would pass for a row.
            let is_comment = |row: &&SampledRow| {
                matches!(text[row.start..], [b'#' | b'%', b' ', ..])
                    && (known(row) < 2 || dialect.separator == Separator::SPACES)
            };
            rows.drain(..rows.iter().take_while(is_comment).count());
        }
        let count = |width| rows.iter().filter(|row| row.fields.len() == width).count();
        let widths = rows
            .iter()
            .map(|row| row.fields.len())
            .filter(|&width| width >= request.narrowest_row());
        let (count, width) = widths.map(|width| (count(width), width)).max().unwrap_or_default();
        let is_header =
            |row: &SampledRow| known(row) >= width.clamp(1, 2).max(schema.usual_width().min(2));
        let is_above = |row: &&SampledRow| {
            row.fields.len() < schema.usual_width() || !has_number(row) || is_header(row)
        };
        let headers =
            rows.iter().take_while(is_above).enumerate().filter(|(_, row)| is_header(row));
        let header = headers.max_by_key(|&(at, row)| (known(row), !at)).map(|(at, _)| at);
        Self { dialect, rows, width, count, header }
    }

    /// A score that is greater for a likelier separator. Spaces and `|` rank lower in side files,
    /// since titles have spaces, and lists of categories have `|`.
    fn likelihood(&self, schema: Schema) -> impl Ord + use<> {
        let is_split = schema != Schema::Ratings && self.is_regular();
        let is_plain = !matches!(self.dialect.separator, Separator::PIPE | Separator::SPACES);
        (self.header.is_some(), is_split, is_split && is_plain, self.count, self.width)
    }

    /// Whether most records have the same number of fields, and more than one.
    fn is_regular(&self) -> bool {
        self.width > 1 && 2 * self.count > self.rows.len()
    }

    /// Whether each row starts with a name of its own, for which the header at `first` has no
    /// field. R's `write.table` writes that.
    fn has_row_names(&self, text: &[u8], first: usize) -> bool {
        let (header, rows) = (&self.rows[first], &self.rows[first + 1..]);
        let mut names =
            Vec::from_iter(rows.iter().filter_map(|row| Some(row.fields.first()?.text)));
        names.sort_unstable();
        // With commas, a row of too many fields more likely has a decimal comma.
        let is_count = |name: &&[u8]| {
            self.dialect.separator != Separator::COMMA && name.iter().all(u8::is_ascii_digit)
        };
        !rows.is_empty()
            && rows.iter().all(|row| row.padded_width == header.padded_width + 1)
            && rows.iter().any(|row| row.fields.len() == row.padded_width)
            && names.windows(2).all(|pair| pair[0] != pair[1])
            && (rows.iter().all(|row| text[row.start] == b'"') || names.iter().all(is_count))
    }

    /// The commonest number of fields on a line, counting the empty ones at its end.
    fn padded_width(&self) -> usize {
        let count = |width| self.rows.iter().filter(|row| row.padded_width == width).count();
        let widths = self.rows.iter().map(|row| row.padded_width);
        widths.max_by_key(|&width| (count(width), width)).unwrap_or_default()
    }

    /// Whether the first record is a header, though it lacks the usual names.
    fn has_other_header(&self, first: usize, choice: &ColumnChoice) -> bool {
        let row = &self.rows[first];
        let has = |test: &dyn Fn(&[u8]) -> bool| row.fields.iter().any(|field| test(field.text));
        !has_number(row)
            && match choice.schema {
                Schema::Ratings => {
                    // Where a folder's name gives the time, no row of a log need hold a number.
                    let below = &self.rows[first + 1..];
                    let differs = below.iter().any(|row| has_number(row) || has_date(row));
                    (differs || below.is_empty())
                        && !has_date(row)
                        && !has(&|name| name.starts_with(b"19") || name.starts_with(b"20"))
                }
                // A side file's rows may hold no number at all.
                _ => {
                    self.rows.get(first + 1).is_some_and(has_number)
                        || choice.knows(row.fields[0].text)
                }
            }
    }

    /// In ratings without a header, the first record above `first` that is more like a broken row
    /// than a title: it has spaces only where the rows have, and has several fields or a digit.
    fn broken_row_above(&self, first: usize) -> Option<&SampledRow<'a>> {
        let has_space = |row: &SampledRow, at: usize| {
            row.fields.get(at).is_some_and(|field| field.text.contains(&b' '))
        };
        let may_have_space = |at| self.rows[first..].iter().any(|row| has_space(row, at));
        self.rows[..first].iter().find(|row| {
            let cells = || row.fields.iter().map(|field| field.text);
            let is_comment = matches!(cells().next(), None | Some([b'#' | b'%', ..]));
            let is_split = row.fields.len() > 1 && self.dialect.separator != Separator::SPACES;
            !is_comment
                && (0..row.fields.len()).all(|at| !has_space(row, at) || may_have_space(at))
                && (is_split || cells().all(|cell| cell.iter().any(u8::is_ascii_digit)))
        })
    }

    /// Whether the first column counts the rows from 0, beside a number that could be the id.
    fn starts_with_index(&self) -> bool {
        let is_indexed = |(row, at): (&SampledRow, u32)| matches!(&row.fields[..], [index, id, ..] if index.text == at.to_string().as_bytes() && decimal::times(id.text, 0).is_some());
        self.rows.iter().zip(0..).all(is_indexed)
    }

    /// The cells of the column at this place.
    fn column(&self, at: usize) -> impl Iterator<Item = &'a [u8]> {
        self.rows.iter().filter_map(move |row| Some(row.fields.get(at)?.text))
    }

    /// Whether at least half of a column's cells are times, in the `given` format or in any usual
    /// one. A number as short as a rating doesn't count.
    fn holds_times(&self, at: usize, given: Option<&TimeFormat>) -> bool {
        let cells = Vec::from_iter(self.column(at));
        let guessed = || TimeFormat::guess(&cells).unwrap_or_default();
        given.map_or_else(guessed, |format| vec![format.clone()]).iter().any(|format| {
            let times = cells.iter().filter(|cell| cell.len() > 4 && format.parse(cell).is_some());
            2 * times.count() >= cells.len().max(1)
        })
    }

    /// The advice for a file without a header whose times are among its first three columns, and
    /// not in the last.
    fn misplaced_times(&self) -> Option<String> {
        let last = self.width - 1;
        let is_text = |at| self.column(at).any(|cell| decimal::times(cell, 0).is_none());
        // Long ids look like Unix times, so a number in the user's or item's place proves nothing,
        // and dates outweigh numbers in the third of three columns.
        if (last > 2 || is_text(last)) && self.holds_times(last, None) {
            return None;
        }
        let time =
            (0..last.min(3)).find(|&at| (at == 2 || is_text(at)) && self.holds_times(at, None))?;
        // Check-ins have coordinates between the time and the place.
        let is_fraction = |cell: &[u8]| cell.contains(&b'.') && decimal::times(cell, 0).is_some();
        let mut ids = (0..self.width).filter(|&at| at != time && !self.column(at).any(is_fraction));
        let [user, item, time] = [ids.next()?, ids.next()?, time].map(|at| at + 1);
        Some(format!(
            "there is no header, and the times are in column {time}, not in the last. Give the \
             columns' positions, as in --columns user={user},item={item},time={time},rating=none \
             for a log; if there are ratings, give their position in place of none"
        ))
    }

    /// The roles of `width` columns without names, after `skipped` others, if their cells make the
    /// roles clear.
    fn order(&self, request: ReadRequest, skipped: usize, width: usize) -> Option<&'static [Role]> {
        use Role::*;
        let (schema, column) = (request.schema(), |at| self.column(at));
        let third = || column(2);
        let is_title = |cell: &[u8]| cell.iter().any(u8::is_ascii_alphabetic);
        match (schema, width) {
            (Schema::Ratings, 3)
                if self.holds_times(skipped + 2, request.options.time.as_ref()) =>
            {
                Some(&[User, Item, Time])
            }
            (Schema::Ratings, 4) if is_item_first(column(skipped).zip(column(skipped + 1))) => {
                Some(&[Item, User, Rating, Time])
            }
            (Schema::Communications, 3) if third().all(|cell| cell == b"1") => {
                Some(&[Sender, Receiver, Count])
            }
            (Schema::Communications, 3) if TimeFormat::guess(&Vec::from_iter(third())).is_ok() => {
                Some(&[Sender, Receiver, Time])
            }
            (Schema::Categories | Schema::Items, 3) if self.starts_with_index() => None,
            // As in MovieLens 100K's u.item.
            (Schema::Items, 4..)
                if 2 * column(1).filter(|cell| is_title(cell)).count() > self.rows.len() =>
            {
                Some(&[Item, Title])
            }
            _ => schema.usual_order(width),
        }
    }
}

fn has_number(row: &SampledRow) -> bool {
    row.fields.iter().any(|field| decimal::times(field.text, 0).is_some())
}

/// Whether a field has several numbers and few letters, as a date in any spelling has. A log's row
/// may hold no other number.
fn has_date(row: &SampledRow) -> bool {
    row.fields.iter().any(|field| {
        let numbers = field.text.split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty());
        let digits: usize = numbers.clone().map(<[u8]>::len).sum();
        numbers.count() > 1 && digits >= 4 && 3 * digits >= field.text.len()
    })
}

/// The likeliest way to split the text.
fn best_split<'a>(text: &'a [u8], request: ReadRequest) -> Sample<'a> {
    let schema = request.schema();
    let quotes = match request.options.quote {
        Some(given) if schema == Schema::Ratings => vec![given],
        _ if memmem::find(text, b"\\\"").is_some() => vec![Quote::Backslash, Quote::Double],
        _ => vec![Quote::Double],
    };
    let best = |separators: &[Separator]| {
        let with = |&separator| quotes.iter().map(move |&quote| Dialect::new(separator, quote));
        let splits =
            separators.iter().flat_map(with).map(|dialect| Sample::new(text, dialect, request));
        splits.max_by_key(|split| split.likelihood(schema)).expect("there are separators")
    };
    let (usual, spaced) = (best(&Separator::USUAL), || best(&[Separator::SPACES]));
    match schema {
        Schema::Communications => {
            std::cmp::max_by_key(spaced(), usual, |split| split.likelihood(schema))
        }
        // Dates and reviews have spaces too, so spaces separate ratings only if nothing else does.
        Schema::Ratings if usual.header.is_none() && !usual.is_regular() => Some(spaced())
            .filter(|split| {
                split.is_regular() && split.rows.iter().any(|row| has_number(row) || has_date(row))
            })
            .unwrap_or(usual),
        _ => usual,
    }
}

/// The layout of a file that starts with `text`. Titles and notes above the table are skipped.
pub fn detect(text: &[u8], request: ReadRequest) -> Result<Layout, String> {
    let (choice, schema, split) =
        (&request.options.columns, request.schema(), best_split(text, request));
    let is_wide = |row: &SampledRow| row.fields.len() >= request.narrowest_row();
    let first = split.header.or_else(|| split.rows.iter().position(is_wide));
    let Some(first) = first.filter(|_| split.count > 0) else {
        return Err(format!(
            "the first row, {}, is not a {} separated by commas, tabs, semicolons, '|' or '::'",
            quoted(text.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default()),
            schema.needs(),
        ));
    };

    let row = &split.rows[first];
    let text_of = |field: &Field| String::from_utf8_lossy(&field.unescaped()).into_owned();
    let mut names = Vec::from_iter(row.fields.iter().map(text_of));
    // pandas numbers columns that have no names, after an empty field if it writes its index. Only
    // ratings have enough columns to tell that from a row.
    let index = usize::from(names[0].is_empty());
    let is_numbered = schema == Schema::Ratings
        && names[index..].iter().zip(0..).all(|(name, at)| *name == at.to_string());
    let is_named = split.header.is_some() || split.has_other_header(first, choice);
    let is_guessed =
        schema == Schema::Ratings && choice.is_empty() && request.options.time.is_none();
    if is_guessed
        && !is_named
        && !is_numbered
        && let Some(advice) = split.misplaced_times()
    {
        return Err(advice);
    }
    let unnamed = |skipped: usize, width: usize| {
        let order = split.order(request, skipped, width);
        let columns = choice.unnamed(width, order, request.partitions)?;
        Ok::<_, String>((
            vec![String::new(); skipped + width],
            columns.map(|at| Some(at? + skipped)),
        ))
    };
    let has_row_names = is_named && split.has_row_names(text, first);
    let (names, columns) = match (is_named, is_numbered) {
        (true, _) => {
            if has_row_names {
                names.insert(0, String::new());
            }
            choice.among(&names, request.partitions).map(|columns| (names, columns))
        }
        (_, true) if choice.is_empty() => unnamed(index, names.len() - index),
        _ => unnamed(0, split.width),
    }?;
    let line_width =
        if is_named { row.padded_width.max(names.len()) } else { split.padded_width() };

    let has_header_row = is_named || is_numbered;
    let broken =
        split.broken_row_above(first).filter(|_| schema == Schema::Ratings && !has_header_row);
    let row = broken.unwrap_or(row);

    let given = request.options.quote.filter(|_| schema == Schema::Ratings);
    let separator = split.dialect.separator;
    let syntax = Delimited {
        dialect: Dialect {
            separator,
            quote: given.unwrap_or(Quote::Double),
            line_width: (given.is_none() && separator == Separator::TAB).then_some(line_width),
        },
        is_quote_open: given.is_none(),
        trusts_quotes: given.is_some() || request.options.quote == Some(Quote::Double),
        schema,
        width: names.len(),
        columns: columns.map(|at| at.filter(|&at| at < names.len())),
    };
    let start = match text[..row.start].iter().filter(|&&byte| byte == b'\n').count() {
        above if !text[..row.start].trim_ascii().is_empty() => format!(", from line {}", above + 1),
        _ => String::new(),
    };
    let header = if is_named { "" } else { " without a header" };
    let format = format!("{}-separated{header}{start}", separator.name);
    Ok(Layout {
        header: text[..if has_header_row { row.end } else { row.start }].into(),
        has_row_names,
        ..Layout::new(request, Syntax::Delimited(syntax), &format, names, columns)?
    })
}

/// Whether the first two columns are Amazon's item and user, in that order, as in its 2018 files,
/// which have no header. Reviewers' ids start with `A`. Products' ids have ten characters and start
/// with `B` or a digit, unless a spreadsheet took their leading zeros.
fn is_item_first<'a>(first_two: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> bool {
    let is_item =
        |id: &[u8]| matches!(id, [b'B' | b'0'..=b'9', ..]) && (5..=10).contains(&id.len());
    let is_user = |id: &[u8]| {
        id.starts_with(b"A")
            && id.len() >= 10
            && id.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    // The numbers that pandas writes as a header are no ids.
    let rows = first_two.filter(|&pair| pair != (b"0", b"1"));
    let fits = Vec::from_iter(rows.map(|(item, user)| is_item(item) && is_user(user)));
    2 * fits.iter().filter(|&&fits| fits).count() > fits.len()
}
