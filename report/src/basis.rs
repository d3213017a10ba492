//! What a dataset's verdicts rest on.

use raisweep_common::{Census, Holdout, Interval};

use crate::DatasetReport;
use crate::number::{counted, percent};

/// How much of a dataset its verdicts rest on.
pub struct Basis<'a> {
    dataset: &'a DatasetReport,
    /// The share of users who were tested.
    pub users: f64,
    /// Their share of the ratings.
    pub ratings: f64,
    /// The share of tests that came within an hour of the user's newest training rating.
    pub within_hour: f64,
}

impl<'a> Basis<'a> {
    pub fn of(dataset: &'a DatasetReport) -> Self {
        let Census { users, ratings, tests, pauses, .. } = dataset.census;
        Self {
            dataset,
            users: users as f64 / dataset.summary.users as f64,
            ratings: ratings as f64 / dataset.summary.ratings as f64,
            within_hour: pauses[..=Interval::HOUR.bin()].iter().sum::<u64>() as f64 / tests as f64,
        }
    }

    pub fn in_words(&self) -> String {
        let DatasetReport { plan, census, .. } = self.dataset;
        let (users, tests) = (counted(census.users, "user"), counted(census.tests, "rating"));
        let who =
            format!("{users} with {} or more", counted(plan.min_ratings.get().into(), "rating"));
        let (tests, before) = match plan.holdout {
            Holdout::Last(count) if count.get() == 1 => {
                (format!("the last rating of {who}"), "previous")
            }
            Holdout::Last(count) => {
                (format!("{tests}, up to the last {count} of each of {who}"), "newest training")
            }
            Holdout::After(date) => {
                (format!("{tests} after {date}, of {who} by then"), "newest training")
            }
        };
        let caveat = match self.within_hour {
            0.5.. => ", so this mostly measures prediction within one sitting",
            _ => "",
        };
        let reach = self.dataset.social.as_ref().and_then(|social| social.reach?.warning(plan));
        let reach = reach.map_or(String::new(), |words| format!(" {words}"));
        let clipping = self.dataset.clipping.map_or(String::new(), |count| format!(" {count}"));
        format!(
            "This rests on {tests}: {} of the users, who gave {} of the ratings. {} of these tests \
             came within an hour of the user's {before} rating{caveat}.{reach}{clipping}",
            percent(self.users),
            percent(self.ratings),
            percent(self.within_hour),
        )
    }
}
