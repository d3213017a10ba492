//! `item-knn`: each item's best neighbours in the settings of a band, and their votes.
//!
//! One pass over an item's users, from the harshest setting to the mildest, counts its overlaps for
//! the whole band (`overlaps.rs`), and `search.rs` picks the best. The neighbours of the items that
//! many queries have are found first and kept (`table.rs`). Those of any other item are found if a
//! case turns out to need them.

mod giants;
mod lists;
mod on_demand;
mod overlaps;
mod search;
mod sets;
mod shortlist;
mod table;
mod voting;

pub use on_demand::NeighboursOnDemand;
pub use table::ItemNeighbours;
pub use voting::ItemBuffers;
