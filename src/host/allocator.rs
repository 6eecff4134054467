//! The one account of the memory that the process has taken.
//!
//! Whatever is allocated, by any code, is counted here without that code knowing. The memo is the
//! only part that can do with less, so it takes what the rest leaves: see [`room`].
//!
//! Rust cannot go on from a refused allocation. So in a process that must outlive a call, the call
//! keeps clear of the system's limit: see [`CountingAllocator::begin_call`].
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

use super::system;
use crate::error::{Error, Result};

/// What the system's allocator adds to a block, and the multiple that it rounds to.
const BLOCK_OVERHEAD: usize = 16;

/// A part of the count, so that threads seldom write to the same cache line. Only the sum has a
/// meaning, and it wraps round to the right value.
#[repr(align(128))]
struct Shard(AtomicUsize);

static TAKEN: [Shard; 16] = [const { Shard(AtomicUsize::new(0)) }; 16];
/// On 32 bits, no array can be larger than half of the addresses, whatever limit a caller gives.
static LIMIT: AtomicU64 =
    AtomicU64::new(if usize::BITS < 64 { isize::MAX as u64 } else { u64::MAX });

/// Whether the process is another program's, which a refusal must not end.
static IS_GUEST: AtomicBool = AtomicBool::new(false);
/// The most that a guest may have taken in all, and the most that its call may add.
static GUEST_LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
static CALL_LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
/// A guest's untouched block, or null. Giving it back lets a call that was refused reach its end.
static RESERVE: AtomicPtr<u8> = AtomicPtr::new(null_mut());
const RESERVE_LAYOUT: Layout = Layout::new::<[u8; 16 << 20]>();

/// Takes note that a block of memory has gone from `old` bytes to `new`.
#[inline]
pub fn account(old: usize, new: usize) {
    // Each thread has its own stack, so the address of a local tells threads apart.
    let shard = (std::ptr::from_ref(&old).addr() >> 21) % TAKEN.len();
    TAKEN[shard].0.fetch_add(new.wrapping_sub(old), Relaxed);
}

/// The bytes that the process may still take. Without a limit it is more than any machine has.
pub fn room() -> u64 {
    LIMIT.load(Relaxed).min(GUEST_LIMIT.load(Relaxed)).saturating_sub(taken())
}

/// The [`room`] for one `try_reserve`, which need not keep clear of the system's limit.
pub fn room_to_try() -> u64 {
    LIMIT.load(Relaxed).saturating_sub(taken())
}

fn taken() -> u64 {
    let taken = TAKEN.iter().fold(0usize, |sum, shard| sum.wrapping_add(shard.0.load(Relaxed)));
    taken.cast_signed().max(0) as u64
}

/// What the system's limit on the process leaves to a guest's call, if there is such a limit.
pub fn call_limit() -> Option<u64> {
    Some(CALL_LIMIT.load(Relaxed)).filter(|&bytes| bytes < u64::MAX)
}

/// Makes `block`, which may be null, the reserve. Frees the former one.
fn replace_reserve(block: *mut u8) {
    let former = RESERVE.swap(block, AcqRel);
    if !former.is_null() {
        // SAFETY: a reserve comes from `System` with this layout, and the swap made it ours alone.
        unsafe { System.dealloc(former, RESERVE_LAYOUT) };
    }
}

/// The system's allocator with a count of what it hands out, for a program that must keep the
/// whole process within a budget. [`Limits::memory`](crate::Limits::memory) alone bounds only what
/// one piece of work holds.
///
/// ```
/// use lifejump::CountingAllocator;
///
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator::new(|_| std::process::exit(3));
///
/// fn main() {
///     ALLOCATOR.set_limit(64 << 20);
/// }
/// ```
#[derive(Debug)]
pub struct CountingAllocator {
    on_refusal: fn(usize) -> !,
}

impl CountingAllocator {
    /// When the system refuses memory, `on_refusal` is called with the size that was asked for,
    /// where the process would otherwise abort. If it panics, the process aborts.
    pub const fn new(on_refusal: fn(usize) -> !) -> Self {
        Self { on_refusal }
    }

    /// Makes every universe and every operation on patterns keep the process within `bytes` in
    /// all. They forget results or fail with [`Error::Memory`](crate::Error::Memory).
    pub fn set_limit(&self, bytes: u64) {
        LIMIT.store(bytes, Relaxed);
    }

    /// For a guest in another program's process, such as an interpreter's, before each call that
    /// can take much. The call then fails with [`Error::Memory`] well before it meets a limit that
    /// `ulimit` sets. From now on the handler is not called, so that `try_reserve` can fail.
    ///
    /// # Errors
    /// [`Error::Memory`] if the process has next to nothing left.
    pub fn begin_call(&self) -> Result<()> {
        IS_GUEST.store(true, Relaxed);
        if RESERVE.load(Relaxed).is_null() {
            // SAFETY: the layout is not empty.
            let block = unsafe { System.alloc(RESERVE_LAYOUT) };
            if block.is_null() {
                CALL_LIMIT.store(0, Relaxed);
                return Err(Error::Memory { needed: RESERVE_LAYOUT.size() as u64, limit: 0 });
            }
            replace_reserve(block);
        }
        // The limit is on addresses. The other half is for those that work does not count, such as
        // stacks and the unfilled ends of arrays, and for the other program's copy of the answer.
        let allowed = system::addresses_left().map_or(u64::MAX, |bytes| bytes / 2);
        CALL_LIMIT.store(allowed, Relaxed);
        GUEST_LIMIT.store(taken().saturating_add(allowed), Relaxed);
        Ok(())
    }

    /// What the system's limit on the process leaves to the call that began last, if there is one.
    pub fn call_limit(&self) -> Option<u64> {
        call_limit()
    }

    /// Asks the system by `request` to make a block of `old` bytes one of `new`.
    #[inline]
    fn granted(&self, request: impl Fn() -> *mut u8, old: usize, new: usize) -> *mut u8 {
        let mut block = request();
        if block.is_null() {
            block = self.refused(&request, new);
        }
        if !block.is_null() {
            account(footprint(old), footprint(new));
        }
        block
    }

    #[cold]
    fn refused(&self, request: &dyn Fn() -> *mut u8, size: usize) -> *mut u8 {
        if !IS_GUEST.load(Relaxed) {
            let _guard = AbortOnUnwind;
            (self.on_refusal)(size)
        }
        if size <= RESERVE_LAYOUT.size() {
            // Work that looks at the room now stops, and no call begins without a new reserve.
            GUEST_LIMIT.store(0, Relaxed);
            replace_reserve(null_mut());
        }
        request()
    }
}

/// Unwinding out of an allocator is undefined behaviour, so this ends the process when it is dropped.
struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        std::process::abort();
    }
}

#[inline]
fn footprint(size: usize) -> usize {
    if size == 0 { 0 } else { (size + BLOCK_OVERHEAD / 2).next_multiple_of(BLOCK_OVERHEAD) }
}

// SAFETY: every call goes to the system's allocator unchanged, and its answer comes back unchanged.
// Only the handler could unwind, and `refused` stops that.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        self.granted(|| unsafe { System.alloc(layout) }, 0, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        self.granted(|| unsafe { System.alloc_zeroed(layout) }, 0, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract, and `block` came from `System`. A request
        // is repeated only if it failed, which leaves the block as it was.
        self.granted(|| unsafe { System.realloc(block, layout, size) }, layout.size(), size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        account(footprint(layout.size()), 0);
        // SAFETY: the caller keeps the same contract, and `block` came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    const SIGABRT: i32 = 6;

    /// The test starts itself again, as the process that must abort.
    #[test]
    fn a_handler_that_panics_aborts() {
        const IS_CHILD: &str = "LIFEJUMP_TEST_REFUSAL";
        if std::env::var_os(IS_CHILD).is_some() {
            let allocator = CountingAllocator::new(|size| panic!("{size} bytes were refused"));
            allocator.granted(null_mut, 0, 77);
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["a_handler_that_panics_aborts", "--nocapture"])
            .env(IS_CHILD, "1")
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&child.stderr).contains("77 bytes were refused"));
        assert_eq!(child.status.signal(), Some(SIGABRT));
    }

    #[test]
    fn a_block_keeps_its_bytes_when_it_grows() {
        let allocator = CountingAllocator::new(|size| panic!("{size} bytes were refused"));
        // SAFETY: the layouts are those of the block at each point, and all its bytes are set.
        unsafe {
            let block = allocator.alloc_zeroed(Layout::new::<[u8; 3]>());
            block.write(7);
            let block = allocator.realloc(block, Layout::new::<[u8; 3]>(), 900);
            assert_eq!(block.cast::<[u8; 3]>().read(), [7, 0, 0]);
            allocator.dealloc(block, Layout::new::<[u8; 900]>());
        }
    }
}
