//! What `inspect` found, for people and for programs.

use std::fmt;

use raisweep_common::store::Summary;
use raisweep_common::{Bounds, GAP_BINS, Interval};
use raisweep_formats::Reading;
use serde_json::{Value, json};

use crate::number::{counted, for_file, grouped, nine_digits, percent};
use crate::reading::date;
use crate::sheet::draw;
use crate::text::{paragraph, printable};

/// What the histories are like.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Counts {
    /// The fewest ratings of a user.
    pub shortest: u64,
    /// The median.
    pub median: f64,
    /// The most.
    pub longest: u64,
    /// The users with ten or more, whom a sweep tests by default.
    pub users_with_ten: u64,
    /// The ratings that have the same time as another of their user's.
    pub tied_ratings: u64,
    /// The users whose last rating is one of those.
    pub users_tied_at_last: u64,
    /// The gaps between a user's consecutive ratings, in the [`GAP_BINS`].
    pub gaps: [u64; GAP_BINS.len()],
    /// Whether all gaps are whole days.
    pub has_dates_only: bool,
}

/// What pruning at one interval would remove.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Removal {
    /// The interval.
    pub interval: Interval,
    /// The ratings removed.
    pub ratings: u64,
    /// The users who lose any.
    pub users_cut: u64,
    /// Those who lose all but one.
    pub users_cut_to_one: u64,
}

/// What a dataset holds.
#[derive(Debug, Clone)]
pub struct Inspection {
    /// The dataset's name.
    pub name: String,
    /// How it was read.
    pub reading: Reading,
    /// Its size and scale.
    pub summary: Summary,
    /// Its histories.
    pub counts: Counts,
    /// For each interval, longest first.
    pub removals: Vec<Removal>,
}

impl Inspection {
    fn density(&self) -> f64 {
        self.mean_length() / self.summary.items as f64
    }

    fn mean_length(&self) -> f64 {
        self.summary.ratings as f64 / self.summary.users as f64
    }

    fn share_of_gaps(&self, count: u64) -> f64 {
        count as f64 / self.counts.gaps.iter().sum::<u64>().max(1) as f64
    }

    /// The share of gaps of a minute or less.
    fn quick_share(&self) -> f64 {
        self.share_of_gaps(self.counts.gaps[..2].iter().sum())
    }

    /// With dates alone, even a day's ordinary use has no gaps, so it takes more to say so.
    fn is_bulk_entry(&self) -> bool {
        self.quick_share() >= if self.counts.has_dates_only { 0.75 } else { 0.5 }
    }

    /// One object.
    pub fn to_json(&self) -> String {
        let Self { name, reading, summary, counts, removals } = self;
        let bounds = summary.scale.bounds();
        let bin = |(&(longest, _), count): (&(Interval, _), u64)| {
            let seconds = (longest.0 < u64::MAX).then_some(longest.0 / 1_000);
            json!({ "up_to_seconds": seconds, "count": count })
        };
        let removal = |removal: &Removal| {
            json!({
                "setting": format!("rai={}", removal.interval),
                "ratings_removed": removal.ratings,
                "share_removed": nine_digits(removal.ratings as f64 / summary.ratings as f64),
                "users_cut": removal.users_cut,
                "users_cut_to_one_rating": removal.users_cut_to_one,
            })
        };
        let object = json!({
            "dataset": name,
            "read": reading.to_string(),
            "bad_rows": reading.skipped_lines,
            "excluded_rows": reading.excluded,
            "users": summary.users,
            "items": summary.items,
            "ratings": summary.ratings,
            "density": nine_digits(self.density()),
            "ratings_per_user": {
                "mean": nine_digits(self.mean_length()),
                "median": counts.median,
                "min": counts.shortest,
                "max": counts.longest,
            },
            "users_with_10_ratings": counts.users_with_ten,
            "scale": {
                "min": bounds.low.value(),
                "max": bounds.high.value(),
                "step": summary.scale.step.value(),
            },
            "first_time": summary.oldest.0 as f64 / 1e3,
            "last_time": summary.newest.0 as f64 / 1e3,
            "repeated_rows": summary.superseded,
            "tied_ratings": counts.tied_ratings,
            "users_tied_at_last": counts.users_tied_at_last,
            "dates_only": counts.has_dates_only,
            "bulk_entry": self.is_bulk_entry(),
            "gaps": GAP_BINS.iter().zip(counts.gaps).map(bin).collect::<Value>(),
            "pruning": removals.iter().map(removal).collect::<Value>(),
        });
        format!("{object:#}\n")
    }

    fn facts(&self) -> [(&str, String); 10] {
        let Self { summary, counts, .. } = self;
        let of = |count: u64, all: u64| {
            format!("{} ({})", grouped(count), percent(count as f64 / all as f64))
        };
        let (users, with_ten) = (grouped(summary.users), of(counts.users_with_ten, summary.users));
        let density: f64 = format!("{:.2e}", 100.0 * self.density()).parse().unwrap_or_default();
        let (mean, median) = (self.mean_length(), counts.median);
        let lengths = format!("from {} to {}", grouped(counts.shortest), grouped(counts.longest));
        let Bounds { low, high } = summary.scale.bounds();
        let days = if counts.has_dates_only { ", in whole days" } else { "" };
        let tied_at_last = of(counts.users_tied_at_last, summary.users);
        [
            ("users", format!("{users}; with 10 ratings or more, {with_ten}")),
            ("items", grouped(summary.items)),
            ("ratings", grouped(summary.ratings)),
            ("density", format!("{}%", for_file(density))),
            ("ratings per user", format!("mean {mean:.1}, median {median}, {lengths}")),
            ("scale", format!("{low} to {high} in steps of {}", summary.scale.step)),
            ("time span", format!("{} to {}{days}", date(summary.oldest), date(summary.newest))),
            ("repeated pairs", format!("{} set aside", counted(summary.superseded, "older row"))),
            ("tied times", format!("{} of the ratings", of(counts.tied_ratings, summary.ratings))),
            ("tied last rating", format!("{tied_at_last} of the users")),
        ]
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, reading, summary, counts, removals } = self;
        writeln!(f, "{}\n", paragraph(&format!("{}: {reading}", printable(name))))?;
        self.facts().iter().try_for_each(|(label, fact)| writeln!(f, "{label:18}{fact}"))?;

        let bin = |(&(_, label), count): (&(_, &str), u64)| {
            let share = self.share_of_gaps(count);
            let bar = "#".repeat((40.0 * share).round() as usize);
            [label.into(), grouped(count), percent(share), bar]
        };
        let bins = GAP_BINS.iter().zip(counts.gaps).map(bin);
        writeln!(f, "\n{}\n", draw(["gap between ratings", "count", "share", ""], 2, bins))?;
        if self.is_bulk_entry() {
            let when =
                if counts.has_dates_only { "on the same day as" } else { "within a minute of" };
            let text = format!(
                "The times look like bulk entry: {} of the ratings that follow another came {when} \
                 it. Such times tell when people filled in their ratings, not when they formed \
                 them, so pauses may mean little.",
                percent(self.quick_share())
            );
            writeln!(f, "{}\n", paragraph(&text))?;
        }

        let removal = |&Removal { interval, ratings, users_cut, users_cut_to_one }: &Removal| {
            let share = percent(ratings as f64 / summary.ratings as f64);
            [
                format!("rai={interval}"),
                grouped(ratings),
                share,
                grouped(users_cut),
                grouped(users_cut_to_one),
            ]
        };
        let header = ["pruning at", "ratings removed", "share", "users cut", "cut to one rating"];
        writeln!(f, "{}", draw(header, 4, removals.iter().map(removal)))
    }
}
