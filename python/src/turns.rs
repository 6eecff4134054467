//! Lets threads, and a `progress` callback, use a universe while it advances.
//!
//! An advance pauses when the universe is wanted, and then goes on with the generations that are
//! left. Waiting is a short sleep in a loop, which Ctrl-C can end and a fork cannot leave stuck.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{process, thread};

use lifejump::{BigInt, Context, Control, Error, Progress, Result, Universe};

/// How long a waiting thread sleeps.
const NAP: Duration = Duration::from_micros(100);
/// How long a paused advance stands back, so that a sleeping thread can take its turn.
const PAUSE: Duration = Duration::from_millis(1);
/// An advance runs for this long between pauses, however often the universe is wanted.
const SHORTEST_RUN: Duration = Duration::from_millis(20);

/// A universe that threads take turns with.
pub struct SharedUniverse {
    /// Locked only by the thread that has set `process`, so nobody waits on it.
    universe: Mutex<Universe>,
    /// The process and the thread that have the turn, or 0.
    process: AtomicU32,
    thread: AtomicUsize,
    is_wanted: Arc<AtomicBool>,
}

/// The sole use of the universe.
pub struct Turn<'a> {
    // Fields are dropped in order, so the lock is free before the next turn can begin.
    universe: MutexGuard<'a, Universe>,
    _claim: Claim<'a>,
}

struct Claim<'a>(&'a SharedUniverse);

impl SharedUniverse {
    pub fn new(universe: Universe) -> Self {
        Self {
            universe: Mutex::new(universe),
            process: AtomicU32::new(0),
            thread: AtomicUsize::new(0),
            is_wanted: Arc::default(),
        }
    }

    /// The next turn, for which an advance pauses. The universe works under `context` meanwhile.
    pub fn turn(&self, context: &Context) -> Result<Turn<'_>> {
        self.wait_for_turn(context, || self.is_wanted.store(true, SeqCst))
    }

    fn wait_for_turn(&self, context: &Context, while_taken: impl Fn()) -> Result<Turn<'_>> {
        let own = process::id();
        while let Err(holder) = self.process.compare_exchange(0, own, SeqCst, SeqCst) {
            if holder != own {
                let cause = "this process was forked while the universe was in use; make a new one";
                return Err(Error::Invalid(cause.into()));
            }
            if self.thread.load(SeqCst) == current_thread() {
                let cause = "a signal handler cannot use the universe whose call it interrupted";
                return Err(Error::Invalid(cause.into()));
            }
            while_taken();
            context.poll()?;
            thread::sleep(NAP);
        }
        let claim = Claim(self);
        self.thread.store(current_thread(), SeqCst);
        // Any other thread that still waits says so again.
        self.is_wanted.store(false, SeqCst);
        let mut universe = self.universe.lock().unwrap_or_else(PoisonError::into_inner);
        universe.set_context(context.clone());
        Ok(Turn { universe, _claim: claim })
    }

    /// Advances by `count`, and calls `in_pause` whenever it has given up its turn.
    pub fn advance(&self, mut count: BigInt, context: &Context, in_pause: impl Fn()) -> Result<()> {
        let mut universe = self.turn(context)?;
        loop {
            let first = universe.generation().clone();
            let start = Instant::now();
            let should_pause = || self.is_wanted.load(SeqCst) && start.elapsed() >= SHORTEST_RUN;
            universe.advance_until(count.clone(), should_pause)?;
            count -= BigInt::from(universe.generation() - first);
            if count == BigInt::ZERO {
                return Ok(());
            }
            drop(universe);
            thread::sleep(PAUSE);
            in_pause();
            // Without asking for it, or two advances would keep pausing each other.
            universe = self.wait_for_turn(context, || {})?;
        }
    }

    /// Advances on another thread, so that `report` is free to take turns on this one. The advance
    /// waits for each report. It takes the place of the observer of `context`.
    pub fn advance_reporting(
        &self,
        count: BigInt,
        context: Context,
        mut report: impl FnMut(&Progress),
    ) -> Result<()> {
        let (sender, reports) = mpsc::channel();
        let end = EndOfReports(sender.clone());
        let is_reporting = Arc::new(AtomicBool::new(false));
        let context = context.observer({
            let is_reporting = Arc::clone(&is_reporting);
            let is_wanted = Arc::clone(&self.is_wanted);
            move |progress| {
                if !is_reporting.swap(true, SeqCst) {
                    _ = sender.send(Some(progress.clone()));
                }
                while is_reporting.load(SeqCst) && !is_wanted.load(SeqCst) {
                    thread::sleep(NAP);
                }
                Control::Continue
            }
        });
        // So all that one report reads is of one generation.
        let finish_report = || {
            while is_reporting.load(SeqCst) {
                thread::sleep(NAP);
            }
        };
        thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, || {
                let _end = end;
                self.advance(count, &context, finish_report)
            })?;
            while let Ok(Some(progress)) = reports.recv() {
                report(&progress);
                is_reporting.store(false, SeqCst);
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

/// Unlike a `ThreadId`, it fits in an atomic. It is never 0.
fn current_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

/// Tells the reporting thread that the advance is over, however it ended.
struct EndOfReports(mpsc::Sender<Option<Progress>>);

impl Drop for EndOfReports {
    fn drop(&mut self) {
        _ = self.0.send(None);
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.thread.store(0, SeqCst);
        self.0.process.store(0, SeqCst);
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        // The garbage collector cannot see a callback inside a context.
        self.universe.set_context(Context::default());
    }
}

impl Deref for Turn<'_> {
    type Target = Universe;

    fn deref(&self) -> &Universe {
        &self.universe
    }
}

impl DerefMut for Turn<'_> {
    fn deref_mut(&mut self) -> &mut Universe {
        &mut self.universe
    }
}
