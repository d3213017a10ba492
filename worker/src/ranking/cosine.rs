//! The similarity of two sets, as the exact weight and as a quick estimate.

use raisweep_common::Weight;

/// `round(2^30 overlap / sqrt(a b))`, for sets of the sizes `a` and `b`.
#[inline(always)]
pub fn weight(overlap: u32, a: u32, b: u32) -> Weight {
    let cosine = f64::from(overlap) / (f64::from(a) * f64::from(b)).sqrt();
    // Adding 2^52 rounds to a whole number, ties to even, and leaves the number in the low bits.
    Weight((cosine * f64::from(Weight::ONE.0) + (1u64 << 52) as f64).to_bits() as i32)
}

/// What an overlap with a set of `size` is multiplied by, to give its *closeness*. Among one set's
/// candidates, closeness is proportional to the weight, apart from rounding.
#[inline(always)]
pub fn closeness_factor(size: u32) -> f32 {
    if size == 0 { 0.0 } else { 1.0 / (size as f32).sqrt() }
}

/// How far closeness can mislead among the candidates of one set. Floats only narrow the search
/// down, and exact weights decide.
#[derive(Debug, Clone, Copy)]
pub struct Margin(f32);

impl Margin {
    /// The margin among the candidates of a set of `size`. It is two units of weight.
    pub fn for_size(size: u32) -> Self {
        Self(2.0 * (size as f32).sqrt() / Weight::ONE.0 as f32)
    }

    /// A closeness below which every candidate surely has a lower weight than a candidate with the
    /// given `closeness`.
    #[inline(always)]
    pub fn below(self, closeness: f32) -> f32 {
        (closeness * (1.0 - 4e-6) - self.0).max(0.0)
    }

    /// A closeness that is surely above the given one, even after rounding to a weight.
    #[inline(always)]
    pub fn above(self, closeness: f32) -> f32 {
        closeness * (1.0 + 4e-6) + self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weight_is_the_rounded_cosine_and_the_margin_never_misleads() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let mut size = || 1 << random.u32(0..24) | random.u32(0..64);
            let (a, b) = (size(), size());
            let (overlap, longer) = (random.u32(1..=a.min(b).min(9)), b + random.u32(0..3));
            let cosine = f64::from(overlap) / ((u64::from(a) * u64::from(b)) as f64).sqrt();
            assert_eq!(weight(overlap, a, b).0, (cosine * 2f64.powi(30)).round_ties_even() as i32);
            let closeness = |size| overlap as f32 * closeness_factor(size);
            if closeness(longer) < Margin::for_size(a).below(closeness(b)) {
                assert!(weight(overlap, a, longer) < weight(overlap, a, b));
            }
        }
    }
}
