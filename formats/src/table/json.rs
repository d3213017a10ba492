//! JSON Lines: an object on each line, of which only a few values are looked at.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;

use memchr::{memchr2, memchr2_iter};
use raisweep_common::quoted;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::de::{Read, SliceRead, StrRead};
use serde_json::value::RawValue;

use super::scan::filled_lines;
use super::{Malformed, ReadRequest, Record};
use crate::schema::{Role, RoleColumns, SLOTS, Schema};

/// The number of lines from which a file's keys are gathered.
const SAMPLE: usize = 100;
/// The most keys that are gathered.
const MOST_KEYS: usize = 1_000;
/// The deepest nesting that is allowed, which is serde_json's own limit.
const DEEPEST: usize = 128;
/// A slot that no role of a log uses.
const SPARE_SLOT: usize = SLOTS - 1;
const LATE_RATING: &str = "this line has a rating, but the first lines have none. Add --columns \
                           rating=none to read the file as a log, or --where 'rating>0' to read \
                           only the rated lines";

#[derive(Debug, Clone, PartialEq)]
pub struct JsonLines {
    /// The key of each role.
    keys: [Option<Vec<u8>>; SLOTS],
    /// Whether a value that is missing or null counts as empty.
    is_lenient: bool,
    /// In a file that is a log only because its first lines have no rating: the usual keys of a
    /// rating. They are looked for all the same, so that later ratings aren't dropped in silence.
    unexpected_keys: Vec<&'static str>,
    schema: Schema,
}

impl JsonLines {
    /// Whether one of the first lines opens an object. A GUID in braces doesn't, and nor does JSON
    /// in a CSV field, whose quotes are doubled.
    pub fn is_at_start(text: &[u8]) -> bool {
        let opened = filled_lines(text)
            .take(10)
            .filter_map(|(_, line)| line.trim_ascii().strip_prefix(b"{"));
        opened
            .map(<[u8]>::trim_ascii)
            .any(|rest| matches!(rest, [] | [b'"' | b'\'', b'#'..=255, ..]))
    }

    /// The syntax of a file that starts with `text`, its keys, and each role's place among them.
    pub fn detect(
        text: &[u8],
        request: ReadRequest,
    ) -> Result<(Self, Vec<String>, RoleColumns), String> {
        let has_conditions = request.options.has_conditions();
        let (mut keys, mut problem) = (Vec::<String>::new(), None);
        let (schema, choice) = (request.schema(), &request.options.columns);
        // A condition may be about a key that few lines have, and so may a named rating.
        let needs_all = has_conditions || choice.wanted(Role::Rating).is_some();
        for (_, line) in filled_lines(text).take(if needs_all { usize::MAX } else { SAMPLE }) {
            let note = |key: &[u8]| {
                let is_known = |known: &String| is_same_key(known.as_bytes(), key);
                if keys.len() < MOST_KEYS && !keys.iter().any(is_known) {
                    keys.push(String::from_utf8_lossy(key).into());
                }
                None
            };
            let line = &without_nan(line);
            problem = problem.or(find(line, None, note, &mut [None; SLOTS]).err());
        }
        match problem.filter(|_| keys.is_empty()) {
            Some(_) if filled_lines(text).any(|(_, line)| line.trim_ascii().starts_with(b"{'")) => {
                return Err(
                    "its lines are Python dicts, with single quotes, and not JSON; in Python, \
                            write each again as json.dumps(ast.literal_eval(line))"
                        .into(),
                );
            }
            Some(problem) => {
                return Err(format!(
                    "this is not JSON Lines, with a whole object on each line: {problem}"
                ));
            }
            None => {}
        }
        let columns = choice.among(&keys, request.partitions)?;
        let lacks_rating = schema.slot(Role::Rating).is_some_and(|slot| columns[slot].is_none());
        let is_doubtful = lacks_rating && !choice.omits(Role::Rating) && !choice.is_for_pairs;
        let syntax = Self {
            keys: columns.map(|at| Some(keys.get(at?)?.clone().into())),
            unexpected_keys: Role::Rating.usual_names().filter(|_| is_doubtful).collect(),
            // A row that a condition leaves out need have no rating.
            is_lenient: schema != Schema::Ratings || has_conditions,
            schema,
        };
        Ok((syntax, keys, columns))
    }

    pub fn records<E>(
        &self,
        text: &[u8],
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        // One check of the whole chunk spares the parser a check of each value.
        let valid = str::from_utf8(text).ok();
        for (at, raw) in filled_lines(text) {
            let (mended, mut texts) = (OnceCell::new(), [const { Cow::Borrowed("") }; SLOTS]);
            let mut found =
                self.cells(raw, valid.map(|text| &text[at..at + raw.len()]), &mut texts);
            if found.is_err() {
                found = self.cells(mended.get_or_init(|| without_nan(raw)), None, &mut texts);
            }
            // Spelled out, since `array::map` copies its result, which slows an import.
            let [a, b, c, d, e] = &texts;
            let cells = match found {
                Ok(()) => {
                    Ok([a.as_bytes(), b.as_bytes(), c.as_bytes(), d.as_bytes(), e.as_bytes()])
                }
                Err(problem) => Err(*problem),
            };
            visit(Record { cells, raw, at, fields: &[] })?;
        }
        Ok(())
    }

    /// The value of any key of a sound line, as text. It is empty if it is missing or null.
    pub fn value(line: &[u8], key: &str) -> Vec<u8> {
        let (line, mut values) = (&without_nan(line), [None; SLOTS]);
        let place = |found: &[u8]| is_same_key(found, key.as_bytes()).then_some(0);
        let _ = find(line, None, place, &mut values);
        let value =
            values[0].map(RawValue::get).filter(|&value| value != "null").unwrap_or_default();
        string(value).map_or(value.into(), |text| text.into_owned().into())
    }

    /// The first key of a sound line that has no role.
    pub fn other_key(&self, line: &[u8]) -> Option<Vec<u8>> {
        let mut other = None;
        let note = |key: &[u8]| {
            if other.is_none() && self.slot(key).is_none() {
                other = Some(key.into());
            }
            None
        };
        let line = &without_nan(line);
        let _ = find(line, None, note, &mut [None; SLOTS]);
        other
    }

    #[inline]
    fn slot(&self, key: &[u8]) -> Option<usize> {
        self.keys
            .iter()
            .position(|known| known.as_ref().is_some_and(|known| is_same_key(known, key)))
    }

    /// Fills `cells` with each role's text. `valid` is the same line, if it is known to be UTF-8.
    /// The error is boxed to keep the result small.
    fn cells<'a>(
        &self,
        line: &'a [u8],
        valid: Option<&'a str>,
        cells: &mut [Cow<'a, str>; SLOTS],
    ) -> Result<(), Box<Malformed>> {
        let unexpected = |key: &[u8]| {
            let is_rating = self.unexpected_keys.iter().any(|of| is_same_key(of.as_bytes(), key));
            is_rating.then_some(SPARE_SLOT)
        };
        let role = |key: &[u8]| self.slot(key).or_else(|| unexpected(key));
        let mut values = [None; SLOTS];
        find(line, valid, role, &mut values).map_err(Malformed::new)?;
        if !self.unexpected_keys.is_empty()
            && values[SPARE_SLOT].is_some_and(|of| of.get() != "null")
        {
            return Err(Malformed { is_fatal: true, ..Malformed::new(LATE_RATING.into()) }.into());
        }
        let roles = self.schema.roles().iter().zip(&self.keys);
        for ((cell, value), (role, key)) in cells.iter_mut().zip(&values).zip(roles) {
            let is_absent = value.is_none_or(|value| value.get() == "null");
            let Some(key) = key.as_ref().filter(|_| !(is_absent && self.is_lenient)) else {
                continue;
            };
            let wrong = |problem| Malformed {
                column: Some(format!("key {}", quoted(key))),
                ..Malformed::new(problem)
            };
            let value = value.ok_or_else(|| wrong("the key is missing".into()))?.get();
            let not_plain =
                || wrong(format!("{} is not text or a number", quoted(value.as_bytes())));
            *cell = match value.as_bytes() {
                // pandas turns a column of whole numbers into floats if it has a gap.
                [b'-' | b'0'..=b'9', .., b'.', b'0'] if role.is_id() => {
                    value[..value.len() - 2].into()
                }
                [b'-' | b'0'..=b'9', ..] => value.into(),
                [b'[', ..] if *role == Role::Category => value.into(),
                _ => string(value).ok_or_else(not_plain)?,
            };
        }
        Ok(())
    }
}

/// The text of a JSON string.
#[inline(always)]
fn string(value: &str) -> Option<Cow<'_, str>> {
    match value.as_bytes() {
        [b'"', inner @ .., b'"'] if !inner.contains(&b'\\') => {
            Some(value[1..value.len() - 1].into())
        }
        [b'"', ..] => serde_json::from_str::<String>(value).ok().map(Into::into),
        _ => None,
    }
}

/// The line with `null` for each `NaN` and `Infinity`, which Python writes though JSON has neither.
fn without_nan(line: &[u8]) -> Cow<'_, [u8]> {
    if memchr2(b'N', b'I', line).is_none() {
        return line.into();
    }
    let (mut mended, mut rest, mut is_in_string) = (Vec::with_capacity(line.len()), line, false);
    while let Some(&byte) = rest.first() {
        let words = ["NaN", "Infinity", "-Infinity"].into_iter();
        let word = words.filter(|_| !is_in_string).find(|word| rest.starts_with(word.as_bytes()));
        let length = word.map_or(if byte == b'\\' { 2 } else { 1 }, str::len).min(rest.len());
        mended.extend(if word.is_some() { b"null" } else { &rest[..length] });
        (rest, is_in_string) = (&rest[length..], is_in_string != (byte == b'"'));
    }
    mended.into()
}

/// Whether two keys are equal, ignoring case. Exact equality is tested first, for speed.
#[inline]
fn is_same_key(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || a.eq_ignore_ascii_case(b))
}

/// Parses a line, and stores each value at the index that `role` returns for its key. `valid` is
/// the same line, if it is known to be UTF-8.
#[inline]
fn find<'a>(
    line: &'a [u8],
    valid: Option<&'a str>,
    role: impl FnMut(&[u8]) -> Option<usize>,
    values: &mut Values<'a>,
) -> Result<(), String> {
    // Skipping a value has no limit on its depth, so a line that may be too deep is parsed in full.
    if line.len() > DEEPEST
        && memchr2_iter(b'[', b'{', line).count() > DEEPEST
        && serde_json::from_slice::<serde_json::Value>(line)
            .is_err_and(|error| error.to_string().starts_with("recursion"))
    {
        return Err(format!("the JSON is nested over {DEEPEST} deep"));
    }
    let object = Object { role, values, is_utf8: valid.is_some() };
    let found = match valid {
        Some(text) => object.read(StrRead::new(text)),
        None => object.read(SliceRead::new(line)),
    };
    found.map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        format!(
            "{} is not a JSON object ({cause} at byte {})",
            quoted(line.trim_ascii()),
            error.column()
        )
    })
}

type Values<'a> = [Option<&'a RawValue>; SLOTS];

struct Object<'v, 'a, F> {
    role: F,
    values: &'v mut Values<'a>,
    is_utf8: bool,
}

impl<'de, F: FnMut(&[u8]) -> Option<usize>> Object<'_, 'de, F> {
    #[inline]
    fn read(self, line: impl Read<'de>) -> serde_json::Result<()> {
        let mut parser = serde_json::Deserializer::new(line);
        parser.deserialize_map(self).and_then(|()| parser.end())
    }
}

impl<'de, F: FnMut(&[u8]) -> Option<usize>> Visitor<'de> for Object<'_, 'de, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self::Value, A::Error> {
        while let Some(place) =
            object.next_key_seed(Key { role: &mut self.role, is_utf8: self.is_utf8 })?
        {
            match place {
                Some(place) => self.values[place] = Some(object.next_value()?),
                None => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

/// Passes a key to `role` without copying the key.
struct Key<F> {
    role: F,
    is_utf8: bool,
}

impl<'de, F: FnOnce(&[u8]) -> Option<usize>> DeserializeSeed<'de> for Key<F> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<Self::Value, D::Error> {
        // Bytes may be anything, but serde_json reads short text faster.
        if self.is_utf8 { key.deserialize_str(self) } else { key.deserialize_bytes(self) }
    }
}

impl<F: FnOnce(&[u8]) -> Option<usize>> Visitor<'_> for Key<F> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_bytes<E>(self, key: &[u8]) -> Result<Self::Value, E> {
        Ok((self.role)(key))
    }

    #[inline]
    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok((self.role)(key.as_bytes()))
    }
}
