//! Which of a file's columns has which role.

use raisweep_common::{listed, quoted};

use crate::input::Partition;
use crate::schema::{
    Role, RoleColumns, SLOTS, Schema, in_words, is_instant_in_logs, is_place_or_artist,
};

const NO_TIMES: &str = "the file has no times, and without them there are no pauses to find";

#[derive(Debug, Clone, PartialEq, Eq)]
enum Pick {
    /// A column's position, counted from 0.
    Position(usize),
    Name(String),
    /// No column, written `none`. Only an optional role can have it.
    Nothing,
}

/// A kind of table, and those of its columns that the user named. The others are found as usual.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ColumnChoice {
    pub schema: Schema,
    picks: [Option<Pick>; SLOTS],
    /// Whether only the user and the item are read, so that the table needs no other column.
    pub is_for_pairs: bool,
}

impl From<Schema> for ColumnChoice {
    fn from(schema: Schema) -> Self {
        Self { schema, picks: Default::default(), is_for_pairs: false }
    }
}

impl ColumnChoice {
    /// Parses `user=A,item=B`, with names or positions from 1.
    pub fn parse(schema: Schema, text: &str) -> Result<Self, String> {
        let (mut choice, roles) = (Self::from(schema), schema.roles());
        let parse = |part: &str| {
            let (role, column) = part.split_once('=')?;
            let slot = roles.iter().position(|known| known.tier(role.as_bytes()).is_some())?;
            match (column.trim().parse::<usize>(), column.trim()) {
                (Ok(position), _) => Some((slot, Pick::Position(position.checked_sub(1)?))),
                (_, "") => None,
                (_, "none") if !schema.requires(roles[slot]) => Some((slot, Pick::Nothing)),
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

    /// Whether the user wrote `none` for the role.
    pub fn omits(&self, role: Role) -> bool {
        self.schema.slot(role).is_some_and(|slot| self.picks[slot] == Some(Pick::Nothing))
    }

    /// Whether a field is the name of a column that we look for.
    pub fn knows(&self, field: &[u8]) -> bool {
        let is_named = |pick: &Pick| matches!(pick, Pick::Name(name) if name.as_bytes().eq_ignore_ascii_case(field));
        self.picks.iter().flatten().any(is_named)
            || self.schema.roles().iter().any(|role| role.tier(field).is_some())
    }

    /// Each role's column among `names`. Partitions are numbered after the file's own columns, and
    /// get a role only if none of those fits.
    pub fn among(&self, names: &[String], partitions: &[Partition]) -> Result<RoleColumns, String> {
        if self.is_for_pairs && !self.is_empty() && self.is_unsuited_to(names) {
            return Self { is_for_pairs: true, ..self.schema.into() }.among(names, partitions);
        }
        let keys = || partitions.iter().map(|partition| partition.key.as_bytes());
        let is_rating = |name: &[u8]| Role::Rating.tier(name).is_some();
        let has_ratings = match self.schema.slot(Role::Rating).map(|slot| &self.picks[slot]) {
            Some(Some(pick)) => *pick != Pick::Nothing,
            _ => names.iter().map(String::as_bytes).chain(keys()).any(is_rating),
        };
        let find = |role: Role, wanted: Option<&str>| {
            let is_usual = |key| role.tier(key).is_some() && !role.is_name_in_logs(key);
            // A name from logs fills only a required role that has no usual name anywhere. But a
            // log's own times are finer than those of a partition, or of a column of dates.
            let is_time_of_log =
                role == Role::Time && self.schema == Schema::Ratings && !has_ratings;
            let is_needed = self.schema.requires(role) && (is_time_of_log || !keys().any(is_usual));
            let has_instants =
                is_time_of_log && names.iter().any(|of| is_instant_in_logs(of.as_bytes()));
            let counts = |name: &[u8]| match role.is_name_in_logs(name) {
                _ if wanted.is_some() => true,
                true => is_needed && !(has_ratings && is_place_or_artist(name)),
                false => !(has_instants && name.eq_ignore_ascii_case(b"date")),
            };
            let counted =
                |name: &String| if counts(name.as_bytes()) { name.clone() } else { String::new() };
            self.find(role, wanted, &Vec::from_iter(names.iter().map(counted)))
        };
        let (columns, missing) = self.each(names.len(), partitions, find)?;
        let all = listed(names.iter().chain(partitions.iter().map(|partition| &partition.key)));
        let remedy = self.remedy(&missing);
        match (&missing[..], missing.iter().find_map(|&role| self.wanted(role))) {
            ([], _) => Ok(columns),
            (_, Some(wanted)) => Err(format!("{}, but the columns are {all}", self.names(wanted))),
            ([Role::Time], _) => {
                Err(format!("{NO_TIMES}. The columns are {all}; if one is the time, {remedy}"))
            }
            _ => {
                // Advice that left the rating out would turn a file of ratings into a log.
                let slot = self.schema.slot(Role::Rating);
                let lacks_rating = slot.is_some_and(|slot| columns[slot].is_none())
                    && !self.omits(Role::Rating)
                    && !self.is_for_pairs;
                let is_unfound =
                    |role: &Role| missing.contains(role) || (lacks_rating && *role == Role::Rating);
                let unfound =
                    Vec::from_iter(self.schema.roles().iter().copied().filter(is_unfound));
                let for_log = if lacks_rating { " (a log needs no rating)" } else { "" };
                Err(format!(
                    "none of the columns {all} has a usual name for the {}; {}{for_log}",
                    in_words(&unfound),
                    self.remedy(&unfound)
                ))
            }
        }
    }

    /// Whether the user's choice was meant for another table than one with these `names`. So it is
    /// for a file that raisweep converted, whose columns have their usual names.
    fn is_unsuited_to(&self, names: &[String]) -> bool {
        let has = |wanted: &str| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        let starts_with = |usual: &[&str]| names.iter().take(usual.len()).eq(usual);
        match Vec::from_iter(
            [Role::User, Role::Item].map(|role| self.wanted(role)).into_iter().flatten(),
        ) {
            wanted if !wanted.is_empty() => !wanted.into_iter().all(has),
            _ => {
                names == ["user", "item"]
                    || starts_with(&["user", "item", "timestamp"])
                    || starts_with(&["user", "item", "rating", "timestamp"])
            }
        }
    }

    /// Each role's column in a file without a header. `order` gives the roles of the columns, if
    /// the file's contents make them clear.
    pub fn unnamed(
        &self,
        width: usize,
        order: Option<&[Role]>,
        partitions: &[Partition],
    ) -> Result<RoleColumns, String> {
        let is_time = |partition: &Partition| {
            self.wanted(Role::Time).is_some() || Role::Time.tier(partition.key.as_bytes()).is_some()
        };
        let order = order.or_else(|| match (self.schema, width) {
            (Schema::Ratings, 2 | 3) if partitions.iter().any(is_time) => {
                Some(&self.schema.roles()[..width])
            }
            (Schema::Ratings, 3) => Some(&[Role::User, Role::Item]),
            (Schema::Ratings, 2) if self.is_for_pairs => Some(&[Role::User, Role::Item]),
            _ => None,
        });
        let is_typical = |role| self.schema.slot(role) < Some(self.schema.usual_width());
        let (columns, missing) = self.each(width, partitions, |role, wanted| {
            let is_usual = wanted.is_none() && (is_typical(role) || self.is_empty());
            Ok(order
                .filter(|_| is_usual)
                .and_then(|order| order.iter().position(|&own| own == role)))
        })?;
        let unclear = format!("there are {width} columns and no header, so it is unclear");
        Err(match (missing.iter().find_map(|&role| self.wanted(role)), self.schema) {
            _ if missing.is_empty() => return Ok(columns),
            (Some(wanted), _) => {
                format!("{}, but the file has no header; give positions", self.names(wanted))
            }
            (_, Schema::Ratings) if width < 4 => {
                format!(
                    "{NO_TIMES}. It has {width} columns and no header, and the last doesn't look \
                     like a time. If a column does hold the times, give the positions, as in \
                     --columns user=1,item=2,time=3,rating=none"
                )
            }
            (_, Schema::Ratings) => format!(
                "{unclear} which is the {}; give their positions, \
                 as in --columns user=1,item=2,rating={},time={width}",
                in_words(&missing),
                width - 1
            ),
            (_, Schema::Communications) => format!(
                "{unclear} what they hold; give their positions, \
                 as in --social-columns sender=1,receiver=2,count=3"
            ),
            _ => format!("{unclear} which are the {}; add a header", self.schema.needs()),
        })
    }

    /// The name that the user gave for a role.
    pub fn wanted(&self, role: Role) -> Option<&str> {
        match &self.picks[self.schema.slot(role)?] {
            Some(Pick::Name(name)) => Some(name),
            _ => None,
        }
    }

    /// The name that fits a role best: the `wanted` one, or else a usual one.
    fn find(
        &self,
        role: Role,
        wanted: Option<&str>,
        names: &[String],
    ) -> Result<Option<usize>, String> {
        let rank = |name: &String| match wanted {
            Some(wanted) => {
                wanted.eq_ignore_ascii_case(name).then_some(usize::from(wanted != name))
            }
            None => role.tier(name.as_bytes()),
        };
        let best = names.iter().filter_map(rank).min();
        let is_best = |&at: &usize| best.is_some() && rank(&names[at]) == best;
        match Vec::from_iter((0..names.len()).filter(is_best))[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            ref rivals => Err(format!(
                "the columns {} could each be the {role}; {}",
                listed(rivals.iter().map(|&at| &names[at])),
                self.remedy(&[role])
            )),
        }
    }

    /// Each role's column, and the roles that must have one but don't. `find` is asked about each
    /// role that has no position, with any name given for it.
    fn each(
        &self,
        width: usize,
        partitions: &[Partition],
        find: impl Fn(Role, Option<&str>) -> Result<Option<usize>, String>,
    ) -> Result<(RoleColumns, Vec<Role>), String> {
        let (mut columns, mut missing, roles) =
            (RoleColumns::default(), Vec::new(), self.schema.roles());
        let keys = Vec::from_iter(partitions.iter().map(|partition| partition.key.clone()));
        for (slot, &role) in
            roles.iter().enumerate().take(if self.is_for_pairs { 2 } else { SLOTS })
        {
            let wanted = self.wanted(role);
            columns[slot] = match &self.picks[slot] {
                Some(Pick::Position(position)) if *position < width => Some(*position),
                Some(Pick::Position(position)) => {
                    let (flag, number) = (self.schema.flag().unwrap_or_default(), position + 1);
                    return Err(format!(
                        "{flag} has {role}={number}, but there are {width} columns"
                    ));
                }
                Some(Pick::Nothing) => None,
                Some(Pick::Name(_)) | None => match find(role, wanted)? {
                    None => self.find(role, wanted, &keys)?.map(|at| width + at),
                    found => found,
                },
            };
            let Some(column) = columns[slot] else {
                missing.extend((self.schema.requires(role) || wanted.is_some()).then_some(role));
                continue;
            };
            if let Some(other) = columns[..slot].iter().position(|&own| own == Some(column)) {
                let (number, other) = (column + 1, roles[other]);
                let flag = self.schema.flag().unwrap_or("a header");
                let is_rating = [other, role].contains(&Role::Rating);
                let for_log = if is_rating { ", with rating=none for a log" } else { "" };
                return Err(format!(
                    "column {number} can't be both the {other} and the {role}; name them all with {flag}{for_log}"
                ));
            }
        }
        Ok((columns, missing))
    }

    fn names(&self, wanted: &str) -> String {
        format!("{} names {}", self.schema.flag().unwrap_or_default(), quoted(wanted.as_bytes()))
    }

    fn remedy(&self, roles: &[Role]) -> String {
        let them = if roles.len() == 1 { "it" } else { "them" };
        let each = |spell: fn(&Role) -> String, between| {
            Vec::from_iter(roles.iter().map(spell)).join(between)
        };
        match self.schema.flag() {
            Some(flag) => {
                format!("name {them} with {flag} {}", each(|role| format!("{role}=NAME"), ","))
            }
            None => {
                format!("call {them} {} in the header", each(|role| format!("\"{role}\""), " and "))
            }
        }
    }
}
