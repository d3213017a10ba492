//! JSON Lines: an object on each line, of which only a few values are looked at.

use std::borrow::Cow;
use std::fmt;

use memchr::memchr2_iter;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::de::{Read, SliceRead, StrRead};
use serde_json::value::RawValue;

use super::lines::filled_lines;
use super::{Layout, Malformed, Record, Syntax, describe_columns};
use crate::schema::{SLOTS, Schema};
use crate::{ColumnChoice, quoted};

/// The keys are gathered from so many lines, and there may be so many.
const SAMPLE: usize = 100;
const MOST_KEYS: usize = 1_000;
/// serde_json's limit, where it builds a value.
const DEEPEST: usize = 128;

#[derive(Debug, Clone, PartialEq)]
pub struct JsonLines {
    /// The key of each role.
    keys: [Option<Vec<u8>>; SLOTS],
    /// Whether a value that is missing or null counts as empty.
    is_lenient: bool,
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

    pub fn detect(text: &[u8], choice: &ColumnChoice) -> Result<Layout, String> {
        let (mut keys, mut problem) = (Vec::<Vec<u8>>::new(), None);
        for (_, line) in filled_lines(text).take(SAMPLE) {
            let note = |key: &[u8]| {
                if keys.len() < MOST_KEYS && !keys.iter().any(|known| is_same_key(known, key)) {
                    keys.push(key.into());
                }
                None
            };
            problem = problem.or(find(line, SliceRead::new(line), note, &mut [None; SLOTS]).err());
        }
        if let (true, Some(problem)) = (keys.is_empty(), problem) {
            return Err(format!(
                "this is not JSON Lines, with a whole object on each line: {problem}"
            ));
        }
        let (schema, columns) = (choice.schema, choice.among(&keys)?);
        let description = format!("JSON Lines ({})", describe_columns(schema, columns, &keys));
        let labels = columns.map(|at| Some(format!("key {}", quoted(&keys[at?]))));
        let keys = columns.map(|at| Some(keys[at?].clone()));
        let syntax = Self { keys, is_lenient: schema != Schema::Ratings };
        Ok(Layout::new(schema, Syntax::JsonLines(syntax), labels, description))
    }

    pub fn records<E>(
        &self,
        text: &[u8],
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        // One check of the whole chunk spares the parser a check of each value.
        let valid = str::from_utf8(text).ok();
        for (at, raw) in filled_lines(text) {
            let mut texts = [const { Cow::Borrowed("") }; SLOTS];
            let found = self.cells(raw, valid.map(|text| &text[at..at + raw.len()]), &mut texts);
            let cells = found.map(|()| texts.each_ref().map(|cell| cell.as_bytes()));
            visit(Record { cells, raw, at, fields: &[] })?;
        }
        Ok(())
    }

    /// `valid` is the same line, if it is known to be UTF-8.
    fn cells<'a>(
        &self,
        line: &'a [u8],
        valid: Option<&'a str>,
        cells: &mut [Cow<'a, str>; SLOTS],
    ) -> Result<(), Malformed> {
        let role = |key: &[u8]| {
            self.keys
                .iter()
                .position(|known| known.as_ref().is_some_and(|known| is_same_key(known, key)))
        };
        let mut values = [None; SLOTS];
        let found = match valid {
            Some(text) => find(line, StrRead::new(text), role, &mut values),
            None => find(line, SliceRead::new(line), role, &mut values),
        };
        found.map_err(|problem| Malformed { column: None, problem })?;
        for ((cell, value), key) in cells.iter_mut().zip(&values).zip(&self.keys) {
            let is_absent = value.is_none_or(|value| value.get() == "null");
            let Some(key) = key.as_ref().filter(|_| !(is_absent && self.is_lenient)) else {
                continue;
            };
            let wrong =
                |problem| Malformed { column: Some(format!("key {}", quoted(key))), problem };
            let value = value.ok_or_else(|| wrong("the key is missing".into()))?.get();
            let not_plain =
                || wrong(format!("{} is not text or a number", quoted(value.as_bytes())));
            *cell = match value.as_bytes() {
                [b'"', inner @ .., b'"'] if !inner.contains(&b'\\') => {
                    value[1..value.len() - 1].into()
                }
                [b'"', ..] => {
                    serde_json::from_str::<String>(value).map_err(|_| not_plain())?.into()
                }
                [b'-' | b'0'..=b'9', ..] => value.into(),
                _ => return Err(not_plain()),
            };
        }
        Ok(())
    }
}

/// Case doesn't count, but nearly always matches, which is quicker to test.
#[inline]
fn is_same_key(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || a.eq_ignore_ascii_case(b))
}

/// Sets the values of the keys that `role` gives a place. `reader` reads the line.
#[inline]
fn find<'a>(
    line: &[u8],
    reader: impl Read<'a>,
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
    let mut parser = serde_json::Deserializer::new(reader);
    let found = parser.deserialize_map(Object { role, values }).and_then(|()| parser.end());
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
}

impl<'de, F: FnMut(&[u8]) -> Option<usize>> Visitor<'de> for Object<'_, 'de, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self::Value, A::Error> {
        while let Some(place) = object.next_key_seed(Key(&mut self.role))? {
            match place {
                Some(place) => self.values[place] = Some(object.next_value()?),
                None => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

/// Looks at a key without copying it.
struct Key<F>(F);

impl<'de, F: FnOnce(&[u8]) -> Option<usize>> DeserializeSeed<'de> for Key<F> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<Self::Value, D::Error> {
        key.deserialize_bytes(self)
    }
}

impl<F: FnOnce(&[u8]) -> Option<usize>> Visitor<'_> for Key<F> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_bytes<E>(self, key: &[u8]) -> Result<Self::Value, E> {
        Ok(self.0(key))
    }
}
