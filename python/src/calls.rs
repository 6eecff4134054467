//! Runs the library without the GIL, so that Ctrl-C still stops it.
//!
//! Python notices a signal only on its main thread, while that holds the GIL. So each call gets a
//! context whose observer takes the GIL back and looks. An exception reaches the caller unchanged.

use std::sync::{Arc, OnceLock};

use lifejump::{CancelHandle, Context, Control, EditOptions, Limits, Progress};
use pyo3::prelude::*;

use crate::convert::{Int, Value, record};
use crate::errors::{OrRaise, out_of_memory};

/// A Python function that is told of progress.
pub type Callback = Option<Py<PyAny>>;

/// One call of the library, which the first exception in Python stops.
#[derive(Clone)]
pub struct Call {
    raised: Arc<OnceLock<PyErr>>,
    cancel: CancelHandle,
}

impl Call {
    /// Also fits the library's limits on memory to what the system now leaves to the process.
    pub fn begin() -> PyResult<Self> {
        crate::ALLOCATOR.begin_call().or_raise()?;
        Ok(Self { raised: Arc::default(), cancel: CancelHandle::default() })
    }

    /// A context that looks for signals, and then lets `report` tell Python of the progress.
    pub fn context(
        &self,
        limits: Limits,
        report: impl Fn(Python, &Progress) -> PyResult<()> + Send + 'static,
    ) -> Context {
        let call = self.clone();
        Context::new(limits).cancel_handle(self.cancel.clone()).observer(move |progress| {
            call.attach(|py| py.check_signals().and_then(|()| report(py, progress)));
            Control::Continue
        })
    }

    /// Runs `python` with the GIL, unless the call is stopped. An exception stops it.
    pub fn attach(&self, python: impl FnOnce(Python) -> PyResult<()>) {
        if self.cancel.is_cancelled() {
            return;
        }
        match Python::try_attach(python) {
            Some(Ok(())) => return,
            Some(Err(error)) => _ = self.raised.set(error),
            // There is no interpreter to attach to when a daemon thread outlives it.
            None => {}
        }
        self.cancel.cancel();
    }

    /// The exception that stopped the call, if one did.
    pub fn check(&self, py: Python) -> PyResult<()> {
        self.raised.get().map_or(Ok(()), |error| Err(error.clone_ref(py)))
    }
}

/// Runs `work` within `limits`. It calls `callback` with what `describe` makes of the progress.
pub fn describing<T: Send>(
    py: Python,
    limits: Limits,
    callback: &Callback,
    describe: for<'py> fn(Python<'py>, &Progress) -> PyResult<Value<'py>>,
    work: impl FnOnce(Context) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    let callback = callback.as_ref().map(|callback| callback.clone_ref(py));
    let call = Call::begin()?;
    let context = call.context(limits, move |py, progress| match &callback {
        Some(callback) => callback.call1(py, (describe(py, progress)?,)).map(drop),
        None => Ok(()),
    });
    let outcome = py.detach(|| work(context));
    call.check(py)?;
    outcome.or_raise()
}

/// Runs `work` within `limits`, and calls `callback` with a `lifejump.Progress`.
pub fn reporting<T: Send>(
    py: Python,
    limits: Limits,
    callback: &Callback,
    work: impl FnOnce(Context) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    describing(py, limits, callback, describe, work)
}

/// `progress` as a `lifejump.Progress`.
pub fn describe<'py>(py: Python<'py>, progress: &Progress) -> PyResult<Value<'py>> {
    record(py, "Progress", (Int::from(progress.generation.clone()), progress.memory))
}

/// Runs `work` within the default limits.
pub fn cancellable<T: Send>(
    py: Python,
    work: impl FnOnce(Context) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    reporting(py, Limits::default(), &None, work)
}

/// Fails unless the system leaves room for `bytes`, before work that cannot fail by itself.
pub fn check_room(bytes: u64) -> PyResult<()> {
    // The allocator's reserve covers this much, and quick calls need not ask the system.
    const SMALL_BYTES: u64 = 1 << 20;
    if bytes < SMALL_BYTES {
        return Ok(());
    }
    Call::begin()?;
    if crate::ALLOCATOR.call_limit().is_some_and(|limit| limit < bytes) {
        return Err(out_of_memory(format!("the call needs about {} MiB of memory", bytes >> 20)));
    }
    Ok(())
}

/// Runs an operation on trees.
pub fn editing<T: Send>(
    py: Python,
    work: impl FnOnce(&EditOptions) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    cancellable(py, |context| work(&EditOptions::default().context(context)))
}
