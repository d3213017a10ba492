//! Masks of bits, which pick a few values out of many without a branch for each.

/// Yields the positions of a mask's set bits, lowest first.
#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// Calls `test` on each value in order, and `take` on those that pass, in any order.
///
/// The results are gathered as bits, 64 at a time. Writing every value and advancing only past those
/// that pass takes twice as long, where the CPU holds loads back behind such a store.
#[inline(always)]
pub fn select<T: Copy>(values: &[T], mut test: impl FnMut(&T) -> bool, mut take: impl FnMut(T)) {
    for chunk in values.chunks(64) {
        let mut passed = 0;
        for value in chunk {
            passed = 2 * passed + u64::from(test(value));
        }
        for bit in bits(passed) {
            take(chunk[chunk.len() - 1 - bit]);
        }
    }
}
