//! Gives items their rows in a job's panels, and says where each row starts, counted in cells.

use raisweep_common::store::ItemId;

use crate::panel_limits::{LANES, item_bits};
use crate::shard::{Packed, Shard};

/// The offset of the row that takes the ratings of all items that no target needs. The row is never
/// read.
const WASTE: u32 = 0;
/// A row that is never written, and so stays zero. Routes are padded with it.
pub const EMPTY: u32 = 1;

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
    /// The number of rows.
    count: u32,
}

impl RowOffsets {
    /// Sets the offset of each of the shard's items to [`WASTE`].
    pub fn reset(&mut self, shard: &Shard) {
        self.used_slots.drain(..).for_each(|slot| self.by_slot[slot as usize] = WASTE);
        self.used_pages.drain(..).for_each(|at| self.page_of[at as usize] = 0);
        self.count = EMPTY + 1;
        self.pages.clear();
        self.pages.push([WASTE; PAGE]);
        let summary = shard.store.summary();
        match shard.packed() {
            Some(_) => self.by_slot.resize(1 << item_bits(summary), WASTE),
            None => self.page_of.resize((summary.items as usize).div_ceil(PAGE), 0),
        }
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// Appends the row of each of `items` to `rows`. An item without a row gets the next one.
    /// `packed` is the shard's.
    #[inline]
    pub fn assign(&mut self, packed: Option<&Packed>, items: &[ItemId], rows: &mut Vec<u32>) {
        let Some(Packed { slots, .. }) = packed else {
            return rows.extend(items.iter().map(|&item| self.assign_in_page(item)));
        };
        // Whether an item is new is hard to predict, so each is written as if it were.
        let mut used = self.used_slots.len();
        self.used_slots.resize(used + items.len(), 0);
        let (by_slot, used_slots) = (&mut self.by_slot[..], &mut self.used_slots[..]);
        let mut count = self.count;
        rows.extend(items.iter().map(|&item| {
            let slot = slots.of(item);
            let offset = by_slot[slot as usize];
            let is_new = offset == WASTE;
            let offset = std::hint::select_unpredictable(is_new, count * LANES as u32, offset);
            (by_slot[slot as usize], used_slots[used]) = (offset, slot);
            (used, count) = (used + usize::from(is_new), count + u32::from(is_new));
            offset / LANES as u32
        }));
        self.used_slots.truncate(used);
        self.count = count;
    }

    #[inline]
    fn assign_in_page(&mut self, item: ItemId) -> u32 {
        let page = &mut self.page_of[item.index() / PAGE];
        if *page == 0 {
            *page = self.pages.len() as u32;
            self.pages.push([WASTE; PAGE]);
            self.used_pages.push(item.0 / PAGE as u32);
        }
        let offset = &mut self.pages[*page as usize][item.index() % PAGE];
        if *offset == WASTE {
            *offset = self.count * LANES as u32;
            self.count += 1;
        }
        *offset / LANES as u32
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
