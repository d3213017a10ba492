//! What other files say of a dataset's users and items: who writes to whom, and about what.

use bytemuck::{Pod, Zeroable, cast_slice};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::ModelKind;
use crate::store::{ItemId, UserId};

/// A category's place in the order of their names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Category(pub u32);

/// How many of a sender's communications reach another user: the numerator of Eq. 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tie {
    /// The receiver, who influences the sender.
    pub user: UserId,
    /// The communications.
    pub count: u32,
}

/// A list for each user, or for each item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lists<T> {
    /// List `n` is `values[starts[n]..starts[n + 1]]`.
    starts: Vec<u64>,
    values: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], values: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// Adds a list at the end.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.values.extend(list);
        self.starts.push(self.values.len() as u64);
    }

    /// Adds a copy of a list at the end.
    #[inline]
    pub fn push_slice(&mut self, list: &[T])
    where
        T: Copy,
    {
        self.values.extend_from_slice(list);
        self.starts.push(self.values.len() as u64);
    }

    /// The sorted lists of so many owners, from pairs of an owner and a value. The pairs may have
    /// any order and any repeats.
    pub fn from_pairs(mut pairs: Vec<(u32, T)>, owners: usize) -> Self
    where
        T: Ord + Send,
    {
        pairs.par_sort_unstable();
        pairs.dedup();
        let (mut lists, mut pairs) = (Self::default(), pairs.into_iter().peekable());
        for owner in 0..owners as u32 {
            lists.push(std::iter::from_fn(|| Some(pairs.next_if(|pair| pair.0 == owner)?.1)));
        }
        lists
    }

    /// The list at a place.
    #[inline]
    pub fn get(&self, place: u32) -> &[T] {
        let ends = &self.starts[place as usize..][..2];
        &self.values[ends[0] as usize..ends[1] as usize]
    }

    /// All lists, in order.
    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.starts.len() as u32 - 1).map(|place| self.get(place))
    }
}

/// Who communicates with whom, within the window.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Network {
    /// Each user's ties to other users of the dataset: the strongest first, then in id order.
    pub ties: Lists<Tie>,
    /// All of each user's communications: the denominator of Eq. 1.
    pub sent: Vec<u64>,
}

impl Network {
    /// The limit on the sum of one user's ties, which keeps Eq. 6's sum of weights within 64 bits.
    pub const MOST_REACHED: u64 = 4_000_000_000;

    /// Eq. 1, for so many of a user's communications.
    pub fn strength(&self, sender: UserId, count: u32) -> f64 {
        f64::from(count) / self.sent[sender.0 as usize] as f64
    }
}

/// What side files say of a dataset. Each part is present if its file was given.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SideData {
    /// With this, influencers take the place of neighbours.
    pub network: Option<Network>,
    /// Each item's categories, in order.
    pub categories: Option<Lists<Category>>,
    /// Each user's interests, in order.
    pub interests: Option<Lists<Category>>,
    /// For each item, whether it may be recommended.
    pub on_offer: Option<Vec<bool>>,
    /// For each [possible target](crate::Trial::possible_targets), the sorted items that their lists
    /// must leave out.
    pub excluded: Option<Lists<ItemId>>,
}

impl SideData {
    /// The built-in model that predicts from this side data.
    pub fn model(&self) -> ModelKind {
        ModelKind::for_side_data(self.network.is_some(), self.categories.is_some())
    }

    /// Whether an item may be recommended.
    pub fn is_on_offer(&self, item: ItemId) -> bool {
        self.on_offer.as_ref().is_none_or(|offered| offered[item.index()])
    }

    /// The sorted items that a user's lists must leave out.
    pub fn excluded_for(&self, user: UserId) -> &[ItemId] {
        self.excluded.as_ref().map_or(&[], |excluded| excluded.get(user.0))
    }

    /// An item's categories, in order.
    #[inline]
    pub fn categories_of(&self, item: ItemId) -> &[Category] {
        self.categories.as_ref().map_or(&[], |categories| categories.get(item.0))
    }

    /// A hash of the contents. `None` if no side file was given.
    pub fn hash(&self) -> Option<String> {
        fn bytes<T: Pod>(lists: &Lists<T>) -> [&[u8]; 2] {
            [cast_slice(&lists.starts), cast_slice(&lists.values)]
        }
        let Self { network, categories, interests, on_offer, excluded } = self;
        let parts = [
            network.as_ref().map(|network| bytes(&network.ties)),
            network.as_ref().map(|network| [cast_slice(&network.sent), &[]]),
            categories.as_ref().map(bytes),
            interests.as_ref().map(bytes),
            on_offer.as_ref().map(|items| [cast_slice(items), &[]]),
        ];
        let mut hash = Xxh3::new();
        for bytes in parts.into_iter().flat_map(Option::unwrap_or_default) {
            hash.update(&(bytes.len() as u64).to_le_bytes());
            hash.update(bytes);
        }
        // The hash names checkpoints, so an absent `excluded` must add nothing to it.
        excluded.iter().flat_map(bytes).for_each(|bytes| hash.update(bytes));
        (*self != Self::default()).then(|| format!("{:032x}", hash.digest128()))
    }
}
