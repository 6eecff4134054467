//! Zeroed arrays for the big tables. Where the system has the means, they grow without being copied.
#![allow(unsafe_code)]

use std::mem::needs_drop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Zeroable;
use memmap2::MmapMut;

use super::allocator::account;

/// Arrays of this size lie on huge pages. Below it, the half-used page at the end of each array
/// costs more than the misses in the TLB.
pub const HUGE: usize = 32 << 20;
/// The size of a huge page.
pub const HUGE_PAGE: usize = 2 << 20;
/// Smaller arrays come from the allocator. Larger ones go back to the system when dropped.
const MAPPED: usize = 128 << 10;

/// An array. Memory that is never touched is never taken.
pub struct Pages<T> {
    /// Points into `_heap` or `map`, which nothing else touches and which never move their contents.
    items: NonNull<[T]>,
    _heap: Vec<T>,
    map: Option<MmapMut>,
}

// SAFETY: it owns its items as a `Vec` would.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Zeroable> Pages<T> {
    /// `len` zeros, unless the system refuses the memory.
    pub fn zeroed(len: usize) -> Option<Self> {
        const { assert!(align_of::<T>() <= 4096 && !needs_drop::<T>()) };
        let bytes = len.checked_mul(size_of::<T>())?;
        if bytes < MAPPED || cfg!(miri) {
            let mut heap: Vec<T> = std::iter::repeat_with(T::zeroed).take(len).collect();
            let items = NonNull::slice_from_raw_parts(NonNull::new(heap.as_mut_ptr())?, len);
            return Some(Self { items, _heap: heap, map: None });
        }
        Some(Self::in_map(MmapMut::map_anon(bytes).ok()?))
    }

    fn in_map(mut map: MmapMut) -> Self {
        #[cfg(target_os = "linux")]
        if map.len() >= HUGE {
            // Only a hint: without it everything works, more slowly.
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        account(0, map.len());
        let (len, start) = (map.len() / size_of::<T>(), NonNull::from(&mut map[..]).cast());
        Self { items: NonNull::slice_from_raw_parts(start, len), _heap: Vec::new(), map: Some(map) }
    }

    /// Cuts it to `len` items, or adds zeros. If the system refuses, it keeps its length.
    #[must_use]
    pub fn resize(&mut self, len: usize) -> bool {
        if len == self.len() {
            return true;
        }
        #[cfg(target_os = "linux")]
        if let Some(bytes @ MAPPED..) = len.checked_mul(size_of::<T>())
            && let Some(mut map) = self.map.take()
        {
            account(map.len(), 0);
            // The rest of the last page would otherwise come back, if the array grows again.
            let kept = bytes.min(map.len());
            map[kept..]
                .iter_mut()
                .take(kept.wrapping_neg() % (64 << 10))
                .for_each(|byte| *byte = 0);
            // SAFETY: no file is behind the map, and `items` is renewed before anything reads it.
            let moved = unsafe { map.remap(bytes, memmap2::RemapOptions::new().may_move(true)) };
            *self = Self::in_map(map);
            return moved.is_ok();
        }
        let Some(mut new) = Self::zeroed(len) else { return false };
        let kept = len.min(self.len());
        new[..kept].swap_with_slice(&mut self[..kept]);
        *self = new;
        true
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
        Self { items, _heap: Vec::new(), map: None }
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
