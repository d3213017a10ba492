//! The choice that each test supports: a cut, a half-life, both as alternatives, or neither.

use raisweep_analysis::{Change, Effect, Row};
use raisweep_common::{AppliesTo, Setting, Treatment};

use super::saving::{PruneRule, Saving};
use crate::DatasetReport;
use crate::content::View;

/// A harmless cut is advised only if this many tested users lose rows.
const FEWEST_CUT_USERS: u64 = 20;

/// The same limit where no case changes, which among fewer users may be mere luck.
const FEWEST_UNCHANGED_USERS: u64 = 100;

/// What one model's results support.
#[derive(Clone, Copy)]
pub struct Decision<'a> {
    pub view: View<'a>,
    /// The cut whose rows may be deleted.
    pub cut: Option<Cut<'a>>,
    /// The half-life that helps most, if any does.
    pub fade: Option<&'a Row>,
}

/// An advised cut.
#[derive(Clone, Copy)]
pub struct Cut<'a> {
    pub row: &'a Row,
    pub rule: PruneRule,
    /// `None` in a stored report that lacks the counts.
    pub saving: Option<&'a Saving>,
}

/// What a model's results say about deleting the rows of a cut.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Harmful,
    /// Harmless on average, but harmful to the users who lose rows.
    Diluted,
    Undecided,
    Untested,
    Harmless,
    Better,
}

impl Finding {
    pub fn of(view: View, setting: Treatment) -> Self {
        view.table.row(setting).map_or(Self::Untested, |row| Self::of_row(view, row))
    }

    pub fn of_row(view: View, row: &Row) -> Self {
        let (table, plan) = (view.table, view.plan());
        let harms_cut_users = table.effect_on_cut_users(row, plan.tolerance) == Effect::Harmful;
        match row.effect() {
            _ if !table.removes_some(row) => Self::Untested,
            Some(Effect::Harmful) => Self::Harmful,
            // A cut of the training rows or of the query alone leaves the rows in use.
            _ if plan.applies_to != AppliesTo::Both => Self::Untested,
            Some(Effect::Better) => Self::Better,
            Some(Effect::Harmless) if harms_cut_users => Self::Diluted,
            Some(Effect::Harmless) if has_evidence_on_cut_users(row) => Self::Harmless,
            _ => Self::Undecided,
        }
    }

    pub fn allows_cut(self) -> bool {
        self >= Self::Harmless
    }
}

/// Whether enough tested users lose rows for a loss to have shown.
fn has_evidence_on_cut_users(row: &Row) -> bool {
    let change = row.comparison.map(|comparison| comparison.on_cut_users);
    let fewest = |change: &Change| change.test.map_or(FEWEST_UNCHANGED_USERS, |_| FEWEST_CUT_USERS);
    change.is_some_and(|change| change.users >= fewest(&change))
}

impl<'a> Decision<'a> {
    fn of(view: View<'a>) -> Self {
        let plan = view.plan();
        let cut = cut_to_advise(view).and_then(|row| {
            let Setting::Cut(kind, value) = row.setting.pruning() else { return None };
            let (keep_at_least, min_ratings) = (plan.keep_at_least, plan.min_ratings());
            Some(Cut::new(view, row, PruneRule { kind, value, keep_at_least, min_ratings }))
        });
        let cut = cut.filter(|cut| cut.saving.is_none_or(|saving| saving.rows_dropped > 0));
        Self { view, cut, fade: view.table.verdict().half_life }
    }

    /// The decision of each test that was run, the ranking test's first. The model with the best
    /// lists speaks for that test, and the first `k` for the rating test.
    pub fn of_each_test(dataset: &'a DatasetReport) -> Vec<Self> {
        let views =
            best_model(dataset.ranking_views()).into_iter().chain(dataset.detailed().next());
        let mut decisions = Vec::from_iter(views.map(Self::of));
        // Where both tests chose one cut, the rule that cuts more users covers the other's users.
        if let [Self { cut: Some(a), .. }, Self { cut: Some(b), .. }] = &mut decisions[..]
            && a.row.setting == b.row.setting
        {
            let wider = if a.rule.min_ratings <= b.rule.min_ratings { *a } else { *b };
            (*a, *b) = (Cut { row: a.row, ..wider }, Cut { row: b.row, ..wider });
        }
        decisions
    }

    /// The distinct cuts of `decisions`.
    pub fn cuts(decisions: &[Self]) -> Vec<Cut<'a>> {
        let mut cuts = Vec::from_iter(decisions.iter().filter_map(|decision| decision.cut));
        cuts.dedup_by_key(|cut| cut.rule);
        cuts
    }

    /// Whether there is a half-life that gains at least as much as the cut.
    pub fn prefers_fading(&self) -> bool {
        self.fade.is_some_and(|fade| self.cut.is_none_or(|cut| fade.delta() >= cut.row.delta()))
    }
}

impl<'a> Cut<'a> {
    fn new(view: View<'a>, row: &'a Row, rule: PruneRule) -> Self {
        Self { row, rule, saving: view.dataset.savings.iter().find(|of| of.rule == rule) }
    }
}

/// The verdict's best cut, or else its harmless one, unless that harms the users who lose rows.
pub fn cut_to_advise(view: View<'_>) -> Option<&Row> {
    let (table, verdict) = (view.table, view.table.verdict());
    let named = verdict.recommended.or(verdict.harmless)?;
    match Finding::of_row(view, named) {
        // A milder cut touches fewer users, so the same harm is harder to show. Such a cut must
        // therefore be shown to spare the users who lose rows.
        Finding::Diluted if !table.is_validated => {
            let spares_its_users = |row: &&Row| {
                let effect = table.effect_on_cut_users(row, view.plan().tolerance);
                Finding::of_row(view, row).allows_cut()
                    && matches!(effect, Effect::Harmless | Effect::Better)
            };
            table.cuts().filter(spares_its_users).min_by_key(|row| row.ratings_kept)
        }
        finding => finding.allows_cut().then_some(named),
    }
}

/// The setting that `recommend` is advised to use: the half-life that helps most, or else the cut
/// that does. Fading deletes nothing, so failing those, a half-life needs only the best estimate of
/// a gain. `None` stands for the full history.
pub fn setting_for_lists(view: View<'_>) -> Option<&Row> {
    let verdict = view.table.verdict();
    let gain = |row: &Row| row.delta().filter(|_| row.effect().is_some()).unwrap_or(0.0);
    let gaining = view.table.half_lives().filter(|row| gain(row) > 0.0);
    let likeliest = gaining.reduce(|best, row| if gain(row) > gain(best) { row } else { best });
    verdict.half_life.or(verdict.recommended).or(likeliest)
}

/// The ranked model that scores highest with its [`setting_for_lists`]. Ties go to the first.
pub fn best_model<'a>(views: impl Iterator<Item = View<'a>>) -> Option<View<'a>> {
    let score = |view: View| {
        let row = setting_for_lists(view).unwrap_or(view.table.full());
        row.score(view.table.metric).unwrap_or_default()
    };
    views.reduce(|best, view| if score(view) > score(best) { view } else { best })
}
