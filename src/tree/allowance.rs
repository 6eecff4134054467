//! The one place where an operation on trees learns that it must stop.

use crate::context::Context;
use crate::error::{Error, Result};

/// The memory that one operation may take, and the handle that can cancel it.
#[derive(Clone, Copy, Debug)]
pub struct Allowance<'a> {
    /// In bytes, for the result and the working memory together.
    pub memory: u64,
    pub context: Option<&'a Context>,
}

impl Allowance<'_> {
    /// For an operation whose result is at most a few times the size of its input.
    pub const UNLIMITED: Self = Self { memory: u64::MAX, context: None };

    /// Fails if the operation was cancelled, or may not hold `needed` bytes.
    #[inline]
    pub fn afford(self, needed: u64) -> Result<()> {
        self.context.map_or(Ok(()), Context::tick)?;
        if needed > self.memory {
            return Err(Error::Memory { needed, limit: self.memory });
        }
        Ok(())
    }
}

impl From<u64> for Allowance<'_> {
    fn from(memory: u64) -> Self {
        Self { memory, context: None }
    }
}
