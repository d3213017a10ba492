//! Adds up the ranking test's cases. As in the rating test, each setting is held as its difference
//! from the setting before, so a run of settings costs the same whatever its length.

use rayon::prelude::*;

use super::scorer::{accumulate, add_over, side_by_side};
use crate::{
    Error, FinishedBlock, GroupScores, HISTORY_LENGTHS, Kind, ListQuality, Moments, Paired,
    RankedCase, Result, Scores, ScoresAtK, Series, Span, Trial,
};

impl FinishedBlock {
    /// Scores a block of the ranking test. The runs of `cases` may be in any order, and may leave
    /// out the settings in which a list has no hit.
    pub fn of_ranked(trial: &Trial, mut cases: Vec<RankedCase>, keep_cases: bool) -> Result<Self> {
        let mut scores = Scores::empty(trial);
        for case in &mut cases {
            case.fill_gaps(&trial.series);
            add_case(&mut scores, trial, case)?;
        }
        scores.by_k[0].by_series.iter_mut().for_each(|settings| accumulate(settings));
        scores.by_k[0].lists.iter_mut().for_each(|settings| accumulate(settings));
        let ranked_cases = if keep_cases { cases } else { Vec::new() };
        Ok(Self { scores, outcomes: Vec::new(), ranked_cases, recommendations: Vec::new() })
    }
}

impl Scores {
    /// A trial's scores before any block is added. The ranking test's blocks hold only the users who
    /// are cases, so the rows that each setting keeps of all users are counted here.
    pub fn before_blocks(trial: &Trial) -> Result<Self> {
        let mut scores = Self::empty(trial);
        if trial.plan.ranker().is_none() {
            return Ok(scores);
        }
        for (series, settings) in trial.series.iter().zip(&mut scores.by_k[0].by_series) {
            for differences in differences_in_rows(trial, series)? {
                settings.iter_mut().zip(differences).for_each(|(of, more)| of.ratings_kept += more);
            }
            accumulate(settings);
        }
        Ok(scores)
    }
}

/// For some groups of users that together are all, each setting's rows less the previous setting's.
fn differences_in_rows(trial: &Trial, series: &Series) -> Result<Vec<Vec<i64>>> {
    let (grid, users) = (series.grid(), trial.store.par_users().with_min_len(1 << 9));
    let zeros = || vec![0; grid.size().into()];
    let add_user = |mut differences: Vec<i64>, user| {
        if let Some(split) = trial.split(user)? {
            let add = |span, rows| add_over(&mut differences, span, |sum| sum, rows as i64);
            trial.rows_kept(user, split, grid, add)?;
        }
        Ok::<_, Error>(differences)
    };
    users.try_fold(zeros, add_user).collect()
}

fn add_case(scores: &mut Scores, trial: &Trial, case: &RankedCase) -> Result<()> {
    let split = trial.split(case.user)?.unwrap_or_default();
    let items = split.training.items.len();
    scores.census.users += 1;
    scores.census.tests += 1;
    scores.census.ratings += (items + trial.relevant(case.user, split)?.len()) as u64;
    let group = HISTORY_LENGTHS.partition_point(|&(fewest, _)| fewest <= items) - 1;
    let ScoresAtK { by_series, lists, .. } = &mut scores.by_k[0];
    for (at, (series, runs)) in trial.series.iter().zip(&case.runs).enumerate() {
        // The settings before `uncut` keep all of the user's rows.
        let mut uncut = series.size();
        trial.rows_kept(case.user, split, series.grid(), |span, rows| {
            uncut = if rows < items + split.repeats.len() { span.start } else { uncut };
        })?;
        let (settings, lists) = (&mut by_series[at], &mut lists[at]);
        let baseline = Moments::of_units(runs[0].1.ndcg.into());
        for &(span, quality) in runs {
            let change = change(quality, runs[0].1);
            add_over(settings, span, |s| &mut s.errors, Moments::of_units(quality.ndcg.into()));
            add_over(lists, span, |s| &mut s.recall, Moments::of_units(quality.recall.into()));
            add_over(lists, span, |s| &mut s.hit_rate, Moments::of(quality.is_hit.into()));
            let of_group = GroupScores { baseline, changes: change };
            add_over(lists, span, |s| s.by_length.group_mut(group), of_group);
            if let Some(span) = span.overlap(Span { start: 0, end: uncut }) {
                add_over(settings, span, |s| &mut s.uncut, change);
            }
            if let Some(span) = span.overlap(Span { start: uncut, ..span }) {
                add_over(settings, span, |s| &mut s.cut, change);
                add_over(lists, span, |s| &mut s.cut_baseline, baseline);
            }
        }
        if series.grid().kind == Kind::Control {
            for (span, ours, control) in side_by_side(&case.runs[0], runs, |run| run.0) {
                add_over(&mut by_series[0], span, |s| &mut s.control, change(ours.1, control.1));
            }
        }
    }
    Ok(())
}

/// One case's NDCG less its NDCG in another setting.
fn change(ours: ListQuality, other: ListQuality) -> Paired {
    Paired { cases: 1, users: Moments::of_units(i64::from(ours.ndcg) - i64::from(other.ndcg)) }
}
