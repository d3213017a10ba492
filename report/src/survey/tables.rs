//! The tables of an analysis.

use raisweep_analysis::repeated_measures::Centred;

use super::analysis::Pair;
use super::key::Group;
use super::{Analysis, TOP_SCORE};
use crate::number::{counted, p_value, percent};
use crate::table::{Column, DisplayTable, Line};

impl Analysis {
    pub(super) fn satisfaction_table(&self) -> DisplayTable {
        let mut columns =
            vec![Column::text("variant"), Column::number("mean"), Column::number("SD")];
        columns.extend((1..=self.groups.len()).map(|rank| Column::number(&format!("rank {rank}"))));
        let line = |(at, group): (usize, &Group)| {
            let column = Centred::new(&self.columns[at]);
            let numbers = [Some(column.mean), column.spread()];
            let cells = [Some(group.name.clone())]
                .into_iter()
                .chain(numbers.map(|number| Some(format!("{:.2}", number?))))
                .chain(self.rank_shares(at).into_iter().map(|share| Some(percent(share))));
            Line::new(cells, at == self.best())
        };
        let ranks = "The ranks give the share of the participants who put the variant there; \
                     variants that tie share the better rank.";
        let people = counted(self.participants.len() as u64, "participant");
        DisplayTable {
            name: "satisfaction".into(),
            title: self.labelled(&format!("Satisfaction of {people}, from 0 to {TOP_SCORE}")),
            notes: self.groups.iter().filter_map(Group::merger).chain([ranks.into()]).collect(),
            columns,
            lines: self.groups.iter().enumerate().map(line).collect(),
        }
    }

    /// The paper's Tables 1 and 2, with every pair. `None` for a single variant.
    pub(super) fn pairs_table(&self) -> Option<DisplayTable> {
        let line = |pair @ Pair { test, .. }: &Pair| {
            let cells = [
                Some(self.groups[pair.first].name.clone()),
                Some(self.groups[pair.second].name.clone()),
                Some(format!("{:+.2}", pair.difference)),
                test.map(|test| format!("{:+.2}..{:+.2}", test.interval.0, test.interval.1)),
                test.map(|test| p_value(test.p_bonferroni)),
                test.map(|test| if test.is_significant() { "yes" } else { "no" }.into()),
            ];
            Line::new(cells, pair.is_significant())
        };
        let mut notes = vec![format!(
            "Paired t-tests. The intervals and p have Bonferroni's correction for {}.",
            counted(self.pairs.len() as u64, "pair")
        )];
        if self.pairs.iter().any(|pair| pair.test.is_none()) {
            notes.push(
                "A pair whose difference doesn't vary among participants has no test.".into(),
            );
        }
        let columns = (["first", "second"].map(Column::text).into_iter())
            .chain(["difference", "95% interval", "p"].map(Column::number))
            .chain([Column::text("significant")]);
        (!self.pairs.is_empty()).then(|| DisplayTable {
            name: "pairs".into(),
            title: self.labelled("Differences in satisfaction"),
            notes,
            columns: columns.collect(),
            lines: self.pairs.iter().map(line).collect(),
        })
    }
}
