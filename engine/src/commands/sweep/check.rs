//! What is checked and settled about a sweep before any data is read.

use std::borrow::Cow;
use std::path::Path;

use raisweep_common::{Error, Holdout, ModelKind, Monitor, Plan, Result};
use raisweep_formats::Input;

use crate::output::run_folder::RunFolder;
use crate::{Data, Sweep};

impl Sweep {
    /// Checks the request, and returns each dataset's files. Any `model` takes the place of the
    /// built-in models.
    pub(super) fn open(&self, model: Option<ModelKind>) -> Result<Vec<Input>> {
        self.plan.check()?;
        self.resources.check()?;
        if self.data.is_empty() {
            return Err(Error::Request("there is no dataset to sweep; name a ratings file".into()));
        }
        for (at, Data { name, side, .. }) in self.data.iter().enumerate() {
            side.check()?;
            if side.categories.is_some() && side.social.is_none() {
                return Err(Error::Request("in a sweep, --categories needs --social".into()));
            }
            self.plan.check_model(model.unwrap_or(side.model()))?;
            if self.data[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::Request(format!(
                    "two datasets are called {name:?}; name them with NAME=PATH"
                )));
            }
        }
        self.data.iter().map(|data| data.open(false)).collect()
    }

    /// Refuses outputs that can't be written, or that would replace an input.
    pub(super) fn check_output(&self, inputs: &[Input]) -> Result<()> {
        let mut files = Vec::from_iter(
            self.data.iter().zip(inputs).flat_map(|(data, input)| data.files(input)),
        );
        // A folder's own plan may run into that folder again, since that doesn't change it.
        let is_changed =
            |path: &&Path| std::fs::read_to_string(path).ok() != Some(self.to_plan_file());
        files.extend(self.plan_file.as_deref().filter(is_changed));
        self.output.check(&files, &self.resources)
    }

    /// The sweep, with the holdout `last` if none is set and the output folder holds the same plan
    /// with `last`. A sweep with `--max-age` then resumes, though its default is another holdout.
    pub(super) fn with_holdout_of_folder(&self, monitor: &Monitor) -> Cow<'_, Self> {
        let plan = Plan { holdout: Some(Holdout::LAST), ..self.plan.clone() };
        let may_differ = self.plan.holdout.is_none() && self.plan.holdout() != Holdout::LAST;
        let folder = self.output.folder.as_deref().filter(|_| may_differ && !self.output.overwrite);
        let Some(folder) = folder.filter(|folder| RunFolder::has_plan(folder, &plan)) else {
            return Cow::Borrowed(self);
        };
        monitor.note(format!(
            "Keeping --holdout last, which {} was made with. With --max-age, a new sweep has \
             --holdout {}",
            folder.display(),
            self.plan.holdout()
        ));
        Cow::Owned(Self { plan, ..self.clone() })
    }
}
