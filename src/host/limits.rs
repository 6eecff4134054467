//! What a run may use.

use super::allocator::{room, room_to_try};
use super::memory::{SURELY_AVAILABLE, default_budget, default_memory, within_call_limit};
use super::tuning::Tuning;

/// What an operation may take beyond the room in the process, which an engine may have filled.
const SPARE: u64 = 3 << 20;

/// The threads and the memory that work may use. Neither changes a result.
///
/// ```
/// let limits = lifejump::Limits::default().threads(4).memory(512 << 20);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub(crate) threads: Option<usize>,
    pub(crate) memory: Option<u64>,
    pub(crate) tuning: Tuning,
}

impl Limits {
    /// At most this many threads, and at least one. The default is one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads.max(1)), ..self }
    }

    /// At most this many bytes, taken only as needed. The default is
    /// [`default_memory`](crate::default_memory).
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// The number of threads that was given, or else the default.
    pub fn max_threads(self) -> usize {
        super::system::threads(self.threads)
    }

    /// The number of bytes that was given, or else the default.
    #[inline]
    pub fn max_memory(self) -> u64 {
        self.memory.map_or_else(default_memory, within_call_limit)
    }

    /// The most that an operation may fill which starts now.
    pub(crate) fn memory_left(&self) -> u64 {
        self.memory_for(SPARE, u64::MAX)
    }

    /// Like [`memory_left`](Self::memory_left), for one block that the system can refuse without harm.
    pub(crate) fn memory_to_try(&self) -> u64 {
        self.memory.unwrap_or_else(default_budget).min(SPARE.saturating_add(room_to_try()))
    }

    /// The most that work may fill which holds `held` bytes and is about to take `more`: its limit,
    /// or less if the rest of the process leaves less. Small work gets any figure that is as good,
    /// so that the default is looked up only when it could matter.
    #[inline]
    pub(crate) fn memory_for(&self, held: u64, more: u64) -> u64 {
        let is_small = self.memory.is_none() && held.saturating_add(more) < SURELY_AVAILABLE;
        let limit = if is_small { 1 << 30 } else { self.memory.unwrap_or_else(default_budget) };
        limit.min(held.saturating_add(room()))
    }
}
