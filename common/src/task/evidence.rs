//! What the candidates say about a case.
//!
//! All evidence is in integers, so the order in which candidates are weighed can't change a result.

use std::ops::{AddAssign, SubAssign};

use bytemuck::{Pod, Zeroable};

use crate::store::UserId;
use crate::{Cut, Span};

/// A similarity in units of `2^-30`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Weight(pub i32);

impl Weight {
    /// A similarity of 1.
    pub const ONE: Self = Self(1 << 30);

    /// A weight, or a sum of weights, on the scale of similarities.
    #[inline]
    pub fn as_similarity(units: i64) -> f64 {
        units as f64 / f64::from(Self::ONE.0)
    }
}

/// A neighbour's standing. Greater is better: by weight, then overlap, then the lower user id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u128);

impl Rank {
    /// Below every neighbour.
    pub const BOTTOM: Self = Self(0);
    /// Above every neighbour.
    pub const TOP: Self = Self((i32::MAX as u128) << 64);

    /// The rank of a user with a positive weight over `overlap` co-rated items.
    #[inline]
    pub fn new(weight: Weight, overlap: u32, user: UserId) -> Self {
        Self(u128::from(weight.0 as u32) << 64 | u128::from(overlap) << 32 | u128::from(!user.0))
    }

    /// A number below `2^96` that orders ranks as they are ordered.
    #[inline]
    pub fn to_bits(self) -> u128 {
        self.0
    }

    /// The similarity to the target.
    #[inline]
    pub fn weight(self) -> Weight {
        Weight((self.0 >> 64) as i32)
    }

    /// The number of co-rated items.
    #[inline]
    pub fn overlap(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The neighbour.
    #[inline]
    pub fn user(self) -> UserId {
        UserId(!(self.0 as u32))
    }
}

/// A neighbour of a target, over the settings in which neither's cut changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Neighbour {
    /// The neighbour, and their similarity to the target.
    pub rank: Rank,
    /// The settings in which the rank and the deviation hold.
    pub span: Span,
    /// Whether the neighbour has a surviving rating of the hidden item.
    pub rated: bool,
    /// The [deviation](crate::Cut::deviation) of the neighbour's rating of the item, or 0 without a
    /// rating.
    pub deviation: i64,
}

impl Neighbour {
    /// What the neighbour adds to a prediction.
    #[inline]
    pub fn tally(&self) -> Tally {
        if self.rated {
            Tally::of(self.rank.weight().0.into(), self.deviation)
        } else {
            Tally::default()
        }
    }
}

/// The sums of Eq. 4, 6 or 8 over some neighbours, or a change in the sums.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// The sum of weight times deviation.
    pub weighted: i128,
    /// The sum of the weights' absolute values.
    pub weight: i64,
    /// The number of neighbours.
    pub neighbours: i64,
}

impl Tally {
    /// What one neighbour adds to a prediction. An influencer's weight is multiplied by their tie's
    /// count, and may be negative.
    #[inline]
    pub fn of(weight: i64, deviation: i64) -> Self {
        Self {
            weighted: i128::from(weight) * i128::from(deviation),
            weight: weight.abs(),
            neighbours: 1,
        }
    }

    /// The weighted mean of the deviations, in levels.
    #[inline]
    pub fn deviation(&self) -> f64 {
        self.weighted as f64 / (self.weight as f64 * (1u64 << Cut::DEVIATION_BITS) as f64)
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.weighted += other.weighted;
        self.weight += other.weight;
        self.neighbours += other.neighbours;
    }
}

impl SubAssign for Tally {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.weighted -= other.weighted;
        self.weight -= other.weight;
        self.neighbours -= other.neighbours;
    }
}

/// What the candidates say about one case, for the whole grid.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Evidence {
    /// The number of settings, from the mildest, in which some candidate's rating of the item
    /// survives.
    pub item_depth: u16,
    /// In a social network: the number of settings, from the mildest, in which the target has an
    /// influencer.
    pub influencer_depth: u16,
    /// For `k = all`: the settings at which the tally of all neighbours changes, in order, and by how
    /// much.
    pub changes: Vec<(u16, Tally)>,
    /// For other `k`: every neighbour who bears on a prediction in some setting, and perhaps more.
    pub best: Vec<Neighbour>,
}

impl Evidence {
    /// The tally of all neighbours, for a grid with one setting.
    pub fn first_tally(&self) -> Tally {
        self.changes.first().map(|&(_, tally)| tally).unwrap_or_default()
    }
}
