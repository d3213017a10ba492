//! Turns the scores of a caller's model into lists, and the lists into their quality.

use std::cmp::Ordering;

use raisweep_common::store::{ItemId, SeenItems, UserId};
use raisweep_common::{Error, ListQuality, Result, Trial, quoted};
use raisweep_coordinator::FinishedFit;

use super::answer::Scored;

/// A user who needs a list.
pub(super) struct Case<'a> {
    pub user: UserId,
    /// The items that the list leaves out.
    seen: &'a [ItemId],
    /// The items that the list should hold, sorted.
    relevant: Vec<ItemId>,
}

impl<'a> Case<'a> {
    /// The trial's cases, by user.
    pub fn all(trial: &'a Trial) -> Result<Vec<Self>> {
        let users = trial.each(|user, split| {
            let mut relevant = trial.relevant(user, split)?.into_owned();
            relevant.sort_unstable();
            let seen = if trial.plan.repeats { &[] } else { split.training.items };
            Ok((!relevant.is_empty()).then_some(Self { user, seen, relevant }))
        })?;
        Ok(users.into_iter().flatten().collect())
    }
}

/// Judges the lists of one fit.
pub(super) struct Judge<'a> {
    trial: &'a Trial,
    cases: &'a [Case<'a>],
    /// Each item's popularity in the fit's training rows. `None` if no row has the item.
    popularity: Vec<Option<u64>>,
    /// The number of items that the training rows have.
    items: usize,
    top: usize,
}

impl<'a> Judge<'a> {
    pub fn new(trial: &'a Trial, cases: &'a [Case], popularity: Vec<Option<u64>>) -> Self {
        let (items, top) = (popularity.iter().flatten().count(), trial.plan.top.get() as usize);
        Self { trial, cases, popularity, items, top }
    }

    /// For each case, the number of items that fills its list even if it starts with all seen ones.
    pub fn counts(&self) -> impl Iterator<Item = (UserId, usize)> {
        self.cases.iter().map(|case| (case.user, self.items.min(self.top + self.seen_items(case))))
    }

    /// Judges every case, given the model's `rows` by user. An [`Error::Request`] has the words that
    /// follow "the model gave".
    pub fn judge(&self, rows: &[Scored]) -> Result<FinishedFit> {
        let mut fit = FinishedFit { qualities: Vec::new(), short_lists: 0 };
        let mut marks = SeenItems::new(self.popularity.len() as u64);
        for case in self.cases {
            let rows = &rows[rows.partition_point(|row| row.user < case.user)..];
            let rows = &rows[..rows.partition_point(|row| row.user == case.user)];
            let list = self.list(case, rows, &mut marks)?;
            let longest = self.top.min(self.items - self.seen_items(case));
            fit.short_lists += u32::from(list.len() < longest);
            let is_hit = |at: &usize| case.relevant.binary_search(&list[*at].item).is_ok();
            let hits = Vec::from_iter((0..list.len()).filter(is_hit));
            fit.qualities.push(ListQuality::of(&hits, case.relevant.len(), self.top));
        }
        Ok(fit)
    }

    /// The best of a case's rows that its list may hold, in order. `marks` is left empty.
    fn list(&self, case: &Case, rows: &[Scored], marks: &mut SeenItems) -> Result<Vec<Scored>> {
        let items = Vec::from_iter(rows.iter().map(|row| row.item));
        if let Some(&item) = items.iter().find(|&&item| !marks.insert(item)) {
            let store = &self.trial.store;
            return Err(Error::Request(format!(
                "two scores for the user {} and the item {}; give each pair once",
                quoted(store.user_name(case.user)?),
                quoted(store.item_name(item)?)
            )));
        }
        marks.clear(&items);
        let mut list = Vec::new();
        marks.scan(&[case.seen, &items].concat(), |at, is_unseen| {
            let row = at.checked_sub(case.seen.len()).filter(|_| is_unseen).map(|at| rows[at]);
            list.extend(row.filter(|row| self.popularity[row.item.index()].is_some()));
        });
        if list.len() > self.top {
            list.select_nth_unstable_by(self.top, |a, b| self.order(a, b));
            list.truncate(self.top);
        }
        list.sort_unstable_by(|a, b| self.order(a, b));
        Ok(list)
    }

    /// The order of a list: by score, then by popularity, then by id.
    fn order(&self, a: &Scored, b: &Scored) -> Ordering {
        let popularity = |row: &Scored| self.popularity[row.item.index()];
        let by_score = b.score.partial_cmp(&a.score).expect("rows with NaN were left out");
        by_score.then_with(|| (popularity(b), a.item).cmp(&(popularity(a), b.item)))
    }

    /// The number of a case's seen items that the training rows have.
    fn seen_items(&self, case: &Case) -> usize {
        case.seen.iter().filter(|item| self.popularity[item.index()].is_some()).count()
    }
}
