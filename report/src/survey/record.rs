//! An analysis for programs.

use raisweep_analysis::repeated_measures::{Centred, Manova};
use serde_json::{Value, json};

use super::Analysis;
use super::analysis::Pair;
use super::key::Group;
use crate::number::nine_digits;

impl Analysis {
    /// How [`Self::to_json`] starts.
    pub const JSON_START: &str = "{\n  \"format\": \"raisweep-survey-analysis\",";

    /// One document, with every test, every problem and each participant's means.
    pub fn to_json(&self) -> String {
        let variant = |(at, group): (usize, &Group)| {
            let column = Centred::new(&self.columns[at]);
            json!({
                "variant": group.name,
                "merged": group.merged,
                "mean": nine_digits(column.mean),
                "sd": column.spread().map(nine_digits),
                "rank_shares": Vec::from_iter(self.rank_shares(at).into_iter().map(nine_digits)),
            })
        };
        let participant = |(at, id): (usize, &String)| {
            let means = self.groups.iter().zip(&self.columns);
            let means = means.map(|(group, column)| (&*group.name, nine_digits(column[at])));
            json!({ "participant": id, "satisfaction": Value::from_iter(means) })
        };
        let document = json!({
            "format": "raisweep-survey-analysis",
            "survey": self.key.id,
            "simulated": self.key.simulated,
            "verdict": self.verdict(),
            "variants": Value::from_iter(self.groups.iter().enumerate().map(variant)),
            "manova": self.manova.as_ref().ok().map(manova),
            "manova_skipped": self.manova.as_ref().err(),
            "pairs": Value::from_iter(self.pairs.iter().map(|pair| self.pair(pair))),
            "participants": Value::from_iter(self.participants.iter().enumerate().map(participant)),
            "left_out": {
                "no_list": self.key.left_out,
                "no_answers": self.silent,
                "lacks_variant": self.lacking,
            },
            "problems": self.problems,
        });
        format!("{document:#}\n")
    }

    fn pair(&self, pair @ Pair { test, .. }: &Pair) -> Value {
        json!({
            "first": self.groups[pair.first].name,
            "second": self.groups[pair.second].name,
            "difference": nine_digits(pair.difference),
            "ci_low": test.map(|test| nine_digits(test.interval.0)),
            "ci_high": test.map(|test| nine_digits(test.interval.1)),
            "t": test.map(|test| nine_digits(test.t)),
            "p": test.map(|test| nine_digits(test.p)),
            "p_bonferroni": test.map(|test| nine_digits(test.p_bonferroni)),
            "significant": pair.is_significant(),
        })
    }
}

fn manova(manova: &Manova) -> Value {
    json!({
        "t_squared": nine_digits(manova.t_squared),
        "f": nine_digits(manova.f),
        "df1": manova.freedom.0,
        "df2": manova.freedom.1,
        "p": nine_digits(manova.p),
        "redundant": manova.redundant,
    })
}
