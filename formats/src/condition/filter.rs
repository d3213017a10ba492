//! Conditions as they apply to one file: how its cells are compared with their values.

use std::borrow::Cow;
use std::cmp::Ordering;

use raisweep_common::{TimeFormat, Timestamp, quoted};

use super::syntax::{Condition, Literal, Operator};
use crate::cells::{is_missing, with_decimal_comma};
use crate::schema::{Role, RoleColumns, Schema};

/// How one file writes its times.
#[derive(Clone, Copy)]
pub(crate) struct Times<'a> {
    pub format: &'a TimeFormat,
    /// Whether the file stores times in a time type, so that their text is raisweep's own.
    pub is_typed: bool,
}

/// A condition's value, which decides how cells are compared with it.
enum Value {
    Text(String),
    /// `true` or `false`, in any case.
    Truth(String),
    Number(Number),
    /// A time, with the format of the cells if that is known.
    Time(Timestamp, Option<TimeFormat>),
}

impl Value {
    fn new(
        Literal { text, is_quoted }: &Literal,
        operator: Operator,
        role: Option<Role>,
        times: Times,
    ) -> Result<Self, String> {
        let number = Number::parse(text.as_bytes());
        let is_order = matches!(operator, Operator::Order(..));
        Ok(match (role, number) {
            (Some(Role::User | Role::Item), _) if !is_order => Self::Text(text.into()),
            _ if is_missing(text.as_bytes()) && !is_order => Self::Text(String::new()),
            (None, _) if *is_quoted && !is_order => Self::Text(text.into()),
            (Some(Role::Time), _) => Self::of_time(text, number, times)?,
            (_, Some(number)) => Self::Number(number),
            (Some(Role::Rating), _) if is_order => return Err(format!("{text:?} is not a number")),
            _ if ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word)) => {
                Self::Truth(text.into())
            }
            _ => match text.parse() {
                Ok(time) => Self::Time(time, None),
                Err(problem) if is_order && is_like_a_date(text) => return Err(problem),
                Err(_) => Self::Text(text.into()),
            },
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
            // A number of this size may be a year, or a year and a month.
            (Err(problem), Some(Number::Whole(1_000..1_000_000)), _) => Err(problem),
            (_, Some(number), TimeFormat::Unit(_)) => Ok(Self::Number(number)),
            (Err(problem), ..) => Err(problem),
        }
    }

    /// Orders a cell that isn't missing against the value. `None` if the cell is of another kind.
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

/// Whether `text` starts with three numbers, as 01/02/2019 does. Compared as text, such dates would
/// be out of order.
fn is_like_a_date(text: &str) -> bool {
    let parts = text.split(['/', '.', '-', ' ']).take(3);
    parts.filter(|part| part.parse::<u16>().is_ok()).count() == 3
}

/// A number in a condition or a cell. Integers stay exact, since as floats, long ids that differ in
/// their last digits would be equal.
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
    /// Whether the cell meets the condition, or `None` if the cell can't be ordered with the value.
    /// A missing cell meets no `<` or `>`, and equals only an empty value.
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
        roles: RoleColumns,
        times: Times,
    ) -> Result<Self, String> {
        let test = |(condition, &column): (&Condition, &usize)| {
            let slot = roles.iter().position(|&own| own == Some(column));
            let role = slot.map(|slot| Schema::Ratings.roles()[slot]);
            let value = |typed| Value::new(typed, condition.operator, role, times);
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
