//! What the ranking test needs to know of a trial: relevant items, half-lives, bands, and rows kept.

use std::borrow::Cow;

use super::band::Band;
use super::goal::Goal;
use super::splits::Split;
use super::trial::Trial;
use crate::store::{ItemId, UserId};
use crate::{
    Activity, Grid, HUNDRED_PERCENT, HalfLife, Interval, Pruner, Ranker, Result, Series, Span,
    Timestamp, time_points,
};

/// The share of the training rows that are no later than *now*. A few stray times don't move it.
const NOW: u64 = HUNDRED_PERCENT / 1000 * 999;

impl Trial {
    /// The distinct items that a user's list should hold. The user is a case if there are any.
    pub fn relevant<'a>(&'a self, user: UserId, split: Split<'a>) -> Result<Cow<'a, [ItemId]>> {
        if split.training.items.is_empty() {
            return Ok(Cow::Borrowed(&[]));
        } else if !self.plan.repeats {
            return Ok(split.hidden.items.into());
        }
        let mut items = self.splits.later_rows(user)?.items.to_vec();
        items.sort_unstable();
        items.dedup();
        Ok(items.into())
    }

    /// The grids of the trial's series, which come before any half-lives.
    pub fn grids(&self) -> impl Iterator<Item = &Grid> {
        self.series.iter().filter(|series| matches!(series, Series::Cuts(_))).map(Series::grid)
    }

    /// The time from which the ages of the training rows count, and the length of each of the plan's
    /// half-lives. `None` without half-lives or training rows.
    pub fn half_lives(&self) -> Result<Option<(Timestamp, Vec<Interval>)>> {
        let Some(half_lives) = &self.plan.half_lives else { return Ok(None) };
        let share = |half_life: &HalfLife| match *half_life {
            HalfLife::Percent(share) => HUNDRED_PERCENT - share,
            HalfLife::Time(_) => NOW,
        };
        let shares = Vec::from_iter([NOW].into_iter().chain(half_lives.values().iter().map(share)));
        let points = self.training_points(&shares)?;
        let Some((&now, points)) = points.split_first() else { return Ok(None) };
        let length = |(half_life, point): (&HalfLife, &Timestamp)| match *half_life {
            HalfLife::Percent(_) => Interval((now.0 - point.0).max(1) as u64),
            HalfLife::Time(length) => Interval(length),
        };
        Ok(Some((now, half_lives.values().iter().zip(points).map(length).collect())))
    }

    /// The time from which the ages of the training rows count. `None` without training rows.
    pub fn now(&self) -> Result<Option<Timestamp>> {
        Ok(self.training_points(&[NOW])?.pop())
    }

    /// The time at which each of `shares` of the training rows is reached.
    fn training_points(&self, shares: &[u64]) -> Result<Vec<Timestamp>> {
        time_points(&self.store, shares, |user| {
            let split = self.split(user)?.unwrap_or_default();
            Ok([split.training.times, split.repeats])
        })
    }

    /// The bands into which `item-knn` splits the grids. Empty for every other model, and for lists.
    pub fn bands(&self) -> Vec<Band> {
        let of_grid = |(series, grid): (usize, &Grid)| {
            let size = grid.size();
            let span = move |start: u16| Span { start, end: size.min(start + Band::WIDEST) };
            (0..size).step_by(Band::WIDEST.into()).map(move |at| Band { series, span: span(at) })
        };
        match self.plan.ranker() {
            _ if matches!(self.goal, Goal::Recommend(_)) => Vec::new(),
            Some(Ranker::ItemKnn(_)) => self.grids().enumerate().flat_map(of_grid).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a task evaluates only some of the settings, so that it can't score its cases.
    pub fn has_several_bands(&self) -> bool {
        self.bands().len() > 1
    }

    /// The places of a user's training rows in their [stored history](crate::store::Store::history),
    /// repeats included, newest first. A setting keeps the [first so many](Self::rows_kept).
    pub fn training_rows(&self, user: UserId) -> Result<impl Iterator<Item = usize>> {
        self.splits.training_rows(user)
    }

    /// Calls `take` with each number of a user's training rows that some settings keep, smallest
    /// first. Older rows of repeated pairs count too.
    pub fn rows_kept(
        &self,
        user: UserId,
        split: Split,
        grid: &Grid,
        mut take: impl FnMut(Span, usize),
    ) -> Result<()> {
        let items = split.training.items.len();
        if split.repeats.is_empty() {
            self.kept(user, split, grid)?.for_each(|(span, length)| take(span, length));
            return Ok(());
        }
        // Keeping so many items keeps every row that is newer than the next item's newest.
        let places = match (grid.kind.counts_items(), self.pruner.floor) {
            (false, 0) => Vec::new(),
            _ => self.splits.places_among_rows(user)?,
        };
        let all = items + split.repeats.len();
        let after_items = |count: usize| places.get(count).copied().unwrap_or(all);
        if grid.kind.counts_items() {
            self.kept(user, split, grid)?.for_each(|(span, count)| take(span, after_items(count)));
            return Ok(());
        }
        let floor =
            if self.pruner.floor == 0 { 0 } else { after_items(self.pruner.floor as usize) };
        let (rows, pruner) =
            (split.activity().rows(), Pruner { floor: floor as u32, ..self.pruner });
        pruner
            .kept(Activity::without_repeats(&rows), grid)
            .for_each(|(span, rows)| take(span, rows));
        Ok(())
    }
}
