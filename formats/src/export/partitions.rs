//! The values in a file's path, as further columns of text that is otherwise written as given.

use super::push_text;
use crate::stored::COLUMNS;
use crate::table::{Layout, Syntax};

/// What a file's partitions add to its header and to each record.
#[derive(Default)]
pub struct PartitionText {
    pub keys: Vec<u8>,
    pub values: Vec<u8>,
    /// The number of values that got an apostrophe.
    pub marked: u64,
}

impl PartitionText {
    /// The text that the layout's partitions add. `None` if its syntax has no room for more
    /// columns.
    pub fn to(layout: &Layout) -> Option<Self> {
        let mut added = Self::default();
        for (_, partition) in layout.added_partitions() {
            match &layout.syntax {
                Syntax::Delimited(syntax)
                    if let &[separator @ (b',' | b';' | b'\t')] = syntax.dialect.separator.text =>
                {
                    added.keys.push(separator);
                    push_text(&mut added.keys, partition.key.as_bytes());
                    added.values.push(separator);
                    added.marked += u64::from(push_text(&mut added.values, partition.text()));
                }
                Syntax::JsonLines(_) => {
                    let value = partition.value.as_deref().map(str::from_utf8).transpose().ok()?;
                    let [key, value] = [Some(&*partition.key), value].map(serde_json::Value::from);
                    added.values.extend(format!(",{key}:{value}").bytes());
                }
                _ => return None,
            }
        }
        Some(added)
    }
}

/// The layout's header with these [keys](PartitionText::keys). Columns without names get some, since the
/// wider rows would not read back without them.
pub fn header(layout: &Layout, keys: &[u8]) -> Vec<u8> {
    let (given, line_end) = split_line_end(&layout.header);
    match keys {
        &[separator, ..] if layout.names[..layout.width()].iter().all(String::is_empty) => {
            let name = |column| {
                let role = layout.columns.iter().position(|&own| own == Some(column));
                role.map_or_else(|| layout.name_of(column), |role| COLUMNS[role].into())
                    .into_bytes()
            };
            let names = Vec::from_iter((0..layout.width()).map(name)).join(&separator);
            [&names, keys, b"\n"].concat()
        }
        _ => [given, keys, line_end].concat(),
    }
}

pub fn split_line_end(line: &[u8]) -> (&[u8], &[u8]) {
    let text = line.strip_suffix(b"\n").unwrap_or(line);
    line.split_at(text.strip_suffix(b"\r").unwrap_or(text).len())
}
