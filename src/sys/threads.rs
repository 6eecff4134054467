//! Threads that share loops lasting only microseconds.
//!
//! A general pool takes longer to wake than such a loop takes to run, so here the helpers spin for
//! a while before they sleep. Each thread starts on its own share of a loop and then takes what is
//! left of the others', so a loop waits for a late helper only if its body does.
#![allow(unsafe_code)]

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// More threads than this would only be in each other's way.
const MAX_THREADS: usize = 256;
/// The loops to run alone first, so that a small job never pays for starting threads.
const WARM_UP: u32 = if cfg!(test) { 0 } else { 32 };
/// How long an idle helper spins.
const PATIENCE: Duration = Duration::from_micros(500);

/// In [`Board::state`]: helpers may join the loop.
const OPEN: u64 = 1 << 31;
/// In [`Board::state`]: the number of helpers inside the loop.
const INSIDE: u64 = OPEN - 1;
/// In [`Board::state`]: one step of the loop's serial number.
const SERIAL: u64 = 1 << 32;

/// One stretch of a loop.
pub struct Stretch {
    /// The indexes to handle.
    pub items: Range<usize>,
    /// The number of the thread that runs it, below [`Split::shares`], if others may be running too.
    pub thread: Option<usize>,
}

/// How a loop is cut up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Split {
    len: usize,
    stretch: usize,
    shares: usize,
}

impl Split {
    /// The number of items.
    pub fn len(self) -> usize {
        self.len
    }

    /// The number of shares.
    pub fn shares(self) -> usize {
        self.shares
    }

    /// The first index of a share.
    #[inline]
    fn start(self, share: usize) -> usize {
        if share == 0 { 0 } else { self.len * share / self.shares }
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Cursor(AtomicUsize);

/// A loop in progress, on the caller's stack.
struct Job<'a, L> {
    split: Split,
    cursors: &'a [Cursor],
    body: &'a (dyn Fn(&mut L, Stretch) + Sync),
}

impl<L> Job<'_, L> {
    fn work(&self, local: &mut L, own: usize) {
        let Split { stretch, shares, .. } = self.split;
        for share in (own..shares).chain(0..own).filter(|_| own < shares) {
            let (first, end) = (self.split.start(share), self.split.start(share + 1));
            let cursor = &self.cursors[share].0;
            while first + cursor.load(Relaxed) < end {
                let start = first + cursor.fetch_add(stretch, Relaxed);
                if start < end {
                    let items = start..end.min(start + stretch);
                    (self.body)(local, Stretch { items, thread: Some(own) });
                }
            }
        }
    }
}

/// What the caller and the helpers share.
#[derive(Default)]
#[repr(align(128))]
struct Board {
    state: AtomicU64,
    /// The [`Job`], valid from before `state` opens until it is closed and no helper is inside.
    job: AtomicPtr<()>,
    anyone_asleep: AtomicBool,
    panicked: AtomicBool,
    dismissed: AtomicBool,
}

/// The calling thread and its helpers, each with working memory `L` of its own.
pub struct Pool<L> {
    /// The most threads to use; if none is given, it is found when first needed.
    threads: Option<usize>,
    loops_alone: u32,
    local: L,
    board: Arc<Board>,
    cursors: Vec<Cursor>,
    helpers: Vec<JoinHandle<()>>,
}

impl<L: Default + 'static> Pool<L> {
    /// A pool of at most `threads`, by default one for each core. None is started yet.
    pub fn new(threads: Option<usize>) -> Self {
        let (local, board) = (L::default(), Arc::default());
        Self { threads, loops_alone: 0, local, board, cursors: Vec::new(), helpers: Vec::new() }
    }

    /// The number of threads that have started, the caller included.
    pub fn size(&self) -> usize {
        self.helpers.len() + 1
    }

    /// The calling thread's working memory.
    pub fn local(&mut self) -> &mut L {
        &mut self.local
    }

    /// Plans a loop over `len` items in stretches of at most `stretch`. A thread is worth its cost
    /// only for `least` items or more.
    #[inline]
    pub fn split(&mut self, len: usize, stretch: usize, least: usize) -> Split {
        let least = if cfg!(test) { least.min(2) } else { least };
        if len < 2 * least || self.threads == Some(1) {
            return Split { len, stretch, shares: 1 };
        }
        if self.helpers.is_empty() {
            self.loops_alone = self.loops_alone.saturating_add((len / least / 16 + 1) as u32);
            if self.loops_alone > WARM_UP {
                self.hire();
            }
        }
        Split { len, stretch, shares: self.size().min(len / least) }
    }

    /// Runs `body` on every stretch of a loop, and returns when all are done.
    #[inline]
    pub fn run(&mut self, split: Split, body: impl Fn(&mut L, Stretch) + Sync) {
        if split.shares > 1 {
            return self.run_together(split, &body);
        }
        let mut start = 0;
        while start < split.len {
            let items = start..split.len.min(start + split.stretch);
            start = items.end;
            body(&mut self.local, Stretch { items, thread: None });
        }
    }

    /// Splits and runs a loop over `items` in groups of `width`, giving each stretch its own groups.
    pub fn each_mut<T: Send>(
        &mut self,
        (items, width): (&mut [T], usize),
        stretch: usize,
        least: usize,
        body: impl Fn(&mut L, Range<usize>, &mut [T]) + Sync,
    ) {
        let split = self.split(items.len() / width, stretch, least);
        self.run_mut(split, (items, width), body);
    }

    /// Runs `body` once for each of `items`, which are as many as the threads, with its index. Each
    /// thread starts with its own, so a body may wait for another.
    pub fn each_thread<T: Send>(
        &mut self,
        items: &mut [T],
        body: impl Fn(&mut L, usize, &mut T) + Sync,
    ) {
        let split = Split { len: items.len(), stretch: 1, shares: items.len() };
        self.run_mut(split, (items, 1), |local, own, items| body(local, own.start, &mut items[0]));
    }

    fn run_mut<T: Send>(
        &mut self,
        split: Split,
        (items, width): (&mut [T], usize),
        body: impl Fn(&mut L, Range<usize>, &mut [T]) + Sync,
    ) {
        let first = AtomicPtr::new(items[..split.len * width].as_mut_ptr());
        self.run(split, |local, Stretch { items, .. }| {
            // SAFETY: the stretches of a loop lie within it and never overlap, and the whole slice
            // stays borrowed until all of them are done.
            let own = unsafe {
                let start = first.load(Relaxed).add(items.start * width);
                std::slice::from_raw_parts_mut(start, items.len() * width)
            };
            body(local, items, own);
        });
    }

    fn run_together(&mut self, split: Split, body: &(dyn Fn(&mut L, Stretch) + Sync)) {
        let cursors = &self.cursors[..split.shares];
        cursors.iter().for_each(|cursor| cursor.0.store(0, Relaxed));
        let job = Job { split, cursors, body };
        let board = &*self.board;
        board.job.store(std::ptr::from_ref(&job).cast_mut().cast(), Relaxed);
        board.state.fetch_add(SERIAL + OPEN, SeqCst);
        let closing = Closing(board);
        if board.anyone_asleep.load(SeqCst) && board.anyone_asleep.swap(false, SeqCst) {
            self.helpers.iter().for_each(|helper| helper.thread().unpark());
        }
        job.work(&mut self.local, 0);
        drop(closing);
        assert!(!board.panicked.load(Relaxed), "a helper thread panicked");
    }

    /// Whether it is known to have no helpers, now or later.
    pub fn is_alone(&self) -> bool {
        self.threads == Some(1)
    }

    /// Starts the helpers, unless that was done, and returns the number of threads.
    pub fn hire(&mut self) -> usize {
        if !self.cursors.is_empty() {
            return self.size();
        }
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        for own in 1..self.threads.unwrap_or_else(cores).min(MAX_THREADS) {
            let board = Arc::clone(&self.board);
            // If the system refuses a thread, the rest do its share.
            let Ok(helper) = thread::Builder::new().spawn(move || help::<L>(&board, own)) else {
                break;
            };
            self.helpers.push(helper);
        }
        self.threads = Some(self.size());
        self.cursors.resize_with(self.size(), Cursor::default);
        self.size()
    }
}

impl<L> Drop for Pool<L> {
    fn drop(&mut self) {
        self.board.dismissed.store(true, SeqCst);
        self.helpers.iter().for_each(|helper| helper.thread().unpark());
        self.helpers.drain(..).for_each(|helper| drop(helper.join()));
    }
}

/// A wait for another thread. With more threads than cores, that one may need this core.
#[derive(Default)]
pub struct Backoff(u32);

impl Backoff {
    /// Lets a moment pass.
    #[inline]
    pub fn wait(&mut self) {
        self.0 = self.0.saturating_add(1);
        if self.0 < 500 { std::hint::spin_loop() } else { thread::yield_now() }
    }
}

/// Closes the loop and waits for the helpers to leave it, even if the caller is unwinding.
struct Closing<'a>(&'a Board);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.fetch_and(!OPEN, Acquire);
        let mut backoff = Backoff::default();
        while state & INSIDE != 0 {
            backoff.wait();
            state = self.0.state.load(Acquire);
        }
    }
}

/// The life of helper number `own`.
fn help<L: Default>(board: &Board, own: usize) {
    let mut local = L::default();
    let mut done = 0;
    let mut spins = 0u32;
    let mut idle_since = None;
    while !board.dismissed.load(Relaxed) {
        let state = board.state.load(Relaxed);
        if state & OPEN != 0 && state / SERIAL != done {
            if board.state.compare_exchange(state, state + 1, Acquire, Relaxed).is_err() {
                continue;
            }
            // SAFETY: this thread entered while the loop was open, so the caller stays in
            // `run_together`, with the `Job<L>` on its stack, until this thread leaves below.
            let job = unsafe { &*board.job.load(Relaxed).cast::<Job<'_, L>>() };
            if catch_unwind(AssertUnwindSafe(|| job.work(&mut local, own))).is_err() {
                board.panicked.store(true, Relaxed);
            }
            board.state.fetch_sub(1, Release);
            (done, spins, idle_since) = (state / SERIAL, 0, None);
        } else if spins < 500 {
            spins += 1;
            std::hint::spin_loop();
        } else if idle_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE {
            spins = 0;
            thread::yield_now();
        } else {
            board.anyone_asleep.store(true, SeqCst);
            if board.state.load(SeqCst) / SERIAL == state / SERIAL {
                thread::park();
            }
            (spins, idle_since) = (0, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_index_is_handled_once_whatever_the_number_of_threads() {
        for threads in [1, 2, 9] {
            let mut pool = Pool::<()>::new(Some(threads));
            for len in 0..200 {
                let visits: Vec<AtomicUsize> = (0..len).map(|_| AtomicUsize::new(0)).collect();
                let split = pool.split(len, 3, 1);
                pool.run(split, |(), stretch| {
                    visits[stretch.items].iter().for_each(|count| _ = count.fetch_add(1, Relaxed));
                });
                assert!(visits.iter().all(|count| count.load(Relaxed) == 1));
            }
        }
    }
}
