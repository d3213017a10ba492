//! Turns a case's votes into lists, and the lists into their quality.

use std::cmp::Reverse;

use raisweep_common::{ListQuality, RankedCase, Span, Trial};

use super::case::Case;
use super::training::{Label, Popularity, TrainingSet};
use super::votes::{Leader, Votes};
use crate::simd::Backend;

/// Judges one case's lists, in any order of settings.
pub struct Judge<'a> {
    pub set: &'a TrainingSet<'a>,
    pub case: &'a Case<'a>,
    pub backend: Backend,
    pub top: usize,
    pub votes: &'a mut Votes,
    /// Whether `votes` holds one of this case's lists.
    is_started: bool,
    leaders: Vec<Leader>,
    list: Vec<Label>,
    /// For each series, the runs with a hit so far.
    runs: Vec<Vec<(Span, ListQuality)>>,
}

impl<'a> Judge<'a> {
    pub fn new(
        trial: &Trial,
        set: &'a TrainingSet,
        case: &'a Case<'a>,
        votes: &'a mut Votes,
        backend: Backend,
    ) -> Self {
        let (top, runs) = (trial.plan.top.get() as usize, vec![Vec::new(); trial.series.len()]);
        let (leaders, list) = (Vec::new(), Vec::new());
        Self { set, case, backend, top, votes, is_started: false, leaders, list, runs }
    }

    /// Takes back all votes.
    pub fn start_list(&mut self) {
        if std::mem::replace(&mut self.is_started, true) {
            if self.votes.is_empty() {
                return;
            }
            self.votes.finish(self.case.seen());
        }
        self.votes.start(self.case.seen(), self.set.histories.items());
    }

    /// The highest score of a relevant item so far.
    pub fn best_relevant_score(&self) -> i64 {
        self.case.relevant.iter().fold(0, |best, &label| best.max(self.votes.score(label)))
    }

    /// Has `cast` add the votes of ever more `ballots`, and stops once a list's worth of items have
    /// more than `to_beat`, which no relevant item will exceed. Returns whether the list may have a
    /// hit, in which case all votes were added.
    pub fn vote_while_hit_is_possible<T>(
        &mut self,
        mut ballots: &[T],
        to_beat: i64,
        mut cast: impl FnMut(&mut Votes, &[T]),
    ) -> bool {
        if to_beat == 0 && !self.case.may_hit_by_popularity {
            return false;
        }
        let mut batch = 4;
        while !ballots.is_empty() {
            let is_outscored = self.backend.enable(
                #[inline(always)]
                || self.votes.outscore(self.top, to_beat),
            );
            if is_outscored {
                return false;
            }
            let (now, later) = ballots.split_at(batch.min(ballots.len()));
            cast(self.votes, now);
            (ballots, batch) = (later, 3 * batch);
        }
        true
    }

    /// Judges the lists that the present votes give in some settings of a grid.
    pub fn judge_cuts(&mut self, series: usize, span: Span) {
        let set = self.set;
        self.judge(series, span, set.grids[series].stages(&set.histories, span));
    }

    /// Judges the list that the present votes give with the trial's half-life at `place`.
    pub fn judge_fading(&mut self, place: usize) {
        let (set, span) = (self.set, Span::only(place as u16 + 1));
        let popularity = set.fadings[place].popularity(&set.histories);
        self.judge(set.grids.len(), span, [(span, popularity)].into_iter());
    }

    /// The case's runs with a hit.
    pub fn finish(mut self) -> RankedCase {
        if self.is_started {
            self.votes.finish(self.case.seen());
        }
        self.runs.iter_mut().for_each(|runs| runs.sort_unstable_by_key(|run| run.0));
        // The series of half-lives starts with the full history, like every other.
        let full = self.runs[0].first().filter(|run| run.0.start == 0).map(|run| run.1);
        if let Some((fades, full)) = self.runs.get_mut(self.set.grids.len()).zip(full) {
            fades.insert(0, (Span::only(0), full));
        }
        RankedCase { user: self.case.user, runs: self.runs }
    }

    fn judge(
        &mut self,
        series: usize,
        span: Span,
        stages: impl Iterator<Item = (Span, Popularity<'a>)>,
    ) {
        let best = self.best_relevant_score();
        let Self { case, votes, leaders, top, .. } = self;
        let may_hit = (best > 0 || case.may_hit_by_popularity)
            && self.backend.enable(
                #[inline(always)]
                || votes.leaders(*top, best, leaders),
            );
        if !may_hit {
            return;
        }
        leaders.sort_unstable_by_key(|leader| Reverse(leader.0));
        let is_relevant = |leader: &Leader| case.is_relevant(leader.1);
        let mut ties = leaders.chunk_by(|a, b| a.0 == b.0).filter(|tie| tie.len() > 1);
        let popularity_matters = ties.any(|tie| tie.iter().any(is_relevant))
            || (leaders.len() < *top && case.may_hit_by_popularity);
        if !popularity_matters {
            self.list.clear();
            self.list.extend(self.leaders.iter().take(self.top).map(|leader| leader.1));
            return self.record(series, span);
        }
        for (span, popularity) in stages {
            self.make_list(popularity);
            self.record(series, span);
        }
    }

    /// Lists the leaders, ties by popularity, and then the most popular of the other items.
    fn make_list(&mut self, popularity: Popularity) {
        let Self { list, leaders, votes, top, case, .. } = self;
        list.clear();
        for tie in leaders.chunk_by_mut(|a, b| a.0 == b.0) {
            if tie.iter().any(|leader| case.is_relevant(leader.1)) {
                tie.sort_by_cached_key(|leader| popularity.standing(leader.1));
            }
            list.extend(tie.iter().map(|leader| leader.1).take(*top - list.len()));
        }
        let voted = list.len();
        let mut fill = |popular: &[Label]| {
            list.truncate(voted);
            list.extend(popular.iter().filter(|&&at| votes.score(at) == 0).take(*top - voted));
            list.len() == *top
        };
        if !fill(popularity.leading) && popularity.leading.len() > *top {
            fill(&popularity.most_popular(*top + case.seen().len()));
        }
    }

    fn record(&mut self, series: usize, span: Span) {
        let is_hit = |place: &usize| self.case.is_relevant(self.list[*place]);
        let hits = Vec::from_iter((0..self.list.len()).filter(is_hit));
        if !hits.is_empty() {
            let quality = ListQuality::of(&hits, self.case.relevant_count, self.top);
            match self.runs[series].last_mut() {
                Some(last) if last.0.end == span.start && last.1 == quality => {
                    last.0.end = span.end
                }
                _ => self.runs[series].push((span, quality)),
            }
        }
    }
}
