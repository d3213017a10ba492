//! What `inspect` found, for people and for programs.

use std::fmt;

use raisweep_common::store::Summary;
use raisweep_common::{Bounds, GAP_BINS, Interval, Scale};
use raisweep_formats::Reading;
use serde_json::{Value, json};

use crate::number::{counted, for_file, grouped, nine_digits, percent};
use crate::reading::date;
use crate::table::draw;
use crate::text::{paragraph, printable};

/// What the histories are like. In a log, each distinct pair counts as a rating.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Counts {
    /// The fewest ratings of a user.
    pub shortest: u64,
    /// The median of the users' numbers of ratings.
    pub median: f64,
    /// The most ratings of a user.
    pub longest: u64,
    /// The users with ten ratings or more, whom a sweep tests by default.
    pub users_with_ten: u64,
    /// The ratings that have the same time as another of their user's.
    pub tied_ratings: u64,
    /// The users whose last rating has the same time as another of theirs.
    pub users_tied_at_last: u64,
    /// The gaps between a user's consecutive rows, in the [`GAP_BINS`].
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
    /// The users who lose any rating.
    pub users_cut: u64,
    /// The users who lose all ratings but one.
    pub users_cut_to_one: u64,
}

/// What a dataset holds.
#[derive(Debug, Clone)]
pub struct Inspection {
    /// The dataset's name.
    pub name: String,
    /// How the dataset was read.
    pub reading: Reading,
    /// The dataset's size and scale.
    pub summary: Summary,
    /// What the histories are like.
    pub counts: Counts,
    /// What each interval would remove, longest interval first.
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

    /// Whether people seem to have entered many ratings at once.
    ///
    /// With dates alone, even a day's ordinary use has no gaps, so it takes more to say so. A log
    /// is recorded as its events happen, and quick runs of them are ordinary.
    fn is_bulk_entry(&self) -> bool {
        self.summary.scale.is_some()
            && self.quick_share() >= if self.counts.has_dates_only { 0.75 } else { 0.5 }
    }

    /// The findings as one JSON object.
    pub fn to_json(&self) -> String {
        let Self { name, reading, summary, counts, removals } = self;
        let scale = |scale: Scale| {
            let Bounds { low, high } = scale.bounds();
            json!({ "min": low.value(), "max": high.value(), "step": scale.step.value() })
        };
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
            "rows": summary.rows(),
            "ratings": summary.ratings,
            "density": nine_digits(self.density()),
            "ratings_per_user": {
                "mean": nine_digits(self.mean_length()),
                "median": counts.median,
                "min": counts.shortest,
                "max": counts.longest,
            },
            "users_with_10_ratings": counts.users_with_ten,
            "scale": summary.scale.map(scale),
            "first_time": summary.oldest.0 as f64 / 1e3,
            "last_time": summary.newest.0 as f64 / 1e3,
            "repeated_rows": summary.repeats,
            "tied_ratings": counts.tied_ratings,
            "users_tied_at_last": counts.users_tied_at_last,
            "dates_only": counts.has_dates_only,
            "bulk_entry": self.is_bulk_entry(),
            "gaps": GAP_BINS.iter().zip(counts.gaps).map(bin).collect::<Value>(),
            "pruning": removals.iter().map(removal).collect::<Value>(),
        });
        format!("{object:#}\n")
    }

    fn facts(&self) -> [String; 10] {
        let Self { summary, counts, .. } = self;
        let of = |count: u64, all: u64| {
            format!("{} ({})", grouped(count), percent(count as f64 / all as f64))
        };
        let (users, with_ten) = (grouped(summary.users), of(counts.users_with_ten, summary.users));
        let density: f64 = format!("{:.2e}", 100.0 * self.density()).parse().unwrap_or_default();
        let (mean, median) = (self.mean_length(), counts.median);
        let lengths = format!("from {} to {}", grouped(counts.shortest), grouped(counts.longest));
        let days = if counts.has_dates_only { ", in whole days" } else { "" };
        let tied_at_last = of(counts.users_tied_at_last, summary.users);
        let (noun, plural) = self.nouns();
        let (kind, older) = match summary.scale {
            Some(scale) => {
                let Bounds { low, high } = scale.bounds();
                (("scale", format!("{low} to {high} in steps of {}", scale.step)), " set aside")
            }
            None => (("events", format!("{}, without ratings", grouped(summary.rows()))), ""),
        };
        let tied = of(counts.tied_ratings, summary.ratings);
        [
            ("users", format!("{users}; with 10 {plural} or more, {with_ten}")),
            ("items", grouped(summary.items)),
            (plural, grouped(summary.ratings)),
            ("density", format!("{}%", for_file(density))),
            (&format!("{plural} per user"), format!("mean {mean:.1}, median {median}, {lengths}")),
            kind,
            ("time span", format!("{} to {}{days}", date(summary.oldest), date(summary.newest))),
            ("repeated pairs", counted(summary.repeats, "older row") + older),
            ("tied times", format!("{tied} of the {plural}")),
            (&format!("tied last {noun}"), format!("{tied_at_last} of the users")),
        ]
        .map(|(label, fact)| format!("{label:18}{fact}"))
    }

    /// What a distinct pair of a user and an item is called: in the singular, and in the plural.
    fn nouns(&self) -> (&'static str, &'static str) {
        if self.summary.scale.is_some() { ("rating", "ratings") } else { ("pair", "pairs") }
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, reading, summary, counts, removals } = self;
        writeln!(f, "{}\n", paragraph(&format!("{}: {reading}", printable(name))))?;
        self.facts().iter().try_for_each(|fact| writeln!(f, "{fact}"))?;

        let bin = |(&(_, label), count): (&(_, &str), u64)| {
            let share = self.share_of_gaps(count);
            let bar = "#".repeat((40.0 * share).round() as usize);
            [label.into(), grouped(count), percent(share), bar]
        };
        let bins = GAP_BINS.iter().zip(counts.gaps).map(bin);
        let gap =
            if summary.scale.is_some() { "gap between ratings" } else { "gap between events" };
        writeln!(f, "\n{}\n", draw([gap, "count", "share", ""], 2, bins))?;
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
        let (noun, plural) = self.nouns();
        let (removed, to_one) = (format!("{plural} removed"), format!("cut to one {noun}"));
        let header = ["pruning at", &removed, "share", "users cut", &to_one];
        writeln!(f, "{}", draw(header, 4, removals.iter().map(removal)))
    }
}
