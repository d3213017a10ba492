//! Users' text as a CSV cell.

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
    let quote: &[u8] = if text.trim_ascii() != text
        || text.iter().any(|byte| matches!(byte, b',' | b';' | b'"' | b'\t' | b'\r' | b'\n'))
    {
        b"\""
    } else {
        b""
    };
    row.extend(quote);
    row.extend(is_marked.then_some(b'\''));
    for &byte in text {
        row.extend((byte == b'"').then_some(byte));
        row.push(byte);
    }
    row.extend(quote);
    is_marked
}

#[cfg(test)]
mod tests {
    use super::*;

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
