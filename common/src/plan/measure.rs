//! How two users' co-rated items become a weight.

use std::fmt;
use std::str::FromStr;

/// A similarity, and how much a small overlap counts against it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Measure {
    /// The formula.
    pub similarity: Similarity,
    /// With `n` co-rated items, the similarity is multiplied by `n / (n + shrink)`.
    pub shrink: u32,
}

/// A formula for the correlation of two users over their co-rated items. The formulas differ in the
/// ratings over which they take means and norms.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Similarity {
    /// Eq. 3: the means are over whole histories, and the norms over the co-rated items.
    #[default]
    Paper,
    /// The means and the norms are over the co-rated items, as in Surprise.
    Corated,
    /// The means and the norms are over whole histories, as in LensKit.
    CentredCosine,
}

impl FromStr for Similarity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().replace(['-', '_'], "").as_str() {
            "paper" => Ok(Self::Paper),
            "corated" => Ok(Self::Corated),
            "centredcosine" | "centeredcosine" => Ok(Self::CentredCosine),
            _ => Err("write `paper`, `corated` or `centred-cosine`".into()),
        }
    }
}

impl fmt::Display for Similarity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Paper => "paper",
            Self::Corated => "corated",
            Self::CentredCosine => "centred-cosine",
        })
    }
}
