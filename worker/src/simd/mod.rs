//! The SIMD back ends. Each has the same few operations on 64-byte vectors, so the dense kernel is
//! written only once.

mod masks;
mod operations;
mod portable;
mod prefetch;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;

use raisweep_common::{Error, Result};

pub(crate) use self::masks::{bits, select};
pub(crate) use self::operations::{Parabola, Simd};
pub(crate) use self::prefetch::{loading_ahead, prefetch, prefetch_at};

/// A computation that is generic over the back end, for [`Backend::run`].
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

    /// Runs `work` with the back end's instructions. Only what is inlined into `work` gets them, so
    /// the closure must be marked `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        match self.0 {
            Token::Portable(simd) => simd.enable(work),
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(simd) => simd.enable(work),
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(simd) => simd.enable(work),
        }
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
