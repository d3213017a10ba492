//! A cache with room for one value.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use raisweep_common::Result;

/// A value that one thread makes. It is `None` if that failed.
type Slot<V> = Arc<OnceLock<Option<Arc<V>>>>;

/// Holds the value of the latest key. An older value lives only while somebody uses it.
pub struct Latest<K, V>(Mutex<Option<(K, Slot<V>)>>);

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: Clone + PartialEq, V> Latest<K, V> {
    /// The value of `key`. While one thread makes it the others wait, and then they all wake at once.
    pub fn get_or_make(&self, key: K, make: impl Fn() -> Result<V>) -> Result<Arc<V>> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_usable =
            |(held, slot): &(K, Slot<V>)| *held == key && !matches!(slot.get(), Some(None));
        let slot = latest.take().filter(is_usable).map(|(_, slot)| slot).unwrap_or_default();
        *latest = Some((key.clone(), Arc::clone(&slot)));
        drop(latest);
        let mut failure = None;
        let made =
            slot.get_or_init(|| make().map_err(|error| failure = Some(error)).ok().map(Arc::new));
        match (made, failure) {
            (Some(value), _) => Ok(Arc::clone(value)),
            (None, Some(error)) => Err(error),
            // Another thread failed, and kept the error.
            (None, None) => self.get_or_make(key, make),
        }
    }
}
