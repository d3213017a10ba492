//! How a condition is written, and which column it names.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use raisweep_common::{listed, quoted};

use crate::schema::{Role, RoleColumns, Schema};
use crate::table::{Dialect, Field, Quote, Records, Separator};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    OneOf,
    NoneOf,
    /// The cell must compare to the value in this way, or with `true`, may also equal it.
    Order(Ordering, bool),
}

/// The operators' spellings. The first match wins, so `<=` must come before `<`.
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
    pub(super) text: String,
    column: String,
    pub(super) operator: Operator,
    pub(super) values: Vec<Literal>,
}

/// A value as the user typed it, without its quotes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Literal {
    pub(super) text: String,
    pub(super) is_quoted: bool,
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
                Some(inner) => Literal { text: inner.into(), is_quoted: true },
                None => Literal { text, is_quoted: rest[..start].ends_with('"') },
            }
        };
        let mut values = Vec::from_iter(fields.iter().map(value));
        values.extend(values.is_empty().then(Literal::default));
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
    pub fn column(&self, names: &[String], roles: RoleColumns) -> Result<usize, String> {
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
