//! How a cut affects the users who lose rows. The other users can dilute their loss.

use raisweep_analysis::{Effect, Row};

use crate::change_format::ChangeFormat;
use crate::content::View;
use crate::number::{counted, grouped};

/// Says how many of the tested users a cut touches, and what happens to them.
pub fn cut_users(view: View, row: &Row) -> String {
    let (table, Some(comparison)) = (view.table, row.comparison) else { return String::new() };
    let (touched, all) = (comparison.on_cut_users, comparison.change.users);
    let (whom, format) = match table.is_ranking() {
        true => (
            counted(all, "tested case"),
            ChangeFormat { whole: touched.baseline.filter(|&score| score > 0.0) },
        ),
        false => (
            format!("{} who get a prediction either way", counted(all, "tested user")),
            ChangeFormat::of(table),
        ),
    };
    let lost = match table.full().predicted.saturating_sub(row.predicted) {
        0 => String::new(),
        cases => format!(" The cases with a prediction fall by {}.", grouped(cases)),
    };
    let Some(change) = touched.delta else {
        return format!(
            "It touches none of the {whom}, so its effect on those who lose rows is unknown.{lost}"
        );
    };
    let interval = touched.test.map(|test| format!(" (95% interval {})", format.interval(test)));
    let meaning = match table.effect_on_cut_users(row, view.plan().tolerance) {
        Effect::Harmful => ", so it harms them",
        Effect::Undecided if interval.is_none() => ", but too few of them change for a test",
        Effect::Undecided => ", so a loss for them is not ruled out",
        Effect::Better | Effect::Harmless => "",
    };
    format!(
        "It touches {} of the {whom}, and changes their {} by {}{}{meaning}.{lost}",
        grouped(touched.users),
        table.metric.label,
        format.signed(change),
        interval.unwrap_or_default(),
    )
}
