//! Stopping long work from another thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Error, Result};

/// Stops long work from another thread: an advance of a [`Universe`](crate::Universe), or any call
/// whose options hold a clone of this handle.
#[derive(Clone, Debug, Default)]
pub struct CancelHandle(Arc<AtomicBool>);

impl CancelHandle {
    /// Makes the work that is running, or else the next, return [`Error::Cancelled`]. Later work
    /// runs normally.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Fails if a cancellation is waiting, and leaves it so for the rest of the work to see.
    pub(crate) fn peek(&self) -> Result<()> {
        if self.0.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Fails if a cancellation was waiting, which it then no longer is.
    pub(crate) fn check(&self) -> Result<()> {
        let waiting = self.0.load(Relaxed) && self.0.swap(false, Relaxed);
        if waiting { Err(Error::Cancelled) } else { Ok(()) }
    }
}
