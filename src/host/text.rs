//! How much memory the text that is kept from a file may take: its comments, or a rule's definition.

use crate::error::{Error, Result};

/// Text is held several times over while it is parsed, escaped or written.
const COPIES: u64 = 8;
/// So much is always allowed, like the buffers for reading it.
const ALWAYS_ALLOWED: usize = 768 << 10;

/// The most bytes of text to keep within `memory`.
pub fn text_room(memory: u64) -> usize {
    usize::try_from(memory / COPIES).unwrap_or(usize::MAX).max(ALWAYS_ALLOWED)
}

/// Fails if `bytes` of text are too many to keep within `memory`.
pub fn check_text_fits(bytes: usize, memory: u64) -> Result<()> {
    if bytes > text_room(memory) {
        return Err(Error::Memory { needed: bytes as u64 * COPIES, limit: memory });
    }
    Ok(())
}
