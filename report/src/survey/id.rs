//! The id that ties a file of answers to its survey.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The start of every id. A letter in front keeps a spreadsheet from taking an id for a number.
const PREFIX: &str = "s-";
const DIGITS: usize = 12;

/// A survey's id, such as `s-3fa9c01b77de`. Every form and sheet has it in each row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct SurveyId(u64);

impl SurveyId {
    /// The id for a hash of the survey's questions.
    pub fn from_hash(hash: u64) -> Self {
        Self(hash % (1 << (4 * DIGITS)))
    }

    /// Reads an id. Any other text gives `None` and no error, since a researcher's own table may
    /// have a column called `survey` too.
    pub(super) fn parse(cell: &[u8]) -> Option<Self> {
        let digits = str::from_utf8(cell).ok()?.trim().strip_prefix(PREFIX)?;
        u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == DIGITS).map(Self)
    }
}

impl fmt::Display for SurveyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{:0DIGITS$x}", self.0)
    }
}

impl From<SurveyId> for String {
    fn from(id: SurveyId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for SurveyId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(text.as_bytes()).ok_or("the survey's id is malformed")
    }
}
