//! The sparse regime's search for all of a target's neighbours, as lists need.

use raisweep_common::Level;
use raisweep_common::store::ItemId;

use super::pairs::{self, Hit};
use super::{Sparse, Wanted};
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;

impl Sparse {
    /// Weighs the target against all who share an item with it.
    pub fn everybody(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        self.list_columns(shard, target);
        self.find_hits(shard, Wanted::All);
        pairs::weigh(shard, target, &mut self.hits, Pass::Everybody, 0);
    }

    /// Weighs the target against all who share an item with it other than `hub`, and returns those
    /// candidates in order. The target must have rated `hub`. `levels` has each candidate's rating
    /// of it, or 0.
    pub fn everybody_beyond(
        &mut self,
        shard: &Shard,
        target: &mut Neighbourhood,
        (hub, levels): (ItemId, &[Level]),
    ) -> Vec<u32> {
        self.list_columns(shard, target);
        let at = target.ratings().items.iter().position(|&item| item == hub);
        let ours = self.columns.swap_remove(at.expect("the target rated the hub"));
        self.find_hits(shard, Wanted::All);
        let mut met = Vec::from_iter(self.hits.iter().map(Hit::candidate));
        radsort::sort(&mut met);
        met.dedup();
        let with_hub = met.iter().map(|&one| (one, levels[one as usize])).filter(|one| one.1 > 0);
        let hit = |(one, level)| Hit::new(one, (ours.level, ours.depth), (level, ours.depth));
        self.hits.extend(with_hub.map(hit));
        pairs::weigh(shard, target, &mut self.hits, Pass::Everybody, 0);
        met
    }
}
