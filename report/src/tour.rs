//! What `demo --social` shows: one result of each command.

use std::fmt;

use serde_json::{Value, json};

use crate::survey::{Analysis, Created};
use crate::{Explanation, Recommendations, Report};

/// The social recommender's commands, run in turn on generated data.
pub struct Tour {
    /// The results of `sweep --social`.
    pub sweep: Report,
    /// One user's list.
    pub recommendations: Recommendations,
    /// How the prediction for the list's first item adds up.
    pub explanation: Explanation,
    /// A survey of some users.
    pub survey: Created,
    /// The analysis of simulated answers to the survey.
    pub analysis: Analysis,
}

impl Tour {
    /// One JSON document that holds each command's own.
    pub fn to_json(&self) -> String {
        let part = |text: String| text.parse::<Value>().expect("each command writes JSON");
        let document = json!({
            "simulated": true,
            "sweep": part(self.sweep.to_json()),
            "recommend": part(self.recommendations.to_json()),
            "explain": part(self.explanation.to_json()),
            "survey": part(self.survey.to_json()),
            "analysis": part(self.analysis.to_json()),
        });
        format!("{document:#}\n")
    }
}

impl fmt::Display for Tour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: [(_, &dyn fmt::Display); _] = [
            ("sweep --social: does pruning help the influencers' predictions?", &self.sweep),
            ("recommend: one user's best items", &self.recommendations),
            ("explain: why the first is recommended", &self.explanation),
            ("survey create: blind lists from every variant", &self.survey),
            ("survey analyse: what simulated answers show", &self.analysis),
        ];
        let step = |((title, result), number)| format!("== {number}. {title}\n\n{result}");
        f.write_str(&Vec::from_iter(steps.into_iter().zip(1..).map(step)).join("\n"))
    }
}
