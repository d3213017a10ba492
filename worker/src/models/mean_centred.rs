//! Eq. 4, 6 and 8 along a grid: the user's mean, plus the weighted mean of other users' deviations.
//! A prediction is worked out only at the settings where something changes.

use raisweep_common::{Case, Cut, Outcome, Reason, Run, Span, Tally, Trial};

use super::predictor::Predictor;

/// The tally from each listed setting up to the next. The tally is empty before the first.
pub type Steps = Vec<(u16, Tally)>;

/// Turns a tally's changes, which are ordered by setting, into its running totals.
pub fn running_totals(changes: &[(u16, Tally)]) -> Steps {
    let mut total = Tally::default();
    let step = |&(setting, change)| {
        total += change;
        (setting, total)
    };
    changes.iter().map(step).collect()
}

/// A case's outcomes over its grid. Somebody has a rating of the item in the settings below
/// `item_depth`. In a social network, the user has an influencer in the settings below
/// `influencer_depth`.
pub fn runs(
    trial: &Trial,
    case: Case,
    steps: &Steps,
    item_depth: u16,
    influencer_depth: Option<u16>,
) -> Vec<Run> {
    let influencer_depth = influencer_depth.unwrap_or(u16::MAX);
    let outcome = |cut: &Cut, tally: &Tally, setting: u16| match Reason::first(
        cut.length > 0,
        setting < item_depth,
        setting < influencer_depth,
    ) {
        Reason::NoNeighbour if tally.neighbours > 0 => Outcome::Predicted {
            value: trial.rating(Predictor::Mean(cut.mean()).level(case.item, tally)),
            neighbours: tally.neighbours as u32,
        },
        reason => Outcome::Missing(reason),
    };
    let mut runs = Vec::with_capacity(case.cuts.len() + steps.len() + 1);
    let (mut steps, mut tally) = (steps.iter().peekable(), Tally::default());
    for cut in case.cuts.iter().rev() {
        let mut start = cut.span.start;
        while start < cut.span.end {
            while let Some(step) = steps.next_if(|step| step.0 <= start) {
                tally = step.1;
            }
            let ends = [item_depth, influencer_depth].into_iter();
            let ends = ends.chain(steps.peek().map(|step| step.0));
            let end = ends.filter(|&end| end > start).fold(cut.span.end, u16::min);
            runs.push(Run { span: Span { start, end }, outcome: outcome(cut, &tally, start) });
            start = end;
        }
    }
    runs
}
