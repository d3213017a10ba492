//! The verdict in plain words, with what it rests on.

use raisweep_common::{Plan, Setting};
use raisweep_coordinator::{Effect, Row, Table};

use crate::DatasetReport;
use crate::number::{counted, percent};

/// How much of a dataset its verdicts rest on.
pub struct Basis {
    tests: u64,
    /// The share of users who were tested.
    pub users: f64,
    /// Their share of the ratings.
    pub ratings: f64,
    /// The share of tests that came within an hour of the previous rating.
    pub within_hour: f64,
}

impl Basis {
    pub fn of(dataset: &DatasetReport) -> Self {
        let Row { tests, ratings_kept, .. } = *dataset.tables[0].full();
        Self {
            tests,
            users: tests as f64 / dataset.summary.users as f64,
            ratings: (ratings_kept + tests) as f64 / dataset.summary.ratings as f64,
            within_hour: dataset.within_hour as f64 / tests as f64,
        }
    }

    pub fn in_words(&self, plan: &Plan) -> String {
        let caveat = match self.within_hour {
            0.5.. => ", so this mostly measures prediction within one sitting",
            _ => "",
        };
        format!(
            "This rests on the last rating of {} with {} or more: {} of the users, who gave {} of \
             the ratings. {} of these tests came within an hour of the user's previous rating{caveat}.",
            counted(self.tests, "user"),
            counted(plan.min_ratings.get().into(), "rating"),
            percent(self.users),
            percent(self.ratings),
            percent(self.within_hour),
        )
    }
}

/// What a table shows.
pub fn in_words(table: &Table) -> String {
    let (full, settings, verdict) = (table.full(), &table.rows[1..], table.verdict());
    let removed = |row: &Row| percent(1.0 - row.ratings_kept as f64 / full.ratings_kept as f64);
    let mut sentences = Vec::new();
    if let Some(row) = verdict.recommended
        && let Setting::Rai(interval) = row.setting
    {
        let change = row.comparison.and_then(|c| c.delta_mae).unwrap_or_default();
        sentences.push(format!(
            "Pruning helps: use {}. Dropping what came before a pause longer than {interval} \
             lowers MAE by {:.4} and removes {} of the training ratings; coverage goes from {} to {}.",
            row.setting,
            -change,
            removed(row),
            percent(full.coverage()),
            percent(row.coverage()),
        ));
    } else if full.predicted == 0 {
        sentences.push(
            "The full history predicts none of the cases, so there is nothing to compare.".into(),
        );
    } else if settings.iter().all(|row| row.ratings_kept == full.ratings_kept) {
        sentences.push("No setting removes any rating, so there is nothing to compare.".into());
    } else {
        sentences.push("No setting was shown to beat the full history.".into());
        let is_harmful = |row: &&Row| row.comparison.is_some_and(|c| c.effect == Effect::Harmful);
        match (settings.iter().filter(is_harmful).count(), settings.len()) {
            (0, _) => {}
            (1, 1) => sentences.push("The one tried does harm.".into()),
            (1, all) => sentences.push(format!("One of the {all} tried does harm.")),
            (harmful, all) if harmful == all => sentences.push(format!("All {all} tried do harm.")),
            (harmful, all) => sentences.push(format!("Of the {all} tried, {harmful} do harm.")),
        }
    }
    sentences.extend(verdict.harmless.map(|row| {
        format!(
            "{} is harmless, and removes {} of the training ratings.",
            row.setting,
            removed(row)
        )
    }));
    sentences.join(" ")
}
