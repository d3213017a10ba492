//! The section of the page that says how to get the same results again.

use std::collections::HashSet;

use maud::{Html, html};
use raisweep_common::{NamedModel, Plan};

use crate::shell::quoted;
use crate::text::printable;
use crate::{DatasetReport, Report};

/// The longest option value that is printed. For a longer one, the page refers to `plan.toml`.
const LONGEST_VALUE: usize = 2_000;
/// The options for which each test has a default of its own.
const OWN_DEFAULTS: [&str; 2] = ["holdout", "min-ratings"];

pub fn reproduce(report: &Report) -> Html {
    let is_same_run = |a: &DatasetReport, b: &DatasetReport| {
        (options(a), &a.reading, &a.version, &a.model)
            == (options(b), &b.reading, &b.version, &b.model)
    };
    html! {
        p {
            "Each sweep leaves its plan in its output folder, and "
            code { "raisweep sweep --plan plan.toml" } " repeats it. Without that file, run the "
            "following beside the data. The numbers don't depend on the machine, the threads or "
            "the order of the rows."
        }
        @for run in report.datasets.chunk_by(is_same_run) {
            @let own_rankers = run[0].ranking.iter().filter(|of| !of.is_built_in());
            @for model in run[0].model.clone().into_iter().chain(own_rankers.map(|of| of.model())) {
                p {
                    "These results came from the model " code { (printable(&model)) }
                    ", and the command below would use user-kNN in its place. Give its options to "
                    code { "raisweep.compare" } " in Python."
                }
            }
            pre { (printable(&command(run))) }
            ul.sources {
                @for dataset in run {
                    li {
                        (dataset.label()) ": swept by raisweep " (printable(&dataset.version))
                        ", on " (if dataset.summary.scale.is_some() { "ratings" } else { "events" })
                        " with the content hash " code { (printable(&dataset.hash)) }
                        @if let Some(social) = &dataset.social {
                            ", and a network with the hash " code { (printable(&social.hash)) }
                        }
                    }
                }
            }
        }
    }
}

/// The command line for datasets that share their options.
fn command(run: &[DatasetReport]) -> String {
    let mut words = vec!["raisweep sweep".to_owned()];
    for DatasetReport { name, file, .. } in run {
        let can_be_typed = !name.is_empty() && !name.contains('=') && !name.starts_with('-');
        words.push(quoted(if can_be_typed {
            format!("{name}={file}")
        } else {
            format!("./{file}")
        }));
    }
    let options = options(&run[0]).into_iter().map(|(key, text)| (key.to_owned(), text));
    // A flag that was given several times has a line for each.
    let reading = run[0]
        .reading
        .iter()
        .flat_map(|(key, text)| text.lines().map(|line| (key.clone(), line.into())));
    for (key, text) in options.chain(reading) {
        let flag = quoted(format!("--{key}"));
        words.push(match text.as_str() {
            "false" => continue,
            "true" => flag,
            _ if text.len() > LONGEST_VALUE => format!("{flag} AS_IN_PLAN_TOML"),
            _ => format!("{flag} {}", quoted(&text)),
        });
    }
    words.join(" ")
}

/// The options that give each of a dataset's tests its plan again. The grids are always named,
/// and so are the models, unless the advice depends on their being the default.
fn options(dataset: &DatasetReport) -> Vec<(&'static str, String)> {
    let rating = dataset.has_rating_test().then_some(&dataset.plan);
    let ranking = dataset.ranking.first().map(|of| &of.plan);
    let plans = || rating.into_iter().chain(ranking);
    let value = |plan: &Plan, key| Some(plan.entries().into_iter().find(|of| of.0 == key)?.1);
    let mut options = Vec::from_iter(plans().flat_map(Plan::entries_to_type));
    // A value that is the rating test's default isn't the ranking test's, so it must be typed.
    options.extend(OWN_DEFAULTS.into_iter().filter_map(|key| Some((key, value(ranking?, key)?))));
    let mut seen = HashSet::from(["model"]);
    options.retain(|&(key, _)| {
        // An option that was typed is the same in both tests. So where they differ in one that both
        // take, each has its own default.
        let is_default = (key == "rai" || OWN_DEFAULTS.contains(&key))
            && rating.zip(ranking).is_some_and(|(a, b)| value(a, key) != value(b, key));
        seen.insert(key) && !is_default
    });
    let pearson =
        rating.filter(|_| dataset.model.is_none()).map(|_| NamedModel::Pearson.to_string());
    let rankers = dataset.ranking.iter().filter(|of| of.is_built_in());
    let models = Vec::from_iter(pearson.into_iter().chain(rankers.map(|of| of.model())));
    let is_default = dataset.ranking.iter().any(|of| of.is_default_model);
    options.extend((!models.is_empty() && !is_default).then(|| ("model", models.join(","))));
    options
}
