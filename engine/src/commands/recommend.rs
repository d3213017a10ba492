//! `raisweep recommend`: each user's best items.

use std::path::PathBuf;

use raisweep_common::{Error, Monitor, Plan, Recommendation, Result};
use raisweep_coordinator::Part;
use raisweep_files::Privacy;
use raisweep_formats::Input;
use raisweep_report::{ListFormat, ListRows, ListText, Recommendations, Rows};

use crate::dataset::Dataset;
use crate::list_options::USUAL_MODEL;
use crate::output::table_file::TableFile;
use crate::output::{Destination, check_files, input_paths, privacy_of};
use crate::recommender::{Audience, Recommender, SpooledLists};
use crate::{Data, ListOptions, Resources};

/// Lists the items that users are likeliest to want next. No row is held out.
#[derive(Debug, Clone)]
pub struct Recommend {
    /// The ratings or the log.
    pub data: Data,
    /// How to rank: one model, and at most one cut and one half-life, each with one value.
    pub plan: Plan,
    /// The ids of the users who get a list. `None` means all users.
    pub users: Option<Vec<String>>,
    /// What goes into a list.
    pub lists: ListOptions,
    /// A `.csv` or `.parquet` file for the lists. An earlier file of lists at the path is replaced.
    /// Everybody's lists wait in a checkpoint beside the file, from which a stopped run resumes.
    pub out: Option<PathBuf>,
    /// Whether a file of another kind may be replaced too.
    pub overwrite: bool,
    /// Whether the result holds the lists, which needs memory for all of them.
    pub keep_rows: bool,
    /// How to spread the work.
    pub resources: Resources,
}

/// Lists that have been made, with the dataset that names their users and items.
struct Made<'a> {
    recommender: Recommender<'a>,
    lists: SpooledLists<'a>,
    result: Recommendations,
    privacy: Privacy,
}

impl Recommend {
    /// Makes the lists, and writes them whole or not at all.
    pub fn run(&self, monitor: &Monitor) -> Result<Recommendations> {
        let Made { lists, result, .. } = self.make(self.keep_rows, monitor)?;
        lists.discard();
        Ok(result)
    }

    /// Like [`run`](Self::run), but hands the lists to `print` as text, a few users at a time. The
    /// result holds no lists.
    pub fn print(
        &self,
        format: ListFormat,
        mut print: impl FnMut(&[u8]) -> Result<()> + Send,
        monitor: &Monitor,
    ) -> Result<Recommendations> {
        let Made { recommender, lists, result, .. } = self.make(false, monitor)?;
        let (writer, mut text) = (list_rows(&recommender), ListText::new(format, &result));
        let print_all = || {
            print(&text.start())?;
            let render =
                |lists: &[Recommendation]| Ok(ListText::rows(format, &writer.rows(lists)?));
            lists.each(render, |_, rows| print(text.next(&rows)))?;
            print(&text.end())
        };
        let printed = recommender.pool.install(print_all);
        lists.discard();
        printed.map(|()| result)
    }

    /// Makes a share of everybody's lists into the checkpoint, beside any other parts.
    pub fn run_part(&self, part: Part, monitor: &Monitor) -> Result<()> {
        if self.checkpoint_folder().is_none() {
            return Err(Error::Request(
                "--part needs --all and --out, where the parts meet".into(),
            ));
        }
        self.compute(part, monitor).map(|_| monitor.note(part.done()))
    }

    /// `lists.csv.checkpoint` for everybody's lists in `lists.csv`.
    fn checkpoint_folder(&self) -> Option<PathBuf> {
        let out = self.out.as_ref().filter(|_| self.users.is_none())?;
        Some(out.with_added_extension("checkpoint"))
    }

    /// Makes the lists of a part, which then wait on disk. The result is still empty.
    fn compute<'a>(&'a self, part: Part, monitor: &'a Monitor) -> Result<Made<'a>> {
        let Self { data, plan, resources, .. } = self;
        let (plan, listing) = &self.lists.settle(data, plan, USUAL_MODEL)?;
        let (recipe, listing) = (plan.list_recipe()?, *listing);
        let input = data.open(false)?;
        self.check_output(&input)?;
        let privacy = privacy_of(&input_paths(data));
        resources.check()?;
        let listener = resources.listener()?;
        let audience =
            Audience { ids: self.users.as_deref(), serves_unknown: plan.ranker().is_some() };
        let recommender =
            Recommender::load(data, &input, plan, audience, resources.threads, monitor)?;
        let folder = self.checkpoint_folder();
        let checkpoint = folder.as_deref().map(|folder| (folder, &privacy));
        let lists = recommender.compute(plan, listing, (resources, listener), checkpoint, part)?;
        let users = recommender.users.len();
        let result =
            Recommendations::new(recipe, listing, list_rows(&recommender).columns(), users);
        Ok(Made { recommender, lists, result, privacy })
    }

    /// Makes the lists, counts them, and writes any file.
    fn make<'a>(&'a self, keep_rows: bool, monitor: &'a Monitor) -> Result<Made<'a>> {
        let Made { recommender, lists, mut result, privacy } =
            self.compute(Part::WHOLE, monitor)?;
        let writer = list_rows(&recommender);
        let create = |path| TableFile::create(path, writer.columns(), &privacy);
        let mut file = self.out.as_deref().map(create).transpose()?;
        let is_csv = matches!(file, Some(TableFile::Csv(_)));
        let render = |lists: &[Recommendation]| {
            let rows = writer.rows(lists)?;
            Ok((if is_csv { rows.to_csv() } else { Vec::new() }, rows))
        };
        let write = |lists: &[Recommendation], (text, rows): (Vec<u8>, Rows)| {
            match &mut file {
                Some(TableFile::Csv(file)) => file.append(&text)?,
                Some(TableFile::Parquet(file)) => file.write(&rows.to_batch()?)?,
                None => {}
            }
            result.add(lists, keep_rows.then_some(rows));
            Ok(())
        };
        recommender.pool.install(|| lists.each(render, write))?;
        if let Some((file, path)) = file.zip(self.out.as_ref()) {
            file.commit()?;
            monitor.note(format!("Wrote {}", path.display()));
        }
        Ok(Made { recommender, lists, result, privacy })
    }

    fn check_output(&self, input: &Input) -> Result<()> {
        let table = |path| Destination::table("--out", path, &ListRows::COLUMNS);
        let table = self.out.as_deref().map(table).transpose()?;
        let files = table.into_iter().chain(Destination::join_file(&self.resources));
        check_files(files, &self.data.files(input), self.overwrite)
    }
}

fn list_rows<'a>(recommender: &'a Recommender) -> ListRows<'a> {
    let Dataset { store, side_data, labels, .. } = &recommender.dataset;
    ListRows::new(store, side_data, labels, &recommender.unknown_users)
}
