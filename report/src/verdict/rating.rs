//! The rating test's verdict in sentences.

use raisweep_analysis::{Effect, ResultTable, Row};

use super::cut_users::cut_users;
use super::phrases::{
    change_in_words, controls, cut_in_words, harm, left_open, removed, validation_choice,
};
use crate::content::View;
use crate::number::{counted, grouped, percent};

/// The verdict on a table, in sentences. The first sentence is the answer.
pub fn sentences(view: View) -> Vec<String> {
    [on_cuts(view), on_drift(view.table).unwrap_or_default()].concat()
}

/// The sentences on the drift predictor, which is another model and so stands apart from the cuts.
fn on_drift(table: &ResultTable) -> Option<Vec<String>> {
    let [drift, untimed] = table.drift()?;
    let lead = "Apart from pruning, the drift predictor, which fades old ratings,";
    let metric = table.metric;
    let (Some(change), Some(baseline)) = (drift.comparison?.change.shown(), table.baseline())
    else {
        let label = metric.label;
        return Some(vec![format!(
            "{lead} predicts every case, but was not shown to change {label}."
        )]);
    };
    let size = change.abs();
    let mut sentences = vec![format!(
        "{lead} {} ({}), and predicts every case.",
        change_in_words(table, change),
        percent(size / baseline)
    )];
    let untimed = untimed.delta().filter(|_| metric.gain(change) > 0.0);
    sentences.extend(untimed.map(|change| {
        format!(
            "Without time, the same model {}; the two were not tested against each other.",
            change_in_words(table, change)
        )
    }));
    Some(sentences)
}

fn on_cuts(view: View) -> Vec<String> {
    let table = view.table;
    let (full, verdict) = (table.full(), table.verdict());
    let cuts = Vec::from_iter(table.cuts());
    let coverage = |row: &Row| {
        let (before, after) = (percent(full.coverage()?), percent(row.coverage()?));
        table.metric.has_coverage().then(|| format!("; coverage goes from {before} to {after}"))
    };
    let mut sentences = match verdict.recommended {
        Some(row) => vec![
            format!("Pruning helps: use {}.", row.setting),
            format!(
                "{} {} and removes {} of the training ratings{}.",
                cut_in_words(row.setting.pruning(), "rating", "ratings"),
                change_in_words(table, row.delta().unwrap_or_default()),
                removed(table, row),
                coverage(row).unwrap_or_default(),
            ),
        ],
        None if full.predicted == 0 => {
            return vec![
                "The full history predicts none of the cases, so there is nothing to compare."
                    .into(),
            ];
        }
        None if table.cuts().all(|row| row.ratings_kept == full.ratings_kept) => {
            return vec!["No setting removes any rating, so there is nothing to compare.".into()];
        }
        None => vec!["No setting was shown to beat the full history.".into()],
    };
    sentences.extend(match verdict.recommended {
        _ if table.is_validated => Some(match table.chosen_row() {
            Some(row) => validation_choice(table, row, cuts.len()),
            None => "On the validation cases, no setting kept coverage.".into(),
        }),
        None => harm(&cuts, [""; 2]).map(|words| words + &through_coverage(table)),
        Some(_) => None,
    });
    if verdict.recommended.is_none() && !table.is_validated {
        sentences.extend(left_open(&cuts, ["cut", "cuts"]));
    }
    sentences.extend(controls(table, verdict.recommended));
    let harmless = |row: &Row| {
        format!(
            "{} is harmless, and removes {} of the training ratings.",
            row.setting,
            removed(table, row)
        )
    };
    sentences.extend(verdict.harmless.map(harmless));
    sentences.extend(verdict.harmless.map(|row| cut_users(view, row)));
    sentences
}

/// Counts the settings that are harmful because they lose coverage, though no rise in their error
/// was shown, which would otherwise puzzle a reader of the table. Their error may well be higher.
fn through_coverage(table: &ResultTable) -> String {
    let gain = |row: &Row| row.change()?.shown().map(|change| table.metric.gain(change));
    let harmful = table.cuts().filter(|row| row.effect() == Some(Effect::Harmful));
    let gains = Vec::from_iter(harmful.map(gain).filter(|gain| gain.is_none_or(|gain| gain > 0.0)));
    let label = table.metric.label;
    let caveat = match gains.iter().filter(|gain| gain.is_none()).count() {
        _ if gains.is_empty() => return String::new(),
        0 => String::new(),
        open if open == gains.len() => format!("; {label} may be higher too"),
        open => format!("; for {} of those, {label} may be higher too", grouped(open as u64)),
    };
    let settings = counted(gains.len() as u64, "setting");
    format!(" For {settings}, the harm shown is a loss of coverage{caveat}.")
}
