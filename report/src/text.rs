//! Prose and names, made fit to show.

/// The width of a terminal.
pub const WIDTH: usize = 80;

pub fn paragraph(text: &str) -> String {
    textwrap::fill(text, WIDTH)
}

/// Without the characters that steer a terminal, or that XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "?")
}

/// At most so many characters. Both ends stay, since similar names differ at their ends.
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
