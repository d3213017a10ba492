//! What `prune` did, for people and for programs.

use std::fmt;

use raisweep_common::Setting;
use raisweep_common::store::Summary;
use serde_json::json;

use crate::number::{counted, grouped, percent};
use crate::sheet::draw;
use crate::text::paragraph;

/// What pruning with one setting did, or would do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pruning {
    /// The cut.
    pub setting: Setting,
    /// Whether nothing was written.
    pub is_dry_run: bool,
    /// The number of users.
    pub users: u64,
    /// Those who lost ratings.
    pub users_cut: u64,
    /// Those who have one rating left.
    pub users_with_one: u64,
    /// Those of them who had more.
    pub users_cut_to_one: u64,
    /// Those who have none left, which only a limit on age can cause.
    pub users_with_none: u64,
    /// The ratings of the input, a repeated pair counting once.
    pub ratings_before: u64,
    /// The ratings, and so the rows, that survive.
    pub ratings_after: u64,
    /// The older rows of repeated pairs, which are dropped too.
    pub superseded: u64,
    /// The bad rows, which are in neither file.
    pub skipped: u64,
    /// The size of the input.
    pub bytes_before: u64,
    /// The size of the output.
    pub bytes_after: u64,
}

impl Pruning {
    /// With all that isn't in the summary at zero.
    pub fn new(setting: Setting, summary: &Summary, is_dry_run: bool) -> Self {
        Self {
            setting,
            is_dry_run,
            users: summary.users,
            users_cut: 0,
            users_with_one: 0,
            users_cut_to_one: 0,
            users_with_none: 0,
            ratings_before: summary.ratings,
            ratings_after: 0,
            superseded: summary.superseded,
            skipped: 0,
            bytes_before: 0,
            bytes_after: 0,
        }
    }

    /// One object.
    pub fn to_json(&self) -> String {
        let object = json!({
            "setting": self.setting.to_string(),
            "dry_run": self.is_dry_run,
            "ratings_before": self.ratings_before,
            "ratings_after": self.ratings_after,
            "bytes_before": self.bytes_before,
            "bytes_after": self.bytes_after,
            "users": self.users,
            "users_cut": self.users_cut,
            "users_with_one_rating": self.users_with_one,
            "users_cut_to_one_rating": self.users_cut_to_one,
            "users_with_no_rating": self.users_with_none,
            "repeated_rows": self.superseded,
            "bad_rows": self.skipped,
        });
        format!("{object:#}\n")
    }
}

impl fmt::Display for Pruning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = if self.is_dry_run { " (a dry run: nothing was written)" } else { "" };
        let row = |(name, before, after): (&str, u64, u64)| {
            [name.into(), grouped(before), grouped(after), percent(after as f64 / before as f64)]
        };
        let rows = [
            ("ratings", self.ratings_before, self.ratings_after),
            ("bytes", self.bytes_before, self.bytes_after),
        ];
        let table = draw(["", "before", "after", "kept"], 3, rows.into_iter().map(row));
        writeln!(f, "Pruning with {}{note}\n\n{table}\n", self.setting)?;
        let repeats = match self.superseded {
            0 => String::new(),
            rows => format!(" Also dropped: {} of repeated pairs.", counted(rows, "older row")),
        };
        let emptied = match self.users_with_none {
            0 => String::new(),
            users => format!(" Left with none: {}.", grouped(users)),
        };
        let (users, cut) = (counted(self.users, "user"), grouped(self.users_cut));
        let left_with_one = match (self.users_with_one, self.users_cut_to_one) {
            (0, _) => "Nobody is left with one rating.".into(),
            (all, cut) => format!(
                "Left with one rating: {}, of whom {} had more.",
                grouped(all),
                grouped(cut)
            ),
        };
        let text = format!("Of {users}, {cut} lost ratings. {left_with_one}{emptied}{repeats}");
        writeln!(f, "{}", paragraph(&text))
    }
}
