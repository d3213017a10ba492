//! Which ratings are hidden, and which are left to learn from.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use crate::Timestamp;

/// Which of each user's newest ratings are hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holdout {
    /// The last so many, written `last` or `last:5`.
    Last(NonZeroU32),
    /// Those later than this, written `after:2015-01-01`.
    After(Timestamp),
}

impl FromStr for Holdout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, value) = text.split_once(':').unwrap_or((text, "1"));
        let (kind, value) = (kind.trim().to_lowercase(), value.trim());
        match (kind.as_str(), value.parse()) {
            ("last", Ok(count)) => Ok(Self::Last(count)),
            ("after", _) if text.contains(':') => value
                .parse()
                .map(Self::After)
                .map_err(|problem| problem.replace("as in ", "as in after:")),
            _ => Err("write last, last:N, or after: and a date, as in after:2015-01-31".into()),
        }
    }
}

impl fmt::Display for Holdout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Last(NonZeroU32::MIN) => f.write_str("last"),
            Self::Last(count) => write!(f, "last:{count}"),
            Self::After(date) => write!(f, "after:{date}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads_back() {
        for (text, spelling) in [
            ("LAST:1", "last"),
            ("last:5", "last:5"),
            ("after:2020-01-31", "after:2020-01-31"),
            ("after:20200131", "after:2020-01-31"),
            ("after:2020-01-31T01:00+01:00", "after:2020-01-31"),
            ("after:2020-01-31 18:05:00.25", "after:2020-01-31T18:05:00.25Z"),
            ("after:2020013100", "after:2020-01-31"),
            ("after:31/01/2020", "after:2020-01-31"),
            ("after:2020-01-31T09:00[Asia/Tokyo]", "after:2020-01-31"),
            ("after:1580493900", "after:2020-01-31T18:05:00Z"),
        ] {
            let holdout: Holdout = text.parse().unwrap();
            assert_eq!((holdout.to_string().as_str(), spelling.parse()), (spelling, Ok(holdout)));
        }
        for text in ["last:0", "after", "after:2020", "after:03/04/2020", "first"] {
            assert!(text.parse::<Holdout>().is_err(), "{text}");
        }
    }
}
