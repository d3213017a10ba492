//! The rules for reading one cell's text as an id, a rating or a count.

use raisweep_common::store::LONGEST_ID;
use raisweep_common::{Rating, decimal};

/// Whether a cell is empty, or is what databases, Spark and pandas write for no value. R's `NA` is
/// not, since it is also a name and a country.
#[inline]
pub(crate) fn is_missing(cell: &[u8]) -> bool {
    matches!(cell, b"" | b"\\N" | b"NULL" | b"null" | b"NaN" | b"nan")
}

#[inline(always)]
pub(crate) fn id(cell: &[u8]) -> Option<&[u8]> {
    match cell {
        // Most ids start below all the first bytes that need a closer look.
        [..b'N', ..] => (cell.len() <= LONGEST_ID).then_some(cell),
        _ => other_id(cell),
    }
}

fn other_id(cell: &[u8]) -> Option<&[u8]> {
    // Where files were joined end to end, a byte-order mark may start a row.
    let id = cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell);
    (!is_missing(id) && id.len() <= LONGEST_ID).then_some(id)
}

/// A message's id. A cell with a space is refused: it is likely the message's text, and equal texts
/// would count as one message.
#[inline]
pub(crate) fn message(cell: &[u8]) -> Option<&[u8]> {
    Some(cell).filter(|cell| !cell.contains(&b' '))
}

/// A number of communications. A missing cell counts as 1.
#[inline]
pub(crate) fn count(cell: &[u8]) -> Option<u32> {
    if cell == b"1" || is_missing(cell) {
        return Some(1);
    }
    // In `2.000`, the point could as well mark thousands.
    let cell = Some(cell).filter(|cell| !matches!(cell, [.., b'.', _, _, _]))?;
    let thousandths = decimal::fixed::<3>(cell).filter(|count| count % 1_000 == 0)?;
    (thousandths / 1_000).try_into().ok()
}

#[inline(always)]
pub(crate) fn rating(cell: &[u8]) -> Option<Rating> {
    Rating::parse(cell).or_else(|| with_decimal_comma(cell))
}

/// Parses a rating such as `4,5`. Three digits after the comma are refused, since the comma could
/// as well mark thousands.
#[cold]
pub(crate) fn with_decimal_comma(cell: &[u8]) -> Option<Rating> {
    let (whole, fraction) = str::from_utf8(cell).ok()?.split_once(',')?;
    Rating::parse(format!("{whole}.{fraction}").as_bytes()).filter(|_| fraction.len() != 3)
}
