//! Users' text, and numbers, as CSV cells.

use std::fmt::NumBuffer;

use raisweep_common::decimal;

/// Adds `text` to a row, quoted where it must be.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe in front, and so does text
/// that starts with one, so that taking one apostrophe off always gives the text back.
/// Returns whether it got one.
pub fn push_text(row: &mut Vec<u8>, text: &[u8]) -> bool {
    let is_marked = match text.first() {
        Some(b'=' | b'@' | b'\t' | b'\r' | b'\'') => true,
        Some(b'+' | b'-') => decimal::times(text, 0).is_none(),
        _ => false,
    };
    let is_quoted = text.trim_ascii().len() < text.len()
        || text.iter().any(|byte| matches!(byte, b',' | b';' | b'"' | b'\t' | b'\r' | b'\n'));
    row.extend(is_quoted.then_some(b'"'));
    row.extend(is_marked.then_some(b'\''));
    if is_quoted {
        for &byte in text {
            row.extend((byte == b'"').then_some(byte));
            row.push(byte);
        }
        row.push(b'"');
    } else {
        row.extend_from_slice(text);
    }
    is_marked
}

/// Adds `number / 10^PLACES` to a row, with no more decimals than it needs.
#[inline]
pub fn push_fixed<const PLACES: u32>(row: &mut Vec<u8>, number: i64) {
    let (unit, size) = (10u64.pow(PLACES), number.unsigned_abs());
    row.extend((number < 0).then_some(b'-'));
    row.extend_from_slice((size / unit).format_into(&mut NumBuffer::new()).as_bytes());
    let mut fraction = size % unit;
    row.extend((fraction > 0).then_some(b'.'));
    while fraction > 0 {
        row.push(b'0' + (fraction * 10 / unit) as u8);
        fraction = fraction * 10 % unit;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_their_floats_would_be() {
        for number in [0, 1, -1, 10, -500, 1_000, 4_050, 1_580_493_900_120, -99_999_999_999_999] {
            let mut row = Vec::new();
            push_fixed::<3>(&mut row, number);
            assert_eq!(row, (number as f64 / 1e3).to_string().as_bytes());
        }
    }

    #[test]
    fn text_stays_text() {
        for (text, cell) in [
            ("007", "007"),
            ("-5", "-5"),
            ("-x7", "'-x7"),
            ("'a", "''a"),
            ("=SUM(1,\"2\")", "\"'=SUM(1,\"\"2\"\")\""),
            ("a;=1", "\"a;=1\""),
        ] {
            let mut row = Vec::new();
            push_text(&mut row, text.as_bytes());
            assert_eq!(row, cell.as_bytes());
        }
    }
}
