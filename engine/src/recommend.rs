//! `raisweep recommend`: each user's highest predictions.

use std::path::PathBuf;

use raisweep_common::{Monitor, Plan, Result};
use raisweep_formats::Input;
use raisweep_report::{ListRows, Recommendations};

use crate::dataset::Dataset;
use crate::output::{Destination, check_files, input_paths, privacy_of};
use crate::recommender::Recommender;
use crate::table_file::TableFile;
use crate::{Data, ListOptions, Resources, list_options};

/// Lists the items that users haven't rated, by their prediction. Nothing is hidden.
#[derive(Debug, Clone)]
pub struct Recommend {
    /// The ratings.
    pub data: Data,
    /// How to predict: at most one cut, with one value, and one `k`.
    pub plan: Plan,
    /// The ids of those who get a list. `None` is everybody.
    pub users: Option<Vec<String>>,
    /// What goes into a list.
    pub lists: ListOptions,
    /// A `.csv` or `.parquet` file for the lists. An earlier one there is replaced.
    pub out: Option<PathBuf>,
    /// Whether a file of another kind may be replaced too.
    pub overwrite: bool,
    /// Whether the result holds the lists, which needs memory for all of them.
    pub keep_rows: bool,
    /// How to spread the work. It has no use for shards.
    pub resources: Resources,
}

impl Recommend {
    /// Makes the lists, and writes them whole or not at all.
    pub fn run(&self, monitor: &Monitor) -> Result<Recommendations> {
        let Self { data, plan, resources, .. } = self;
        let (setting, listing) = (list_options::setting(plan)?, self.lists.check(data, plan)?);
        let input = data.open(false)?;
        self.check_output(&input)?;
        resources.check()?;
        let listener = resources.listener()?;
        let recommender = Recommender::load(data, &input, plan, resources.threads, monitor)?;
        let users = recommender.users(self.users.as_deref())?;

        let Dataset { store, background, labels, .. } = &recommender.dataset;
        let writer = ListRows::new(store, background, labels);
        let mut result = Recommendations::new(setting, listing, writer.columns(), users.len());
        let privacy = privacy_of(&input_paths(data));
        let create = |path| TableFile::create(path, writer.columns(), &privacy);
        let mut file = self.out.as_deref().map(create).transpose()?;
        recommender.lists(plan, listing, &users, listener, |lists| {
            let rows = writer.rows(lists)?;
            match &mut file {
                Some(TableFile::Csv(file)) => file.append(&rows.to_csv())?,
                Some(TableFile::Parquet(file)) => file.write(&rows.to_batch()?)?,
                None => {}
            }
            result.add(lists, self.keep_rows.then_some(rows));
            Ok(())
        })?;
        if let Some((file, path)) = file.zip(self.out.as_ref()) {
            file.commit()?;
            monitor.note(format!("Wrote {}", path.display()));
        }
        Ok(result)
    }

    fn check_output(&self, input: &Input) -> Result<()> {
        let table = |path| Destination::table("--out", path, &ListRows::COLUMNS);
        let table = self.out.as_deref().map(table).transpose()?;
        let files = table.into_iter().chain(Destination::join_file(&self.resources));
        check_files(files, &self.data.files(input), self.overwrite)
    }
}
