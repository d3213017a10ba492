//! Eq. 3 from six integer sums over the co-rated items.
//!
//! With `N` and `S` a cut's count and sum of levels, `x` the target's levels and `y` the
//! candidate's:
//!
//! ```text
//! top    = Nu Nv Sxy - Nu Sv Sx - Nv Su Sy + n Su Sv
//! left   = Nu^2 Sxx - 2 Nu Su Sx + n Su^2
//! right  = Nv^2 Syy - 2 Nv Sv Sy + n Sv^2
//! weight = round_ties_even(2^30 * (top / sqrt(left * right)))
//! ```
//!
//! The three integers are exact, and each is rounded to `f64` once. The other similarities define
//! them differently: `centred-cosine` has each cut's whole norm for `left` and `right`, and
//! `corated` has
//!
//! ```text
//! top = n Sxy - Sx Sy,  left = n Sxx - Sx^2,  right = n Syy - Sy^2
//! ```

use std::ops::{Add, Mul, Sub};

use raisweep_common::{Cut, Level, Measure, Similarity, Weight};

/// The sums over co-rated items: `n`, `Sx`, `Sy`, `Sxx`, `Syy` and `Sxy`. `T` is a number for one
/// pair of users, or an array for many pairs.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sums<T> {
    pub n: T,
    pub x: T,
    pub y: T,
    pub xx: T,
    pub yy: T,
    pub xy: T,
}

impl<T: Copy> Sums<T> {
    #[inline(always)]
    pub fn all(value: T) -> Self {
        Self { n: value, x: value, y: value, xx: value, yy: value, xy: value }
    }

    #[inline(always)]
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Sums<U> {
        let Self { n, x, y, xx, yy, xy } = self;
        let (n, x, y) = (convert(n), convert(x), convert(y));
        Sums { n, x, y, xx: convert(xx), yy: convert(yy), xy: convert(xy) }
    }
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>> Sums<T> {
    /// Returns Eq. 3's `[top, left, right]`, given each cut's count and sum of levels.
    #[inline(always)]
    pub fn terms(&self, (nu, su): (T, T), (nv, sv): (T, T)) -> [T; 3] {
        let Self { n, x, y, xx, yy, xy } = *self;
        let (centred_x, centred_y) = (nu * x - su * n, nv * y - sv * n);
        [
            nv * (nu * xy - su * y) - sv * centred_x,
            nu * (nu * xx - su * x) - su * centred_x,
            nv * (nv * yy - sv * y) - sv * centred_y,
        ]
    }

    /// Returns `[top, left, right]` with both users centred on their means over the co-rated items.
    #[inline(always)]
    pub fn corated_terms(&self) -> [T; 3] {
        let Self { n, x, y, xx, yy, xy } = *self;
        [n * xy - x * y, n * xx - x * x, n * yy - y * y]
    }

    #[inline(always)]
    fn terms_of(&self, similarity: Similarity, u: (T, T), v: (T, T)) -> [T; 3] {
        if similarity == Similarity::Corated { self.corated_terms() } else { self.terms(u, v) }
    }
}

/// Whether no step of [`Sums::terms`] can reach `2^bits`, for cuts of these lengths.
#[inline]
fn terms_fit(bits: u32, lengths: [u32; 2], levels: Level) -> bool {
    let (long, short) = (f64::from(lengths[0].max(lengths[1])), lengths[0].min(lengths[1]));
    let scaled = long * f64::from(levels);
    4.0 * scaled * scaled * f64::from(short) < (1u64 << bits) as f64
}

/// The longest cut whose terms stay below `2^bits` against any cut of up to `other` ratings.
pub fn longest_exact(bits: u32, other: u32, levels: Level) -> u32 {
    let longer = |length: u32, bit: u32| {
        let longer = length | 1 << bit;
        if terms_fit(bits, [longer, other], levels) { longer } else { length }
    };
    (0..24).rev().fold(0, longer)
}

impl Sums<u64> {
    /// Counts one more co-rated item.
    #[inline]
    pub fn add(&mut self, x: Level, y: Level) {
        let (x, y) = (u64::from(x), u64::from(y));
        self.n += 1;
        self.x += x;
        self.y += y;
        self.xx += x * x;
        self.yy += y * y;
        self.xy += x * y;
    }

    /// Returns `top` and `left * right`, in integers wide enough for cuts of any length. `levels`
    /// is the scale's highest level.
    #[inline]
    pub fn fraction(&self, u: &Cut, v: &Cut, levels: Level, measure: Measure) -> (f64, f64) {
        let [top, left, right] = if terms_fit(63, [u.length, v.length], levels) {
            let size = |cut: &Cut| (i64::from(cut.length), cut.sum as i64);
            self.map(|&sum| sum as i64)
                .terms_of(measure.similarity, size(u), size(v))
                .map(|term| term as f64)
        } else {
            let size = |cut: &Cut| (i128::from(cut.length), i128::from(cut.sum));
            self.map(|&sum| i128::from(sum))
                .terms_of(measure.similarity, size(u), size(v))
                .map(|term| term as f64)
        };
        let bottom_squared = if measure.similarity == Similarity::CentredCosine {
            u.norm * v.norm
        } else {
            left * right
        };
        shrunk((top, bottom_squared), self.n as i64 as f64, measure.shrink)
    }

    /// The pair's weight, or 0 where it is undefined.
    #[inline]
    pub fn weight(&self, u: &Cut, v: &Cut, levels: Level, measure: Measure) -> Weight {
        if self.n == 1 && measure == Measure::default() {
            // With one co-rated item, the similarity is 1 if both ratings are on the same side of
            // their user's mean, -1 if on opposite sides, and 0 if either equals its mean.
            let side = |level: u64, cut: &Cut| (level * u64::from(cut.length)).cmp(&cut.sum) as i32;
            return Weight(Weight::ONE.0 * side(self.x, u) * side(self.y, v));
        }
        let (top, bottom_squared) = self.fraction(u, v, levels, measure);
        Weight(weight(top.abs(), bottom_squared).0 * if top < 0.0 { -1 } else { 1 })
    }
}

/// Scales `top` and `left * right` so that the similarity is multiplied by `n / (n + shrink)`.
#[inline(always)]
pub fn shrunk((top, bottom_squared): (f64, f64), n: f64, shrink: u32) -> (f64, f64) {
    let more = n + f64::from(shrink);
    if shrink == 0 { (top, bottom_squared) } else { (top * n, bottom_squared * (more * more)) }
}

/// The weight for `top` and `left * right`, or 0 where it is undefined or negative.
#[inline(always)]
pub fn weight(top: f64, bottom_squared: f64) -> Weight {
    // Floats from 2^52 up are whole, so adding it rounds ties to even and leaves the integer in the
    // low bits. Unlike a cast, this vectorises on every back end.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    let scaled = f64::from(Weight::ONE.0) * (top / bottom_squared.sqrt());
    // A positive `top` implies a positive bottom, by the Cauchy-Schwarz inequality.
    Weight((if top > 0.0 { scaled } else { 0.0 } + ROUNDER).to_bits() as i32)
}

#[cfg(test)]
mod tests {
    use raisweep_common::Span;

    use super::*;

    fn weigh(shared: &[(Level, Level)], u: (u32, u64), v: (u32, u64)) -> i32 {
        let cut = |(length, sum)| Cut { span: Span { start: 0, end: 1 }, length, sum, norm: 0.0 };
        let mut sums = Sums::default();
        shared.iter().for_each(|&(x, y)| sums.add(x, y));
        sums.weight(&cut(u), &cut(v), 5, Measure::default()).0
    }

    #[test]
    fn users_are_centred_on_all_their_ratings() {
        // u{a=4,b=5,c=1} and v{a=5,b=4,d=1} have a similarity of 20/29.
        assert_eq!(weigh(&[(4, 5), (5, 4)], (3, 10), (3, 10)), 740_511_603);
    }

    #[test]
    fn one_shared_item_weighs_one_either_way_or_nothing() {
        assert_eq!(weigh(&[(5, 4)], (2, 6), (3, 6)), 1 << 30);
        assert_eq!(weigh(&[(1, 1)], (2, 6), (3, 6)), 1 << 30);
        assert_eq!(weigh(&[(5, 1)], (2, 6), (3, 6)), -(1 << 30));
        assert_eq!(weigh(&[(5, 2)], (2, 6), (3, 6)), 0);
    }

    #[test]
    fn a_constant_rater_weighs_nothing() {
        assert_eq!(weigh(&[(3, 5), (3, 1)], (6, 18), (2, 6)), 0);
    }

    #[test]
    fn histories_beyond_64_bits_are_exact() {
        let (u, v) = ((3 << 28, 10 << 28), (3 << 29, 10 << 29));
        assert!(!terms_fit(63, [u.0, v.0], 5));
        assert_eq!(weigh(&[(4, 5), (5, 4)], u, v), 740_511_603);
    }
}
