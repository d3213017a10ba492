//! The AVX2 and AVX-512 back ends. They differ only in the width of their registers.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::operations::{Parabola, Simd};

#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: every x86-64 CPU has this instruction, and it faults on no address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

/// Defines a token that proves `features`, and implements [`Simd`] on `count` registers.
macro_rules! backend {
    ($name:ident: [$register:ty; $count:literal] needs $($feature:tt),+;
     $splat:ident, $broadcast:ident, $shuffle:ident, $shift_words:ident,
     $zip_low:ident, $zip_high:ident, $madd:ident, $shift_doubles:ident;
     nonzero($words:ident) = $nonzero:expr;
     $($method:ident = $intrinsic:ident),+) => {
        #[derive(Debug, Clone, Copy)]
        pub struct $name(());

        impl $name {
            pub fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&+).then_some(Self(()))
            }
        }

        impl Simd for $name {
            type Vector = [$register; $count];

            #[inline(always)]
            fn enable<R>(self, work: impl FnOnce() -> R) -> R {
                $(#[target_feature(enable = $feature)])+
                fn enabled<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: `self` only exists where the CPU has the features.
                unsafe { enabled(work) }
            }

            #[inline(always)]
            fn splat(self, value: u32) -> Self::Vector {
                // SAFETY: as in `enable`.
                [unsafe { $splat(value as i32) }; $count]
            }

            $(
                #[inline(always)]
                fn $method(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
                    each!(a[at] = $intrinsic(a[at], b[at]))
                }
            )+

            #[inline(always)]
            fn heights(self, parabola: &Parabola, a: Self::Vector) -> Self::Vector {
                each!(a[at] = $shuffle($broadcast(cast(parabola.heights)), a[at]))
            }

            #[inline(always)]
            fn nonzero_words(self, [low, high]: [Self::Vector; 2]) -> u64 {
                let mut mask = 0;
                for $words in [high, low] {
                    // SAFETY: as in `enable`.
                    mask = mask << 32 | u64::from(unsafe { $nonzero });
                }
                mask
            }

            #[inline(always)]
            fn high_bytes(self, a: Self::Vector) -> Self::Vector {
                each!(a[at] = $shift_words::<8>(a[at]))
            }

            #[inline(always)]
            fn zip_words(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2] {
                [each!(a[at] = $zip_low(a[at], b[at])), each!(a[at] = $zip_high(a[at], b[at]))]
            }

            #[inline(always)]
            fn dot_words(self, sum: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector {
                self.add_doubles(sum, each!(a[at] = $madd(a[at], b[at])))
            }

            #[inline(always)]
            fn halve_doubles(self, a: Self::Vector) -> Self::Vector {
                each!(a[at] = $shift_doubles::<1>(a[at]))
            }
        }
    };
}

/// Evaluates to a copy of a vector with each register replaced. It is a macro because a closure
/// would not inherit the target features.
macro_rules! each {
    ($vector:ident[$at:ident] = $value:expr) => {{
        let mut result = $vector;
        for ($at, register) in result.iter_mut().enumerate() {
            // SAFETY: only used in a token's methods, on intrinsics that the token proves.
            *register = unsafe { $value };
        }
        result
    }};
}

backend! {
    Avx2: [__m256i; 2] needs "avx2", "bmi1", "bmi2", "popcnt";
    _mm256_set1_epi32, _mm256_broadcastsi128_si256, _mm256_shuffle_epi8, _mm256_srli_epi16,
    _mm256_unpacklo_epi16, _mm256_unpackhi_epi16, _mm256_madd_epi16, _mm256_srli_epi32;
    nonzero(words) = {
        // Packing interleaves the registers' halves, and the permutation undoes that.
        let bytes = _mm256_packs_epi16(words[0], words[1]);
        let bytes = _mm256_permute4x64_epi64::<0b11_01_10_00>(bytes);
        _mm256_movemask_epi8(_mm256_cmpgt_epi8(bytes, _mm256_setzero_si256())) as u32
    };
    and = _mm256_and_si256, or = _mm256_or_si256, xor = _mm256_xor_si256,
    add_doubles = _mm256_add_epi32, add_bytes = _mm256_add_epi8, min_bytes = _mm256_min_epu8,
    add_words = _mm256_add_epi16, min_words = _mm256_min_epu16, mul_words = _mm256_mullo_epi16
}

backend! {
    Avx512: [__m512i; 1] needs
        "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "popcnt";
    _mm512_set1_epi32, _mm512_broadcast_i32x4, _mm512_shuffle_epi8, _mm512_srli_epi16,
    _mm512_unpacklo_epi16, _mm512_unpackhi_epi16, _mm512_madd_epi16, _mm512_srli_epi32;
    nonzero(words) = _mm512_test_epi16_mask(words[0], words[0]);
    and = _mm512_and_si512, or = _mm512_or_si512, xor = _mm512_xor_si512,
    add_doubles = _mm512_add_epi32, add_bytes = _mm512_add_epi8, min_bytes = _mm512_min_epu8,
    add_words = _mm512_add_epi16, min_words = _mm512_min_epu16, mul_words = _mm512_mullo_epi16
}
