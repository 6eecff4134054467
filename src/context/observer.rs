//! What long work tells its caller, and what the caller answers.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use num_bigint::BigUint;

use crate::host::clock::Instant;

/// Where long work has got to. What it does not count stays as it was, at first 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The generation that has been reached everywhere, or how many `identify` has looked at.
    pub generation: BigUint,
    /// The bytes of memory that the engine has in use.
    pub memory: u64,
    /// Whether results have had to be forgotten again and again, so that a larger budget would
    /// probably be much faster.
    pub is_short_of_memory: bool,
    /// The frames of a film, or the items of a batch, that are done.
    pub done: u64,
    /// How many of those there are.
    pub total: u64,
}

/// What an observer wants the work to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// Go on.
    Continue,
    /// End with what there is: `identify` says how far it looked, and a search gives the soups that
    /// are done. For a call that has no partial answer it is the same as `Stop`.
    Pause,
    /// Fail with [`Error::Cancelled`](crate::Error::Cancelled). An advance keeps most of its work.
    /// For that it may have to finish freeing memory, which it does not for a
    /// [`CancelHandle`](crate::CancelHandle).
    Stop,
}

type Callback = Box<dyn FnMut(&Progress) -> Control + Send>;

/// A callback, and what it has said.
pub struct Observer {
    interval: Duration,
    state: Mutex<State>,
    said_pause: AtomicBool,
    said_stop: AtomicBool,
}

struct State {
    callback: Callback,
    progress: Progress,
    last_call: Instant,
}

impl Observer {
    pub fn new(interval: Duration, callback: Callback) -> Self {
        let state = State { callback, progress: Progress::default(), last_call: Instant::now() };
        Self { interval, state: state.into(), said_pause: false.into(), said_stop: false.into() }
    }

    /// The strongest thing that the callback has said.
    pub fn verdict(&self) -> Control {
        if self.said_stop.load(Relaxed) {
            Control::Stop
        } else if self.said_pause.load(Relaxed) {
            Control::Pause
        } else {
            Control::Continue
        }
    }

    pub fn update(&self, update: impl FnOnce(&mut Progress)) {
        if let Ok(mut state) = self.state.try_lock() {
            update(&mut state.progress);
        }
    }

    pub fn call_if_due(&self, update: impl FnOnce(&mut Progress)) {
        // It is busy if two calls share the context, or if the callback itself makes one.
        let Ok(mut state) = self.state.try_lock() else { return };
        let State { callback, progress, last_call } = &mut *state;
        if last_call.elapsed() < self.interval || self.verdict() == Control::Stop {
            return;
        }
        update(progress);
        match callback(progress) {
            Control::Continue => {}
            Control::Pause => self.said_pause.store(true, Relaxed),
            Control::Stop => self.said_stop.store(true, Relaxed),
        }
        // Taken afterwards, so that a slow callback leaves time for the work.
        *last_call = Instant::now();
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observer").field("verdict", &self.verdict()).finish_non_exhaustive()
    }
}
