//! `--where`: conditions on any column, which a row must meet to be read.

mod filter;

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

pub(crate) use self::filter::{Filter, Times, Unjudged};
use crate::schema::{Columns, Role, Schema};
use crate::table::{Dialect, Field, Quote, Records, Separator};
use crate::{listed, quoted};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operator {
    OneOf,
    NoneOf,
    /// The cell lies on this side of the value, or with `true`, may equal it.
    Order(Ordering, bool),
}

/// A longer spelling comes before its own start.
const OPERATORS: [(&str, Operator); 8] = [
    ("==", Operator::OneOf),
    ("=", Operator::OneOf),
    ("!=", Operator::NoneOf),
    ("<>", Operator::NoneOf),
    ("<=", Operator::Order(Ordering::Less, true)),
    (">=", Operator::Order(Ordering::Greater, true)),
    ("<", Operator::Order(Ordering::Less, false)),
    (">", Operator::Order(Ordering::Greater, false)),
];

/// One condition, such as `rating>0` or `event=purchase,cart`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Condition {
    text: String,
    column: String,
    operator: Operator,
    values: Vec<Typed>,
}

/// A value as the user typed it, without its quotes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Typed {
    text: String,
    is_quoted: bool,
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = |remedy: &str| format!("in {text:?}, {remedy}");
        let usage = || {
            wrong(
                "write a column, one of = != < <= > >=, and a value, as in 'rating>0' or 'event=purchase,cart'",
            )
        };
        let (column, rest) = text.split_at(text.find(['=', '!', '<', '>']).ok_or_else(usage)?);
        let spelled =
            |&(sign, operator): &(&str, _)| Some((operator, rest.strip_prefix(sign)?.trim()));
        let (operator, rest) = OPERATORS.iter().find_map(spelled).ok_or_else(usage)?;
        if rest.contains(['=', '<', '>']) && !rest.starts_with('"') {
            return Err(wrong(
                "give each condition a --where of its own, or put the value in double quotes",
            ));
        }
        let (mut fields, dialect) = (Vec::new(), Dialect::new(Separator::COMMA, Quote::Double));
        Records::new(rest.as_bytes(), dialect)
            .next(&mut fields)
            .map_err(|_| wrong("close the quote"))?;
        let value = |field: &Field| {
            let text = String::from_utf8_lossy(&field.unescaped()).into_owned();
            let start = rest.as_bytes().subslice_range(field.text).map_or(0, |range| range.start);
            match text.strip_circumfix('\'', '\'') {
                Some(inner) => Typed { text: inner.into(), is_quoted: true },
                None => Typed { text, is_quoted: rest[..start].ends_with('"') },
            }
        };
        let mut values = Vec::from_iter(fields.iter().map(value));
        values.extend(values.is_empty().then(Typed::default));
        match (column.trim().trim_matches('"'), operator, &values[..]) {
            ("", ..) => Err(usage()),
            (_, Operator::Order(..), [_, _, ..]) => {
                Err(wrong("give one value; only = and != take a list"))
            }
            (_, Operator::Order(..), [value]) if value.text.is_empty() => Err(usage()),
            (column, ..) => {
                Ok(Self { text: text.trim().into(), column: column.into(), operator, values })
            }
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Condition {
    /// The column that the condition names: by its name, its role or its position from 1.
    pub fn column(&self, names: &[String], roles: Columns) -> Result<usize, String> {
        let wanted = &self.column;
        let by_role = || {
            let mut slots = Schema::Ratings.roles().iter().zip(roles);
            let is_called = |role: &Role| {
                role.to_string().eq_ignore_ascii_case(wanted)
                    || role.tier(wanted.as_bytes()) == Some(0)
            };
            slots.find(|(role, _)| is_called(role))?.1
        };
        // RecBole's names end in their type, as in `genre:token`.
        let is_alike = |name: &String| {
            [name, name.split(':').next().unwrap_or_default()]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(wanted))
        };
        (names.iter().position(|name| name == wanted))
            .or_else(|| names.iter().position(is_alike))
            .or_else(by_role)
            .or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len()))
            .ok_or_else(|| {
                let wanted = quoted(wanted.as_bytes());
                match names.iter().all(String::is_empty) {
                    true => format!("--where names {wanted}, but the file has no header; give a position from 1 to {}", names.len()),
                    false => format!("--where names {wanted}, but the columns are {}", listed(names)),
                }
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{TimeFormat, TimeUnit};

    /// The condition on a file whose times are Unix seconds.
    fn filter(condition: &str) -> Result<Filter, String> {
        let names = ["user", "item", "stars", "timestamp", "x"].map(String::from);
        let roles = [Some(0), Some(1), Some(2), Some(3), None];
        let condition: Condition = condition.parse().unwrap();
        let column = condition.column(&names, roles)?;
        let times = Times { format: &TimeFormat::Guessed(TimeUnit::Seconds), is_typed: false };
        Filter::new(&[condition], &[column], roles, times)
    }

    fn holds(condition: &str, cell: &str) -> Option<bool> {
        filter(condition).unwrap().holds(|_| Ok(cell.as_bytes().into())).ok()
    }

    #[test]
    fn cells_are_compared_as_what_the_value_is() {
        for (condition, meeting, failing) in [
            ("rating>0", "0.5|1|4,5|1e1", "0|0.0|-1||NaN|NA"),
            ("RATING <= 2.5", "2.5|2.50|-3", "3|10"),
            ("3==4", "4|4.0", "4.5|"),
            ("user=7", "7", "007|7.0"),
            ("x=9007199254740993", "9007199254740993", "9007199254740992"),
            ("x=purchase, cart", "purchase|cart", "Cart|view|"),
            ("x!='view'", "cart||\\N", "view"),
            ("x=\"a, b\",c", "a, b|c", "a"),
            ("x=\"007\",'1.10',8", "007|1.10|8.0", "7|1.1"),
            ("rating='4'", "4.0", "5"),
            ("x=", "|NULL", "NA|0"),
            ("x=true", "true|True|TRUE", "false|1"),
            ("x>=m", "m|zoo", "lamb|"),
            ("x<2020-02-01", "2020-01-31 23:59|31/01/2020|1580493900", "2020-02-01"),
            ("time>=2020-01-31", "1580428800|1580493900.5", "1580428799|0"),
            ("timestamp>0", "1|1580428800", "0|-1"),
        ] {
            for (cells, expected) in [(meeting, true), (failing, false)] {
                for cell in cells.split('|') {
                    assert_eq!(holds(condition, cell), Some(expected), "{condition} on {cell:?}");
                }
            }
        }
        assert_eq!(holds("x>3", "three"), None);
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for (condition, cause) in [
            ("date_added>2019-01-01", "the columns are"),
            ("score>3", "the columns are"),
            ("time>=2019", "2015-01-31"),
            ("time<201906", "2015-01-31"),
            ("x>=01/02/2019", "the day or the month"),
            ("x<2019-02-30", "not a date"),
        ] {
            let message = filter(condition).err().expect(condition);
            assert!(message.contains(cause), "{condition}: {message}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("rating", "write a column"),
            (">0", "write a column"),
            ("rating>", "write a column"),
            ("rating!0", "write a column"),
            ("rating>1,2", "one value"),
            ("rating>0 and rating<5", "a --where of its own"),
            ("x=\"a", "close the quote"),
        ] {
            let message = text.parse::<Condition>().unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
