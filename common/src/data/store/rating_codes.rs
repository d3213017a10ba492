//! The numbers that stand for ratings in a store's rows.
//!
//! The scale is that of each pair's newest row. An older row's rating may lie off the scale, and
//! then gets a code above the highest level.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Level, Rating, Scale};

/// Converts between ratings and their codes in a store.
#[derive(Debug, Clone, Copy)]
pub struct RatingCodes<'a> {
    /// A rating on the scale has its level as its code.
    pub scale: Scale,
    /// The other ratings, distinct and ascending. Their codes follow the highest level.
    pub off_scale: &'a [Rating],
}

impl RatingCodes<'_> {
    /// The value of [`Self::off_scale`] for a store with these ratings.
    pub fn find_off_scale(scale: Scale, ratings: impl Iterator<Item = Rating>) -> Vec<Rating> {
        let mut found = Vec::from_iter(ratings.filter(|&rating| scale.level(rating).is_none()));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The highest code. The lowest is 1.
    pub fn highest(&self) -> Level {
        (self.scale.levels + self.off_scale.len() as u64) as Level
    }

    /// The code of one of the store's ratings.
    #[inline]
    pub fn code(&self, rating: Rating) -> Level {
        self.scale.level(rating).unwrap_or_else(|| {
            let place = self.off_scale.partition_point(|&other| other < rating);
            self.scale.levels as Level + 1 + place as Level
        })
    }

    /// The rating that a code stands for.
    #[inline]
    pub fn rating(&self, code: Level) -> Rating {
        match code.checked_sub(self.scale.levels as Level + 1) {
            Some(place) => self.off_scale[place as usize],
            None => self.scale.rating(code),
        }
    }
}

/// A set of rating codes, which many threads can fill at once.
pub struct UsedCodes(Vec<AtomicBool>);

impl UsedCodes {
    /// An empty set, for codes below `end`.
    pub fn new(end: usize) -> Self {
        Self((0..end).map(|_| AtomicBool::new(false)).collect())
    }

    /// Adds a code.
    #[inline]
    pub fn insert(&self, code: u32) {
        // Threads that only read a cache line can share it.
        let is_used = &self.0[code as usize];
        if !is_used.load(Ordering::Relaxed) {
            is_used.store(true, Ordering::Relaxed);
        }
    }

    /// The codes in the set, ascending.
    pub fn codes(&self) -> impl Iterator<Item = u32> {
        (0..self.0.len() as u32).filter(|&code| self.0[code as usize].load(Ordering::Relaxed))
    }
}
