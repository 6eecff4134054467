//! Threads that share one recursion, each with a stack of its own.
//!
//! A thread with nothing to do says that it is idle, and the next to start a wide wave hands it
//! half. Each square is claimed by one thread, and any other that needs it waits, idle again. It
//! then takes only work from below the frame that waits, so its stack has room for it. And since a
//! frame waits only for squares of lower levels, no circle of waits can form.
//!
//! A *time slice* ends when any thread has done its quota or finds a table full. Between two, one
//! thread has the whole engine, to report, grow or collect.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::result::{WaveScratch, Waves};
use super::stack::{Stack, Task};
use super::store::{NoRoom, StepSize, Store};
use crate::host::threads::Backoff;
use crate::tree::{Level, NodeId};

/// The fewest misses of which half are worth handing over. One busy spot lies in up to nine squares,
/// and threads that shared those would only wait for each other.
const WORTH_SHARING: usize = 10;
/// The same for base cases, which are less work each.
const BASE_CASES_WORTH_SHARING: usize = 32;

/// In [`Inbox::state`]: the thread takes no work. Any other value but the next two is the level that
/// work must be below.
const BUSY: u32 = 0;
/// Another thread is writing the work.
const RESERVED: u32 = u32::MAX;
/// The work is there.
const FILLED: u32 = u32::MAX - 1;
/// The thread is idle, and takes work of any level.
const ANY_LEVEL: u32 = FILLED - 1;

/// Misses that pass from one thread to another.
#[derive(Default)]
struct SharedWork {
    level: u32,
    size: StepSize,
    origin: usize,
    misses: Vec<NodeId>,
}

/// Where others leave work for one thread.
#[derive(Default)]
#[repr(align(128))]
struct Inbox {
    state: AtomicU32,
    work: Mutex<SharedWork>,
}

/// What the threads of one engine have in common.
#[derive(Default)]
#[repr(align(128))]
pub struct Parallel {
    /// Whether any two misses are worth sharing.
    pub eager: bool,
    /// The results that each thread may find in this time slice.
    quota: u64,
    inboxes: Vec<Inbox>,
    over: AtomicBool,
    full: Mutex<Vec<NoRoom>>,
}

/// The level of the frame on top of `stack`, if all the results that it needs next are finished.
#[inline(always)]
pub fn ready_level(store: &Store, stack: &mut Stack) -> Option<Level> {
    let level = stack.top?;
    let frame = stack.frame(level);
    if !frame.awaited.is_empty() {
        let results = store.results(level.down(), frame.awaited_size());
        let awaited = &frame.asked[frame.awaited.clone()];
        frame.awaited.start += awaited.iter().take_while(|&&id| results.is_known(id)).count();
    }
    frame.awaited.is_empty().then_some(level)
}

impl Parallel {
    /// Whether the frame at `level` is about to start on misses that are worth sharing.
    #[inline(always)]
    pub fn is_worth_sharing(&self, store: &Store, level: Level, stack: &mut Stack) -> bool {
        let least = match store.height(level) {
            _ if self.eager => 2,
            1 => BASE_CASES_WORTH_SHARING,
            _ => WORTH_SHARING,
        };
        let frame = stack.frame(level);
        frame.len - frame.wave.start >= least && frame.task == Task::Start
    }

    /// Prepares a time slice in which each of `threads` finds at most about `quota` results.
    pub fn open(&mut self, threads: usize, quota: u64) {
        self.inboxes.resize_with(threads, Inbox::default);
        self.quota = quota;
        *self.over.get_mut() = false;
    }

    /// The tables that were found full in the last time slice.
    pub fn take_full(&mut self) -> Vec<NoRoom> {
        std::mem::take(&mut lock(&self.full))
    }

    /// The time slice of thread `own`. It is also over once the thread is idle and `is_done`.
    pub fn work(
        &self,
        own: usize,
        waves: Waves,
        stack: &mut Stack,
        scratch: &mut WaveScratch,
        is_done: impl Fn() -> bool,
    ) {
        let _closing = Closing(&self.over);
        while !self.over.load(Relaxed) && stack.results < self.quota {
            let Some(level) = ready_level(waves.store, stack) else {
                self.wait(own, stack, |stack| match stack.top {
                    None => is_done(),
                    Some(_) => ready_level(waves.store, stack).is_some(),
                });
                if stack.top.is_none() {
                    return;
                }
                continue;
            };
            if self.is_worth_sharing(waves.store, level, stack) {
                self.hand_over(own, level, stack);
            }
            if let Err(full) = waves.advance(level, stack, scratch) {
                return lock(&self.full).push(full);
            }
        }
    }

    /// Waits until `stack` has been given work, or `is_over` says so, or the time slice ends.
    fn wait(&self, own: usize, stack: &mut Stack, is_over: impl Fn(&mut Stack) -> bool) {
        let inbox = &self.inboxes[own];
        let below = stack.top.map_or(ANY_LEVEL, |level| level.0);
        inbox.state.store(below, Release);
        let mut backoff = Backoff::default();
        loop {
            let state = inbox.state.load(Acquire);
            if state == FILLED {
                let work = lock(&inbox.work);
                stack.push(Level(work.level), work.size, &work.misses, Some(work.origin));
                return inbox.state.store(BUSY, Relaxed);
            }
            let leaving = state == below && (self.over.load(Relaxed) || is_over(stack));
            // If the exchange fails, another thread has just reserved the inbox, and will fill it.
            if leaving && inbox.state.compare_exchange(below, BUSY, Relaxed, Relaxed).is_ok() {
                return;
            }
            backoff.wait();
        }
    }

    /// Gives half of the misses of the frame at `level` to an idle thread, if there is one.
    #[inline]
    fn hand_over(&self, own: usize, level: Level, stack: &mut Stack) {
        let reserve = |inbox: &&Inbox| {
            let state = inbox.state.load(Relaxed);
            (level.0 + 1..FILLED).contains(&state)
                && inbox.state.compare_exchange(state, RESERVED, Acquire, Relaxed).is_ok()
        };
        let mut others = self.inboxes[own + 1..].iter().chain(&self.inboxes[..own]);
        let Some(inbox) = others.find(reserve) else { return };
        let mut work = lock(&inbox.work);
        let frame = stack.frame(level);
        debug_assert_eq!(frame.task, Task::Start, "a wave that has begun cannot be split");
        let kept = (frame.wave.start + frame.len).div_ceil(2);
        work.level = level.0;
        work.size = frame.size;
        work.origin = frame.origin.unwrap_or(own);
        work.misses.clear();
        work.misses.extend_from_slice(&frame.misses[kept..frame.len]);
        frame.len = kept;
        drop(work);
        inbox.state.store(FILLED, Release);
    }
}

/// Ends the time slice when a thread leaves it, even by a panic, so that none waits for ever.
struct Closing<'a>(&'a AtomicBool);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
