//! A cache with room for one value.

use std::sync::{Arc, Mutex, PoisonError};

use raisweep_common::Result;

/// Holds the value of the latest key. An older value lives only while somebody uses it.
pub struct Latest<K, V>(Mutex<Option<(K, Arc<V>)>>);

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: PartialEq, V> Latest<K, V> {
    /// The value of `key`. While one thread makes a value, the others wait.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let value = match latest.take().filter(|(held, _)| *held == key) {
            Some((_, value)) => value,
            None => make()?.into(),
        };
        *latest = Some((key, Arc::clone(&value)));
        Ok(value)
    }
}
