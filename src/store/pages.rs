//! Zeroed arrays for the big tables, on huge pages where the system has them.
//!
//! Look-ups land all over a table, so with small pages most of them would also miss the TLB.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicU64};

use memmap2::MmapMut;

/// The size of a huge page.
pub const HUGE_PAGE: usize = 2 << 20;
/// Smaller arrays come from the allocator. Larger ones go back to the system when dropped.
const MAPPED: usize = 128 << 10;

/// A type that can live in zeroed memory.
///
/// # Safety
///
/// All-zero bytes must be a valid value, with nothing to drop and an alignment of at most a page.
pub unsafe trait Zeroed: Default + Send + Sync {}

// SAFETY: an atomic integer has the representation of its integer.
unsafe impl Zeroed for AtomicU64 {}
// SAFETY: as above.
unsafe impl Zeroed for AtomicU32 {}
// SAFETY: it holds only atomic integers, and is aligned to a cache line.
unsafe impl Zeroed for super::memo::Bucket {}

/// An array of fixed length. Memory that is never touched is never taken.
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

impl<T: Zeroed> Pages<T> {
    /// `len` zeros, unless the system refuses the memory.
    pub fn zeroed(len: usize) -> Option<Self> {
        let bytes = len.checked_mul(size_of::<T>())?;
        if bytes < MAPPED || cfg!(miri) {
            let mut heap: Vec<T> = std::iter::repeat_with(T::default).take(len).collect();
            let items = NonNull::slice_from_raw_parts(NonNull::new(heap.as_mut_ptr())?, len);
            return Some(Self { items, _heap: heap, map: None });
        }
        let slack = if bytes >= HUGE_PAGE { HUGE_PAGE } else { 0 };
        let mut map = MmapMut::map_anon(bytes.checked_add(slack)?).ok()?;
        let skip = map.as_ptr().addr().wrapping_neg().checked_rem(slack).unwrap_or(0);
        #[cfg(target_os = "linux")]
        if slack > 0 {
            // Only a hint: without it everything works, more slowly.
            let _ = map.advise_range(memmap2::Advice::HugePage, skip, bytes);
        }
        let items = NonNull::slice_from_raw_parts(NonNull::from(&mut map[skip..]).cast(), len);
        Some(Self { items, _heap: Vec::new(), map: Some(map) })
    }

    /// Gives the memory of the first `len` items back to the system, if it can; each is then either
    /// zero or unchanged. Moving a table in order, and releasing behind, never holds it twice.
    pub fn release(&mut self, len: usize) {
        #[cfg(unix)]
        if let Some(map) = &self.map {
            let skip = self.items.addr().get() - map.as_ptr().addr();
            let bytes = len.min(self.items.len()) * size_of::<T>() / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: the range is inside the items, `&mut self` shows that none is borrowed, and
            // zeros are valid.
            let _ = unsafe {
                map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, skip, bytes)
            };
        }
    }
}

impl<T> Pages<T> {
    /// The memory that it fills once all of it is touched.
    pub fn bytes(&self) -> u64 {
        size_of_val(&**self) as u64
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
        // SAFETY: `items` is aligned, initialised (see `Zeroed`) and lives as long as `self`.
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
