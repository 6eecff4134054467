//! Keeps the whole process within `--memory`, and ends it properly if the system has less.

use std::io::Write;

use lifejump::{CountingAllocator, OutputFile};

use crate::failure::Status;

/// What the process may allocate beyond its budget, for buffers and the like. With its code and its
/// stacks, that stays within the 8 MiB that the manual allows for.
const OVERHEAD: u64 = 1 << 20;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator::new(refused);

/// From now on, all work together keeps within `bytes`.
pub fn limit(bytes: u64) {
    ALLOCATOR.set_limit(bytes.saturating_add(OVERHEAD));
    // Otherwise glibc raises this threshold as it goes, and then keeps large blocks that were freed.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no such setting")]
    // SAFETY: `mallopt` only changes a setting, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

/// Nothing here may allocate.
fn refused(_: usize) -> ! {
    OutputFile::abandon_all();
    let message = "error: the system refused more memory\n\
                   hint: give --memory a size that it allows, so that the run adapts to it\n";
    let _ = std::io::stderr().write_all(message.as_bytes());
    std::process::exit(Status::Limit as i32)
}
