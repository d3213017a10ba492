//! The time from which `--max-age` counts. One stray time there would empty every history.

use raisweep_common::{Activity, Grid, Interval, Kind, Monitor, Result, Timestamp};
use raisweep_formats::{Input, Timelines, blame_row};

use super::Prune;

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
        } else if is_far_out(newest, age, all)? {
            format!("is more than half of {age} later than 99.9% of the rows")
        } else {
            return Ok(newest);
        };
        Err(blame(format!(
            "the newest time, {newest}, {problem}, and all ages would count from it; say from when \
             they count with --as-of DATE or --as-of now"
        )))
    }
}

/// Whether `newest` lies more than half the age beyond the 99.9% point of the rows, which is the
/// time of the ceil(0.999 n)th oldest.
fn is_far_out<'a>(
    newest: Timestamp,
    age: Interval,
    all: impl IntoIterator<Item = Result<Activity<'a>>>,
) -> Result<bool> {
    let (mut rows, mut far) = (0u64, 0);
    for activity in all {
        let Activity { ratings, repeats } = activity?;
        rows += (ratings.len() + repeats.len()) as u64;
        far += ratings.iter().chain(repeats).filter(|time| time.gap(newest).0 > age.0 / 2).count()
            as u64;
    }
    Ok(far >= (999 * rows).div_ceil(1_000))
}
