//! Zeroed arrays for the big tables. Where the system has the means, they grow without being copied.
#![allow(unsafe_code)]

use std::mem::needs_drop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Zeroable;
use memmap2::MmapMut;

use super::allocator::account;
use super::system;

/// Arrays of this size lie on huge pages. Below it, the half-used page at the end of each array
/// costs more than the misses in the TLB.
pub const HUGE: usize = 32 << 20;
/// The size of a huge page.
pub const HUGE_PAGE: usize = 2 << 20;
/// Smaller arrays come from the allocator. Larger ones go back to the system when dropped.
const MAPPED: usize = 128 << 10;
/// A multiple of any system's ordinary page.
#[cfg(target_os = "linux")]
const LARGEST_PAGE: usize = 64 << 10;

/// An array. Memory that is never touched is never taken.
pub struct Pages<T> {
    /// Points into `heap` or `map`, of which one is empty. It is renewed whenever they are touched.
    items: NonNull<[T]>,
    heap: Vec<T>,
    map: Option<MmapMut>,
}

// SAFETY: it owns its items as a `Vec` would.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Zeroable> Pages<T> {
    /// Cuts it to `len` items, or adds zeros. If the system refuses, it keeps its length.
    #[must_use]
    pub fn resize(&mut self, len: usize) -> bool {
        const { assert!(align_of::<T>() <= 4096 && !needs_drop::<T>()) };
        if len == self.len() {
            return true;
        }
        let Some(bytes) = len.checked_mul(size_of::<T>()) else { return false };
        let wants_map = system::HAS_PAGES && bytes >= MAPPED;
        if !wants_map && self.map.is_none() {
            return self.resize_heap(len);
        }
        #[cfg(target_os = "linux")]
        if wants_map && let Some(map) = self.map.take() {
            return self.remap(map, bytes);
        }
        let mut new = Self::default();
        if wants_map {
            let Ok(map) = MmapMut::map_anon(bytes) else { return false };
            new = Self::in_map(map);
        } else if !new.resize_heap(len) {
            return false;
        }
        let kept = len.min(self.len());
        new[..kept].swap_with_slice(&mut self[..kept]);
        *self = new;
        true
    }

    fn resize_heap(&mut self, len: usize) -> bool {
        debug_assert!(self.map.is_none());
        if self.heap.try_reserve_exact(len.saturating_sub(self.heap.len())).is_err() {
            return false;
        }
        self.heap.resize_with(len, T::zeroed);
        self.heap.shrink_to_fit();
        self.items = NonNull::from(self.heap.as_mut_slice());
        true
    }

    /// Has the system move the pages of `map`, which was this array's, without copying them.
    #[cfg(target_os = "linux")]
    fn remap(&mut self, mut map: MmapMut, bytes: usize) -> bool {
        account(map.len(), 0);
        if bytes < map.len() {
            // The rest of the last page would otherwise come back, if the array grows again.
            let page_end = bytes.next_multiple_of(LARGEST_PAGE).min(map.len());
            map[bytes..page_end].fill(0);
        }
        // SAFETY: no file is behind the map, and `items` is renewed before anything reads it.
        let moved = unsafe { map.remap(bytes, memmap2::RemapOptions::new().may_move(true)) };
        *self = Self::in_map(map);
        moved.is_ok()
    }

    fn in_map(mut map: MmapMut) -> Self {
        #[cfg(target_os = "linux")]
        if map.len() >= HUGE {
            // Only a hint: without it everything works, more slowly.
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        account(0, map.len());
        let len = map.len() / size_of::<T>();
        let start = NonNull::from(&mut map[..]).cast();
        Self { items: NonNull::slice_from_raw_parts(start, len), heap: Vec::new(), map: Some(map) }
    }
}

impl<T> Pages<T> {
    /// The memory that it fills once all of it is touched.
    pub fn bytes(&self) -> u64 {
        size_of_val(&**self) as u64
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        account(self.map.as_ref().map_or(0, |map| map.len()), 0);
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        let items = NonNull::slice_from_raw_parts(NonNull::dangling(), 0);
        Self { items, heap: Vec::new(), map: None }
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `items` is aligned, initialised (zeros are a valid `T`) and lives as long as `self`.
        unsafe { self.items.as_ref() }
    }
}

impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `&mut self` excludes every other reference.
        unsafe { self.items.as_mut() }
    }
}

/// Starts to bring `items[index]` into the cache. Any index is harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch never faults, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch never faults, and changes no register or memory.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_keeps_its_items_and_gains_only_zeros_when_resized() {
        // The items end in the middle of pages, but for Miri, which remaps only whole ones.
        const ROWS: usize = if cfg!(miri) { 16 } else { 20 };
        type Item = [[u64; 32]; ROWS];
        let mapped = MAPPED.div_ceil(size_of::<Item>());
        let mut items = Pages::<Item>::default();
        let mut expected = Vec::new();
        // On the heap, into a map, within it, and back.
        for len in [3, 5, 2, mapped, mapped + 9, mapped + 1, mapped + 4, 4, 0, 1] {
            assert!(items.resize(len));
            expected.resize(len, Item::zeroed());
            assert!(items[..] == expected[..], "{len} items");
            for (index, item) in items.iter_mut().enumerate() {
                *item = [[1 + index as u64; 32]; ROWS];
            }
            expected.copy_from_slice(&items);
            prefetch(&items, len + 1);
        }
    }

    #[test]
    fn an_array_that_is_refused_memory_stays_as_it_is() {
        let mut items = Pages::<u64>::default();
        assert!(items.resize(2));
        items[1] = 7;
        assert!(!items.resize(usize::MAX));
        // Miri ends a program that asks for so much.
        assert!(cfg!(miri) || !items.resize(usize::MAX / 8));
        assert_eq!(items[..], [0, 7]);
    }
}
