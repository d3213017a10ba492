//! Large arrays that take their memory straight from the system.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, cast_slice, cast_slice_mut, zeroed_vec};

use super::slab::Piece;

/// An array of fewer bytes goes on the heap, since it wouldn't repay a call to the system.
const SMALL: usize = 128 << 10;

/// An array of a fixed length. A large array's memory goes back to the system when it is dropped,
/// which the allocator doesn't promise. The array asks for no huge pages: on virtual machines,
/// whose host takes free pages away, huge pages made reading up to twice as slow.
pub struct Pages<T>(Memory<T>);

enum Memory<T> {
    Heap(Vec<T>),
    Mapped(Piece),
}

impl<T: Pod> Pages<T> {
    /// An array of `length` zeros. Pages take up memory only once they are used.
    pub fn zeroed(length: usize) -> Self {
        let layout = Layout::array::<T>(length).expect("the array fits the address space");
        if layout.size() < SMALL {
            return zeroed_vec(length).into();
        }
        let piece = Piece::zeroed(layout.size()).unwrap_or_else(|_| handle_alloc_error(layout));
        Self(Memory::Mapped(piece))
    }

    /// A copy of these values.
    pub fn copy_of(values: &[T]) -> Self {
        let mut copy = Self::zeroed(values.len());
        copy.copy_from_slice(values);
        copy
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Pages<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Memory::Heap(values))
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Memory::Heap(values) => values,
            Memory::Mapped(piece) => cast_slice(piece.bytes()),
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Memory::Heap(values) => values,
            Memory::Mapped(piece) => cast_slice_mut(piece.bytes_mut()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_holds_its_values() {
        for length in [0, 1, SMALL / 12, SMALL / 12 + 1, SMALL] {
            assert_eq!(*Pages::<[u32; 3]>::zeroed(length), vec![[0; 3]; length]);
            let values = Vec::from_iter((0..length as u32).map(|at| [at; 3]));
            assert_eq!(*Pages::copy_of(&values), values);
        }
    }

    #[test]
    fn dropping_an_array_leaves_its_neighbours_whole() {
        // Together they fill more than a slab, and none ends with a page.
        let array = |at: usize| Pages::copy_of(&vec![at as u8; SMALL + 1 + 50_001 * at]);
        let mut arrays = Vec::from_iter((1..64).map(array));
        arrays.retain(|array| array[0] % 2 == 1);
        assert_eq!(arrays.len(), 32);
        assert!(arrays.iter().all(|array| array.iter().all(|&byte| byte == array[0])));
    }
}
