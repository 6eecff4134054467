//! Stopping long work from another thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Stops, from any thread, all the work whose [`Context`](crate::Context) holds a clone of it.
#[derive(Clone, Debug, Default)]
pub struct CancelHandle(Arc<Flag>);

#[derive(Debug, Default)]
struct Flag {
    is_set: AtomicBool,
    parent: Option<CancelHandle>,
}

impl CancelHandle {
    /// Makes that work, running or yet to start, fail with [`Cancelled`](crate::Error::Cancelled).
    /// It cannot be undone: further work needs a new handle.
    pub fn cancel(&self) {
        self.0.is_set.store(true, Relaxed);
    }

    /// Whether it has been cancelled.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.is_set.load(Relaxed) || self.0.parent.as_ref().is_some_and(Self::is_cancelled)
    }

    /// A handle that is cancelled with this one, and can also be cancelled alone.
    pub(crate) fn child(&self) -> Self {
        Self(Arc::new(Flag { is_set: false.into(), parent: Some(self.clone()) }))
    }
}
