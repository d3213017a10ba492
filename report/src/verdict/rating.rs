//! The rating test's verdict in sentences.

use raisweep_analysis::{Effect, ResultTable, Row};

use super::phrases::{change_in_words, controls, cut_in_words, harm, removed, validation_choice};
use crate::number::{counted, percent};

/// The verdict on a table, in sentences. The first sentence is the answer.
pub fn sentences(table: &ResultTable) -> Vec<String> {
    [on_cuts(table), on_drift(table).unwrap_or_default()].concat()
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
    sentences.extend(match metric.gain(change - untimed.delta()?) {
        _ if metric.gain(change) < 0.0 => None,
        owed @ 0.000_05.. if owed >= size => {
            Some("All of that is owed to time: without it, the same model gains nothing.".into())
        }
        owed @ 0.000_05.. => {
            Some(format!("Of that, {owed:.4} is owed to time, and the rest to the model."))
        }
        _ => Some("None of that is owed to time: without it, the same model does as well.".into()),
    });
    Some(sentences)
}

fn on_cuts(table: &ResultTable) -> Vec<String> {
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
    sentences.extend(controls(table, verdict.recommended));
    let harmless = |row: &Row| {
        format!(
            "{} is harmless, and removes {} of the training ratings.",
            row.setting,
            removed(table, row)
        )
    };
    sentences.extend(verdict.harmless.map(harmless));
    sentences
}

/// Counts the settings that are harmful only because they lose coverage. Their scores are no worse,
/// which would otherwise puzzle a reader of the table.
fn through_coverage(table: &ResultTable) -> String {
    let only_loses_coverage = |row: &&Row| {
        row.comparison.is_some_and(|c| {
            c.effect == Effect::Harmful
                && c.change.shown().is_none_or(|change| table.metric.gain(change) > 0.0)
        })
    };
    match table.cuts().filter(only_loses_coverage).count() as u64 {
        0 => String::new(),
        count => format!(" For {}, that is a loss of coverage alone.", counted(count, "setting")),
    }
}
