//! How much room a text takes in an SVG, which can't wrap or shorten it.

use crate::text::shortened;

pub const FONT: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";

/// A generous guess at the width of `text` in [`FONT`] at `size`, bold or not.
pub fn width(text: &str, size: f64) -> f64 {
    let ems = |character| match character {
        'i' | 'j' | 'l' | 't' | 'f' | ' ' | '.' | ',' | ':' | '-' | '(' | ')' | '\'' => 0.33,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.95,
        'A'..='Z' | '&' => 0.78,
        ' '..='~' => 0.6,
        _ => 1.1,
    };
    size * text.chars().map(ems).sum::<f64>()
}

/// Shortens `text` in the middle until it fits into `room`.
pub fn fitted(text: &str, size: f64, room: f64) -> String {
    let lengths = (2..=(room / width("i", size)) as usize).rev();
    let mut texts = lengths.map(|most| shortened(text, most));
    texts.find(|text| width(text, size) <= room).unwrap_or_default()
}
