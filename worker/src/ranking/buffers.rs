//! The memory that one thread reuses from task to task.

use super::items::ItemBuffers;
use super::sieve::Sieve;
use super::users::UserBuffers;
use super::votes::Votes;
use crate::simd::Backend;

/// One thread's buffers, for every ranked model.
pub struct Buffers {
    pub(super) backend: Backend,
    pub(super) votes: Votes,
    pub(super) sieve: Sieve,
    pub(super) users: UserBuffers,
    pub(super) items: ItemBuffers,
}

impl Buffers {
    pub fn new(backend: Backend) -> Self {
        let (votes, sieve, users, items) = Default::default();
        Self { backend, votes, sieve, users, items }
    }
}
