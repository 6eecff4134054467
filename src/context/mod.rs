//! Limits, cancelling and progress: the one thing that every long call takes.
//!
//! Long work calls [`Context::poll`] between steps of microseconds or more, and [`Context::tick`] or
//! [`Context::afford`] between shorter ones. All that a context knows reaches it through these, so
//! it needs no thread of its own.

mod batch;
mod observer;
pub(crate) mod pipeline;
mod sort;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use num_bigint::BigUint;

use crate::error::{Error, Result};
pub use crate::host::cancel::CancelHandle;
use crate::host::clock::Instant;
pub use crate::host::limits::Limits;
pub use batch::Batch;
pub(crate) use batch::Budget;
use observer::Observer;
pub use observer::{Control, Progress};

/// The time between two calls of an observer, unless another is given.
const REPORT_INTERVAL: Duration = Duration::from_millis(20);

/// One tick in this many reads the clock, which costs as much as a short step.
const TICKS_PER_POLL: u32 = 64;

/// What long work may use, who hears of its progress, and what stops it.
///
/// Each type of options takes one through its `context` method, and a [`Universe`](crate::Universe)
/// through [`with_context`](crate::Universe::with_context). Three things stop the work: a
/// [`CancelHandle`], a time limit, and an observer. The call then fails with [`Error::Cancelled`].
/// A context that has stopped stays so, and so do its clones: further work needs a new one.
///
/// ```
/// use std::time::Duration;
/// use lifejump::{Context, Control, Error, Limits, Universe};
///
/// let context = Context::new(Limits::default().memory(64 << 20))
///     .time_limit(Duration::from_secs(60))
///     .observer(|progress| {
///         eprintln!("generation {}", progress.generation);
///         if progress.generation < 100u8.into() { Control::Continue } else { Control::Stop }
///     });
/// let mut universe = Universe::with_context("x = 2, y = 2, rule = B2/S\n2o$o!".parse()?, context);
/// assert!(matches!(universe.advance(1u64 << 40), Err(Error::Cancelled)));
///
/// universe.set_context(Context::default());
/// universe.advance(1)?;
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Context {
    pub(crate) limits: Limits,
    cancel: Option<CancelHandle>,
    deadline: Option<Instant>,
    observer: Option<Arc<Observer>>,
    /// If other threads use this context: the only one that may call the observer.
    caller: Option<ThreadId>,
    /// See [`Context::for_part`].
    is_part: bool,
    ticks: Ticks,
}

/// Each clone counts for itself, so that threads do not fight over a cache line.
#[derive(Debug, Default)]
struct Ticks(AtomicU32);

impl Clone for Ticks {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Context {
    /// A context that keeps within `limits`, and that nothing stops.
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// A context that keeps within this much memory, and that nothing stops.
    pub(crate) fn within(bytes: u64) -> Self {
        Self::default().with_memory(bytes)
    }

    /// For an operation whose result is at most a few times the size of its input.
    pub(crate) fn unlimited() -> Self {
        Self::within(u64::MAX)
    }

    /// For work that runs while `held` bytes of this context's memory are taken.
    pub(crate) fn beside(&self, held: u64) -> Self {
        self.clone().with_memory(self.limits.max_memory().saturating_sub(held))
    }

    /// Keeps within these limits instead.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub(crate) fn with_memory(self, bytes: u64) -> Self {
        Self { limits: self.limits.memory(bytes), ..self }
    }

    /// Stops when `handle` or a clone of it is cancelled.
    pub fn cancel_handle(self, handle: CancelHandle) -> Self {
        Self { cancel: Some(handle), ..self }
    }

    /// Ends the work once `limit` has passed, counted from now, as [`Control::Pause`] does. An
    /// earlier limit still holds.
    pub fn time_limit(self, limit: Duration) -> Self {
        let deadlines = self.deadline.into_iter().chain(Instant::now().checked_add(limit));
        Self { deadline: deadlines.min(), ..self }
    }

    /// Calls `observer` about 50 times a second, on the thread that made the long call, and does as
    /// it says.
    pub fn observer(self, observer: impl FnMut(&Progress) -> Control + Send + 'static) -> Self {
        self.observer_every(REPORT_INTERVAL, observer)
    }

    /// Like [`observer`](Self::observer), with at least `interval` before each call.
    pub fn observer_every(
        self,
        interval: Duration,
        observer: impl FnMut(&Progress) -> Control + Send + 'static,
    ) -> Self {
        let observer = Observer::new(interval, Box::new(observer));
        Self { observer: Some(Arc::new(observer)), caller: None, ..self }
    }

    /// The threads and the memory that the work may use.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Calls the observer if it is time to. Long work of your own can share a context through this.
    ///
    /// # Errors
    /// [`Error::Cancelled`] if the work should end.
    pub fn poll(&self) -> Result<()> {
        self.report(|_| {})
    }

    /// Like [`poll`](Self::poll), for the steps of a loop that take only nanoseconds.
    #[inline]
    pub fn tick(&self) -> Result<()> {
        // Not an atomic addition, which is slow: a lost count does no harm.
        let ticks = self.ticks.0.load(Relaxed);
        if ticks.is_multiple_of(TICKS_PER_POLL) || self.is_cancelled() {
            // A failure is not counted, so every later tick fails too.
            self.poll()?;
        }
        self.ticks.0.store(ticks.wrapping_add(1), Relaxed);
        Ok(())
    }

    /// A [`tick`](Self::tick) that also fails if the work may not hold `needed` bytes.
    #[inline]
    pub(crate) fn afford(&self, needed: u64) -> Result<()> {
        self.tick()?;
        let limit = self.limits.max_memory();
        if needed > limit { Err(Error::Memory { needed, limit }) } else { Ok(()) }
    }

    /// Like [`poll`](Self::poll), but lets `update` write the progress just before it is observed.
    pub(crate) fn report(&self, update: impl FnOnce(&mut Progress)) -> Result<()> {
        self.observe(update);
        match self.control() {
            Control::Continue => Ok(()),
            Control::Pause | Control::Stop => Err(Error::Cancelled),
        }
    }

    /// Notes progress for the next time that the observer is called, by whatever part of the work.
    pub(crate) fn set_progress(&self, update: impl FnOnce(&mut Progress)) {
        if let Some(observer) = self.own_observer() {
            observer.update(update);
        }
    }

    /// Notes the generation that has been reached, unless this is a part of a larger call.
    pub(crate) fn set_generation(&self, generation: impl FnOnce() -> BigUint) {
        if !self.is_part {
            self.set_progress(|progress| progress.generation = generation());
        }
    }

    /// What the work should do, given all that has been said so far.
    pub(crate) fn control(&self) -> Control {
        let said = self.observer.as_ref().map_or(Control::Continue, |observer| observer.verdict());
        if said == Control::Stop || self.is_cancelled() {
            Control::Stop
        } else if said == Control::Pause || self.is_late() {
            if self.is_part { Control::Stop } else { Control::Pause }
        } else {
            Control::Continue
        }
    }

    /// Whether anything could ever stop the work.
    pub(crate) fn can_stop(&self) -> bool {
        self.cancel.is_some() || self.deadline.is_some() || self.observer.is_some()
    }

    /// For a call that is a part of a larger one. It gives no partial answer, and its generations
    /// are not reported.
    pub(crate) fn for_part(&self) -> Self {
        Self { is_part: true, ..self.clone() }
    }

    pub(crate) fn is_part(&self) -> bool {
        self.is_part
    }

    /// For use on any thread. The observer is still called on this one alone.
    fn for_threads(&self) -> Self {
        let caller = match self.caller {
            None if self.observer.is_some() => Some(thread::current().id()),
            caller => caller,
        };
        Self { caller, ..self.clone() }
    }

    /// For the workers of one call, with a handle that stops them and nothing else.
    pub(crate) fn for_workers(&self) -> (Self, CancelHandle) {
        let stop = self.cancel.as_ref().map(CancelHandle::child).unwrap_or_default();
        (self.for_threads().cancel_handle(stop.clone()), stop)
    }

    fn observe(&self, update: impl FnOnce(&mut Progress)) {
        if let Some(observer) = self.own_observer() {
            observer.call_if_due(update);
        }
    }

    fn own_observer(&self) -> Option<&Observer> {
        let observer = self.observer.as_deref()?;
        self.caller.is_none_or(|caller| caller == thread::current().id()).then_some(observer)
    }

    #[inline]
    fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(CancelHandle::is_cancelled)
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl From<Limits> for Context {
    fn from(limits: Limits) -> Self {
        Self::new(limits)
    }
}

/// The context of the advance that is running, for an engine, which outlives it.
#[derive(Clone, Debug, Default)]
pub(crate) struct CurrentContext(Arc<Mutex<Context>>);

impl CurrentContext {
    pub fn new(context: &Context) -> Self {
        Self(Arc::new(Mutex::new(context.for_threads())))
    }

    pub fn get(&self) -> Context {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set(&self, context: &Context) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = context.for_threads();
    }

    /// Like [`Context::poll`], but not failing for the observer's sake. A stopped jump can keep its
    /// work only if its collections finish.
    pub fn poll(&self) -> Result<()> {
        let context = self.get();
        context.observe(|_| {});
        if context.is_cancelled() || context.is_late() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests;
