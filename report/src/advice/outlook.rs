//! Why a model's results support no cut, and whether more data could change that.

use raisweep_analysis::{Effect, Row};
use raisweep_common::AppliesTo;

use super::decision::{Finding, cut_to_advise};
use crate::content::View;
use crate::verdict::cut_users;

/// Nobody waits for more than this many times their data.
const MOST_GROWTH: f64 = 100.0;

pub fn why_no_cut(view: View) -> String {
    let (table, verdict) = (view.table, view.table.verdict());
    let removing = Vec::from_iter(table.cuts().filter(|row| table.removes_some(row)));
    let one_side = match view.plan().applies_to {
        AppliesTo::Both => None,
        AppliesTo::Training => Some("what the model is trained on"),
        AppliesTo::Query => Some("the history from which a user's list is made"),
    };
    if table.cuts().next().is_none() {
        "No cut was tested.".into()
    } else if removing.is_empty() {
        "None of the cuts removes anything that was tested, so try harsher ones.".into()
    } else if table.full().predicted == 0 || (table.is_ranking() && table.baseline() == Some(0.0)) {
        "Even the full history gets no case right, so only more data could settle whether a cut is \
         safe."
            .into()
    } else if let Some(side) = one_side {
        let gain = verdict.recommended.map(|row| format!(", where {} helps", row.setting));
        format!(
            "The cuts applied only to {side}{}. That is no test of deleting rows; for one, sweep \
             again without --applies-to.",
            gain.unwrap_or_default()
        )
    } else if let Some(row) = cut_to_advise(view) {
        format!("The test allows {}, but on all the data that removes nothing.", row.setting)
    } else if let Some(row) = verdict.harmless
        && Finding::of_row(view, row) == Finding::Diluted
    {
        format!("{} is harmless only on average. {}", row.setting, cut_users(view, row))
    } else if let Some(row) = verdict.harmless {
        format!(
            "{} counts as harmless, but too few tested users lose rows to rule out a loss. More data \
             could settle it.",
            row.setting
        )
    } else if !table.is_validated {
        let outlook = more_data(view, &removing);
        format!("No cut that removes anything was shown to be better or harmless. {outlook}")
    } else if let Some(row) = table.chosen_row().filter(|row| table.removes_some(row)) {
        let outlook = more_data(view, &[row]);
        format!("Validation chose {}, which was not shown to be safe. {outlook}", row.setting)
    } else {
        let is_harmful = |row: &&Row| row.effect() == Some(Effect::Harmful);
        let outlook = match removing.iter().all(is_harmful) {
            true => more_data(view, &removing),
            false => "It might with more data.".into(),
        };
        format!("Validation chose no cut that removes anything. {outlook}")
    }
}

/// Says whether more data could clear any of `cuts`, none of which is better or harmless.
fn more_data(view: View, cuts: &[&Row]) -> String {
    let growth = |row| view.table.growth_to_clear(row, view.plan().tolerance);
    let nearest = cuts.iter().filter_map(|&row| Some((growth(row)?, row.setting)));
    let open = Vec::from_iter(cuts.iter().filter(|row| row.effect() == Some(Effect::Undecided)));
    let is_shown_worse = |row: &&Row| {
        let shown = row.change().and_then(|change| change.shown());
        shown.is_some_and(|delta| view.table.metric.gain(delta) < 0.0)
    };
    match nearest.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((growth @ ..=MOST_GROWTH, setting)) => format!(
            "More data could settle it: if the estimate for {setting} holds, about {} as many \
             cases would clear that cut.",
            if growth <= 2.0 { "twice".into() } else { format!("{} times", growth.ceil()) }
        ),
        _ if open.iter().any(|row| row.change().is_none_or(|change| change.test.is_none())) => {
            "Too few cases change for a test, so more data could settle it.".into()
        }
        Some((_, setting)) => format!(
            "More data is unlikely to clear a cut: even {setting} would need over {MOST_GROWTH} \
             times as many cases."
        ),
        None if !open.is_empty() => format!(
            "More data could settle {}, but the estimates point to a loss, not to a safe cut.",
            if let [only] = open[..] {
                only.setting.to_string()
            } else {
                format!("{} of the cuts", open.len())
            }
        ),
        None if cuts.iter().all(is_shown_worse) => {
            "The harm is clear, so more data is unlikely to change that.".into()
        }
        None => "The cuts add error, or leave too many ratings without a prediction. Denser data \
                 might lose fewer."
            .into(),
    }
}
