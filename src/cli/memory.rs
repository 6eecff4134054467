//! Keeps the whole process within `--memory`, and ends it properly if the system has less.

use std::io::Write;
use std::sync::OnceLock;

use lifejump::{CountingAllocator, OutputFile};

/// What the process may allocate beyond a tiny budget, for buffers and the like.
const BUFFERS: u64 = 512 << 10;
/// Code, stacks and the gaps between blocks are not counted, and may not fit in the 8 MiB that the
/// manual allows for. So this much is kept back, and one part in 32 of the budget, up to an eighth.
const UNCOUNTED: u64 = 2 << 20;

/// The exit status of every limit.
pub const LIMIT_STATUS: i32 = 3;

/// The global allocator that a program needs for `--memory` to hold.
pub const ALLOCATOR: CountingAllocator = CountingAllocator::new(refused);

static BUDGET: OnceLock<u64> = OnceLock::new();

/// The budget that was given, of which one piece of work may have had only a part.
pub fn budget() -> Option<u64> {
    BUDGET.get().copied()
}

/// From now on, all work together keeps within `bytes`.
pub fn limit(bytes: u64) {
    BUDGET.get_or_init(|| bytes);
    ALLOCATOR.set_limit(bytes - (UNCOUNTED + bytes / 32).min(bytes / 8) + BUFFERS);
    // Otherwise glibc keeps large blocks that were freed, and a heap for each thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no such setting")]
    // SAFETY: `mallopt` only changes a setting, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Nothing here may allocate.
fn refused(_: usize) -> ! {
    OutputFile::abandon_all();
    let message = "error: the system refused more memory\n\
                   hint: give --memory a size that it allows, so that the run adapts to it\n";
    let _ = std::io::stderr().write_all(message.as_bytes());
    std::process::exit(LIMIT_STATUS)
}
