//! Divides work, and the arrays that it fills, among threads.

use std::ops::Range;

/// With several parts for each thread, parts of unequal cost even out.
const PARTS_PER_THREAD: usize = 4;

/// A part with fewer users or items wouldn't repay handing it to a thread.
const SMALLEST_PART: usize = 256;

/// The size of the parts into which so many users or items are divided.
pub fn part_size(count: usize) -> usize {
    count.div_ceil(PARTS_PER_THREAD * rayon::current_num_threads()).max(SMALLEST_PART)
}

/// Divides `0..count` into ranges of [`part_size`].
pub fn parts(count: usize) -> Vec<Range<usize>> {
    let size = part_size(count);
    (0..count).step_by(size).map(|start| start..count.min(start + size)).collect()
}

/// Removes the first `count` values from `rest`, and returns them.
#[inline]
pub fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    rest.split_off_mut(..count).expect("the values were counted")
}
