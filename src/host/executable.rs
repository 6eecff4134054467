//! Memory that holds machine code.

use memmap2::{Mmap, MmapMut};

/// Machine code that the processor may run, and that can no longer be changed.
#[derive(Debug)]
pub struct Executable(Mmap);

impl Executable {
    /// A copy of `code`, unless the system forbids new code.
    pub fn new(code: &[u8]) -> Option<Self> {
        if cfg!(miri) {
            return None;
        }
        let mut pages = MmapMut::map_anon(code.len()).ok()?;
        pages.copy_from_slice(code);
        pages.make_exec().ok().map(Self)
    }

    /// The address of the byte at `offset`.
    #[inline(always)]
    pub fn address(&self, offset: usize) -> *const u8 {
        self.0[offset..].as_ptr()
    }
}
