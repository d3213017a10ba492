//! Scores users one by one. The scorer holds each setting's difference from the setting before, so
//! a run of settings costs the same whatever its length.

use std::ops::{AddAssign, SubAssign};

use crate::{
    CaseOutcomes, Kind, Moments, Outcome, Paired, ReasonCounts, Run, Scores, SettingScores, Span,
    Target, Trial,
};

/// Adds up the scores of a block's users.
pub struct Scorer {
    differences: Scores,
    /// With `--controls`, the place of the series that holds the first series' controls.
    controls: Option<usize>,
    /// For each series, the number of settings in its grid.
    grid_sizes: Vec<u16>,
}

impl Scorer {
    /// A scorer that has seen no user.
    pub fn new(trial: &Trial) -> Self {
        Self {
            differences: Scores::empty(trial),
            controls: trial.series.iter().position(|series| series.grid().kind == Kind::Control),
            grid_sizes: trial.series.iter().map(|series| series.grid().size()).collect(),
        }
    }

    /// Adds a user's scores. `cases` must hold the outcomes of all the user's cases.
    pub fn add(&mut self, target: &Target, cases: &[CaseOutcomes]) {
        let pauses = self.count(target);
        for (k, scores) in self.differences.by_k.iter_mut().enumerate() {
            let mut by_pause = scores.by_pause.map(|_| Moments::default());
            for (case, &bin) in cases.iter().zip(&pauses) {
                by_pause[bin] +=
                    error(case, &case.runs[k][0][0]).map(Moments::of).unwrap_or_default();
            }
            for (all, own) in scores.by_pause.iter_mut().zip(by_pause) {
                *all += own.averaged();
            }

            for (grid, (settings, cuts)) in
                scores.by_series.iter_mut().zip(&target.cuts).enumerate()
            {
                // A rival's variants follow its one setting, and keep the same ratings.
                let end = |end| if end == self.grid_sizes[grid] { u16::MAX } else { end };
                for cut in cuts {
                    let span = Span { end: end(cut.span.end), ..cut.span };
                    add_over(settings, span, |s| &mut s.ratings_kept, cut.length.into());
                }
                cases.iter().for_each(|case| add_outcomes(settings, case, &case.runs[k][grid]));
                let uncut = end(cuts[cuts.len() - 1].span.end);
                let changes = cases.iter().flat_map(|case| from_full(case, &case.runs[k][grid]));
                average(changes, cases.len(), |span, paired| match span.start < uncut {
                    true => add_over(settings, span, |s| &mut s.uncut, paired),
                    false => add_over(settings, span, |s| &mut s.cut, paired),
                });
            }
            if let Some(controls) = self.controls {
                let settings = &mut scores.by_series[0];
                let changes = cases
                    .iter()
                    .flat_map(|case| between(case, &case.runs[k][0], &case.runs[k][controls]));
                average(changes, cases.len(), |span, paired| {
                    add_over(settings, span, |s| &mut s.control, paired)
                });
            }
        }
    }

    /// Adds the user to the census, and returns the bin of each case's pause.
    fn count(&mut self, Target { split, .. }: &Target) -> Vec<usize> {
        let (census, times, hidden) =
            (&mut self.differences.census, split.training.times, split.hidden.times);
        if !hidden.is_empty() {
            census.users += 1;
            census.ratings += (times.len() + hidden.len()) as u64;
            census.tests += hidden.len() as u64;
        }
        split
            .activity()
            .rows()
            .windows(2)
            .for_each(|pair| census.gaps[pair[0].gap(pair[1]).bin()] += 1);
        let pauses = hidden.iter().filter_map(|time| Some(time.gap(*times.first()?).bin()));
        pauses.inspect(|&bin| census.pauses[bin] += 1).collect()
    }

    /// The scores of all the users who were added.
    pub fn finish(mut self) -> Scores {
        let series = self.differences.by_k.iter_mut().flat_map(|scores| &mut scores.by_series);
        series.for_each(|settings| accumulate(settings));
        self.differences
    }
}

/// The absolute error of a run's prediction. `None` without a prediction.
fn error(case: &CaseOutcomes, run: &Run) -> Option<f64> {
    match run.outcome {
        Outcome::Predicted { value, .. } => Some((value - case.rating.value()).abs()),
        Outcome::Missing(_) => None,
    }
}

fn add_outcomes(settings: &mut [SettingScores], case: &CaseOutcomes, runs: &[Run]) {
    for run in runs {
        match (error(case, run), run.outcome) {
            (Some(error), _) => add_over(settings, run.span, |s| &mut s.errors, Moments::of(error)),
            (_, Outcome::Missing(reason)) => {
                add_over(settings, run.span, |s| &mut s.missing, ReasonCounts::of(reason))
            }
            _ => {}
        }
    }
}

/// For each run, the case's absolute error minus its absolute error with the full history. Only
/// spans in which both are predicted are listed.
fn from_full(case: &CaseOutcomes, runs: &[Run]) -> impl Iterator<Item = (Span, i64)> {
    let full = error(case, &runs[0]);
    runs.iter().filter_map(move |run| Some((run.span, Moments::units(error(case, run)? - full?))))
}

/// The case's absolute error in `ours` minus that in `theirs`, which are runs over grids of one
/// size. Only spans in which both are predicted are listed.
fn between<'a>(
    case: &'a CaseOutcomes,
    ours: &'a [Run],
    theirs: &'a [Run],
) -> impl Iterator<Item = (Span, i64)> {
    side_by_side(ours, theirs, |run| run.span).filter_map(move |(span, one, other)| {
        Some((span, Moments::units(error(case, one)? - error(case, other)?)))
    })
}

/// Pairs the runs of two grids of one size, and gives each pair with the settings that it shares.
pub(super) fn side_by_side<'a, T>(
    mut ours: &'a [T],
    mut theirs: &'a [T],
    span: impl Fn(&T) -> Span,
) -> impl Iterator<Item = (Span, &'a T, &'a T)> {
    std::iter::from_fn(move || {
        let (one, other) = (ours.first()?, theirs.first()?);
        ours = &ours[usize::from(span(one).end <= span(other).end)..];
        theirs = &theirs[usize::from(span(other).end <= span(one).end)..];
        Some((span(one).overlap(span(other))?, one, other))
    })
}

/// Averages the `changes` of one user's cases. Calls `take` with the mean for each span in which
/// the set of changes is constant and not empty.
fn average(
    changes: impl Iterator<Item = (Span, i64)>,
    cases: usize,
    mut take: impl FnMut(Span, Paired),
) {
    if cases == 1 {
        return changes.for_each(|(span, change)| {
            take(span, Paired { cases: 1, users: Moments::of_units(change) })
        });
    }
    let ends = |(span, change): (Span, i64)| [(span.start, 1, change), (span.end, -1, -change)];
    let mut events: Vec<_> = changes.flat_map(ends).collect();
    events.sort_unstable_by_key(|&(setting, ..)| setting);
    let (mut start, mut open) = (0, Moments::default());
    for (end, count, change) in events {
        if start < end && open.count > 0 {
            take(Span { start, end }, Paired { cases: open.count, users: open.averaged() });
        }
        open += Moments { count, sum: change.into(), squares: 0 };
        start = end;
    }
}

/// Turns each setting's difference from the setting before into the setting's own value.
pub(super) fn accumulate<S: Copy + AddAssign>(differences: &mut [S]) {
    for at in 1..differences.len() {
        let before = differences[at - 1];
        differences[at] += before;
    }
}

/// Adds `value` to a field of every setting in `span`, where each setting is held as its difference
/// from the setting before.
#[inline]
pub(super) fn add_over<S, T: Copy + AddAssign + SubAssign>(
    differences: &mut [S],
    span: Span,
    field: impl Fn(&mut S) -> &mut T,
    value: T,
) {
    *field(&mut differences[usize::from(span.start)]) += value;
    if let Some(after) = differences.get_mut(usize::from(span.end)) {
        *field(after) -= value;
    }
}
