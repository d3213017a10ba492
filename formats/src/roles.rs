//! Which columns hold the user, the item, the rating and the time.

use std::fmt;
use std::str::FromStr;

use crate::{listed, quoted};

/// What a column holds. Arrays of four go in this order, which is also that of a file without a
/// header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    User,
    Item,
    Rating,
    Time,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::User, Self::Item, Self::Rating, Self::Time];

    /// The usual names, in lower case and without punctuation, in tiers. Of two columns, the one
    /// from the earlier tier wins; within a tier, the file is ambiguous.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::User => &[
                "user",
                "userid",
                "uid useridx reviewerid customerid custid memberid",
                "reviewer customer username",
            ],
            Self::Item => &[
                "item",
                "itemid",
                "parentasin",
                "iid itemidx movieid productid asin bookid businessid gameid",
                "movie product book isbn",
            ],
            Self::Rating => &["rating", "ratings stars overall", "score"],
            Self::Time => &[
                "timestamp",
                "unixreviewtime unixtime unixtimestamp ts epoch",
                "datetime ratedat createdat",
                "time date reviewtime reviewdate",
            ],
        }
    }

    /// RecBole's `:token` suffixes don't count.
    fn tier(self, name: &[u8]) -> Option<usize> {
        let letters = name
            .split(|&byte| byte == b':')
            .next()?
            .iter()
            .filter(|byte| byte.is_ascii_alphanumeric());
        let name: Vec<_> = letters.map(u8::to_ascii_lowercase).collect();
        self.names().iter().position(|tier| tier.split(' ').any(|known| known.as_bytes() == name))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["user", "item", "rating", "time"][*self as usize])
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Pick {
    /// From 0.
    Position(usize),
    Name(String),
}

/// The columns that the user named, written `user=A,item=B,rating=C,time=D`, by name or by position
/// from 1. The others are found as usual.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ColumnChoice([Option<Pick>; 4]);

impl FromStr for ColumnChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut choice = Self::default();
        for part in text.split(',') {
            let parsed = part.split_once('=').and_then(|(role, column)| {
                let role =
                    Role::ALL.into_iter().find(|known| known.tier(role.as_bytes()).is_some())?;
                Some((
                    role,
                    match column.trim().parse::<usize>() {
                        Ok(position) => Pick::Position(position.checked_sub(1)?),
                        Err(_) => {
                            Pick::Name(Some(column.trim()).filter(|name| !name.is_empty())?.into())
                        }
                    },
                ))
            });
            let (role, pick) = parsed
                .ok_or("write user=A,item=B,rating=C,time=D, with names or positions from 1")?;
            if choice.0[role as usize].replace(pick).is_some() {
                return Err(format!("the {role} is named twice"));
            }
        }
        Ok(choice)
    }
}

impl ColumnChoice {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// Whether a field is the name of a column that we look for.
    pub(crate) fn knows(&self, field: &[u8]) -> bool {
        let is_named = |pick: &Pick| matches!(pick, Pick::Name(name) if name.as_bytes().eq_ignore_ascii_case(field));
        self.0.iter().flatten().any(is_named)
            || Role::ALL.iter().any(|role| role.tier(field).is_some())
    }

    /// Each role's column among these names.
    pub(crate) fn among(&self, names: &[impl AsRef<[u8]>]) -> Result<[usize; 4], String> {
        let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        self.each(names.len(), |role, pick| {
            let rank = |name: &[u8]| match pick {
                Some(wanted) => wanted.as_bytes().eq_ignore_ascii_case(name).then_some(usize::from(wanted.as_bytes() != name)),
                None => role.tier(name),
            };
            let best = names.iter().filter_map(|name| rank(name)).min();
            let found: Vec<_> = (0..names.len()).filter(|&at| best.is_some() && rank(names[at]) == best).collect();
            match (&found[..], pick) {
                (&[only], _) => Ok(only),
                ([], Some(wanted)) => Err(format!("--columns names {}, but the columns are {}", quoted(wanted.as_bytes()), listed(&names))),
                ([], None) if role == Role::Time => Err(format!("{NO_TIMES}. The columns are {}; if one is the time, name it with --columns time=NAME", listed(&names))),
                ([], None) => Err(format!("none of the columns {} has a usual name for the {role}; name it with --columns {role}=NAME", listed(&names))),
                _ => Err(format!("the columns {} could each be the {role}; choose with --columns {role}=NAME", listed(found.iter().map(|&at| names[at])))),
            }
        })
    }

    /// Each role's column in a file without names, where `usual` is the order of four columns.
    pub(crate) fn unnamed(&self, width: usize, usual: [usize; 4]) -> Result<[usize; 4], String> {
        self.each(width, |role, pick| match (pick, width) {
            (Some(name), _) => Err(format!(
                "--columns names {}, but the file has no header; give positions",
                quoted(name.as_bytes())
            )),
            (None, 4) => Ok(usual[role as usize]),
            (None, ..4) => Err(format!(
                "{NO_TIMES}. It has {width} columns, and needs the user, item, rating and time"
            )),
            (None, _) => Err(format!(
                "there are {width} columns and no header, so it is unclear which is the {role}; \
                 give their positions, as in --columns user=1,item=2,rating={},time={width}",
                width - 1
            )),
        })
    }

    /// `find` is asked about each role that has no position, with the name given for it.
    fn each(
        &self,
        width: usize,
        find: impl Fn(Role, Option<&str>) -> Result<usize, String>,
    ) -> Result<[usize; 4], String> {
        let mut columns = [0; 4];
        for (at, role) in Role::ALL.into_iter().enumerate() {
            columns[at] = match &self.0[at] {
                Some(Pick::Position(position)) if *position < width => *position,
                Some(Pick::Position(position)) => {
                    return Err(format!(
                        "--columns has {role}={}, but there are {width} columns",
                        position + 1
                    ));
                }
                Some(Pick::Name(name)) => find(role, Some(name))?,
                None => find(role, None)?,
            };
            if let Some(other) = columns[..at].iter().position(|&column| column == columns[at]) {
                return Err(format!(
                    "column {} can't be both the {} and the {role}; name all four with --columns",
                    columns[at] + 1,
                    Role::ALL[other]
                ));
            }
        }
        Ok(columns)
    }
}

const NO_TIMES: &str = "the file has no times, and without them there are no pauses to find";
