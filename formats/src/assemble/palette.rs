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

/// The scale of one or more ratings, however many steps it has. Where some of the `palette` belong
/// only to superseded rows, which may lie off the scale, `used` has the codes of the others.
pub fn scale(palette: &[Rating], used: Option<impl Iterator<Item = u32>>) -> Scale {
    let mut is_used = vec![used.is_none(); palette.len()];
    used.into_iter().flatten().for_each(|code| is_used[code as usize] = true);
    let mut ratings = palette.iter().zip(is_used).filter_map(|(&rating, is)| is.then_some(rating));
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
    Scale { lowest, step, levels: ((highest.0 - lowest.0) / step.0 + 1) as u64 }
}
