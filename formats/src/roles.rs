//! Which of a file's columns has which role.

use crate::schema::{Columns, Role, SLOTS, Schema};
use crate::{listed, quoted};

const NO_TIMES: &str = "the file has no times, and without them there are no pauses to find";

#[derive(Debug, Clone, PartialEq, Eq)]
enum Pick {
    /// From 0.
    Position(usize),
    Name(String),
    /// For an optional role, written `none`.
    Nothing,
}

/// A kind of table, and those of its columns that the user named. The others are found as usual.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ColumnChoice {
    pub schema: Schema,
    picks: [Option<Pick>; SLOTS],
}

impl From<Schema> for ColumnChoice {
    fn from(schema: Schema) -> Self {
        Self { schema, picks: Default::default() }
    }
}

impl ColumnChoice {
    /// From `user=A,item=B`, with names or positions from 1.
    pub fn parse(schema: Schema, text: &str) -> Result<Self, String> {
        let (mut choice, roles) = (Self::from(schema), schema.roles());
        let parse = |part: &str| {
            let (role, column) = part.split_once('=')?;
            let slot = roles.iter().position(|known| known.tier(role.as_bytes()).is_some())?;
            match (column.trim().parse::<usize>(), column.trim()) {
                (Ok(position), _) => Some((slot, Pick::Position(position.checked_sub(1)?))),
                (_, "") => None,
                (_, "none") if slot >= schema.required() => Some((slot, Pick::Nothing)),
                (_, name) => Some((slot, Pick::Name(name.into()))),
            }
        };
        for part in text.split(',') {
            let (slot, pick) = parse(part).ok_or_else(|| {
                let example = roles.iter().zip('A'..).map(|(role, name)| format!("{role}={name}"));
                let example = Vec::from_iter(example).join(",");
                format!("write {example}, with names or positions from 1")
            })?;
            if choice.picks[slot].replace(pick).is_some() {
                return Err(format!("the {} is named twice", roles[slot]));
            }
        }
        Ok(choice)
    }

    pub fn is_empty(&self) -> bool {
        self.picks.iter().all(Option::is_none)
    }

    /// Whether a field is the name of a column that we look for.
    pub fn knows(&self, field: &[u8]) -> bool {
        let is_named = |pick: &Pick| matches!(pick, Pick::Name(name) if name.as_bytes().eq_ignore_ascii_case(field));
        self.picks.iter().flatten().any(is_named)
            || self.schema.roles().iter().any(|role| role.tier(field).is_some())
    }

    /// Each role's column among these names.
    pub fn among(&self, names: &[impl AsRef<[u8]>]) -> Result<Columns, String> {
        let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        self.each(names.len(), |role, wanted, is_required| {
            let rank = |name: &[u8]| match wanted.map(str::as_bytes) {
                Some(wanted) => {
                    wanted.eq_ignore_ascii_case(name).then_some(usize::from(wanted != name))
                }
                None => role.tier(name),
            };
            let best = names.iter().filter_map(|name| rank(name)).min();
            let is_best = |&at: &usize| best.is_some() && rank(names[at]) == best;
            let found: Vec<_> = (0..names.len()).filter(is_best).collect();
            let (all, remedy) = (listed(&names), self.remedy(role));
            Err(match (&found[..], wanted) {
                (&[only], _) => return Ok(Some(only)),
                ([], Some(wanted)) => format!("{}, but the columns are {all}", self.names(wanted)),
                ([], None) if !is_required => return Ok(None),
                ([], None) if role == Role::Time => {
                    format!("{NO_TIMES}. The columns are {all}; if one is the time, {remedy}")
                }
                ([], None) => {
                    format!("none of the columns {all} has a usual name for the {role}; {remedy}")
                }
                _ => {
                    let rivals = listed(found.iter().map(|&at| names[at]));
                    format!("the columns {rivals} could each be the {role}; {remedy}")
                }
            })
        })
    }

    /// Each role's column in a file without names. `order` is that of its columns, if it is plain.
    pub fn unnamed(&self, width: usize, order: Option<&[Role]>) -> Result<Columns, String> {
        self.each(width, |role, wanted, is_required| {
            let unclear = format!("there are {width} columns and no header, so it is unclear");
            Err(match (wanted, order, self.schema) {
                (Some(wanted), ..) => {
                    format!("{}, but the file has no header; give positions", self.names(wanted))
                }
                _ if !is_required && !self.is_empty() => return Ok(None),
                (_, Some(order), _) => return Ok(order.iter().position(|&own| own == role)),
                (.., Schema::Ratings) if width < 4 => format!(
                    "{NO_TIMES}. It has {width} columns, and needs the {}",
                    self.schema.needs()
                ),
                (.., Schema::Ratings) => format!(
                    "{unclear} which is the {role}; give their positions, \
                     as in --columns user=1,item=2,rating={},time={width}",
                    width - 1
                ),
                (.., Schema::Communications) => format!(
                    "{unclear} what they hold; give their positions, \
                     as in --social-columns sender=1,receiver=2,count=3"
                ),
                _ => format!("{unclear} which are the {}; add a header", self.schema.needs()),
            })
        })
    }

    /// `find` is asked about each role that has no position: with the name given for it, and whether
    /// it is required.
    fn each(
        &self,
        width: usize,
        find: impl Fn(Role, Option<&str>, bool) -> Result<Option<usize>, String>,
    ) -> Result<Columns, String> {
        let (mut columns, roles) = (Columns::default(), self.schema.roles());
        for (slot, &role) in roles.iter().enumerate() {
            columns[slot] = match &self.picks[slot] {
                Some(Pick::Position(position)) if *position < width => Some(*position),
                Some(Pick::Position(position)) => {
                    let (flag, number) = (self.schema.flag().unwrap_or_default(), position + 1);
                    return Err(format!(
                        "{flag} has {role}={number}, but there are {width} columns"
                    ));
                }
                Some(Pick::Name(name)) => find(role, Some(name), true)?,
                Some(Pick::Nothing) => None,
                None => find(role, None, slot < self.schema.required())?,
            };
            if let Some(column) = columns[slot]
                && let Some(other) = columns[..slot].iter().position(|&own| own == Some(column))
            {
                let (number, other) = (column + 1, roles[other]);
                let flag = self.schema.flag().unwrap_or("a header");
                return Err(format!(
                    "column {number} can't be both the {other} and the {role}; name them all with {flag}"
                ));
            }
        }
        Ok(columns)
    }

    fn names(&self, wanted: &str) -> String {
        format!("{} names {}", self.schema.flag().unwrap_or_default(), quoted(wanted.as_bytes()))
    }

    fn remedy(&self, role: Role) -> String {
        match self.schema.flag() {
            Some(flag) => format!("name it with {flag} {role}=NAME"),
            None => format!("call it \"{role}\" in the header"),
        }
    }
}
