//! A counter that threads add to.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// A count that fills a cache line, so that adding to it does not slow the readers of what lies beside it.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct Counter(AtomicUsize);

impl Counter {
    /// Its value.
    #[inline(always)]
    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }

    /// Sets it, while no other thread uses it.
    #[inline(always)]
    pub fn set(&self, value: usize) {
        self.0.store(value, Relaxed);
    }

    /// Adds to it and returns the value before. `SHARED` says whether other threads may add too.
    #[inline(always)]
    pub fn add<const SHARED: bool>(&self, amount: usize) -> usize {
        if SHARED {
            return self.0.fetch_add(amount, Relaxed);
        }
        let before = self.get();
        self.set(before + amount);
        before
    }

    /// Adds to it and returns the value before, unless that would take it past `limit`.
    pub fn add_within(&self, amount: usize, limit: usize) -> Option<usize> {
        let add = |before: usize| (before + amount <= limit).then_some(before + amount);
        self.0.fetch_update(Relaxed, Relaxed, add).ok()
    }
}
