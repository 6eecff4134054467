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
}

/// Nothing here may allocate.
fn refused(_: usize) -> ! {
    OutputFile::abandon_all();
    let message = "error: the system refused more memory\n\
                   hint: give --memory a size that it allows, so that the run adapts to it\n";
    let _ = std::io::stderr().write_all(message.as_bytes());
    std::process::exit(Status::Limit as i32)
}
