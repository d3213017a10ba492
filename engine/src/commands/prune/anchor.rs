//! The time from which `--max-age` counts. One stray time would empty every history.

use raisweep_common::{Grid, Interval, Kind, Monitor, Result, Timestamp};
use raisweep_formats::{Input, Options, blame_row};

/// Among fewer rows, a single one within the age is no sign of a stray time.
const MANY_ROWS: u64 = 20;

/// What decides the time from which ages count.
pub struct Anchor<'a> {
    pub grid: &'a Grid,
    pub as_of: Option<Timestamp>,
    /// The rows and how they are read, so that a message can name a row.
    pub input: &'a Input,
    pub options: &'a Options,
}

impl Anchor<'_> {
    /// Returns `--as-of`, or else the `newest` of `all` times, unless that looks like a stray one.
    pub fn find<'t>(
        self,
        newest: Timestamp,
        all: impl IntoIterator<Item = Result<&'t [Timestamp]>>,
        monitor: &Monitor,
    ) -> Result<Timestamp> {
        let Self { grid, as_of, input, options } = self;
        let blame = |problem: String| blame_row(input, options, monitor, newest, &problem);
        if let Some(given) = as_of {
            if given.is_in_future() {
                monitor
                    .warn(format!("--as-of {given} is in the future, and all ages count from it"));
            }
            return Ok(given);
        } else if grid.kind != Kind::Age {
            if newest.is_in_future() {
                let problem = format!(
                    "the time {newest} is in the future, and its user's cut counts back from it"
                );
                monitor.warn(blame(problem).to_string());
            }
            return Ok(newest);
        }
        let age = Interval(grid.values()[0]);
        let problem = if newest.is_in_future() {
            "is in the future".into()
        } else if let Some(problem) = far_out(newest, age, all)? {
            problem
        } else {
            return Ok(newest);
        };
        Err(blame(format!(
            "the newest time, {newest}, {problem}, and all ages would count from it; say from when \
             they count with --as-of DATE or --as-of now"
        )))
    }
}

/// Says how `newest` lies too far out, if it does.
///
/// The 99.9% point of the rows is the time of the
/// ceil(0.999 n)th oldest. Below 1,000 rows that is the newest itself, hence a second test:
/// `newest` alone would be left, and the gap before it is over half the span of the others.
fn far_out<'a>(
    newest: Timestamp,
    age: Interval,
    all: impl IntoIterator<Item = Result<&'a [Timestamp]>>,
) -> Result<Option<String>> {
    let (mut rows, mut beyond_half, mut beyond_age) = (0u64, 0, 0);
    let (mut nearest, mut furthest) = (u64::MAX, 0);
    for times in all {
        for Interval(gap) in times?.iter().map(|time| time.gap(newest)) {
            rows += 1;
            beyond_half += u64::from(gap > age.0 / 2);
            if gap > age.0 {
                beyond_age += 1;
                (nearest, furthest) = (nearest.min(gap), furthest.max(gap));
            }
        }
    }
    Ok(if beyond_half >= (999 * rows).div_ceil(1_000) {
        Some(format!("is more than half of {age} later than 99.9% of the rows"))
    } else {
        let is_alone =
            rows >= MANY_ROWS && beyond_age == rows - 1 && nearest > (furthest - nearest) / 2;
        is_alone.then(|| format!("is more than {age} later than every other row"))
    })
}
