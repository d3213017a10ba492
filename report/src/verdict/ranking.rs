//! The ranking test's verdict in sentences.

use raisweep_analysis::{Effect, ResultTable, Row, Verdict};
use raisweep_common::{AppliesTo, HalfLife, Interval, Metric, Ranker, Treatment};

use super::cut_users::cut_users;
use super::phrases::{
    change_in_words, controls, cut_in_words, harm, left_open, listed, removed, validation_choice,
};
use crate::content::View;
use crate::number::{counted, percent};

/// The verdict on a ranked model. The first sentence is the answer.
pub fn sentences(view: View) -> Vec<String> {
    let (table, plan) = (view.table, view.plan());
    let Verdict { recommended, harmless, half_life } = table.verdict();
    let changes_nothing = |row: &Row| row.setting.kind().is_some() && !table.removes_some(row);
    let answer = match (recommended, half_life) {
        (Some(cut), Some(fade)) => format!(
            "Pruning helps ({}), and so does fading old events ({}).",
            cut.setting, fade.setting
        ),
        (Some(cut), None) => format!("Pruning helps: use {}.", cut.setting),
        (None, Some(fade)) => format!("Fading old events helps: use {}.", fade.setting),
        (None, None) if table.rows[1..].iter().all(changes_nothing) => {
            return vec!["No setting removes any row, so there is nothing to compare.".into()];
        }
        (None, None) => "No setting was shown to beat the full history.".into(),
    };
    let mut sentences = vec![answer];
    sentences.extend(view.ranking.and_then(|of| of.short_lists).map(|short| short.to_string()));
    if table.baseline() == Some(0.0) {
        sentences.push("No list from the full history has a hit, so no loss could show.".into());
    }
    let cuts = [recommended, harmless.filter(|_| harmless != recommended)];
    if (plan.applies_to, plan.ranker()) == (AppliesTo::Query, Some(Ranker::Popular)) {
        sentences.push("This model uses no query, so cutting the query tests nothing.".into());
    } else {
        sentences.extend(on_cuts(view));
    }
    sentences.extend(cuts.into_iter().flatten().filter_map(|row| local_losses(view, row)));
    sentences.extend(on_half_lives(table));
    sentences.extend(half_life.and_then(|row| length_of(view, row)));
    sentences.extend(half_life.and_then(|row| local_losses(view, row)));
    if recommended.is_some() && half_life.is_some() {
        sentences.push("A cut and a half-life were not tested together.".into());
    }
    sentences
}

fn on_cuts(view: View) -> Vec<String> {
    let table = view.table;
    // A cut of one side alone is no test of deleting the rows.
    let (of_what, aim) = match view.plan().applies_to {
        AppliesTo::Both => ("of the training rows", "To keep the least"),
        AppliesTo::Training => {
            ("of the rows from training, though not from the queries", "To train on the least")
        }
        AppliesTo::Query => {
            ("of the rows from the queries, though not from training", "For the shortest queries")
        }
    };
    let (verdict, cuts) = (table.verdict(), Vec::from_iter(table.cuts()));
    let mut sentences = Vec::new();
    match verdict.recommended {
        _ if cuts.is_empty() => return sentences,
        Some(row) => sentences.push(format!(
            "{} {} and removes {} {of_what}{}.",
            cut_in_words(row.setting.pruning(), "item", "events"),
            change_in_words(table, row.delta().unwrap_or_default()),
            removed(table, row),
            hit_rate(table, row).unwrap_or_default(),
        )),
        None if !cuts.iter().any(|row| table.removes_some(row)) => {
            return vec!["No cut removes any row.".into()];
        }
        None if verdict.half_life.is_some() => {
            sentences.push("No cut was shown to beat the full history.".into());
        }
        None => {}
    }
    sentences.extend(controls(table, verdict.recommended));
    match table.chosen_row() {
        Some(row) => sentences.push(validation_choice(table, row, cuts.len())),
        None if table.is_validated => sentences.push("Validation had no case to choose by.".into()),
        None if verdict.recommended.is_none() => sentences.extend(tally(&cuts, ["cut", "cuts"])),
        None => {}
    }
    let harshest = verdict.harmless.filter(|_| verdict.harmless != verdict.recommended);
    sentences.extend(harshest.map(|row| {
        let effect = match row.effect() {
            Some(Effect::Better) => change_in_words(table, row.delta().unwrap_or_default()),
            _ => "is harmless".into(),
        };
        let (setting, removed) = (row.setting, removed(table, row));
        format!("{aim}, use {setting}: it {effect}, and removes {removed} {of_what}.")
    }));
    let harmless = harshest.filter(|row| row.effect() == Some(Effect::Harmless));
    sentences.extend(harmless.map(|row| cut_users(view, row)));
    sentences
}

fn on_half_lives(table: &ResultTable) -> Vec<String> {
    let (verdict, half_lives) = (table.verdict(), Vec::from_iter(table.half_lives()));
    let mut sentences = Vec::new();
    match verdict.half_life {
        _ if half_lives.is_empty() => return sentences,
        Some(row) => sentences.push(format!(
            "Fading with {} {} and removes nothing{}.",
            row.setting,
            change_in_words(table, row.delta().unwrap_or_default()),
            hit_rate(table, row).unwrap_or_default(),
        )),
        None if verdict.recommended.is_some() => {
            sentences.push("No half-life was shown to beat the full history.".into());
        }
        None => {}
    }
    match table.chosen_half_life.and_then(|setting| table.row(setting)) {
        Some(row) => sentences.push(validation_choice(table, row, half_lives.len())),
        None if verdict.half_life.is_none() && !table.is_validated => {
            sentences.extend(tally(&half_lives, ["half-life", "half-lives"]));
        }
        None => {}
    }
    sentences
}

/// Gives a half-life that is a percentage as a length of time, which is what a recommender takes.
fn length_of(view: View, row: &Row) -> Option<String> {
    let rows = if view.ranking?.windows.len() > 1 { "the last window's" } else { "the" };
    Some(format!("On {rows} training rows, that half-life is {}.", half_life_length(view, row)?))
}

/// The length in the last window of a half-life that is a percentage: `8.1 days`
pub fn half_life_length(view: View, row: &Row) -> Option<String> {
    let (ranking, Treatment::Fade(half_life @ HalfLife::Percent(_))) = (view.ranking?, row.setting)
    else {
        return None;
    };
    let place =
        ranking.plan.half_lives.as_ref()?.values().iter().position(|&one| one == half_life)?;
    let length = Interval(*ranking.half_life_lengths.get(place)?);
    Some(match length.days() {
        days @ 1.0.. => format!("{days:.1} days"),
        _ => length.to_string(),
    })
}

/// `; the hit rate goes from 8.5% to 9.3%`
fn hit_rate(table: &ResultTable, row: &Row) -> Option<String> {
    let [before, after] = [table.full(), row].map(|row| row.score(Metric::HIT_RATE).map(percent));
    Some(format!("; the hit rate goes from {} to {}", before?, after?))
}

/// Counts the harmful and the undecided among `rows`, since "not shown to be better" can mean
/// either.
fn tally(rows: &[&Row], [noun, nouns]: [&str; 2]) -> Vec<String> {
    let open = left_open(rows, [noun, nouns]);
    harm(rows, [&format!("{noun} "), &format!("{nouns} ")]).into_iter().chain(open).collect()
}

/// Says for which groups of cases a setting that the verdict names is shown to do worse.
pub fn local_losses(view: View, row: &Row) -> Option<String> {
    /// The most losses that are named one by one.
    const MOST_NAMED: usize = 4;
    let mut losses = Vec::from_iter(view.groups(row.setting).into_iter().filter_map(|group| {
        let loss = group.change?.shown().filter(|&change| change < 0.0)?;
        Some(format!("{} ({})", group.phrase.as_ref()?, group.signed(loss)))
    }));
    if let more @ 2.. = losses.len().saturating_sub(MOST_NAMED) {
        losses.splice(MOST_NAMED.., [format!("in {}", counted(more as u64, "more group"))]);
    }
    (!losses.is_empty()).then(|| format!("But {} lowers NDCG {}.", row.setting, listed(&losses)))
}
