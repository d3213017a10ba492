//! Weighs the pairs that panels can't hold, since one of the two users has a rating off the
//! [panels' scale](crate::shard::PanelScale).

use super::Sparse;
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;

impl Sparse {
    /// Weighs a target of the dense regime against the stray `candidates`, or if it is stray itself,
    /// against all whom `pass` covers. Returns whether the target still needs the panels.
    pub fn complement_panels(
        &mut self,
        shard: &Shard,
        target: &mut Neighbourhood,
        candidates: &[u32],
        pass: Pass,
    ) -> bool {
        let fits = shard.panel_scale.has_all(target.ratings().levels);
        match (fits, pass) {
            (true, _) if candidates.is_empty() => {}
            (true, _) => self.by_histories(shard, target, candidates, pass),
            (false, Pass::Raters) => self.raters_by_histories(shard, target),
            (false, Pass::Others) => self.others(shard, target),
            (false, Pass::Everybody) => self.everybody(shard, target),
        }
        fits
    }
}
