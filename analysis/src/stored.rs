//! How a row's scores and counts are spelled in `report.json`: as keys of the row itself, named
//! after the metric or the reason.

use std::fmt;
use std::marker::PhantomData;

use raisweep_common::{Metric, Reason, ReasonCounts};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serializer};

/// The metric of a stored table that names none.
pub fn default_metric() -> Metric {
    Metric::MAE
}

pub fn is_default_metric(metric: &Metric) -> bool {
    *metric == default_metric()
}

pub fn write_scores<S: Serializer>(
    scores: &[(&'static str, Option<f64>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(scores.iter().copied())
}

pub fn read_scores<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<(&'static str, Option<f64>)>, D::Error> {
    deserializer.deserialize_map(KnownKeys(|key| Some(Metric::named(key)?.name), PhantomData))
}

pub fn write_missing<S: Serializer>(
    counts: &ReasonCounts,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.entries().map(|(reason, count)| (reason.column(), count)))
}

/// A reason that the row doesn't name has the count 0, since older reports lack newer reasons.
pub fn read_missing<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ReasonCounts, D::Error> {
    let place = |key: &str| Reason::ALL.iter().position(|reason| reason.column() == key);
    let mut counts = ReasonCounts::default();
    for (at, count) in deserializer.deserialize_map(KnownKeys(place, PhantomData))? {
        counts.0.get_mut(at).into_iter().for_each(|slot| *slot = count);
    }
    Ok(counts)
}

/// Reads the entries of a map whose keys the function recognises, and skips the others.
struct KnownKeys<K, V>(fn(&str) -> Option<K>, PhantomData<V>);

impl<'de, K, V: Deserialize<'de>> Visitor<'de> for KnownKeys<K, V> {
    type Value = Vec<(K, V)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a row of results")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = map.next_key::<&str>()? {
            match self.0(key) {
                Some(known) => entries.push((known, map.next_value()?)),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(entries)
    }
}
