//! Quotes values from the user's files, so that they are safe to show in messages.

/// A value for a message: short, in quotes, and without control characters.
pub fn quoted(value: &[u8]) -> String {
    let text = String::from_utf8_lossy(value);
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few values, [`quoted`].
pub fn listed<T: AsRef<[u8]>>(values: impl IntoIterator<Item = T>) -> String {
    let mut values = values.into_iter();
    let first: Vec<_> = values.by_ref().take(12).map(|value| quoted(value.as_ref())).collect();
    first.join(", ") + if values.next().is_some() { ", ..." } else { "" }
}
