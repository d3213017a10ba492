//! The decisions in plain sentences.

use raisweep_analysis::{Effect, Row};
use raisweep_common::{Plan, TestKind};
use raisweep_formats::Options;

use super::decision::{Cut, Decision, Finding};
use super::other_models::{findings, own_cuts, recommender, suits_others};
use super::outlook::why_no_cut;
use super::source::Source;
use crate::change_format::ChangeFormat;
use crate::content::View;
use crate::number::counted;
use crate::verdict::{cut_in_words, cut_users, half_life_length, local_losses};

const ALTERNATIVES: &str = "Cutting and fading were tested apart, so choose one. ";

/// The answer, and then the reasons for each decision.
pub fn paragraphs(decisions: &[Decision], source: &Source) -> Vec<String> {
    let (mut paragraphs, mut costed) = (vec![answer(decisions)], Vec::new());
    for decision @ &Decision { view, cut, fade } in decisions {
        // A cut that both tests advise has its cost told once.
        let uncosted = cut.filter(|cut| !costed.contains(&cut.rule));
        costed.extend(cut.map(|cut| cut.rule));
        let cutting = on_cutting(decision, uncosted.map(|cut| cost(view, cut, source)));
        let mut parts = match (fade.map(|fade| fading(view, fade)), cut) {
            (None, _) => vec![cutting],
            (Some(fading), None) => vec![format!("{fading} {cutting}")],
            (Some(fading), _) if decision.prefers_fading() => {
                vec![fading, format!("{ALTERNATIVES}{cutting}")]
            }
            (Some(fading), _) => vec![cutting, format!("{ALTERNATIVES}{fading}")],
        };
        let rivals = match view.dataset.ranking.len() {
            models @ 2.. if view.ranking.is_some() => {
                format!(", which scored highest of {models} models")
            }
            _ => String::new(),
        };
        parts[0].insert_str(0, &format!("For {}{rivals}: ", recommender(view)));
        paragraphs.extend(parts);
    }
    let short_lists = decisions.iter().find_map(|decision| decision.view.ranking?.short_lists);
    if let Some(short_lists) = short_lists {
        paragraphs[0] += &format!(" But check the model before you act. {short_lists}");
    }
    paragraphs
}

/// The evidence for the advised cut with its `cost`, or why no cut is advised. Without an advised
/// half-life, it says why there is none.
fn on_cutting(decision: &Decision, cost: Option<Vec<String>>) -> String {
    let Decision { view, cut, fade } = *decision;
    let mut sentences = cut.map_or_else(|| vec![why_no_cut(view)], |cut| evidence(view, cut.row));
    sentences.extend(cost.into_iter().flatten().chain(own_cuts(decision)));
    if fade.is_none() && view.ranking.is_some() {
        sentences.push(match view.table.half_lives().next() {
            Some(_) => "No half-life was shown to help.".into(),
            None => "Fading old events wasn't tested; --half-life 2%,5%,10% would do that.".into(),
        });
    }
    sentences.extend(drift(view));
    sentences.join(" ")
}

/// What to do, in a sentence, and where the tests differ, what suits both kinds of recommender.
fn answer(decisions: &[Decision]) -> String {
    let settings =
        Vec::from_iter(decisions.iter().filter_map(|of| Some((of.view, of.cut?.row.setting))));
    let for_all = settings.iter().find(|&&(view, setting)| suits_others(view, setting));
    let is_contested = for_all.is_none() && !settings.is_empty();
    match &Vec::from_iter(decisions.iter().map(action))[..] {
        [lists, ratings] if lists != ratings => {
            let shared = match for_all {
                Some((_, setting)) => format!(" If the same data serves both, use only {setting}."),
                None if is_contested => " If the same data serves both, keep everything.".into(),
                None => String::new(),
            };
            format!(
                "If you recommend lists of items, {lists}. If you predict ratings, {ratings}.{shared}"
            )
        }
        same => {
            let action = same.first().map_or("keep everything", String::as_str);
            let caveat =
                if is_contested { " That cut doesn't suit every model tested." } else { "" };
            format!("{}{}.{caveat}", action[..1].to_uppercase(), &action[1..])
        }
    }
}

fn action(decision: &Decision) -> String {
    let Some(Cut { row, .. }) = decision.cut else {
        let fading = if decision.fade.is_some() { ", and fade old events" } else { "" };
        return format!("keep everything{fading}");
    };
    let cut = format!("cut with {}", row.setting);
    match decision.fade {
        Some(_) if decision.prefers_fading() => {
            format!("fade old events, or {cut} if you must store less")
        }
        Some(_) => format!("{cut}, or else fade old events"),
        None if row.effect() == Some(Effect::Better) => cut,
        None => format!("{cut} only if you need the space"),
    }
}

/// `raises list quality (NDCG) by 23.9%`, `lowers the error (MAE) by 0.0527`
fn gain(view: View, row: &Row) -> String {
    let size = ChangeFormat::of(view.table).size(row.delta().unwrap_or_default());
    match view.test() {
        TestKind::Ranking => format!("raises list quality (NDCG) by {size}"),
        TestKind::Rating => format!("lowers the error (MAE) by {size}"),
    }
}

fn fading(view: View, row: &Row) -> String {
    let length = half_life_length(view, row).map(|length| format!(" (about {length})"));
    let sentence = format!(
        "Fading old events with {}{} {}, and deletes nothing.",
        row.setting,
        length.unwrap_or_default(),
        gain(view, row)
    );
    Vec::from_iter([sentence].into_iter().chain(local_losses(view, row))).join(" ")
}

/// What a cut did in one model's test.
fn evidence(view: View, row: &Row) -> Vec<String> {
    let (unit, rows) = nouns(view);
    let tolerance = view.plan().tolerance;
    let effect = match row.effect() {
        Some(Effect::Better) => gain(view, row),
        _ if row.change().is_some_and(|change| change.test.is_none()) => {
            "counts as harmless, though too few cases change to rule out a loss".into()
        }
        _ => format!("is harmless: on average, any loss is within the tolerance of {tolerance}"),
    };
    let cut = cut_in_words(row.setting.pruning(), unit, rows);
    let mut sentences = vec![format!("{cut} ({}) {effect}.", row.setting), cut_users(view, row)];
    sentences.extend(view.ranking.and_then(|_| local_losses(view, row)));
    sentences
}

/// What a cut removes, whom it spares, and which other recommenders it would cost.
fn cost(view: View, Cut { row, rule, saving }: Cut, source: &Source) -> Vec<String> {
    let (dataset, (unit, _)) = (view.dataset, nouns(view));
    let mut sentences = vec![findings(view, row.setting)];
    sentences.push(match saving {
        Some(saving) => saving.in_words(source, dataset.summary.users),
        None => "For the rows and bytes that it would save, give prune --dry-run.".into(),
    });
    if let fewest @ 2.. = rule.min_ratings.get() {
        let fewest = counted(fewest.into(), unit);
        sentences
            .push(format!("Users with fewer than {fewest} were not tested, and lose nothing."));
    }
    if dataset.reading.iter().any(|(key, _)| key == Options::WHERE) {
        sentences.push("The rows that --where leaves out were not tested, and stay.".into());
    }
    let suits_ratings = dataset.rating_views().any(|of| Finding::of(of, row.setting).allows_cut());
    if suits_ratings && rule.min_ratings < dataset.plan.min_ratings() {
        let fewest = counted(dataset.plan.min_ratings().get().into(), "rating");
        sentences.push(format!(
            "The rule also cuts users with fewer than {fewest}, whom the rating test left out."
        ));
    }
    if let Some(Plan { repeats: false, .. }) = view.ranking.map(|ranking| &ranking.plan) {
        sentences.push("Without the dropped rows, lists may repeat what users once had.".into());
    }
    sentences
}

/// The nouns for what a history's length counts, and for what has a time.
fn nouns(view: View) -> (&'static str, &'static str) {
    if view.ranking.is_some() { ("item", "events") } else { ("rating", "ratings") }
}

fn drift(view: View) -> Option<String> {
    let [row, _] = view.table.drift()?;
    let is_better = row.effect() == Some(Effect::Better);
    is_better.then(|| format!("Without deleting anything, --drift {}.", gain(view, row)))
}
