//! Ratings as places in a short list, until the scale is known and they can become levels.

use raisweep_common::Rating;

const RECENT_BITS: u32 = 10;

/// The ratings of a block. A rating that hasn't been met lately is listed again, which does no harm.
pub struct Palette {
    ratings: Vec<Rating>,
    /// By a rating's hash, the place where it may be.
    recent: Box<[u16; 1 << RECENT_BITS]>,
}

impl Default for Palette {
    fn default() -> Self {
        Self { ratings: Vec::new(), recent: Box::new([0; _]) }
    }
}

impl Palette {
    #[inline(always)]
    pub fn code(&mut self, rating: Rating) -> u16 {
        let hash = (rating.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS);
        let place = &mut self.recent[hash as usize];
        if self.ratings.get(*place as usize) != Some(&rating) {
            *place = self.ratings.len() as u16;
            self.ratings.push(rating);
        }
        *place
    }

    /// Hands the list over, and starts another.
    pub fn take(&mut self) -> Vec<Rating> {
        std::mem::take(&mut self.ratings)
    }
}
