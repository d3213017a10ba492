//! Ratings as places in a short list, until the scale is known and they can become levels.

use num_integer::Integer;
use raisweep_common::{Rating, Scale};

const RECENT_BITS: u32 = 10;

/// The ratings of a block. One that hasn't been met lately is listed again, which does no harm.
pub struct Palette {
    ratings: Vec<Rating>,
    /// By a rating's hash, the place where it may be.
    recent: Box<[u32; 1 << RECENT_BITS]>,
}

impl Default for Palette {
    fn default() -> Self {
        Self { ratings: Vec::new(), recent: Box::new([0; _]) }
    }
}

impl Palette {
    #[inline(always)]
    pub fn code(&mut self, rating: Rating) -> u32 {
        let hash = (rating.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS);
        let place = &mut self.recent[hash as usize];
        if self.ratings.get(*place as usize) != Some(&rating) {
            *place = self.ratings.len() as u32;
            self.ratings.push(rating);
        }
        *place
    }

    /// Hands the list over, and starts another.
    pub fn take(&mut self) -> Vec<Rating> {
        std::mem::take(&mut self.ratings)
    }
}

/// The scale of one or more ratings. Fails with a message if it has too many steps.
pub fn scale(mut ratings: impl Iterator<Item = Rating>) -> Result<Scale, String> {
    let first = ratings.next().expect("there is a rating");
    let (mut lowest, mut highest, mut step) = (first, first, 0);
    for rating in ratings {
        (lowest, highest) = (lowest.min(rating), highest.max(rating));
        let difference = rating.0 - first.0;
        if !difference.is_multiple_of(&step) {
            step = step.gcd(&difference);
        }
    }
    let step = Rating(if step == 0 { 1_000_000 } else { step });
    let levels = ((highest.0 - lowest.0) / step.0 + 1) as u64;
    if levels > Scale::MOST_LEVELS {
        return Err(format!(
            "the ratings run from {lowest} to {highest} in steps of {step}, which makes {levels} \
             steps; the limit is {}, so round them, or check that this column holds ratings",
            Scale::MOST_LEVELS
        ));
    }
    Ok(Scale { lowest, step, levels })
}
