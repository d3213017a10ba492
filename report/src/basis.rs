//! What a dataset's verdicts rest on.

use raisweep_common::{AppliesTo, Census, Holdout, Interval};

use crate::number::{counted, percent};
use crate::windows::tested;
use crate::{DatasetReport, RankingReport, WindowReport};

/// How much of a dataset the rating test's verdicts rest on.
pub struct Basis<'a> {
    dataset: &'a DatasetReport,
    /// The share of the users who were tested, as a mean over the windows that have cases.
    pub users: f64,
    /// The tested users' share of the ratings, as a mean over the same windows.
    pub ratings: f64,
    /// The share of tests that came within an hour of the user's newest training rating.
    pub within_hour: f64,
}

impl<'a> Basis<'a> {
    pub fn of(dataset: &'a DatasetReport) -> Self {
        let Census { users, ratings, tests, pauses, .. } = dataset.census;
        let windows = tested(&dataset.windows).len().max(1) as f64;
        // A pair that is rated both before and after a window's start counts twice in the census.
        let share = |sum: u64, whole: u64| (sum as f64 / windows / whole as f64).min(1.0);
        Self {
            dataset,
            users: share(users, dataset.summary.users),
            ratings: share(ratings, dataset.summary.ratings),
            within_hour: pauses[..=Interval::HOUR.bin()].iter().sum::<u64>() as f64 / tests as f64,
        }
    }

    pub fn in_words(&self) -> String {
        let (DatasetReport { plan, census, .. }, windows) =
            (self.dataset, tested(&self.dataset.windows));
        let (users, tests) = (counted(census.users, "user"), counted(census.tests, "rating"));
        let enough = format!("with {} or more", counted(plan.min_ratings().get().into(), "rating"));
        let who = format!("{users} {enough}");
        let (tests, before) = match plan.holdout() {
            Holdout::Last(count) if count.get() == 1 => {
                (format!("the last rating of {who}"), "previous")
            }
            Holdout::Last(count) => {
                (format!("{tests}, up to the last {count} of each of {who}"), "newest training")
            }
            Holdout::After(openings) => {
                let start =
                    windows.first().map_or(openings[0].to_string(), |of| of.start.to_string());
                let tests = match &windows[..] {
                    [] | [WindowReport { end: None, .. }] => {
                        format!("{tests} after {start}, of {who} by then")
                    }
                    [WindowReport { end: Some(end), .. }] => {
                        format!("{tests} after {start} and up to {end}, of {who} by the first date")
                    }
                    _ => format!(
                        "{tests} in {} windows after {start}, of users {enough} by their window's \
                         start",
                        windows.len()
                    ),
                };
                (tests, "newest training")
            }
        };
        let (users, ratings) = (percent(self.users), percent(self.ratings));
        let shares = match windows.len() {
            ..=1 => format!("{users} of the users, who gave {ratings} of the ratings"),
            _ => format!(
                "on average, a window tests {users} of the users, who had given {ratings} of the \
                 ratings by its end"
            ),
        };
        let caveat = match self.within_hour {
            0.5.. => ", so this mostly measures prediction within one sitting",
            _ => "",
        };
        let reach = self.dataset.social.as_ref().and_then(|social| social.reach?.warning(plan));
        let repeats =
            if windows.len() > 1 { " Users count once for each window here." } else { "" };
        let reach = reach.map_or(String::new(), |words| format!(" {words}{repeats}"));
        let clipping = self.dataset.clipping.map_or(String::new(), |count| format!(" {count}"));
        format!(
            "This rests on {tests}: {shares}. {} of these tests came within an hour of the user's \
             {before} rating{caveat}.{reach}{clipping}",
            percent(self.within_hour),
        )
    }
}

/// What the ranking test's verdicts rest on, which is the same for every model. `None` without that
/// test.
pub fn ranking_basis(dataset: &DatasetReport) -> Option<String> {
    let RankingReport { plan, census, windows, .. } = dataset.ranking.first()?;
    let windows = tested(windows);
    let share = census.tests as f64 / windows.len().max(1) as f64 / dataset.summary.users as f64;
    let (cases, share) = (counted(census.tests, "case"), percent(share.min(1.0)));
    let user = match plan.min_ratings().get() {
        1 => "a user".into(),
        fewest => format!("a user with {} or more", counted(fewest.into(), "item")),
    };
    let who = match (plan.holdout(), &windows[..]) {
        (Holdout::Last(count), _) => {
            let hidden = match count.get() {
                1 => "last item was".into(),
                count => format!("last items, up to {count}, were"),
            };
            format!("each {user} whose {hidden} hidden: {share} of the users")
        }
        (_, []) => format!("each {user}: {share} of the users"),
        (_, [WindowReport { start, end, .. }]) => {
            let end = end.map_or(String::new(), |end| format!(" and by {end}"));
            format!("each {user} who came back after {start}{end}: {share} of the users")
        }
        _ => format!(
            "each {user} who came back in one of {} windows: on average, a window tests {share} of \
             the users",
            windows.len()
        ),
    };
    let repeats = match plan.repeats {
        true => " Lists may hold items that their user already has.",
        false => "",
    };
    let applies_to = match plan.applies_to {
        AppliesTo::Both => "",
        AppliesTo::Training => {
            " Cuts applied only to what the model was trained on, and each list came from its \
             user's whole history."
        }
        AppliesTo::Query => {
            " Cuts applied only to the history of the user who gets the list, and the model was \
             trained on every row."
        }
    };
    Some(format!("This rests on {cases}, {who}.{repeats}{applies_to}"))
}
