//! Wraps prose, and makes names safe to show or to use in a file's name.

use textwrap::{Options, WordSplitter};

/// The width of a terminal.
pub const WIDTH: usize = 80;

/// Wraps `text` to the terminal's width. A line may end at a hyphen, but not within a word with a
/// digit, such as a date or a setting, which a reader may want to copy.
pub fn paragraph(text: &str) -> String {
    let splitter = WordSplitter::Custom(|word| match word.contains(|c: char| c.is_ascii_digit()) {
        true => Vec::new(),
        false => WordSplitter::HyphenSplitter.split_points(word),
    });
    textwrap::fill(text, Options::new(WIDTH).word_splitter(splitter))
}

/// Replaces control characters, and others that XML forbids, with `?`.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "?")
}

/// Returns `text` with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Shortens `text` to `most` characters by dropping its middle, since similar names tend to differ
/// at their ends.
pub fn shortened(text: &str, most: usize) -> String {
    let mut characters = Vec::from_iter(text.chars());
    if characters.len() > most {
        let (head, tail) = ((most - 2) / 2, (most - 2).div_ceil(2));
        characters.splice(head..characters.len() - tail, ['.'; 2]);
    }
    String::from_iter(characters)
}

/// Lower-case ASCII letters and digits, joined by hyphens: safe in any file name, link or `\input`.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_ascii_lowercase()
}
