//! Looks up the index that a store gives an id.

use foldhash::HashMap;

/// A map from ids to indexes. Ids of up to 7 bytes are stored within the hash table, which spares
/// each look-up a cache miss.
#[derive(Default)]
pub struct IdIndex<'s> {
    short: HashMap<u64, u32>,
    long: HashMap<&'s [u8], u32>,
}

/// The bytes of a short id, below a 1 that marks where they start.
#[inline]
fn packed(id: &[u8]) -> Option<u64> {
    (id.len() < size_of::<u64>())
        .then(|| id.iter().fold(1, |all, &byte| all << 8 | u64::from(byte)))
}

impl<'s> IdIndex<'s> {
    pub fn insert(&mut self, id: &'s [u8], place: u32) {
        match packed(id) {
            Some(key) => self.short.insert(key, place),
            None => self.long.insert(id, place),
        };
    }

    #[inline]
    pub fn get(&self, id: &[u8]) -> Option<u32> {
        packed(id).map_or_else(|| self.long.get(id), |key| self.short.get(&key)).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_of_every_length_stay_apart() {
        let ids =
            Vec::from_iter((1..12).flat_map(|length| [0, 1, 255].map(|byte| vec![byte; length])));
        let mut places = IdIndex::default();
        ids.iter().zip(0..).for_each(|(id, place)| places.insert(id, place));
        assert!(ids.iter().zip(0..).all(|(id, place)| places.get(id) == Some(place)));
        assert_eq!([places.get(b""), places.get(&[1, 0]), places.get(&[2; 9])], [None; 3]);
    }
}
