//! Calls a caller's ranked models for every fit that the checkpoint lacks.

use arrow_array::RecordBatch;
use raisweep_common::{
    Error, Monitor, Progress, RankedCase, Result, Span, Stage, Treatment, Trial,
};
use raisweep_coordinator::{Checkpoint, FinishedFit, FitKey, Scheduled};
use raisweep_report::ShortLists;
use raisweep_worker::Models;
use rayon::ThreadPool;

use super::answer;
use super::fits::Fit;
use super::judge::{Case, Judge};
use super::question::{Dictionaries, RankingQuestion};
use super::training_rows::TrainingRows;
use crate::commands::sweep::run::Started;

/// The caller's models, and where their finished fits are kept.
pub(super) struct Fitter<'a> {
    pub rank: &'a mut dyn FnMut(RankingQuestion) -> Result<RecordBatch>,
    pub checkpoint: Option<Checkpoint>,
    pub pool: &'a ThreadPool,
    pub monitor: &'a Monitor,
}

/// A fit of a trial, and whether the checkpoint had it when the sweep started.
struct PlannedFit {
    fit: Fit,
    key: FitKey,
    is_saved: bool,
}

/// One model on one dataset, and what its answers have shown so far.
struct Subject<'a> {
    dataset: usize,
    model: usize,
    /// The dataset's name and the model's, for messages.
    label: String,
    dictionaries: &'a Dictionaries,
    short_lists: ShortLists,
    /// A hash of the model's latest answer for the full history.
    full_answer: Option<u64>,
    /// Whether the model gave the same answer with a half-life as without.
    ignores_weights: bool,
}

impl Subject<'_> {
    /// Warns of the signs that the model was written for another question than it was asked.
    fn warn(&self, monitor: &Monitor) {
        let Self { label, short_lists, .. } = self;
        if short_lists.short > 0 {
            monitor.warn(format!(
                "{label}: {short_lists} Seen items are removed, so give each user as many items as \
                 their count. In Python, a parameter called `counts` gets those."
            ));
        }
        if self.ignores_weights {
            monitor.warn(format!(
                "{label}: A half-life changed no score. To fade, the model must use the column \
                 `weight`."
            ));
        }
    }
}

impl Fitter<'_> {
    /// Gives each of the sweep's trials its judged lists. Returns the short lists by dataset and
    /// model.
    pub fn fit_all(mut self, sweep: &mut Started) -> Result<Vec<ShortLists>> {
        let planned = sweep.trials.iter().map(|trial| self.plan(trial));
        let planned = planned.collect::<Result<Vec<_>>>()?;
        self.begin(&planned);
        let mut short_lists = Vec::new();
        for (dataset, swept) in sweep.datasets.iter().enumerate() {
            let dictionaries = &Dictionaries::new(&swept.store)?;
            for (model, places) in swept.models.iter().map(|model| model.trials()).enumerate() {
                let name = sweep.trials[places.start].trial.plan.model_name();
                let mut subject = Subject {
                    dataset,
                    model,
                    label: format!("{}, {name}", swept.data.name),
                    dictionaries,
                    short_lists: ShortLists::default(),
                    full_answer: None,
                    ignores_weights: false,
                };
                for place in places {
                    let Scheduled { trial, models, .. } = &mut sweep.trials[place];
                    *models = self.fit_trial(&mut subject, trial, &planned[place])?;
                }
                subject.warn(self.monitor);
                short_lists.push(subject.short_lists);
            }
        }
        self.monitor.tell(Progress::End);
        Ok(short_lists)
    }

    /// A trial's fits. A window without a case needs none, and a model may not cope with one.
    fn plan(&self, Scheduled { trial, schedule, .. }: &Scheduled) -> Result<Vec<PlannedFit>> {
        self.monitor.check()?;
        if schedule.tests() == 0 {
            return Ok(Vec::new());
        }
        let key_of = FitKey::maker(trial)?;
        let planned = |fit: Fit| {
            let key = key_of(fit.fingerprint);
            PlannedFit { fit, key, is_saved: self.load(key, schedule.tests()).is_some() }
        };
        Ok(self.pool.install(|| Fit::all(trial))?.into_iter().map(planned).collect())
    }

    /// Tidies the checkpoint, and tells the user how many fits are left to do.
    fn begin(&self, planned: &[Vec<PlannedFit>]) {
        let fits = || planned.iter().flatten();
        if let Some(checkpoint) = &self.checkpoint {
            checkpoint.keep_only_fits(fits().map(|fit| fit.key));
        }
        let (saved, all) = (fits().filter(|fit| fit.is_saved).count(), fits().count());
        if saved > 0 {
            self.monitor.note(format!(
                "Resuming: the checkpoint has {saved} of {all} fits. If a model has changed since, \
                 add --overwrite"
            ));
        }
        self.monitor.tell(Progress::Begin(Stage::Sweeping, Some((all - saved) as u64)));
    }

    fn load(&self, key: FitKey, cases: usize) -> Option<FinishedFit> {
        self.checkpoint.as_ref()?.load_fit(key, cases)
    }

    fn fit_trial(
        &mut self,
        subject: &mut Subject,
        trial: &Trial,
        planned: &[PlannedFit],
    ) -> Result<Models> {
        let cases = self.pool.install(|| Case::all(trial))?;
        let no_runs = vec![Vec::new(); trial.series.len()];
        let mut ranked = Vec::from_iter(
            cases.iter().map(|of| RankedCase { user: of.user, runs: no_runs.clone() }),
        );
        for PlannedFit { fit, key, is_saved } in planned {
            self.monitor.check()?;
            let finished = match self.load(*key, cases.len()) {
                Some(finished) => finished,
                None => self.fit(subject, trial, &cases, fit, *key)?,
            };
            self.monitor.tell(Progress::Advance((!is_saved).into()));
            subject.short_lists.lists += cases.len() as u64;
            subject.short_lists.short += u64::from(finished.short_lists);
            for (case, quality) in ranked.iter_mut().zip(finished.qualities) {
                for &(series, number) in fit.serves.iter().filter(|_| quality.is_hit) {
                    case.runs[series].push((Span::only(number), quality));
                }
            }
        }
        Ok(Models::external_lists(ranked))
    }

    /// Calls the model, judges its lists, and saves the result.
    fn fit(
        &mut self,
        subject: &mut Subject,
        trial: &Trial,
        cases: &[Case],
        fit: &Fit,
        key: FitKey,
    ) -> Result<FinishedFit> {
        let Subject { dataset, model, dictionaries, .. } = *subject;
        let mut rows = self.pool.install(|| TrainingRows::new(trial, fit))?;
        let judge = Judge::new(trial, cases, std::mem::take(&mut rows.popularity));
        let (train, users) = (dictionaries.train(rows), dictionaries.users(&judge));
        let treatment = fit.treatment;
        let answer = (self.rank)(RankingQuestion { dataset, model, treatment, train, users })?;
        let blame = |error| match error {
            Error::Request(problem) => Error::Request(format!(
                "{}: at {treatment}, the model gave {problem}",
                subject.label
            )),
            other => other,
        };
        let scored = answer::read(&answer, &trial.store).map_err(blame)?;
        let finished = judge.judge(&scored).map_err(blame)?;
        match treatment {
            Treatment::BASELINE => subject.full_answer = Some(answer::hash(&scored)),
            Treatment::Fade(_) => {
                subject.ignores_weights |= subject.full_answer == Some(answer::hash(&scored))
            }
            _ => {}
        }
        if let Some(checkpoint) = &self.checkpoint {
            checkpoint.save_fit(key, &finished)?;
        }
        Ok(finished)
    }
}
