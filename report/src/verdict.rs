//! The verdict in plain words.

use raisweep_analysis::{Effect, ResultTable, Row};
use raisweep_common::{Kind, Metric, Setting};

use crate::comparability::Comparability;
use crate::number::{counted, grouped, p_value, percent};
use crate::{DatasetReport, Report};

/// The whole report in one sentence.
pub fn headline(report: &Report) -> String {
    let helps = |table: &&ResultTable| table.verdict().recommended.is_some();
    let (helped, all, (preposition, nouns)) = match &report.datasets[..] {
        [DatasetReport { tables, .. }] => match &tables[..] {
            [table] => return sentences(table).swap_remove(0),
            _ => (tables.iter().filter(helps).count(), tables.len(), ("at", "values of k".into())),
        },
        runs => {
            let helped = runs.iter().filter(|of| of.tables.iter().any(|table| helps(&table)));
            (helped.count(), runs.len(), what_is_counted(report))
        }
    };
    match (helped, all) {
        (0, 2) => format!(
            "No setting was shown to beat the full history {preposition} either of the two {nouns}."
        ),
        (0, _) => format!(
            "No setting was shown to beat the full history {preposition} any of the {all} {nouns}."
        ),
        (2, 2) => format!("Pruning helps {preposition} both {nouns}."),
        _ if helped == all => format!("Pruning helps {preposition} all {all} {nouns}."),
        _ => format!("Pruning helps {preposition} {helped} of the {all} {nouns}."),
    }
}

/// The preposition and the nouns for a count of runs. Only comparable runs are called datasets.
fn what_is_counted(report: &Report) -> (&'static str, String) {
    let runs = Comparability::of(report);
    if runs.is_comparable() {
        return ("on", "datasets".into());
    }
    let data = match runs.datasets() {
        1 => " on one dataset".into(),
        count if count < report.datasets.len() => format!(" on {count} datasets"),
        _ => String::new(),
    };
    let methods = if runs.has_one_method() { "" } else { ", with different methods" };
    ("in", format!("runs{data}{methods}"))
}

/// The verdict on a table, in sentences. The first sentence is the answer.
pub fn sentences(table: &ResultTable) -> Vec<String> {
    [on_cuts(table), on_drift(table).unwrap_or_default()].concat()
}

/// The [`sentences`] as a paragraph.
pub fn in_words(table: &ResultTable) -> String {
    sentences(table).join(" ")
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
        change_in_words(metric, change),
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
    let removed = |row: &Row| percent(1.0 - row.ratings_kept as f64 / full.ratings_kept as f64);
    let coverage = |row: &Row| {
        let (before, after) = (percent(full.coverage()?), percent(row.coverage()?));
        table.metric.has_coverage().then(|| format!("; coverage goes from {before} to {after}"))
    };
    let mut sentences = match verdict.recommended {
        Some(row) => vec![
            format!("Pruning helps: use {}.", row.setting),
            format!(
                "{} {} and removes {} of the training ratings{}.",
                cut_in_words(row.setting.pruning()),
                change_in_words(table.metric, row.delta().unwrap_or_default()),
                removed(row),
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
        _ if table.is_validated => Some(validation(table)),
        None => harm(table).map(|words| words + &through_coverage(table)),
        Some(_) => None,
    });
    sentences.extend(controls(table, verdict.recommended));
    let harmless = |row: &Row| {
        format!(
            "{} is harmless, and removes {} of the training ratings.",
            row.setting,
            removed(row)
        )
    };
    sentences.extend(verdict.harmless.map(harmless));
    sentences
}

/// `lowers MAE by 0.0527`
fn change_in_words(metric: Metric, change: f64) -> String {
    let verb = if change < 0.0 { "lowers" } else { "raises" };
    format!("{verb} {} by {:.4}", metric.label, change.abs())
}

/// What a setting does, as the subject of a sentence.
fn cut_in_words(setting: Setting) -> String {
    let Setting::Cut(kind, value) = setting else { return "Keeping everything".into() };
    let (text, keeping) = (kind.spell(value), "Keeping only each user's");
    match kind {
        Kind::Rai | Kind::Control => {
            format!("Dropping what came before a pause longer than {text}")
        }
        Kind::Last => format!("{keeping} last {}", counted(value, "rating")),
        Kind::Share => format!("{keeping} newest {} of ratings", percent(kind.number(value))),
        Kind::Window => format!("{keeping} last {text} of ratings"),
        Kind::Age => format!("Dropping ratings older than {text}"),
        Kind::Factor => {
            format!("Dropping what came before a pause over {text} times the user's usual one")
        }
    }
}

fn harm(table: &ResultTable) -> Option<String> {
    let is_harmful = |row: &&Row| row.effect() == Some(Effect::Harmful);
    let [harmful, all] =
        [table.cuts().filter(is_harmful).count(), table.cuts().count()].map(|n| n as u64);
    Some(match (harmful, all) {
        (0, _) => return None,
        (1, 1) => "The one tried does harm.".into(),
        (1, _) => format!("One of the {} tried does harm.", grouped(all)),
        (2, 2) => "Both do harm.".into(),
        _ if harmful == all => format!("All {} tried do harm.", grouped(all)),
        _ => format!("Of the {} tried, {} do harm.", grouped(all), grouped(harmful)),
    })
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

fn validation(table: &ResultTable) -> String {
    let Some(row) = table.chosen_row() else {
        return "On the validation cases, no setting kept coverage.".into();
    };
    if row.ratings_kept == table.full().ratings_kept {
        return format!(
            "Validation preferred the full history: it chose {}, which removes nothing.",
            row.setting
        );
    }
    let test = row.comparison.and_then(|c| c.change.test);
    let outcome = match row.delta().zip(test) {
        _ if !row.keeps_coverage(table.full()) => "it loses too much coverage".into(),
        Some((change, test)) => {
            format!(
                "it changes {} by {change:+.4} (p {}, uncorrected)",
                table.metric.label,
                p_value(test.p)
            )
        }
        None => "it changes too few predictions for a test".into(),
    };
    format!(
        "Validation chose {} out of {}; on the untouched cases {outcome}.",
        row.setting,
        grouped(table.cuts().count() as u64)
    )
}

/// Says whether cutting at pauses did better than the controls, which cut as much elsewhere.
fn controls(table: &ResultTable, recommended: Option<&Row>) -> Option<String> {
    if let Some(change) = recommended.and_then(|row| row.against_control) {
        return Some(match change.shown() {
            Some(change) if table.metric.gain(change) > 0.0 => format!(
                "It also beats its control by {:.4}, so the pause matters, not just having less \
                 history.",
                change.abs()
            ),
            _ => {
                "It was not shown to beat its control, so the gain may come from just having less \
                 history."
                    .into()
            }
        });
    }
    let changes: Vec<_> =
        table.rows.iter().filter_map(|row| Some(row.against_control?.shown())).collect();
    let wins = changes.iter().flatten().filter(|&&change| table.metric.gain(change) > 0.0).count();
    Some(match (wins, changes.iter().flatten().count() - wins) {
        _ if changes.is_empty() => return None,
        (0, 0) => "No interval was shown to differ from its control, which cuts as much, but not \
                   at pauses."
            .into(),
        (wins, losses) => format!(
            "Against controls that cut as much, but not at pauses, {wins} of {} did better and \
             {losses} worse.",
            counted(changes.len() as u64, "interval")
        ),
    })
}
