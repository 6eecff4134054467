//! Zeroed arrays for the big tables. Where the system has the means, they grow without being copied.
#![allow(unsafe_code)]

use std::mem::needs_drop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use memmap2::MmapMut;

use super::allocator::account;
use super::system;

/// The size of a huge page.
pub const HUGE_PAGE: usize = 2 << 20;
/// A huge page is due when an array has been filled to within this many bytes of it.
const LEAD: usize = 512 << 10;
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
    prefers_huge_pages: bool,
    /// The bytes of the map that are in the process's account.
    counted: AtomicUsize,
    /// The end of the last huge page that was populated.
    populated: AtomicUsize,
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
        if wants_map && self.map.is_some() {
            return self.remap(bytes);
        }
        let mut new = Self::default();
        new.prefers_huge_pages = self.prefers_huge_pages;
        if wants_map {
            let Ok(map) = MmapMut::map_anon(new.map_len(bytes)) else { return false };
            new.set_map(map, bytes);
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

    /// Has the system move the pages of the map without copying them.
    #[cfg(target_os = "linux")]
    fn remap(&mut self, bytes: usize) -> bool {
        let old = size_of_val(&**self);
        let Some(mut map) = self.map.take() else { return false };
        let len = if bytes < old { self.whole_pages(bytes) } else { self.map_len(bytes) };
        if bytes < old {
            // The rest of the last page would otherwise come back, if the array grows again.
            map[bytes..len.next_multiple_of(LARGEST_PAGE).min(old)].fill(0);
        }
        // SAFETY: no file is behind the map, and `items` is renewed before anything reads it.
        let moved = unsafe { map.remap(len, memmap2::RemapOptions::new().may_move(true)) };
        self.set_map(map, if moved.is_ok() { bytes } else { old });
        moved.is_ok()
    }

    /// Makes it the array of the first `bytes` of `map`.
    fn set_map(&mut self, mut map: MmapMut, bytes: usize) {
        #[cfg(target_os = "linux")]
        if self.is_huge(bytes) {
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        let populated = self.populated.load(Relaxed).min(map.len());
        let counted = self.whole_pages(bytes).max(populated);
        self.populated.store(populated, Relaxed);
        account(self.counted.swap(counted, Relaxed), counted);
        let start = NonNull::from(&mut map[..bytes]).cast();
        self.items = NonNull::slice_from_raw_parts(start, bytes / size_of::<T>());
        self.map = Some(map);
    }
}

impl<T> Pages<T> {
    /// The memory that it fills once all of it is touched.
    pub fn bytes(&self) -> u64 {
        size_of_val(&**self) as u64
    }

    /// Asks that it grow on huge pages from now on. They miss less in the TLB, but are taken whole.
    pub fn prefer_huge_pages(&mut self) {
        self.prefers_huge_pages = cfg!(all(target_os = "linux", not(miri)));
    }

    /// Whether it lies on huge pages when it has `bytes`.
    fn is_huge(&self, bytes: usize) -> bool {
        self.prefers_huge_pages && bytes >= HUGE_PAGE
    }

    /// The memory that `bytes` of it can take.
    fn whole_pages(&self, bytes: usize) -> usize {
        let page = if self.is_huge(bytes) { HUGE_PAGE } else { 1 };
        bytes.div_ceil(page).saturating_mul(page)
    }

    /// The length of its map. That has one huge page to spare, to populate before the array grows.
    fn map_len(&self, bytes: usize) -> usize {
        let spare = if self.is_huge(bytes) { HUGE_PAGE } else { 0 };
        self.whole_pages(bytes).saturating_add(spare)
    }

    /// The huge page that it will soon need, if it is being filled in order and has `used` items.
    pub fn due_page(&self, used: usize) -> Option<DuePage<'_>> {
        let map = self.map.as_ref().filter(|map| self.is_huge(map.len()))?;
        let used = used.min(self.len()) * size_of::<T>();
        let start = used.next_multiple_of(HUGE_PAGE).max(self.populated.load(Relaxed));
        let is_due = start < used + LEAD && start + HUGE_PAGE <= map.len();
        is_due.then_some(DuePage { map, start, counted: &self.counted, populated: &self.populated })
    }
}

/// A huge page of an array, which nothing has touched yet.
///
/// The first touch takes as long as thousands of look-ups, and many times that in a virtual machine
/// whose host must first find the memory. So another thread *populates* the page beforehand.
pub struct DuePage<'a> {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has huge pages"))]
    map: &'a MmapMut,
    start: usize,
    counted: &'a AtomicUsize,
    populated: &'a AtomicUsize,
}

impl DuePage<'_> {
    /// Has the system supply it. That changes no item, and if it fails, the first touch does the same.
    pub fn populate(&self) {
        let end = self.start + HUGE_PAGE;
        let counted = self.counted.fetch_max(end, Relaxed);
        account(counted, counted.max(end));
        self.populated.store(end, Relaxed);
        #[cfg(target_os = "linux")]
        let _ = self.map.advise_range(memmap2::Advice::PopulateWrite, self.start, HUGE_PAGE);
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        account(*self.counted.get_mut(), 0);
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self {
            items: NonNull::slice_from_raw_parts(NonNull::dangling(), 0),
            heap: Vec::new(),
            map: None,
            prefers_huge_pages: false,
            counted: AtomicUsize::new(0),
            populated: AtomicUsize::new(0),
        }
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
    #[cfg(all(target_os = "linux", not(miri)))]
    fn each_huge_page_is_due_once_and_populating_it_changes_no_item() {
        let mut items = Pages::<u8>::default();
        items.prefer_huge_pages();
        assert!(items.resize(HUGE_PAGE + LEAD));
        items.fill(7);
        assert!(items.due_page(HUGE_PAGE - LEAD).is_none());
        items.due_page(HUGE_PAGE - 1).unwrap().populate();
        assert!(items.due_page(HUGE_PAGE).is_none());

        // The spare page counts once it is populated.
        assert!(items.resize(2 * HUGE_PAGE));
        items.due_page(2 * HUGE_PAGE).unwrap().populate();
        assert_eq!(items.counted.load(Relaxed), 3 * HUGE_PAGE);

        assert!(items.resize(HUGE_PAGE + 1));
        assert_eq!(items.counted.load(Relaxed), 2 * HUGE_PAGE);
        assert!(items.resize(3 * HUGE_PAGE));
        let (kept, added) = items.split_at(HUGE_PAGE + 1);
        assert!(kept.iter().all(|&item| item == 7) && added.iter().all(|&item| item == 0));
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
