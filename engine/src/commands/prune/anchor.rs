//! The time from which `--max-age` counts. One stray time there would empty every history.

use raisweep_common::{Activity, Grid, Interval, Kind, Monitor, Result, Timestamp};
use raisweep_formats::{Input, Timelines, blame_row};

use super::Prune;

/// Among fewer rows, a single one within the age is no sign of a stray time.
const MANY_ROWS: u64 = 20;

pub fn is_needed(grid: &Grid) -> bool {
    grid.kind == Kind::Age
}

impl Prune {
    pub(super) fn anchor_of(
        &self,
        lines: &Timelines,
        input: &Input,
        monitor: &Monitor,
    ) -> Result<Timestamp> {
        self.anchor(
            lines.summary().newest,
            lines.users().map(|user| lines.activity(user)),
            input,
            monitor,
        )
    }

    /// `--as-of`, or else the newest of `all` times, unless that looks like a stray one.
    pub(super) fn anchor<'a>(
        &self,
        newest: Timestamp,
        all: impl IntoIterator<Item = Result<Activity<'a>>>,
        input: &Input,
        monitor: &Monitor,
    ) -> Result<Timestamp> {
        let (grid, _) = self.cut()?;
        let blame =
            |problem: String| blame_row(input, &self.data.options, monitor, newest, &problem);
        if let Some(given) = self.as_of {
            if given.is_in_future() {
                monitor
                    .warn(format!("--as-of {given} is in the future, and all ages count from it"));
            }
            return Ok(given);
        } else if !is_needed(grid) {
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

/// How `newest` lies too far out, if it does. The 99.9% point of the rows is the time of the
/// ceil(0.999 n)th oldest. Below 1,000 rows that is the newest itself, hence a second test: it
/// alone would be left, and the gap before it is over half the span of the others.
fn far_out<'a>(
    newest: Timestamp,
    age: Interval,
    all: impl IntoIterator<Item = Result<Activity<'a>>>,
) -> Result<Option<String>> {
    let (mut rows, mut beyond_half, mut beyond_age) = (0u64, 0, 0);
    let (mut nearest, mut furthest) = (u64::MAX, 0);
    for activity in all {
        let Activity { ratings, repeats } = activity?;
        for Interval(gap) in ratings.iter().chain(repeats).map(|time| time.gap(newest)) {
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
