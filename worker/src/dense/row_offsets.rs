//! Where each item's row starts in a job's panels, counted in cells.

use raisweep_common::store::ItemId;

use crate::shard::{Packed, Shard};

/// The offset of the row that takes the ratings of all items that no target needs. The row is never
/// read.
pub const WASTE: u32 = 0;

/// The number of consecutive items that share a page.
const PAGE: usize = 16;

/// The offsets by slot if the shard is [packed](Shard::packed), and otherwise by item, in pages.
#[derive(Default)]
pub struct RowOffsets {
    /// Each slot's offset. The length is a power of two.
    by_slot: Vec<u32>,
    /// For each [`PAGE`] items, their page. All items without a row nearby share the first page.
    page_of: Vec<u32>,
    pages: Vec<[u32; PAGE]>,
    /// The cells of `by_slot`, and those of `page_of`, that aren't 0.
    used_slots: Vec<u32>,
    used_pages: Vec<u32>,
}

impl RowOffsets {
    /// Sets the offset of each of the shard's items to [`WASTE`].
    pub fn reset(&mut self, shard: &Shard) {
        self.used_slots.drain(..).for_each(|slot| self.by_slot[slot as usize] = WASTE);
        self.used_pages.drain(..).for_each(|at| self.page_of[at as usize] = 0);
        self.pages.clear();
        self.pages.push([WASTE; PAGE]);
        let summary = shard.store.summary();
        match shard.packed() {
            Some(_) => self.by_slot.resize(1 << Packed::item_bits(summary), WASTE),
            None => self.page_of.resize((summary.items as usize).div_ceil(PAGE), 0),
        }
    }

    /// The offset of an item that is to have a row. `packed` is the shard's.
    #[inline]
    pub fn entry(&mut self, packed: Option<&Packed>, item: ItemId) -> &mut u32 {
        if let Some(slot) = packed.map(|packed| packed.slots.of(item)) {
            let offset = &mut self.by_slot[slot as usize];
            self.used_slots.extend((*offset == WASTE).then_some(slot));
            return offset;
        }
        let page = &mut self.page_of[item.index() / PAGE];
        if *page == 0 {
            *page = self.pages.len() as u32;
            self.pages.push([WASTE; PAGE]);
            self.used_pages.push(item.0 / PAGE as u32);
        }
        &mut self.pages[*page as usize][item.index() % PAGE]
    }

    /// In a packed shard: each slot's offset. The length is a power of two.
    #[inline(always)]
    pub fn by_slot(&self) -> &[u32] {
        &self.by_slot
    }

    /// In a shard that isn't packed: an item's offset.
    #[inline(always)]
    pub fn of_item(&self, item: ItemId) -> u32 {
        self.pages[self.page_of[item.index() / PAGE] as usize][item.index() % PAGE]
    }
}
