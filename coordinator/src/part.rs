//! A share of a sweep, for a job array or any other batch engine.

use std::fmt;
use std::str::FromStr;

/// Every `count`th block, written `3/8`. A part starts at the block `number`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Part {
    number: usize,
    count: usize,
}

impl Part {
    /// All of a sweep.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// What to tell the user when this part is done.
    pub fn done(self) -> String {
        format!("Part {self} is done. The same command without --part merges the parts")
    }

    pub(crate) fn of<T>(self, blocks: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        blocks.skip(self.number - 1).step_by(self.count)
    }
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('/')
            .and_then(|(number, count)| {
                Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
            })
            .filter(|part| (1..=part.count).contains(&part.number))
            .ok_or_else(|| "write I/N with I from 1 to N, as in 3/8".into())
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
