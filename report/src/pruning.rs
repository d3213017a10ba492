//! What `prune` did, for people and for programs.

use std::fmt;

use derive_more::AddAssign;
use raisweep_common::store::Summary;
use raisweep_common::{Setting, Timestamp};
use raisweep_formats::Reading;
use serde_json::json;

use crate::number::{counted, grouped, percent};
use crate::table::draw;
use crate::text::paragraph;

/// What pruning with one setting did, or would do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pruning {
    /// The cut.
    pub setting: Setting,
    /// For a cut by age, the time from which ages count.
    pub as_of: Option<Timestamp>,
    /// Whether nothing was written.
    pub is_dry_run: bool,
    /// Whether the input has no ratings. What is printed_notes of ratings then goes for distinct pairs.
    pub is_log: bool,
    /// The number of users.
    pub users: u64,
    /// The users who lost rows.
    pub users_cut: u64,
    /// The users who have one rating left.
    pub users_with_one: u64,
    /// The users who have one rating left, and had more.
    pub users_cut_to_one: u64,
    /// The users who have no rating left, which only a limit on age can cause.
    pub users_with_none: u64,
    /// All rows of the input.
    pub rows_before: u64,
    /// The rows that are kept. All others are dropped.
    pub rows_after: u64,
    /// The ratings that were judged, a repeated pair counting once.
    pub ratings_before: u64,
    /// The ratings that survive.
    pub ratings_after: u64,
    /// The input's older rows of repeated pairs, which are cut like any other.
    pub repeats: u64,
    /// The rows that a condition left out, which are kept.
    pub excluded: u64,
    /// The lines of bad rows, which are kept too.
    pub skipped: u64,
    /// The size of the input.
    pub bytes_before: u64,
    /// The size of the output.
    pub bytes_after: u64,
}

/// What a cut does to some users. The counts are those of a [`Pruning`].
#[derive(Debug, Clone, Copy, Default, AddAssign)]
pub struct UserCuts {
    ratings_after: u64,
    users_cut: u64,
    users_with_one: u64,
    users_cut_to_one: u64,
    users_with_none: u64,
}

impl UserCuts {
    /// The counts of one user, who has so many items before and after the cut. The rows that they
    /// lose may be only the older ones of repeated pairs.
    pub fn of_one(ratings_before: usize, ratings_after: usize, loses_rows: bool) -> Self {
        Self {
            ratings_after: ratings_after as u64,
            users_cut: loses_rows.into(),
            users_with_one: (ratings_after == 1).into(),
            users_cut_to_one: (ratings_after == 1 && ratings_before > 1).into(),
            users_with_none: (ratings_after == 0).into(),
        }
    }
}

impl Pruning {
    /// Starts from what the first reading shows. The counts of the second are zero.
    pub fn new(
        setting: Setting,
        summary: &Summary,
        reading: &Reading,
        cuts: UserCuts,
        is_dry_run: bool,
    ) -> Self {
        Self {
            setting,
            as_of: None,
            is_dry_run,
            is_log: summary.scale.is_none(),
            users: summary.users,
            users_cut: cuts.users_cut,
            users_with_one: cuts.users_with_one,
            users_cut_to_one: cuts.users_cut_to_one,
            users_with_none: cuts.users_with_none,
            rows_before: summary.rows() + reading.excluded + reading.skipped_rows,
            rows_after: 0,
            ratings_before: summary.ratings,
            ratings_after: cuts.ratings_after,
            repeats: summary.repeats,
            excluded: reading.excluded,
            skipped: reading.skipped_lines,
            bytes_before: 0,
            bytes_after: 0,
        }
    }

    /// The counts as one JSON object.
    pub fn to_json(&self) -> String {
        let object = json!({
            "setting": self.setting.to_string(),
            "as_of": self.as_of.map(|time| time.to_string()),
            "dry_run": self.is_dry_run,
            "rows_before": self.rows_before,
            "rows_after": self.rows_after,
            "rows_dropped": self.rows_before - self.rows_after,
            "ratings_before": self.ratings_before,
            "ratings_after": self.ratings_after,
            "bytes_before": self.bytes_before,
            "bytes_after": self.bytes_after,
            "users": self.users,
            "users_cut": self.users_cut,
            "users_with_one_rating": self.users_with_one,
            "users_cut_to_one_rating": self.users_cut_to_one,
            "users_with_no_rating": self.users_with_none,
            "repeated_rows": self.repeats,
            "excluded_rows": self.excluded,
            "bad_rows": self.skipped,
        });
        format!("{object:#}\n")
    }

    fn sentences(&self) -> Vec<String> {
        let (dropped, cut) =
            (counted(self.rows_before - self.rows_after, "row"), grouped(self.users_cut));
        let mut sentences =
            vec![format!("Dropped: {dropped}, from {cut} of {}.", counted(self.users, "user"))];
        let noun = if self.is_log { "item" } else { "rating" };
        sentences.push(match (self.users_with_one, self.users_cut_to_one) {
            (0, _) => format!("Nobody is left with one {noun}."),
            (all, cut) => {
                format!(
                    "Left with one {noun}: {}, of whom {} had more.",
                    grouped(all),
                    grouped(cut)
                )
            }
        });
        let any = |count: u64, sentence: fn(u64) -> String| (count > 0).then(|| sentence(count));
        sentences.extend(any(self.users_with_none, |users| {
            format!("Left with none: {}.", grouped(users))
        }));
        sentences.extend(any(self.excluded, |rows| {
            format!("Kept as they are: {} that --where leaves out.", counted(rows, "row"))
        }));
        sentences.extend(any(self.skipped, |lines| {
            format!("Kept without being judged: {}.", counted(lines, "bad line"))
        }));
        sentences.extend(self.as_of.map(|time| format!("Ages count from {time}.")));
        sentences
    }
}

impl fmt::Display for Pruning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = if self.is_dry_run { " (a dry run: nothing was written)" } else { "" };
        let row = |(name, before, after): (&str, u64, u64)| {
            [name.into(), grouped(before), grouped(after), percent(after as f64 / before as f64)]
        };
        let ratings = (
            if self.is_log { "pairs" } else { "ratings" },
            self.ratings_before,
            self.ratings_after,
        );
        let rows = [
            Some(("rows", self.rows_before, self.rows_after)),
            (self.ratings_before != self.rows_before).then_some(ratings),
            Some(("bytes", self.bytes_before, self.bytes_after)),
        ];
        let table = draw(["", "before", "after", "kept"], 3, rows.into_iter().flatten().map(row));
        writeln!(f, "Pruning with {}{note}\n\n{table}\n", self.setting)?;
        writeln!(f, "{}", paragraph(&self.sentences().join(" ")))
    }
}
