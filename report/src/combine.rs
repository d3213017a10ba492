//! Several runs as one report.

use std::collections::HashSet;

use crate::Report;

impl Report {
    /// Joins the datasets of several named runs. Datasets that share a name get their run's name in
    /// brackets, and then a number if that isn't enough.
    pub fn combine(runs: Vec<(String, Self)>) -> Self {
        let names = runs.iter().flat_map(|(_, run)| &run.datasets).map(|of| of.name.clone());
        let names = Vec::from_iter(names);
        let mut taken = HashSet::<String>::from_iter(names.iter().cloned());
        let mut datasets = Vec::new();
        for (run, report) in runs {
            for mut dataset in report.datasets {
                let name = &dataset.name;
                if names.iter().filter(|other| *other == name).count() > 1 {
                    let numbered = (2..).map(|number| format!("{name} ({run} {number})"));
                    let mut choices = [format!("{name} ({run})")].into_iter().chain(numbered);
                    dataset.name =
                        choices.find(|name| taken.insert(name.clone())).unwrap_or_default();
                }
                datasets.push(dataset);
            }
        }
        Self { datasets }
    }
}
