//! The paper's Listing 1 and the other cuts, for a whole grid at once.

use crate::cuts::MILLION;
use crate::{Activity, Grid, Interval, Kind, Level, Span, Timestamp};

/// The search for a pause passes over so many ratings at once.
const STRIDE: usize = 12;

/// What some settings keep of a history: its newest `length` ratings.
#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Zeroable)]
pub struct Cut {
    /// The settings that keep exactly `length` ratings.
    pub span: Span,
    /// The number of ratings kept.
    pub length: u32,
    /// The sum of the kept ratings' levels.
    pub sum: u64,
    /// The sum of the kept ratings' squared deviations from their mean, times `length` squared.
    pub norm: f64,
}

impl Cut {
    /// A deviation counts levels in units of `2^-DEVIATION_BITS`.
    pub const DEVIATION_BITS: u32 = 32;

    /// The cuts of a history that has `levels`. `kept` comes from [`Pruner::kept`].
    pub(crate) fn all(
        kept: impl Iterator<Item = (Span, usize)>,
        levels: &[Level],
    ) -> impl Iterator<Item = Self> {
        let (mut summed, mut sum, mut squares) = (0, 0, 0);
        kept.map(move |(span, length)| {
            let more = &levels[std::mem::replace(&mut summed, length)..length];
            sum += more.iter().map(|&level| u64::from(level)).sum::<u64>();
            squares += more.iter().map(|&level| u64::from(level).pow(2)).sum::<u64>();
            let norm =
                length as u128 * (length as u128 * u128::from(squares) - u128::from(sum).pow(2));
            Self { span, length: length as u32, sum, norm: norm as f64 }
        })
    }

    /// The mean level, for a cut that isn't empty.
    pub fn mean(&self) -> f64 {
        self.sum as f64 / f64::from(self.length)
    }

    /// `round(2^32 (level - mean))`, for a cut that isn't empty.
    #[inline]
    pub fn deviation(&self, level: Level) -> i64 {
        let length = u64::from(self.length);
        let (whole, rest) = (self.sum / length, self.sum % length);
        // Never a tie: that would need 2^33 to divide the length.
        let fraction = ((rest << Self::DEVIATION_BITS) + length / 2) / length;
        ((i64::from(level) - whole as i64) << Self::DEVIATION_BITS) - fraction as i64
    }

    /// The deviation of a level, where `origin` is the deviation of level 0.
    #[inline(always)]
    pub fn raise(origin: i64, level: Level) -> i64 {
        origin + (i64::from(level) << Self::DEVIATION_BITS)
    }
}

/// Works out how much of a history each setting keeps. One pruner serves all users of a dataset.
#[derive(Debug, Clone, Copy)]
pub struct Pruner {
    /// The fewest ratings that a cut leaves of a history (`--keep-at-least`).
    pub floor: u32,
    /// The time from which ages count: usually the time of the dataset's newest rating.
    pub newest: Timestamp,
}

impl Pruner {
    /// How many of a user's ratings the settings keep: each distinct number, smallest
    /// first, with its settings. The spans cover the grid, from its end back.
    ///
    /// A setting goes back from the newest rating, and stops at the first that needs a larger value.
    pub fn kept(self, activity: Activity, grid: &Grid) -> impl Iterator<Item = (Span, usize)> {
        let (times, needed) = (activity.ratings, self.needed(grid.kind, activity));
        let (mut open, mut end, mut from) = (grid.values(), grid.size(), self.floor as usize);
        let is_by_interval = matches!(grid.kind, Kind::Rai | Kind::Control);
        std::iter::from_fn(move || {
            if end == 0 {
                return None;
            }
            let stop = |&harshest: &u64| {
                (from..times.len()).step_by(STRIDE).find_map(|start| {
                    // Ratings that are all close together have no long pause between them.
                    let end = times.len().min(start + STRIDE);
                    let is_close = || times[start - 1].gap(times[end - 1]).0 <= harshest;
                    if is_by_interval && start > self.floor as usize && is_close() {
                        return None;
                    }
                    (start..end).find(|&at| needed(at) > harshest)
                })
            };
            let (length, start) = match open.last().and_then(stop) {
                Some(at) => {
                    let least = needed(at);
                    open = &open[..open.partition_point(|&value| value >= least)];
                    (at, open.len() as u16 + 1)
                }
                None => (times.len(), 0),
            };
            from = length + 1;
            Some((Span { start, end: std::mem::replace(&mut end, start) }, length))
        })
    }

    /// How many of a user's ratings the grid's harshest setting keeps.
    pub fn shortest(self, activity: Activity, grid: &Grid) -> usize {
        self.kept(activity, grid).next().map_or(activity.ratings.len(), |(_, length)| length)
    }

    /// Returns a function from a place in a history to the least value of `kind` that keeps the
    /// rating there, given that all newer ratings stay.
    fn needed(self, kind: Kind, activity: Activity) -> impl Fn(usize) -> u64 {
        let times = activity.ratings;
        let is_by_pause = matches!(kind, Kind::Rai | Kind::Control | Kind::Factor);
        let longest_gaps =
            (is_by_pause && !activity.repeats.is_empty()).then(|| activity.longest_gaps());
        let gap = move |at: usize| match &longest_gaps {
            Some(gaps) => gaps[at].0,
            None => times[at].gap(times[at.saturating_sub(1)]).0,
        };
        let twice_median =
            (kind == Kind::Factor).then(|| twice_median_gap(&activity.rows())).flatten();
        // A pause among the ratings that the floor keeps has already ended the cut.
        let floor = self.floor as usize;
        let pause =
            move |at| if at == floor { (0..=at).map(&gap).fold(0, u64::max) } else { gap(at) };
        #[inline(always)]
        move |at| match kind {
            Kind::Rai | Kind::Control => pause(at),
            Kind::Last => at as u64 + 1,
            Kind::Share => at as u64 * MILLION / times.len() as u64 + 1,
            Kind::Window => times[at].gap(times[0]).0,
            Kind::Age => times[at].min(self.newest).gap(self.newest).0,
            Kind::Factor => twice_median.map_or(0, |twice| {
                (u128::from(pause(at)) * u128::from(2 * MILLION)).div_ceil(twice) as u64
            }),
        }
    }
}

/// Twice the median of the gaps of a day or more, in milliseconds. Doubling keeps it an integer.
fn twice_median_gap(times: &[Timestamp]) -> Option<u128> {
    let gaps = times.windows(2).map(|pair| pair[0].gap(pair[1]));
    let mut gaps: Vec<_> = gaps.filter(|&gap| gap >= Interval::DAY).collect();
    gaps.sort_unstable();
    let last = gaps.len().checked_sub(1)?;
    Some(u128::from(gaps[last / 2].0) + u128::from(gaps[last.div_ceil(2)].0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut_days(days: &[i64], grid: &str) -> Vec<(u16, u16, u32, u64)> {
        let times: Vec<_> = days.iter().map(|day| Timestamp(day * 86_400_000)).collect();
        let (grid, pruner) =
            (Grid::parse(Kind::Rai, grid).unwrap(), Pruner { floor: 0, newest: Timestamp(0) });
        let parts = |cut: Cut| (cut.span.start, cut.span.end, cut.length, cut.sum);
        Cut::all(pruner.kept(Activity::without_repeats(&times), &grid), &vec![2; days.len()])
            .map(parts)
            .collect()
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
        let cut = Cut { span: Span { start: 0, end: 1 }, length: 3, sum: 11, norm: 0.0 };
        assert_eq!(cut.deviation(5), 5_726_623_061);
        assert_eq!(cut.deviation(3), -2_863_311_531);
    }
}
