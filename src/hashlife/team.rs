//! Threads that share one recursion, each with a stack of its own.
//!
//! A thread with nothing to do says that it is hungry, and the next to start a wide wave lends it
//! half. Each square is claimed by one thread, and any other that needs it waits, hungry again. It
//! then takes only loans from below the frame that waits, so its stack has room for them. And since
//! a frame waits only for squares of lower tiers, no circle of waits can form.
//!
//! A *shift* ends when any thread has done its quota or lacks room. Between shifts one thread has
//! the whole engine, to report, grow or collect.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::frame::{IDLE, Stack, Stage};
use super::wave::{Waves, Worker};
use crate::hashlife::store::{Lack, Span};
use crate::sys::threads::Backoff;
use crate::tree::NodeId;

/// The fewest misses of which half are worth lending, above the leaves and at them. One busy spot
/// lies in up to nine squares, and threads that shared those would only wait for each other.
const WORTH_SHARING: [usize; 2] = if cfg!(test) { [2, 2] } else { [10, 32] };

/// In [`Desk::state`]: the thread takes no loan. Any other value but the next two is the tier that
/// loans must be below.
const BUSY: usize = 0;
/// A lender is writing the loan.
const PROMISED: usize = usize::MAX - 1;
/// The loan is there.
const LENT: usize = usize::MAX - 2;

/// Misses that pass from one thread to another.
#[derive(Default)]
struct Loan {
    tier: usize,
    span: Span,
    lender: usize,
    misses: Vec<NodeId>,
}

/// Where others find one thread.
#[derive(Default)]
#[repr(align(128))]
struct Desk {
    state: AtomicUsize,
    loan: Mutex<Loan>,
}

/// See the module.
#[derive(Default)]
#[repr(align(128))]
pub struct Team {
    desks: Vec<Desk>,
    shift_over: AtomicBool,
    lacks: Mutex<Vec<Lack>>,
}

/// Whether the frame on top of `stack` is about to start on misses that are worth sharing.
#[inline(always)]
pub fn can_lend(stack: &Stack) -> bool {
    let frame = &stack.frames[stack.tier];
    frame.len - frame.wave.start >= WORTH_SHARING[usize::from(stack.tier == 0)]
        && frame.stage == Stage::Start
}

impl Team {
    /// Prepares a shift of `threads`.
    pub fn open(&mut self, threads: usize) {
        self.desks.resize_with(threads, Desk::default);
        *self.shift_over.get_mut() = false;
    }

    /// One of the things that the last shift ran out of.
    pub fn take_lack(&mut self) -> Option<Lack> {
        lock(&self.lacks).pop()
    }

    /// The shift of thread `own`, which is to find at most about `quota` results. It is also over
    /// once the thread is idle and `is_done`.
    pub fn work(
        &self,
        (own, quota): (usize, u64),
        (waves, stack, worker): (Waves, &mut Stack, &mut Worker),
        is_done: impl Fn() -> bool,
    ) {
        let _closing = Closing(&self.shift_over);
        while !self.shift_over.load(Relaxed) && stack.results < quota {
            if !waves.is_ready(stack) {
                self.wait(own, stack, |stack| match stack.tier {
                    IDLE => is_done(),
                    _ => waves.is_ready(stack),
                });
                if stack.tier == IDLE {
                    return;
                }
                continue;
            }
            if can_lend(stack) {
                self.lend(own, stack);
            }
            if let Err(lack) = waves.step(stack, worker) {
                return lock(&self.lacks).push(lack);
            }
        }
    }

    /// Waits until `stack` has a loan, or `is_over` says so, or the shift ends.
    fn wait(&self, own: usize, stack: &mut Stack, is_over: impl Fn(&mut Stack) -> bool) {
        let (desk, below) = (&self.desks[own], stack.tier.min(LENT - 1));
        desk.state.store(below, Release);
        let mut backoff = Backoff::default();
        loop {
            let state = desk.state.load(Acquire);
            if state == LENT {
                let loan = lock(&desk.loan);
                stack.push(loan.tier, loan.span, &loan.misses, Some(loan.lender));
                return desk.state.store(BUSY, Relaxed);
            }
            let leaving = state == below && (self.shift_over.load(Relaxed) || is_over(stack));
            if leaving && desk.state.compare_exchange(below, BUSY, Relaxed, Relaxed).is_ok() {
                return;
            }
            backoff.wait();
        }
    }

    /// Gives half of the misses on top of `stack` to a hungry thread, if there is one.
    #[inline]
    fn lend(&self, own: usize, stack: &mut Stack) {
        let (tier, frame) = (stack.tier, &mut stack.frames[stack.tier]);
        let promise = |desk: &&Desk| {
            let state = desk.state.load(Relaxed);
            (tier + 1..LENT).contains(&state)
                && desk.state.compare_exchange(state, PROMISED, Acquire, Relaxed).is_ok()
        };
        let mut others = self.desks[own + 1..].iter().chain(&self.desks[..own]);
        let Some(desk) = others.find(promise) else { return };
        let (mut loan, kept) = (lock(&desk.loan), (frame.wave.start + frame.len).div_ceil(2));
        (loan.tier, loan.span, loan.lender) = (tier, frame.span, frame.lender.unwrap_or(own));
        loan.misses.clear();
        loan.misses.extend_from_slice(&frame.misses[kept..frame.len]);
        frame.len = kept;
        drop(loan);
        desk.state.store(LENT, Release);
    }
}

/// Ends the shift when a thread leaves it, even by a panic, so that none waits for ever.
struct Closing<'a>(&'a AtomicBool);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
