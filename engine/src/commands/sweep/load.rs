//! Reads a sweep's datasets, and makes the trials of each test that their rows allow.

use raisweep_common::{Error, Goal, ModelKind, Monitor, Result, TestKind};
use raisweep_coordinator::Scheduled;
use raisweep_formats::Input;
use raisweep_worker::{MOST_DENSE_LEVELS, Models};
use rayon::ThreadPool;

use super::model_source::ModelSource;
use super::swept::{Origin, SweptDataset};
use crate::dataset::Dataset;
use crate::trials::ModelTrials;
use crate::{Data, Sweep, data};

/// A dataset with the trials that its rows allow.
struct Prepared<'a> {
    dataset: Dataset<'a>,
    by_model: Vec<ModelTrials>,
    /// A sentence for each test that the rows don't allow.
    left_out: Vec<String>,
    origin: Origin,
}

impl Sweep {
    /// Reads the datasets from their `inputs`, and returns them with all their trials. No
    /// model is fitted yet.
    pub(super) fn load(
        &self,
        inputs: Vec<Input>,
        model_source: ModelSource,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<(Vec<SweptDataset<'_>>, Vec<Scheduled>)> {
        let prepare =
            |(data, input)| pool.install(|| self.prepare(data, input, model_source, monitor));
        let all = self.data.iter().zip(inputs).map(prepare).collect::<Result<Vec<_>>>()?;
        self.check_left_out(&all)?;

        let (mut datasets, mut trials) = (Vec::new(), Vec::new());
        for (place, Prepared { dataset, by_model, left_out, origin }) in all.into_iter().enumerate()
        {
            let data = &self.data[place];
            note_fine_scale(&by_model[0], monitor);
            let is_default = self.plan.models.is_none() && model_source == ModelSource::BuiltIn;
            datasets.push(pool.install(|| {
                SweptDataset::new(data, trials.len(), &by_model, left_out, is_default, origin)
            })?);
            for (trial, schedule) in by_model.into_iter().flatten() {
                let is_external = model_source != ModelSource::BuiltIn;
                let is_kept = is_external || self.output.cases_file(trial.plan.test()).is_some();
                let keep_outcomes = is_kept && trial.goal == Goal::Test;
                let file = dataset.file.clone();
                trials.push(Scheduled {
                    trial,
                    models: Models::default(),
                    file,
                    schedule,
                    keep_outcomes,
                });
            }
        }
        self.resources.choose_shards(&mut trials)?;
        Ok((datasets, trials))
    }

    /// Reads one dataset, and makes its trials. Fails if the rows allow no test, or not one that
    /// `--model` names.
    ///
    /// The store keeps its ratings even for the ranking test alone. Its hash names checkpoints and
    /// run folders, and must be the same for any models, and for a file and its import.
    fn prepare<'a>(
        &self,
        data: &'a Data,
        input: Input,
        model_source: ModelSource,
        monitor: &'a Monitor,
    ) -> Result<Prepared<'a>> {
        let (store, reading, too_fine) =
            data::load_with_usable_ratings(&input, &data.options, monitor)?;
        let unread_rows = reading.excluded + reading.skipped_rows;
        let origin = Origin { source: data.source(&input, &reading)?, unread_rows };
        let dataset = Dataset::with_store(store, data, &input, &self.plan, monitor)?;
        let plans = self.plans(data, model_source);
        let (mut by_model, mut refusals) = (Vec::new(), Vec::new());
        for plans in plans.chunk_by(|a, b| a.test() == b.test()) {
            let windows = &plans[0].holdout().windows(&dataset.store, plans[0].horizon)?;
            let trials = |model| dataset.trials(plans, model, windows);
            let trials = match (plans[0].test(), &too_fine) {
                (TestKind::Ranking, _) => trials(ModelKind::Ranker),
                (_, Some(problem)) => Err(Error::data(dataset.path)(problem.clone())),
                _ if model_source == ModelSource::ExternalPredictor => trials(ModelKind::External),
                _ => trials(data.side.model()),
            };
            match trials {
                Err(Error::Data { problem, .. }) if self.plan.models.is_none() => {
                    refusals.push((plans[0].test(), problem))
                }
                trials => by_model.extend(trials?),
            }
        }
        if by_model.is_empty() {
            return Err(Error::data(dataset.path)(why_no_test(refusals)));
        }
        let sentence = |(test, problem)| format!("The data doesn't allow the {test}: {problem}.");
        let left_out = refusals.into_iter().map(sentence).collect();
        Ok(Prepared { dataset, by_model, left_out, origin })
    }

    /// Refuses an option that bears only on a test that no dataset allows.
    fn check_left_out(&self, all: &[Prepared]) -> Result<()> {
        let Some(lacking) = all.iter().find(|of| !of.left_out.is_empty()) else { return Ok(()) };
        let tests = all.iter().flat_map(|of| &of.by_model).map(|trials| trials[0].0.plan.test());
        self.unused_option(&TestKind::among(tests)).map_or(Ok(()), |problem| {
            let reasons = lacking.left_out.join(" ");
            Err(Error::data(lacking.dataset.path)(format!("{problem}. {reasons}")))
        })
    }
}

fn why_no_test(mut refusals: Vec<(TestKind, String)>) -> String {
    refusals.dedup_by(|a, b| a.1 == b.1);
    match &refusals[..] {
        [(_, problem)] => problem.clone(),
        _ => refusals.iter().fold("neither test can run.".into(), |words, (test, problem)| {
            format!("{words}\n  The {test}: {problem}.")
        }),
    }
}

/// Tells the user if a rating test's scale will make it slow.
fn note_fine_scale(trials: &ModelTrials, monitor: &Monitor) {
    let rated = trials.iter().filter(|(trial, _)| trial.plan.test() == TestKind::Rating);
    let levels = rated.fold(0, |most, (trial, _)| most.max(trial.scale().levels));
    if levels > MOST_DENSE_LEVELS.into() {
        monitor.note(format!(
            "The scale has {levels} steps, too many for the fastest kernel, unless nearly all \
             ratings lie on a coarser one. If this is slow, round the ratings"
        ));
    }
}
