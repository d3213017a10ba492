//! Hints that load memory into the cache before it is used. They do nothing except on x86-64.

const LINE: usize = 64;

#[inline(always)]
fn at_address<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    super::x86::prefetch(address);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Prefetches `values[place]`. `place` may be out of bounds.
#[inline(always)]
pub fn prefetch_at<T>(values: &[T], place: usize) {
    at_address(values.as_ptr().wrapping_add(place));
}

/// Prefetches up to the first 16 cache lines of a slice. The CPU's own prefetcher takes over from
/// there.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    let start = values.as_ptr().cast::<u8>();
    let end = start.wrapping_add(size_of_val(values).min(16 * LINE));
    let mut line = start.wrapping_sub(start.addr() % LINE);
    while line < end {
        at_address(line);
        line = line.wrapping_add(LINE);
    }
}

/// Goes through `values`, and calls `load` on each value `distance` steps before it is yielded.
#[inline(always)]
pub fn loading_ahead<T>(
    values: &[T],
    distance: usize,
    load: impl Fn(&T),
) -> impl Iterator<Item = &T> {
    values.iter().enumerate().map(move |(at, value)| {
        if let Some(later) = values.get(at + distance) {
            load(later);
        }
        value
    })
}
