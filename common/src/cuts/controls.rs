//! The controls: each user gets the cuts of another user whose history is equally long.

use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Result;
use crate::store::{Store, UserId};

/// For each user, the user whose cuts they get.
#[derive(Debug, Clone, Default)]
pub(crate) struct Donors(Arc<Vec<UserId>>);

impl Donors {
    /// Orders the users who have equally many training ratings by a seeded hash of their ids. Each
    /// gets the cuts of the next, and the last gets those of the first. A user whose number of
    /// ratings is unique keeps their own cuts.
    pub fn shuffle(store: &Store, lengths: Vec<(UserId, usize)>, seed: u64) -> Result<Self> {
        let place =
            |(user, length)| Ok((length, xxh3_64_with_seed(store.user_name(user)?, seed), user));
        let mut users = lengths.into_par_iter().map(place).collect::<Result<Vec<_>>>()?;
        users.par_sort_unstable();
        let mut donors = Vec::from_iter((0..store.summary().users as u32).map(UserId));
        for ring in users.chunk_by(|a, b| a.0 == b.0) {
            for ((.., user), &(.., next)) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                donors[user.0 as usize] = next;
            }
        }
        Ok(Self(donors.into()))
    }

    pub fn of(&self, user: UserId) -> UserId {
        self.0[user.0 as usize]
    }
}
