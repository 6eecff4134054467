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
use std::time::Duration;

use super::clock::Instant;
use super::fork::Process;
use super::limits::Limits;
use super::system;

/// More threads than this would only be in each other's way.
const MAX_THREADS: usize = 256;
/// The loops to run alone first, so that a small job never pays for starting threads.
const WARM_UP: u32 = 32;
/// A loop counts as one more of those for each so many threads that it would be worth.
const THREADS_PER_LOOP: usize = 16;
/// The spins after which a waiting thread offers its core to others.
const SPINS_BEFORE_YIELD: u32 = 500;
/// How long an idle helper spins.
const SPIN: Duration = Duration::from_micros(500);

/// In [`Shared::state`]: helpers may join the loop.
const OPEN: u64 = 1 << 31;
/// In [`Shared::state`]: the number of helpers inside the loop.
const INSIDE: u64 = OPEN - 1;
/// In [`Shared::state`]: one step of the loop's serial number.
const SERIAL: u64 = 1 << 32;

/// How a loop is cut up: into a share for each thread, which is taken a stretch at a time.
#[derive(Clone, Copy)]
struct Split {
    len: usize,
    stretch: usize,
    shares: usize,
}

impl Split {
    /// The first index of a share.
    fn start(self, share: usize) -> usize {
        self.len * share / self.shares
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Cursor(AtomicUsize);

/// A loop in progress, on the caller's stack.
struct Loop<'a, L> {
    split: Split,
    cursors: &'a [Cursor],
    body: &'a (dyn Fn(&mut L, Range<usize>) + Sync),
}

impl<L> Loop<'_, L> {
    /// Does the share numbered `own`, and then what is left of the others.
    fn work(&self, local: &mut L, own: usize) {
        let Split { stretch, shares, .. } = self.split;
        if own >= shares {
            return;
        }
        for share in (own..shares).chain(0..own) {
            let first = self.split.start(share);
            let end = self.split.start(share + 1);
            let cursor = &self.cursors[share].0;
            // Reading first keeps a finished share's cache line from passing from core to core.
            while first + cursor.load(Relaxed) < end {
                let start = first + cursor.fetch_add(stretch, Relaxed);
                if start < end {
                    (self.body)(local, start..end.min(start + stretch));
                }
            }
        }
    }
}

/// What the caller and the helpers share.
#[derive(Default)]
#[repr(align(128))]
struct Shared {
    state: AtomicU64,
    /// The [`Loop`], valid from before `state` opens until it is closed and no helper is inside.
    current: AtomicPtr<()>,
    anyone_asleep: AtomicBool,
    panicked: AtomicBool,
    shut_down: AtomicBool,
}

/// The calling thread and its helpers, each with working memory `L` of its own.
pub struct Pool<L> {
    /// The most threads to use; if none is given, it is found when first needed.
    threads: Option<usize>,
    /// Whether even the smallest loop is shared.
    eager: bool,
    loops_alone: u32,
    local: L,
    shared: Arc<Shared>,
    cursors: Vec<Cursor>,
    helpers: Vec<JoinHandle<()>>,
    /// The one in which the helpers run.
    process: Process,
}

impl<L: Default + 'static> Pool<L> {
    /// A pool of as many threads as `limits` allow. None is started yet.
    pub fn within(limits: &Limits) -> Self {
        Self {
            threads: limits.threads,
            eager: limits.tuning.eager_threads,
            loops_alone: 0,
            local: L::default(),
            shared: Arc::default(),
            cursors: Vec::new(),
            helpers: Vec::new(),
            process: Process::current(),
        }
    }

    /// The number of threads that have started, the caller included.
    pub fn size(&self) -> usize {
        self.helpers.len() + 1
    }

    /// The calling thread's working memory.
    pub fn local(&mut self) -> &mut L {
        &mut self.local
    }

    /// Runs `body` on all `items`, in groups of `width`, at most `stretch` groups at a time and with
    /// their indexes. A thread is worth its cost only for `least` groups or more.
    #[inline]
    pub fn each_mut<T: Send>(
        &mut self,
        (items, width): (&mut [T], usize),
        stretch: usize,
        least: usize,
        body: impl Fn(&mut L, Range<usize>, &mut [T]) + Sync,
    ) {
        let len = items.len() / width;
        let least = if self.eager { 1 } else { least };
        let worth_sharing = len >= 2 * least && !self.is_alone();
        if worth_sharing {
            self.forget_helpers_of_parent();
        }
        if worth_sharing && self.helpers.is_empty() {
            let loops = 1 + len / least / THREADS_PER_LOOP;
            self.loops_alone = self.loops_alone.saturating_add(loops as u32);
            if self.eager || self.loops_alone > WARM_UP {
                self.start_helpers();
            }
        }
        if worth_sharing && !self.helpers.is_empty() {
            let split = Split { len, stretch, shares: self.size().min(len / least) };
            return self.run_mut(split, items, width, body);
        }
        let stretches = items[..len * width].chunks_mut(stretch * width);
        for (first, items) in (0..).step_by(stretch).zip(stretches) {
            body(&mut self.local, first..first + items.len() / width, items);
        }
    }

    /// Runs `body` on each of `items` with its index. Each is worth a thread.
    pub fn each<T: Send>(&mut self, items: &mut [T], body: impl Fn(usize, &mut T) + Sync) {
        self.each_mut((items, 1), 1, 1, |_, index, items| body(index.start, &mut items[0]));
    }

    /// Runs `body` once for each of `items`, which are as many as the threads, with its index. Each
    /// thread starts with its own, so a body may wait for another.
    pub fn each_thread<T: Send>(
        &mut self,
        items: &mut [T],
        body: impl Fn(&mut L, usize, &mut T) + Sync,
    ) {
        let split = Split { len: items.len(), stretch: 1, shares: items.len() };
        self.run_mut(split, items, 1, |local, own, items| body(local, own.start, &mut items[0]));
    }

    /// Runs `main`, and `side` on a helper meanwhile, or else afterwards. `main` is given a flag that
    /// is set once `side` has ended. The helpers must have started.
    pub fn beside(
        &mut self,
        mut main: impl FnMut(&mut L, &AtomicBool) + Send,
        side: impl Fn() + Sync,
    ) {
        debug_assert!(self.size() > 1);
        let has_ended = AtomicBool::new(false);
        self.each_thread(&mut [Some(&mut main), None], |local, _, job| match job {
            Some(main) => main(local, &has_ended),
            None => {
                side();
                has_ended.store(true, Relaxed);
            }
        });
    }

    fn run_mut<T: Send>(
        &mut self,
        split: Split,
        items: &mut [T],
        width: usize,
        body: impl Fn(&mut L, Range<usize>, &mut [T]) + Sync,
    ) {
        let first = AtomicPtr::new(items[..split.len * width].as_mut_ptr());
        self.run(split, &|local, items| {
            // SAFETY: the stretches of a loop lie within it and never overlap, and the whole slice
            // stays borrowed until all of them are done.
            let own = unsafe {
                let start = first.load(Relaxed).add(items.start * width);
                std::slice::from_raw_parts_mut(start, items.len() * width)
            };
            body(local, items, own);
        });
    }

    fn run(&mut self, split: Split, body: &(dyn Fn(&mut L, Range<usize>) + Sync)) {
        let cursors = &self.cursors[..split.shares];
        cursors.iter().for_each(|cursor| cursor.0.store(0, Relaxed));
        let current = Loop { split, cursors, body };
        let shared = &*self.shared;
        shared.current.store(std::ptr::from_ref(&current).cast_mut().cast(), Relaxed);
        shared.state.fetch_add(SERIAL + OPEN, SeqCst);
        let closing = Closing(shared);
        if shared.anyone_asleep.load(SeqCst) && shared.anyone_asleep.swap(false, SeqCst) {
            self.helpers.iter().for_each(|helper| helper.thread().unpark());
        }
        current.work(&mut self.local, 0);
        drop(closing);
        assert!(!shared.panicked.load(Relaxed), "a helper thread panicked");
    }

    /// Whether it is known to have no helpers, now or later.
    pub fn is_alone(&self) -> bool {
        self.threads == Some(1)
    }

    /// Starts the helpers, unless that was done, and returns the number of threads.
    pub fn start_helpers(&mut self) -> usize {
        self.forget_helpers_of_parent();
        if !self.cursors.is_empty() {
            return self.size();
        }
        for own in 1..system::threads(self.threads).min(MAX_THREADS) {
            let shared = Arc::clone(&self.shared);
            // If the system refuses a thread, the rest do its share.
            let Ok(helper) = thread::Builder::new().spawn(move || help::<L>(&shared, own)) else {
                break;
            };
            self.helpers.push(helper);
        }
        self.threads = Some(self.size());
        self.cursors.resize_with(self.size(), Cursor::default);
        self.size()
    }
}

impl<L> Pool<L> {
    /// In a forked child, which has none of the helpers: lets new ones be started.
    #[inline]
    fn forget_helpers_of_parent(&mut self) {
        if self.process == Process::current() {
            return;
        }
        self.process = Process::current();
        // Joining or detaching could hit a new thread, to which the system has given the same id.
        self.helpers.drain(..).for_each(std::mem::forget);
        self.cursors.clear();
        self.shared = Arc::default();
    }
}

impl<L> Drop for Pool<L> {
    fn drop(&mut self) {
        self.forget_helpers_of_parent();
        self.shared.shut_down.store(true, SeqCst);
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
        if self.0 < SPINS_BEFORE_YIELD { std::hint::spin_loop() } else { thread::yield_now() }
    }
}

/// Closes the loop and waits for the helpers to leave it, even if the caller is unwinding.
struct Closing<'a>(&'a Shared);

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
fn help<L: Default>(shared: &Shared, own: usize) {
    let mut local = L::default();
    // The serial number of the last loop that it joined.
    let mut done = 0;
    let mut spins = 0u32;
    let mut idle_since = None;
    while !shared.shut_down.load(Relaxed) {
        let state = shared.state.load(Relaxed);
        if state & OPEN != 0 && state / SERIAL != done {
            if shared.state.compare_exchange(state, state + 1, Acquire, Relaxed).is_err() {
                continue;
            }
            // SAFETY: this thread entered while the loop was open, so the caller stays in
            // `run`, with the `Loop<L>` on its stack, until this thread leaves below.
            let current = unsafe { &*shared.current.load(Relaxed).cast::<Loop<'_, L>>() };
            if catch_unwind(AssertUnwindSafe(|| current.work(&mut local, own))).is_err() {
                shared.panicked.store(true, Relaxed);
            }
            shared.state.fetch_sub(1, Release);
            done = state / SERIAL;
            spins = 0;
            idle_since = None;
        } else if spins < SPINS_BEFORE_YIELD {
            spins += 1;
            std::hint::spin_loop();
        } else if idle_since.get_or_insert_with(Instant::now).elapsed() < SPIN {
            spins = 0;
            thread::yield_now();
        } else {
            // `run` opens a loop and then reads this flag, and here the order is the reverse. So
            // either it sees the flag and wakes this thread, or this thread sees the new loop.
            shared.anyone_asleep.store(true, SeqCst);
            if shared.state.load(SeqCst) / SERIAL == state / SERIAL {
                thread::park();
            }
            spins = 0;
            idle_since = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::eager;

    #[test]
    fn every_index_is_handled_once_whatever_the_number_of_threads() {
        for threads in [1, 2, 9] {
            let mut pool = Pool::<()>::within(&eager().threads(threads));
            for len in (0..200).step_by(if cfg!(miri) { 67 } else { 1 }) {
                let mut visits = vec![0; 2 * len];
                pool.each_mut((&mut visits, 2), 3, 1, |(), groups, items| {
                    groups
                        .zip(items.chunks_mut(2))
                        .for_each(|(group, items)| items[1] += group + 1);
                });
                assert!(visits.into_iter().eq((0..len).flat_map(|group| [0, group + 1])));
            }
        }
    }

    #[test]
    #[cfg(all(target_os = "linux", not(miri)))]
    fn a_forked_child_uses_and_drops_a_pool() {
        let started = || {
            let mut pool = Pool::<()>::within(&eager().threads(3));
            pool.start_helpers();
            pool
        };
        let (mut used, dropped) = (started(), started());
        assert!(crate::host::fork::holds_in_a_child(move || {
            let threads = used.start_helpers();
            let meeting = std::sync::Barrier::new(threads);
            used.each_thread(&mut vec![(); threads], |(), _, ()| _ = meeting.wait());
            drop((used, dropped));
            threads == 3
        }));
    }
}
