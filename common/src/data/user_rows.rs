//! Reads a store's users one after another, for the commands that hide no row and use no rating.

use crate::store::{ItemId, SeenItems, Store, UserId};
use crate::{Activity, Result, Timestamp};

/// The rows of the user who was last [loaded](Self::load). Its buffers serve every user in turn.
pub struct UserRows<'s> {
    store: &'s Store,
    user: UserId,
    times: &'s [Timestamp],
    /// `None` for a store without repeats, of which only the times need be read.
    resolved: Option<Resolved>,
}

/// A user's rows, parted into the newest row of each item and the older rows.
struct Resolved {
    seen: SeenItems,
    items: Vec<ItemId>,
    ratings: Vec<Timestamp>,
    repeats: Vec<Timestamp>,
}

impl<'s> UserRows<'s> {
    /// Starts with no rows.
    pub fn new(store: &'s Store) -> Self {
        let resolved = (store.summary().repeats > 0).then(|| Resolved {
            seen: SeenItems::new(store.summary().items),
            items: Vec::new(),
            ratings: Vec::new(),
            repeats: Vec::new(),
        });
        Self { store, user: UserId(0), times: &[], resolved }
    }

    /// Moves to a user.
    #[inline]
    pub fn load(&mut self, user: UserId) -> Result<()> {
        (self.user, self.times) = (user, self.store.times(user)?);
        if let Some(Resolved { seen, items, ratings, repeats }) = &mut self.resolved {
            let (all, times, mut count) = (self.store.items(user)?, self.times, 0);
            items.resize(all.len(), ItemId(0));
            ratings.resize(all.len(), Timestamp(0));
            repeats.resize(all.len(), Timestamp(0));
            // Each row is written to both parts, and stays in one, which spares a branch.
            seen.scan(all, |at, is_newest| {
                (items[count], ratings[count], repeats[at - count]) =
                    (all[at], times[at], times[at]);
                count += usize::from(is_newest);
            });
            ratings.truncate(count);
            repeats.truncate(all.len() - count);
        }
        Ok(())
    }

    /// The times of all the user's rows, newest first.
    #[inline]
    pub fn times(&self) -> &'s [Timestamp] {
        self.times
    }

    /// The same times, parted into those of ratings and those of older rows.
    #[inline]
    pub fn activity(&self) -> Activity<'_> {
        match &self.resolved {
            Some(Resolved { ratings, repeats, .. }) => Activity { ratings, repeats },
            None => Activity::without_repeats(self.times),
        }
    }

    /// The id of the item at a place among the user's [ratings](Activity::ratings).
    pub fn item_name(&self, place: usize) -> Result<&'s [u8]> {
        self.store.item_name(match &self.resolved {
            Some(resolved) => resolved.items[place],
            None => self.store.items(self.user)?[place],
        })
    }
}
