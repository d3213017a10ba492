//! What is checked and settled about a sweep before any data is read.

use std::borrow::Cow;
use std::path::Path;

use raisweep_common::{Error, Holdout, ModelKind, Monitor, Plan, Result, TestKind};
use raisweep_formats::Input;

use super::model_source::ModelSource;
use crate::output::Cases;
use crate::output::run_folder::RunFolder;
use crate::{Data, Sweep};

impl Sweep {
    /// The plan of each model that is tested on a dataset, if its rows allow.
    pub(super) fn plans(&self, data: &Data, model_source: ModelSource) -> Vec<Plan> {
        let mut plans = match model_source {
            ModelSource::BuiltIn => self.plan.per_model(data.side.social.is_some()),
            ModelSource::ExternalPredictor => vec![self.plan.for_rating_test()],
            ModelSource::ExternalRankers(names) => {
                names.iter().map(|name| self.plan.for_external_ranker(name)).collect()
            }
        };
        if plans[0].test() == TestKind::Rating && self.rating_holdout.is_some() {
            plans[0].holdout = self.rating_holdout.clone();
        }
        plans
    }

    /// The tests that the sweep asks of any dataset.
    fn asked_tests(&self, model_source: ModelSource) -> Vec<TestKind> {
        let plans = self.data.iter().flat_map(|data| self.plans(data, model_source));
        TestKind::among(plans.map(|plan| plan.test()))
    }

    /// Checks the request, and returns each dataset's files.
    pub(super) fn open(&self, model_source: ModelSource) -> Result<Vec<Input>> {
        self.plan.check()?;
        self.resources.check()?;
        if self.data.is_empty() {
            return Err(Error::Request("there is no dataset to sweep; name a ratings file".into()));
        }
        for (at, data) in self.data.iter().enumerate() {
            self.check_models(data, model_source)?;
            if self.data[..at].iter().any(|earlier| earlier.name == data.name) {
                return Err(Error::Request(format!(
                    "two datasets are called {:?}; name them with NAME=PATH",
                    data.name
                )));
            }
        }
        if let Some(problem) = self.unused_option(&self.asked_tests(model_source)) {
            return Err(Error::Request(problem));
        }
        self.data.iter().map(|data| data.open(false)).collect()
    }

    /// Refuses side files and options that don't suit a dataset's model in the rating test.
    fn check_models(&self, data: &Data, model_source: ModelSource) -> Result<()> {
        let (side, first) = (&data.side, &self.plans(data, model_source)[0]);
        side.check()?;
        let problem = match (&side.social, first.test()) {
            _ if model_source == ModelSource::ExternalPredictor => {
                return self.plan.check_model(ModelKind::External);
            }
            (None, _) if side.categories.is_some() => {
                "in a sweep, --categories needs --social".into()
            }
            (_, TestKind::Rating) => return first.check_model(side.model()),
            (None, TestKind::Ranking) => return Ok(()),
            (Some(_), _) => format!("--social {}", TestKind::Rating.only_for()),
        };
        Err(Error::Request(problem))
    }

    /// If an option or a file is asked for that bears on none of `tests`, says so.
    pub(super) fn unused_option(&self, tests: &[TestKind]) -> Option<String> {
        self.plan.unused_option(tests).or_else(|| {
            let (test, _) = self.output.cases_files().find(|(test, _)| !tests.contains(test))?;
            Some(format!("{} {}", Cases::flag_and_columns(test).0, test.only_for()))
        })
    }

    /// Refuses outputs that can't be written, or that would replace an input.
    pub(super) fn check_output(&self, inputs: &[Input], model_source: ModelSource) -> Result<()> {
        let mut files = Vec::from_iter(
            self.data.iter().zip(inputs).flat_map(|(data, input)| data.files(input)),
        );
        let plan_file = self.plan_file.as_deref();
        files.extend(plan_file.filter(|_| !self.repeats_plan_file_of_folder()));
        self.output.check(&self.asked_tests(model_source), &files, &self.resources)
    }

    /// Whether the sweep comes from its output folder's own plan file, and no flag changes it. The
    /// file then stays as it is.
    pub(super) fn repeats_plan_file_of_folder(&self) -> bool {
        let is_repeated = |path: &Path| {
            Self::from_plan_file(path)
                .is_ok_and(|planned| planned.to_plan_file() == self.to_plan_file())
        };
        let paths = self.output.folder.as_deref().zip(self.plan_file.as_deref());
        paths
            .is_some_and(|(folder, path)| RunFolder::is_own_plan(folder, path) && is_repeated(path))
    }

    /// The sweep to run. With `--max-age`, the rating test's default is a holdout by time. But if the
    /// output folder holds the same test with the holdout `last`, the sweep keeps that, and resumes.
    pub(super) fn with_holdout_of_folder(&self, monitor: &Monitor) -> Result<Cow<'_, Self>> {
        self.plan.check()?;
        let rating = self.plan.for_rating_test();
        let (usual, last) = (rating.holdout(), Some(Holdout::LAST));
        let may_differ = rating.holdout.is_none() && usual != Holdout::LAST;
        let is_possible = self.plan.horizon.is_none() && !self.output.overwrite;
        let earlier = Plan { holdout: last.clone(), ..rating };
        let folder = self.output.folder.as_deref().filter(|_| may_differ && is_possible);
        let Some(folder) = folder.filter(|of| RunFolder::has_rating_test(of, &earlier)) else {
            return Ok(Cow::Borrowed(self));
        };
        monitor.note(format!(
            "Keeping --holdout last for the rating test, which {} was made with. With --max-age, a \
             new sweep has --holdout {usual}",
            folder.display(),
        ));
        // A plan file can name the holdout only if no other test runs.
        let mut sweep = self.clone();
        match self.asked_tests(ModelSource::BuiltIn) == [TestKind::Rating] {
            true => sweep.plan.holdout = last,
            false => sweep.rating_holdout = last,
        }
        Ok(Cow::Owned(sweep))
    }
}
