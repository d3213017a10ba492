//! The vector operations that every back end implements.

use bytemuck::Pod;

/// The operations of the dense kernels. Holding a value proves that the CPU has them.
///
/// A vector is read as 64 bytes, 32 words or 16 double words. Sums and products wrap.
pub(crate) trait Simd: Copy {
    type Vector: Pod;

    /// Runs `work`, and all that is inlined into it, with this back end's instructions.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;
    /// Sixteen copies of a double word.
    fn splat(self, value: u32) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn add_doubles(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Shifts each double word one bit to the right.
    fn halve_doubles(self, a: Self::Vector) -> Self::Vector;
    fn add_bytes(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min_bytes(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Looks up the parabola's height at each byte. No byte may exceed the parabola's width.
    fn heights(self, parabola: &Parabola, a: Self::Vector) -> Self::Vector;
    fn add_words(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min_words(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul_words(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Returns a mask of the words that aren't zero. No word may exceed `i16::MAX`.
    fn nonzero_words(self, words: [Self::Vector; 2]) -> u64;
    /// Each word's high byte.
    fn high_bytes(self, a: Self::Vector) -> Self::Vector;
    /// Interleaves the words of `a` and `b` within each 16 bytes. The first vector returned has the
    /// first four words of each, and the second has the last four.
    fn zip_words(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    /// To each double word of `sum`, adds the products of its two words in `a` and `b`.
    fn dot_words(self, sum: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
}

/// A lookup table of `y (width - y) / 2`, for an odd width below 16. The sum of squares of `y`
/// follows from the sum of these heights, which are far smaller than the squares and so fit bytes.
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
