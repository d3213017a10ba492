//! The back end for any CPU: plain loops, which the compiler turns into SSE2 or NEON.

use std::array::from_fn;

use bytemuck::cast;
use wide::u32x4;

use super::operations::{Parabola, Simd};

#[derive(Debug, Clone, Copy)]
pub struct Portable;

type Vector = [u8; 64];

#[inline(always)]
fn bytewise(mut a: Vector, b: Vector, combine: impl Fn(u8, u8) -> u8) -> Vector {
    for at in 0..64 {
        a[at] = combine(a[at], b[at]);
    }
    a
}

#[inline(always)]
fn wordwise(a: Vector, b: Vector, combine: impl Fn(u16, u16) -> u16) -> Vector {
    let (mut a, b): ([u16; 32], [u16; 32]) = (cast(a), cast(b));
    for at in 0..32 {
        a[at] = combine(a[at], b[at]);
    }
    cast(a)
}

#[inline(always)]
fn doublewise(a: Vector, b: Vector, combine: impl Fn(u32x4, u32x4) -> u32x4) -> Vector {
    let (a, b): ([u32x4; 4], [u32x4; 4]) = (cast(a), cast(b));
    cast::<[u32x4; 4], _>(from_fn(|at| combine(a[at], b[at])))
}

impl Simd for Portable {
    type Vector = Vector;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(self, value: u32) -> Vector {
        cast([value; 16])
    }

    #[inline(always)]
    fn and(self, a: Vector, b: Vector) -> Vector {
        doublewise(a, b, |a, b| a & b)
    }

    #[inline(always)]
    fn or(self, a: Vector, b: Vector) -> Vector {
        doublewise(a, b, |a, b| a | b)
    }

    #[inline(always)]
    fn xor(self, a: Vector, b: Vector) -> Vector {
        doublewise(a, b, |a, b| a ^ b)
    }

    #[inline(always)]
    fn add_doubles(self, a: Vector, b: Vector) -> Vector {
        doublewise(a, b, |a, b| a + b)
    }

    #[inline(always)]
    fn halve_doubles(self, a: Vector) -> Vector {
        doublewise(a, a, |a, _| a >> 1)
    }

    #[inline(always)]
    fn add_bytes(self, a: Vector, b: Vector) -> Vector {
        bytewise(a, b, u8::wrapping_add)
    }

    #[inline(always)]
    fn min_bytes(self, a: Vector, b: Vector) -> Vector {
        bytewise(a, b, u8::min)
    }

    #[inline(always)]
    fn heights(self, parabola: &Parabola, a: Vector) -> Vector {
        bytewise(a, [parabola.width; 64], |y, width| y.wrapping_mul(width.wrapping_sub(y)) / 2)
    }

    #[inline(always)]
    fn add_words(self, a: Vector, b: Vector) -> Vector {
        wordwise(a, b, u16::wrapping_add)
    }

    #[inline(always)]
    fn min_words(self, a: Vector, b: Vector) -> Vector {
        wordwise(a, b, u16::min)
    }

    #[inline(always)]
    fn mul_words(self, a: Vector, b: Vector) -> Vector {
        wordwise(a, b, u16::wrapping_mul)
    }

    #[inline(always)]
    fn nonzero_words(self, words: [Vector; 2]) -> u64 {
        let words: [u16; 64] = cast(words);
        (0..64).fold(0, |mask, at| mask | u64::from(words[at] != 0) << at)
    }

    #[inline(always)]
    fn high_bytes(self, a: Vector) -> Vector {
        wordwise(a, a, |word, _| word >> 8)
    }

    #[inline(always)]
    fn zip_words(self, a: Vector, b: Vector) -> [Vector; 2] {
        let both: [[u16; 32]; 2] = cast([a, b]);
        let half = |from: usize| from_fn(|at| both[at % 2][at / 8 * 8 + from + at % 8 / 2]);
        cast::<[[u16; 32]; 2], _>([half(0), half(4)])
    }

    #[inline(always)]
    fn dot_words(self, sum: Vector, a: Vector, b: Vector) -> Vector {
        let (mut sum, a, b): ([i32; 16], [i16; 32], [i16; 32]) = (cast(sum), cast(a), cast(b));
        let product = |at: usize| i32::from(a[at]) * i32::from(b[at]);
        for (at, sum) in sum.iter_mut().enumerate() {
            *sum = sum.wrapping_add(product(2 * at).wrapping_add(product(2 * at + 1)));
        }
        cast(sum)
    }
}
