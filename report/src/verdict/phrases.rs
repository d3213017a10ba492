//! The phrases and sentences that the verdicts of both tests use.

use raisweep_analysis::{Effect, ResultTable, Row};
use raisweep_common::{Kind, Setting};

use crate::change_format::ChangeFormat;
use crate::number::{counted, grouped, p_value, percent};

/// `a`, `a and b`, `a, b and c`
pub fn listed(parts: &[String]) -> String {
    match parts {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => parts.concat(),
    }
}

/// The share of the training set that a row's setting removes.
pub fn removed(table: &ResultTable, row: &Row) -> String {
    percent(1.0 - row.ratings_kept as f64 / table.full().ratings_kept as f64)
}

/// `lowers MAE by 0.0527`, `raises NDCG by 23.9%`
pub fn change_in_words(table: &ResultTable, change: f64) -> String {
    let verb = if change < 0.0 { "lowers" } else { "raises" };
    format!("{verb} {} by {}", table.metric.label, ChangeFormat::of(table).size(change))
}

/// What a setting does, as the subject of a sentence. `unit` is the noun for what a history's
/// length counts, and `rows` is the plural for what has a time.
pub fn cut_in_words(setting: Setting, unit: &str, rows: &str) -> String {
    let Setting::Cut(kind, value) = setting else { return "Keeping everything".into() };
    let (text, keeping) = (kind.spell(value), "Keeping only each user's");
    match kind {
        Kind::Rai | Kind::Control => {
            format!("Dropping what came before a pause longer than {text}")
        }
        Kind::Last => format!("{keeping} last {}", counted(value, unit)),
        Kind::Share => format!("{keeping} newest {} of {unit}s", percent(kind.number(value))),
        Kind::Window => format!("{keeping} last {text} of {rows}"),
        Kind::Age => format!("Dropping {rows} older than {text}"),
        Kind::Factor => {
            format!("Dropping what came before a pause over {text} times the user's usual one")
        }
    }
}

/// Counts the harmful among `rows`. The nouns, singular and plural, are empty or end in a space.
pub fn harm(rows: &[&Row], [noun, nouns]: [&str; 2]) -> Option<String> {
    let harmful = rows.iter().filter(|row| row.effect() == Some(Effect::Harmful)).count();
    let tried = format!("{} {nouns}tried", grouped(rows.len() as u64));
    Some(match (harmful, rows.len()) {
        (0, _) => return None,
        (1, 1) => format!("The one {noun}tried does harm."),
        (1, _) => format!("One of the {tried} does harm."),
        (2, 2) => format!("Both {nouns}do harm."),
        (_, all) if harmful == all => format!("All {tried} do harm."),
        _ => format!("Of the {tried}, {} do harm.", grouped(harmful as u64)),
    })
}

/// Names the undecided among `rows`: `every cut tried`, `2 of the cuts`
pub(super) fn undecided(rows: &[&Row], [noun, nouns]: [&str; 2]) -> Option<String> {
    match rows.iter().filter(|row| row.effect() == Some(Effect::Undecided)).count() {
        0 => None,
        1 if rows.len() == 1 => Some(format!("the one {noun} tried")),
        all if all == rows.len() => Some(format!("every {noun} tried")),
        some => Some(format!("{} of the {nouns}", grouped(some as u64))),
    }
}

/// Counts the undecided among `rows`, which a reader might otherwise take to be harmless.
pub fn left_open(rows: &[&Row], nouns: [&str; 2]) -> Option<String> {
    let which = undecided(rows, nouns)?;
    Some(format!("For {which}, neither a gain nor a loss is ruled out."))
}

/// Says how `row` did, which validation chose out of so many `candidates`.
pub fn validation_choice(table: &ResultTable, row: &Row, candidates: usize) -> String {
    if row.setting.kind().is_some() && !table.removes_some(row) {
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
                "it changes {} by {} (p {}, uncorrected)",
                table.metric.label,
                ChangeFormat::of(table).signed(change),
                p_value(test.p)
            )
        }
        None if table.is_ranking() => "it changes too few lists for a test".into(),
        None => "it changes too few predictions for a test".into(),
    };
    format!(
        "Validation chose {} out of {}; on the untouched cases {outcome}.",
        row.setting,
        grouped(candidates as u64)
    )
}

/// Says whether cutting at pauses did better than the controls, which cut as much elsewhere.
pub fn controls(table: &ResultTable, recommended: Option<&Row>) -> Option<String> {
    if let Some(change) = recommended.and_then(|row| row.against_control) {
        return Some(match change.shown() {
            Some(change) if table.metric.gain(change) > 0.0 => format!(
                "It also beats its control by {}, so the pause matters, not just having less \
                 history.",
                ChangeFormat::of(table).size(change)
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
            "Against controls that cut as much, but not at pauses, {wins} of {} were shown to do \
             better and {losses} worse.",
            counted(changes.len() as u64, "interval")
        ),
    })
}
