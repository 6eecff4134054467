//! Runs the library without the GIL, so that Ctrl-C still stops it.
//!
//! Python notices a signal only on its main thread, while that holds the GIL. A call that reports
//! progress takes the GIL back at each report. Any other works on a second thread, and the caller
//! waits, looks for signals, and cancels it. Either way the exception reaches the caller unchanged.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lifejump::{CancelHandle, Control, EditOptions, Pattern, Progress};
use pyo3::prelude::*;

use crate::convert::{Int, Value, record};
use crate::errors::OrRaise;

/// How often a waiting caller looks for signals.
const INTERVAL: Duration = Duration::from_millis(20);

/// Work on fewer bytes than this is over in about the time that starting a thread takes.
pub const SMALL_BYTES: u64 = 4 << 10;

/// A Python function that is told of progress.
pub type Callback = Option<Py<PyAny>>;

/// Passes reports to a callback, and keeps the first exception.
pub struct Reporter<'a> {
    callback: &'a Callback,
    raised: Option<PyErr>,
}

impl Reporter<'_> {
    /// Looks for signals, then calls the callback with what `report` makes.
    pub fn send(&mut self, report: impl FnOnce(Python) -> PyResult<Value>) -> Control {
        if self.raised.is_none() {
            let sent = Python::try_attach(|py| {
                py.check_signals()?;
                self.callback
                    .as_ref()
                    .map(|callback| callback.call1(py, (report(py)?,)))
                    .transpose()
                    .map(drop)
            });
            // There is no interpreter to attach to when a daemon thread outlives it.
            let Some(sent) = sent else { return Control::Stop };
            self.raised = sent.err();
        }
        if self.raised.is_some() { Control::Stop } else { Control::Continue }
    }

    /// [`Reporter::send`] for a `lifejump.Progress`.
    pub fn progress(&mut self, progress: &Progress) -> Control {
        self.send(|py| {
            record(py, "Progress", (Int::from(progress.generation.clone()), progress.memory))
        })
    }
}

/// Runs `work`, which reports as it goes.
pub fn reporting<T: Send>(
    py: Python,
    callback: &Callback,
    work: impl FnOnce(&mut Reporter) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    let mut reporter = Reporter { callback, raised: None };
    let outcome = py.detach(|| work(&mut reporter));
    reporter.raised.map_or_else(|| outcome.or_raise(), Err)
}

/// Runs `work`, which `handle` cancels. The outer error is that of a signal handler.
pub fn cancellable<T: Send>(
    py: Python,
    handle: &CancelHandle,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let mut reporter = Reporter { callback: &None, raised: None };
    let outcome = py.detach(|| {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _running = running;
                work()
            })?;
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if reporter.send(|py| Ok(py.None().into_bound(py))) == Control::Stop {
                    handle.cancel();
                }
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    });
    reporter.raised.map_or(outcome, Err)
}

/// Runs an operation on the trees of `inputs`.
pub fn editing<T: Send>(
    py: Python,
    inputs: &[&Pattern],
    work: impl FnOnce(&EditOptions) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    if inputs.iter().map(|pattern| pattern.memory()).sum::<u64>() < SMALL_BYTES {
        return py.detach(|| work(&EditOptions::default())).or_raise();
    }
    let handle = CancelHandle::default();
    let options = EditOptions::default().cancel_handle(handle.clone());
    cancellable(py, &handle, || work(&options))?.or_raise()
}
