//! The back ends: a few operations on 64 bytes, under which the dense kernel is written once.

mod portable;
mod prefetch;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;

use bytemuck::Pod;
use raisweep_common::{Error, Result};

pub(crate) use self::prefetch::{prefetch, prefetch_at};

/// The operations of the dense kernel. Holding a value proves that the CPU has them.
///
/// A vector is read as 64 bytes, 32 words or 16 double words. Sums and products wrap.
pub(crate) trait Simd: Copy {
    type Vector: Pod;

    /// Runs `work`, and all that is inlined into it, with this back end's instructions.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;
    /// Sixteen copies of a double word.
    fn splat(self, value: u32) -> Self::Vector;
    fn add_bytes(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min_bytes(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The parabola's height at each byte, none of which is beyond its width.
    fn heights(self, parabola: &Parabola, a: Self::Vector) -> Self::Vector;
    fn add_words(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min_words(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul_words(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// A bit for each of 64 words that isn't zero. None is above `i16::MAX`.
    fn nonzero_words(self, words: [Self::Vector; 2]) -> u64;
    /// Each word's high byte.
    fn high_bytes(self, a: Self::Vector) -> Self::Vector;
    /// In each 16 bytes, `a`'s and `b`'s words in turn: the first four of each, then the last four.
    fn zip_words(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    /// To each double word of `sum`, adds the products of its two words in `a` and `b`.
    fn dot_words(self, sum: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
}

/// `y (width - y) / 2` for an odd width below 16. Summing this gives the sum of squares, with far
/// smaller terms than the squares themselves.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parabola {
    pub width: u8,
    pub heights: [u8; 16],
}

impl Parabola {
    pub fn new(width: u8) -> Self {
        let heights = std::array::from_fn(|y| y as u8 * width.saturating_sub(y as u8) / 2);
        Self { width, heights }
    }
}

/// The places of a mask's set bits.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// Work that any back end can do.
pub(crate) trait Kernel {
    type Output;
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// A set of instructions that this CPU has. All back ends give the same results.
#[derive(Debug, Clone, Copy)]
pub struct Backend(Token);

#[derive(Debug, Clone, Copy)]
enum Token {
    Portable(portable::Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
}

impl Backend {
    /// The names of all back ends, from the narrowest to the widest.
    pub const NAMES: [&str; 3] = ["portable", "avx2", "avx512"];
    const PORTABLE: Self = Self(Token::Portable(portable::Portable));
    const VARIABLE: &str = "RAISWEEP_SIMD";

    /// The back end of this name, if the CPU has it.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "portable" => Some(Self::PORTABLE),
            #[cfg(target_arch = "x86_64")]
            "avx2" => x86::Avx2::detect().map(Token::Avx2).map(Self),
            #[cfg(target_arch = "x86_64")]
            "avx512" => x86::Avx512::detect().map(Token::Avx512).map(Self),
            _ => None,
        }
    }

    /// The back end that `RAISWEEP_SIMD` names, or else the widest that this CPU has.
    pub fn from_env() -> Result<Self> {
        let name = std::env::var_os(Self::VARIABLE).unwrap_or_default();
        let name = name.to_string_lossy().to_lowercase();
        if name.is_empty() {
            return Ok(Self::NAMES
                .into_iter()
                .rev()
                .find_map(Self::named)
                .unwrap_or(Self::PORTABLE));
        }
        Self::named(&name).ok_or_else(|| {
            let usable: Vec<_> =
                Self::NAMES.into_iter().filter(|n| Self::named(n).is_some()).collect();
            let (variable, usable) = (Self::VARIABLE, usable.join(" or "));
            Error::Request(format!("{variable} is {name:?}, but this CPU can only run {usable}"))
        })
    }

    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Token::Portable(simd) => kernel.run(simd),
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(simd) => kernel.run(simd),
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(simd) => kernel.run(simd),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Token::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
        })
    }
}
