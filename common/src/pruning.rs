//! The paper's Listing 1, for a whole grid at once.

use crate::store::History;
use crate::{Grid, Interval, Level, Span, Timestamp};

/// What some settings keep of a history: its newest `length` ratings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    /// The settings that keep exactly this much.
    pub span: Span,
    /// The number of ratings kept.
    pub length: u32,
    /// The sum of their levels.
    pub sum: u64,
}

impl Cut {
    /// A deviation counts levels in units of `2^-DEVIATION_BITS`.
    pub const DEVIATION_BITS: u32 = 32;

    /// `round(2^32 (level - mean))`, for a cut that isn't empty.
    #[inline]
    pub fn deviation(&self, level: Level) -> i64 {
        let length = u64::from(self.length);
        let (whole, rest) = (self.sum / length, self.sum % length);
        // Never a tie: that would need 2^33 to divide the length.
        let fraction = ((rest << Self::DEVIATION_BITS) + length / 2) / length;
        ((i64::from(level) - whole as i64) << Self::DEVIATION_BITS) - fraction as i64
    }
}

/// How many of the ratings at these times the settings keep: each distinct number, smallest first,
/// with its settings. The spans cover the grid, from its end back.
///
/// A setting goes back from the newest rating, which always stays, and stops at the first gap
/// strictly longer than its interval.
pub fn kept(times: &[Timestamp], grid: &Grid) -> impl Iterator<Item = (Span, usize)> {
    let mut open = grid.intervals();
    let (mut end, mut length) = (grid.size(), 0);
    std::iter::from_fn(move || {
        if end == 0 {
            return None;
        }
        let shortest = open.last().copied().unwrap_or(Interval(u64::MAX));
        let mut gaps = times[length..].windows(2).map(|pair| pair[0].gap(pair[1])).enumerate();
        let start;
        (length, start) = match gaps.find(|&(_, gap)| gap > shortest) {
            Some((at, gap)) => {
                open = &open[..open.partition_point(|&interval| interval >= gap)];
                (length + at + 1, open.len() as u16 + 1)
            }
            None => (times.len(), 0),
        };
        Some((Span { start, end: std::mem::replace(&mut end, start) }, length))
    })
}

/// The distinct cuts of a history, in the order of [`kept`].
pub fn cuts(history: History<'_>, grid: &Grid) -> impl Iterator<Item = Cut> {
    let (mut summed, mut sum) = (0, 0);
    kept(history.times, grid).map(move |(span, length)| {
        let more = &history.levels[std::mem::replace(&mut summed, length)..length];
        sum += more.iter().map(|&level| u64::from(level)).sum::<u64>();
        Cut { span, length: length as u32, sum }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut_days(days: &[i64], grid: &str) -> Vec<(u16, u16, u32, u64)> {
        let times: Vec<_> = days.iter().map(|day| Timestamp(day * 86_400_000)).collect();
        let history = History { items: &[], levels: &vec![2; days.len()], times: &times };
        let parts = |cut: Cut| (cut.span.start, cut.span.end, cut.length, cut.sum);
        cuts(history, &grid.parse().unwrap()).map(parts).collect()
    }

    #[test]
    fn a_gap_equal_to_the_interval_survives() {
        assert_eq!(cut_days(&[60, 0], "60d,59d"), [(2, 3, 1, 2), (0, 2, 2, 4)]);
    }

    #[test]
    fn only_the_newest_long_gap_counts() {
        let cuts = cut_days(&[500, 499, 459, 449, 349, 348], "90d,30d,5d");
        assert_eq!(cuts, [(2, 4, 2, 4), (1, 2, 4, 8), (0, 1, 6, 12)]);
    }

    #[test]
    fn an_empty_history_has_one_empty_cut() {
        assert_eq!(cut_days(&[], "90d,30d"), [(0, 3, 0, 0)]);
    }

    #[test]
    fn deviations_round_to_nearest() {
        let cut = Cut { span: Span { start: 0, end: 1 }, length: 3, sum: 11 };
        assert_eq!(cut.deviation(5), 5_726_623_061);
        assert_eq!(cut.deviation(3), -2_863_311_531);
    }
}
