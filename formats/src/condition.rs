//! `--where`: conditions on any column, which a row must meet to be read.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use raisweep_common::Timestamp;

use crate::decode::{is_missing, with_decimal_comma};
use crate::schema::{Columns, Role, Schema};
use crate::table::{Dialect, Quote, Records, Separator};
use crate::{TimeFormat, listed, quoted};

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
    values: Vec<String>,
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
        let value = |text: Cow<[u8]>| match &text[..] {
            [b'\'', inner @ .., b'\''] | inner => String::from_utf8_lossy(inner).into_owned(),
        };
        let mut values = Vec::from_iter(fields.iter().map(|field| value(field.unescaped())));
        values.extend(values.is_empty().then(String::new));
        match (column.trim().trim_matches('"'), operator, &values[..]) {
            ("", ..) => Err(usage()),
            (_, Operator::Order(..), [_, _, ..]) => {
                Err(wrong("give one value; only = and != take a list"))
            }
            (_, Operator::Order(..), [value]) if value.is_empty() => Err(usage()),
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
            slots.find(|(role, _)| role.tier(wanted.as_bytes()).is_some())?.1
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

/// How one file writes its times.
#[derive(Clone, Copy)]
pub(crate) struct Times<'a> {
    pub format: &'a TimeFormat,
    /// Whether the file has a type for them, so that their text is of our own making.
    pub is_typed: bool,
}

/// A condition's value, which decides how cells are compared with it.
enum Value {
    Text(String),
    /// `true` or `false`, in any case.
    Truth(String),
    Number(Number),
    /// With the format of the cells, if it is known.
    Time(Timestamp, Option<TimeFormat>),
}

impl Value {
    fn new(
        text: &str,
        operator: Operator,
        role: Option<Role>,
        times: Times,
    ) -> Result<Self, String> {
        let number = Number::parse(text.as_bytes());
        let is_order = matches!(operator, Operator::Order(..));
        Ok(match (role, number) {
            (Some(Role::User | Role::Item), _) if !is_order => Self::Text(text.into()),
            _ if is_missing(text.as_bytes()) && !is_order => Self::Text(String::new()),
            (Some(Role::Time), _) => Self::of_time(text, number, times)?,
            (_, Some(number)) => Self::Number(number),
            (Some(Role::Rating), _) if is_order => return Err(format!("{text:?} is not a number")),
            _ if ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word)) => {
                Self::Truth(text.into())
            }
            _ => {
                text.parse().map_or_else(|_| Self::Text(text.into()), |time| Self::Time(time, None))
            }
        })
    }

    /// For the column of times: a time in the file's own form, or in any that a flag may have.
    fn of_time(text: &str, number: Option<Number>, times: Times) -> Result<Self, String> {
        let own = times.format.parse(text.as_bytes()).filter(|_| !times.is_typed);
        let cells = match *times.format {
            // A condition is the way to leave out times that are too early to be right.
            TimeFormat::Guessed(unit) => TimeFormat::Unit(unit),
            ref format => format.clone(),
        };
        match (own.map_or_else(|| text.parse(), Ok), number, &cells) {
            (Ok(time), ..) => Ok(Self::Time(time, Some(cells))),
            (_, Some(number), TimeFormat::Unit(_)) => Ok(Self::Number(number)),
            (Err(problem), ..) => Err(problem),
        }
    }

    /// How a cell that isn't missing lies to the value. `None` if it is of another kind.
    #[inline]
    fn compare(&self, cell: &[u8]) -> Option<Ordering> {
        match self {
            Self::Text(text) => Some(cell.cmp(text.as_bytes())),
            Self::Truth(word) => {
                cell.eq_ignore_ascii_case(word.as_bytes()).then_some(Ordering::Equal)
            }
            Self::Number(number) => Number::parse(cell)?.compare(*number),
            Self::Time(time, Some(format)) => Some(format.parse(cell)?.cmp(time)),
            Self::Time(time, None) => {
                let usual = TimeFormat::ISO_8601.parse(cell);
                Some(usual.or_else(|| str::from_utf8(cell).ok()?.parse().ok())?.cmp(time))
            }
        }
    }
}

/// A float would take long ids that differ in their last digits for equal.
#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Fraction(f64),
}

impl Number {
    #[inline]
    fn parse(text: &[u8]) -> Option<Self> {
        let fraction = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        let text = str::from_utf8(text).ok()?;
        let other =
            || fraction(text).or_else(|| Some(with_decimal_comma(text.as_bytes())?.value()));
        text.parse().ok().map(Self::Whole).or_else(|| other().map(Self::Fraction))
    }

    #[inline]
    fn compare(self, other: Self) -> Option<Ordering> {
        let float = |number| match number {
            Self::Whole(whole) => whole as f64,
            Self::Fraction(fraction) => fraction,
        };
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Some(a.cmp(&b)),
            _ => float(self).partial_cmp(&float(other)),
        }
    }
}

/// A condition on one column of one file.
struct Test {
    column: usize,
    condition: Condition,
    values: Vec<Value>,
}

impl Test {
    /// `None` if the cell can't be ordered with the value. A missing cell is in no order, and
    /// equals only an empty value.
    #[inline]
    fn holds(&self, cell: &[u8]) -> Option<bool> {
        let cell = if is_missing(cell) { &[] } else { cell };
        let is_listed =
            || self.values.iter().any(|value| value.compare(cell) == Some(Ordering::Equal));
        match self.condition.operator {
            Operator::OneOf => Some(is_listed()),
            Operator::NoneOf => Some(!is_listed()),
            Operator::Order(..) if cell.is_empty() => Some(false),
            Operator::Order(side, or_equal) => match self.values[0].compare(cell) {
                Some(found) => Some(found == side || (or_equal && found == Ordering::Equal)),
                // R and Python write these for a missing number. Elsewhere they may be ids.
                None => matches!(cell, b"NA" | b"N/A" | b"None" | b"NaT").then_some(false),
            },
        }
    }
}

/// A cell that a condition can't judge.
pub(crate) struct Unjudged {
    pub column: usize,
    pub problem: String,
}

/// All conditions, for one file.
#[derive(Default)]
pub(crate) struct Filter(Vec<Test>);

impl Filter {
    /// `tested` has each condition's column, and `roles` each role's.
    pub fn new(
        conditions: &[Condition],
        tested: &[usize],
        roles: Columns,
        times: Times,
    ) -> Result<Self, String> {
        let test = |(condition, &column): (&Condition, &usize)| {
            let slot = roles.iter().position(|&own| own == Some(column));
            let role = slot.map(|slot| Schema::Ratings.roles()[slot]);
            let value = |text: &String| Value::new(text, condition.operator, role, times);
            let values = condition.values.iter().map(value).collect::<Result<_, _>>();
            let values =
                values.map_err(|problem| format!("in --where {:?}, {problem}", condition.text))?;
            Ok(Test { column, condition: condition.clone(), values })
        };
        conditions.iter().zip(tested).map(test).collect::<Result<_, String>>().map(Self)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a row with these cells meets all conditions. One that fails settles it, even if
    /// another can't be judged.
    pub fn holds<'c>(
        &self,
        cell: impl Fn(usize) -> Result<Cow<'c, [u8]>, String>,
    ) -> Result<bool, Unjudged> {
        let mut result = Ok(true);
        for test @ &Test { column, .. } in &self.0 {
            let judged = cell(column).and_then(|cell| {
                let problem = || {
                    format!(
                        "{} can't be compared for --where {:?}",
                        quoted(&cell),
                        test.condition.text
                    )
                };
                test.holds(&cell).ok_or_else(problem)
            });
            match judged {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(problem) => result = result.and(Err(Unjudged { column, problem })),
            }
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TimeUnit;

    /// The condition's answer for a cell of a file whose times are Unix seconds.
    fn holds(condition: &str, cell: &str) -> Option<bool> {
        let names = ["user", "item", "stars", "timestamp", "x"].map(String::from);
        let roles = [Some(0), Some(1), Some(2), Some(3), None];
        let condition: Condition = condition.parse().unwrap();
        let column = condition.column(&names, roles).unwrap();
        let times = Times { format: &TimeFormat::Guessed(TimeUnit::Seconds), is_typed: false };
        let filter = Filter::new(&[condition], &[column], roles, times).unwrap();
        filter.holds(|_| Ok(cell.as_bytes().into())).ok()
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
