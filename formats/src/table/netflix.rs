//! The Netflix Prize's layout: a line `17:` names a movie, and rows of `user,rating,date` follow.

use std::ops::Range;

use raisweep_common::quoted;

use super::scan::{FieldEnds, filled_lines};
use super::split::Field;
use super::{Layout, Malformed, ReadRequest, Record, Syntax};
use crate::schema::Role;

#[inline]
fn movie_of(line: &[u8]) -> Option<&[u8]> {
    line.trim_ascii()
        .strip_suffix(b":")
        .filter(|id| !id.is_empty() && id.iter().all(u8::is_ascii_digit))
}

pub fn is_at_start(text: &[u8]) -> bool {
    filled_lines(text).next().is_some_and(|(_, line)| movie_of(line).is_some())
}

pub fn last_movie(text: &[u8]) -> Option<&[u8]> {
    text.rsplit(|&byte| byte == b'\n').find_map(movie_of)
}

pub fn layout(request: ReadRequest) -> Result<Layout, String> {
    let format = "the Netflix Prize's layout";
    let names = ["user", "movie", "rating", "date"].map(String::from).into();
    let rating = (!request.options.columns.omits(Role::Rating)).then_some(2);
    let labels = [
        Some("column 1"),
        Some("the movie above"),
        rating.and(Some("column 2")),
        Some("column 3"),
        None,
    ];
    let columns = [Some(0), Some(1), rating, Some(3), None];
    Ok(Layout {
        labels: labels.map(|label| label.map(String::from)),
        description: format.into(),
        ..Layout::new(request, Syntax::Netflix, format, names, columns)?
    })
}

/// Visits each record, until `visit` fails. `movie` is the movie of the rows above the text's first
/// movie line. A record's only field is its movie.
pub fn records<'a, E>(
    text: &'a [u8],
    mut movie: &'a [u8],
    mut visit: impl FnMut(Record) -> Result<(), E>,
) -> Result<(), E> {
    for (at, raw) in filled_lines(text) {
        if let Some(next) = movie_of(raw) {
            movie = next;
            continue;
        }
        let line = at..at + raw.trim_ascii_end().len();
        let mut ends = FieldEnds::new(text, b",", at);
        let cells = match [ends.next(), ends.next(), ends.next()] {
            [first, second, third] if second < line.end && third >= line.end => {
                let field = |range: Range<usize>| text[range].trim_ascii();
                let (user, rating) = (field(at..first), field(first + 1..second));
                Ok([user, movie, rating, field(second + 1..line.end), b""])
            }
            _ => {
                Err(Malformed::new(format!("{} is not user,rating,date", quoted(raw.trim_ascii()))))
            }
        };
        visit(Record { cells, raw, at, fields: &[Field::plain(movie)] })?;
    }
    Ok(())
}
