//! Numbered work that is shared among threads, and answered in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::cancel::CancelHandle;
use crate::error::Result;

/// The longest time for which the caller hears nothing while other threads work.
const WAIT: Duration = Duration::from_millis(20);

/// Runs an iterator from `worker` on each of `threads` threads. Together they must give answers for
/// runs of numbers that follow each other from `first` on.
///
/// `receive` is called on this thread with each answer in order, and with `None` while there is none.
/// It is also told how many answers wait for earlier ones. If it fails or a worker panics, `stop` is
/// cancelled, at which the workers should end. One worker runs on this thread, and no other is started.
pub fn ordered_map<T: Send, Answers: Iterator<Item = (Range<u64>, T)>>(
    threads: usize,
    first: u64,
    stop: &CancelHandle,
    worker: impl Fn() -> Answers + Sync,
    mut receive: impl FnMut(Option<(Range<u64>, T)>, usize) -> Result<()>,
) -> Result<()> {
    if threads <= 1 {
        return worker().try_for_each(|answer| receive(Some(answer), 0));
    }
    thread::scope(|scope| {
        // Dropped before the workers are waited for, with whatever it holds that they wait on.
        let mut receive = receive;
        let _stop = CancelOnDrop(stop);
        // Workers wait for a slow receiver, so that their answers cannot pile up.
        let (sender, receiver) = mpsc::sync_channel(4 * threads);
        for sender in vec![sender; threads] {
            let worker = &worker;
            thread::Builder::new().spawn_scoped(scope, move || {
                let on_panic = CancelOnDrop(stop);
                _ = worker().try_for_each(|answer| sender.send(answer));
                std::mem::forget(on_panic);
            })?;
        }
        let mut early = BTreeMap::new();
        let mut next = first;
        loop {
            match receiver.recv_timeout(WAIT) {
                Ok((numbers, answer)) => drop(early.insert(numbers.start, (numbers, answer))),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if !early.contains_key(&next) {
                receive(None, early.len())?;
            }
            while let Some((numbers, answer)) = early.remove(&next) {
                next = numbers.end;
                receive(Some((numbers, answer)), early.len())?;
            }
        }
    })
}

struct CancelOnDrop<'a>(&'a CancelHandle);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
