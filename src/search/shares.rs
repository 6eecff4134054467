//! How a search divides its memory. The result takes what it needs, and the threads share the rest.

use crate::context::Limits;
use crate::error::{Error, Result};

/// The least memory for which another thread is started.
const THREAD_MEMORY: u64 = 32 << 20;

/// The memory and the threads of one search.
#[derive(Clone, Copy)]
pub struct Shares {
    pub threads: usize,
    total: u64,
    /// What the result must leave to the threads.
    reserve: u64,
}

impl Shares {
    /// For a search that has this many `soups` to run.
    pub fn new(limits: Limits, soups: u64) -> Self {
        let total = limits.max_memory();
        let threads = (limits.max_threads() as u64).min(total / THREAD_MEMORY).min(soups).max(1);
        let reserve = (total / 4).min(threads * THREAD_MEMORY);
        Self { threads: threads as usize, total, reserve }
    }

    /// What one thread may fill while the result and the counts on their way to it take `bytes`.
    pub fn share(self, bytes: u64) -> u64 {
        self.total.saturating_sub(bytes) / self.threads as u64
    }

    /// Fails if a result of this many `bytes` may grow no more.
    pub fn check_result(self, bytes: u64) -> Result<()> {
        let needed = bytes.saturating_add(self.reserve);
        if needed > self.total {
            return Err(Error::Memory { needed, limit: self.total });
        }
        Ok(())
    }

    /// The most for counts that wait for those of earlier soups.
    pub fn for_waiting(self) -> u64 {
        self.reserve / 2
    }
}
