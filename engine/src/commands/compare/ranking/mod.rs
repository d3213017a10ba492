//! The ranking test of a caller's models. A model knows nothing of grids, so it is fitted anew for
//! each distinct set of training rows, and its lists are judged at once.

mod answer;
mod fits;
mod fitter;
mod judge;
mod question;
mod training_rows;

use std::time::Instant;

use arrow_array::RecordBatch;
use raisweep_common::{Error, Monitor, Result, TestKind};
use raisweep_coordinator::Part;
use raisweep_files::Scratch;

use self::fitter::Fitter;
pub use self::question::RankingQuestion;
use super::comparison::Comparison;
use crate::Sweep;
use crate::commands::sweep::model_source::ModelSource;
use crate::output::spooled;

impl Sweep {
    /// Runs the ranking test on the models called `names`. `rank` fits the model that a question
    /// names, and gives a table of `user`, `item` and `score`, whose ids are text or integers.
    ///
    /// A user's list has their highest scores, ties by popularity and then by id. It leaves out
    /// their seen items, the items that no training row has, and scores that are null, NaN or minus
    /// infinity. A short list isn't filled. A pair that is given twice is refused, and so is an id
    /// that the dataset lacks.
    ///
    /// Settings that keep the same rows share a fit. An output folder keeps each finished fit, for a
    /// later call with the same data, plan and name, unless [`overwrite`](crate::Output::overwrite)
    /// is set.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use arrow_array::{Float64Array, Int64Array, RecordBatch};
    /// use raisweep_engine::{Data, Monitor, Plan, RankingQuestion, Sweep};
    ///
    /// // Two users come back after a long pause, one for the item 7 and one for the item 8.
    /// let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("events.csv");
    /// let rows = "a,7,2020-01-01\nb,8,2020-01-01\nb,7,2021-01-01\na,8,2021-01-01\n";
    /// std::fs::write(&path, format!("user,item,date\n{rows}"))?;
    ///
    /// let always_7 = |RankingQuestion { users, .. }| {
    ///     let columns = [
    ///         ("user", users["user"].clone()),
    ///         ("item", Arc::new(Int64Array::from_value(7, users.num_rows()))),
    ///         ("score", Arc::new(Float64Array::from_value(1.0, users.num_rows()))),
    ///     ];
    ///     Ok(RecordBatch::try_from_iter(columns).unwrap())
    /// };
    /// let mut plan = Plan::default();
    /// plan.set("holdout", "after:2020-06-01")?;
    /// let sweep = Sweep::new(vec![Data::at(&path)], plan);
    /// let report = sweep.compare_ranking(&["always 7"], always_7, &Monitor::default())?.report;
    ///
    /// let ranking = &report.datasets[0].ranking[0];
    /// assert_eq!((ranking.model().as_str(), ranking.table.baseline()), ("always 7", Some(0.5)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compare_ranking(
        &self,
        names: &[&str],
        mut rank: impl FnMut(RankingQuestion) -> Result<RecordBatch>,
        monitor: &Monitor,
    ) -> Result<Comparison> {
        self.check_for_own_model(TestKind::Ranking)?;
        self.check_names(names)?;
        let (start, pool) = (Instant::now(), &self.pool()?);
        let mut started = self.start(ModelSource::ExternalRankers(names), pool, monitor)?;
        let checkpoint = started.folder.as_ref().map(|folder| folder.checkpoint()).transpose()?;
        if let Some(checkpoint) = checkpoint.as_ref().filter(|_| self.output.overwrite) {
            checkpoint.keep_only_fits([]);
        }
        let fitter = Fitter { rank: &mut rank, checkpoint, pool, monitor };
        let short_lists = fitter.fit_all(&mut started)?;
        // Blocks are quickly made from the fits, and if they were kept, they could outlive those.
        let spool = Scratch::create()?;
        let computed = started.compute(Part::WHOLE, Some(spooled(&spool)?), pool, monitor)?;

        let mut report = computed.report(pool)?;
        let rankings = report.datasets.iter_mut().flat_map(|dataset| &mut dataset.ranking);
        for (ranking, lists) in rankings.zip(short_lists) {
            ranking.short_lists = (lists.short > 0).then_some(lists);
        }
        let ranking_cases =
            pool.install(|| computed.cases(TestKind::Ranking).to_batches(monitor))?;
        computed.write(&report, &self.output, start, pool, monitor)?;
        Ok(Comparison { report, predictions: Vec::new(), ranking_cases })
    }

    fn check_names(&self, names: &[&str]) -> Result<()> {
        self.plan.check()?;
        if names.is_empty() {
            return Err(Error::Request("there is no model to compare".into()));
        }
        names.iter().enumerate().try_for_each(|(at, name)| match names[..at].contains(name) {
            true => Err(Error::Request(format!("two models are called {name:?}"))),
            false => self.plan.for_external_ranker(name).check(),
        })
    }
}
