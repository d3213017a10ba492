//! An advised `prune`, run on a window's training rows, keeps what the sweep kept.

use std::collections::BTreeSet;

use super::shell::{assert_was_foretold, commands, json_in};
use crate::generators::events::{Events, event};
use crate::generators::ratings::{DAY, Row, START, csv};
use crate::oracles::naive_split::histories;
use crate::sandbox::Sandbox;

/// The last instant of the training rows, which is 300 days after [`START`].
const OPENING: &str = "2018-05-10T02:40:00Z";

#[test]
fn each_kind_of_cut_keeps_as_many_of_the_tested_users_rows_in_either_test() {
    let mut rows = Events { users: 300, items: 30, longest: 90, repeats: 15 }.rows(1);
    // The newest training row is that of a user whom neither test takes, and long after the others.
    rows.retain(|row| !(START + 270 * DAY..=START + 300 * DAY).contains(&row.time));
    rows.push(Row { rating: 3_000_000, ..event("newcomer", 1, 299) });
    let training = Vec::from_iter(rows.iter().filter(|row| row.time <= START + 300 * DAY).cloned());
    let histories = histories(&training);
    let untested = |fewest| {
        let short = histories.iter().filter(move |(_, history)| history.len() < fewest);
        short.map(|(&user, history)| (user, history.len()))
    };
    let users = BTreeSet::from_iter(untested(4).map(|(user, _)| user));
    let untested_rows = training.iter().filter(|row| users.contains(&*row.user)).count();
    let untested_ratings = untested(10).map(|(_, ratings)| ratings).sum();

    let cuts =
        ["rai 40", "keep-last 9", "keep-share 0.6", "window 90", "max-age 120", "rai-factor 1.5"];
    for (test, table, kept, pruned_kept, untested) in [
        ("pearson --keep-at-least 8", "results", "ratings_kept", "ratings_after", untested_ratings),
        ("user-knn --min-ratings 4", "ranking", "rows_kept", "rows_after", untested_rows),
    ] {
        for cut in cuts {
            let sandbox = Sandbox::with_data(csv(&rows));
            let report = sandbox.json(&format!(
                "sweep data.csv --model {test} --{cut} --holdout after:{OPENING} --tolerance 1000%"
            ));
            let prune =
                commands(&report).into_iter().find(|line| line.starts_with("raisweep prune"));
            let prune = prune.unwrap_or_else(|| panic!("{test} {cut}: {}", report["advice"]));
            assert_was_foretold(&report, &json_in(&sandbox, "", &format!("{prune} --dry-run")));

            sandbox.write("data.csv", csv(&training));
            let pruned = json_in(&sandbox, "", prune)[pruned_kept].as_u64().unwrap();
            assert_eq!(report[table][1][kept], pruned - untested as u64, "{prune}");
        }
    }
}
