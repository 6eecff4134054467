//! What a run may use.

use super::tuning::Tuning;

/// The threads and the memory that a [`Universe`](crate::Universe) may use. Neither changes a result.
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
    pub fn max_memory(self) -> u64 {
        self.memory.unwrap_or_else(super::memory::default_memory)
    }
}
