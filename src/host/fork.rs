//! What lets a forked child carry on.
//!
//! The child has all the memory of its parent, but only the thread that forked. A lock that another
//! thread held stays locked, and a `OnceLock` that it was filling is never filled. So whatever
//! threads can share beyond one call lies in a [`PerProcess`] or a [`Once`].

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use once_cell::race::OnceBox;

/// The forks that have led to this process. Unlike its id, this is read without a system call.
static FORKS: AtomicU32 = AtomicU32::new(0);

/// Tells a process from those that it was forked from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(u32);

impl Process {
    #[inline]
    pub fn current() -> Self {
        #[cfg(unix)]
        count_forks();
        Self(FORKS.load(Relaxed))
    }
}

#[cfg(unix)]
#[inline]
#[expect(unsafe_code, reason = "the standard library does not tell of a fork")]
fn count_forks() {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::{Acquire, Release};

    static IS_COUNTING: AtomicBool = AtomicBool::new(false);
    extern "C" fn count() {
        FORKS.fetch_add(1, Relaxed);
    }
    // If two threads both get in, each fork is counted twice, which does no harm.
    if !IS_COUNTING.load(Acquire) {
        // SAFETY: the handler makes one atomic addition, which a child may do straight after a fork.
        let status = unsafe { libc::pthread_atfork(None, None, Some(count)) };
        IS_COUNTING.store(status == 0, Release);
    }
}

/// A value that a forked child does not inherit: it starts again from the default.
pub struct PerProcess<T>(OnceBox<Owned<T>>);

struct Owned<T> {
    process: Process,
    value: T,
    descendant: PerProcess<T>,
}

impl<T: Default> PerProcess<T> {
    pub const fn new() -> Self {
        Self(OnceBox::new())
    }

    pub fn get(&self) -> &T {
        let process = Process::current();
        let fresh = || Box::new(Owned { process, value: T::default(), descendant: Self::new() });
        let mut owned = self.0.get_or_init(fresh);
        while owned.process != process {
            owned = owned.descendant.0.get_or_init(fresh);
        }
        &owned.value
    }

    /// The value, if this process has asked for it before. It allocates nothing.
    pub fn existing(&self) -> Option<&T> {
        let mut owned = self.0.get()?;
        while owned.process != Process::current() {
            owned = owned.descendant.0.get()?;
        }
        Some(&owned.value)
    }
}

/// A `OnceLock` whose threads wait only for one of their own process.
pub struct Once<T> {
    value: OnceBox<T>,
    /// Keeps threads from making the value side by side, each with time and memory of its own.
    making: PerProcess<Mutex<()>>,
}

impl<T> Once<T> {
    pub const fn new() -> Self {
        Self { value: OnceBox::new(), making: PerProcess::new() }
    }

    /// The value, if it has been made.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.value.get().unwrap_or_else(|| {
            let _making = self.making.get().lock().unwrap_or_else(PoisonError::into_inner);
            self.value.get_or_init(|| Box::new(make()))
        })
    }
}

impl<T: Clone> Clone for Once<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), making: PerProcess::new() }
    }
}

/// Whether `work` says yes in a forked child, without hanging.
#[cfg(all(test, target_os = "linux", not(miri)))]
#[expect(unsafe_code, reason = "the standard library does not fork")]
pub fn holds_in_a_child(work: impl FnOnce() -> bool) -> bool {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    // SAFETY: the C library keeps its allocator usable in a child, which never returns from here.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            let holds = catch_unwind(AssertUnwindSafe(work)).unwrap_or(false);
            libc::_exit(i32::from(!holds));
        }
        let mut status = -1;
        libc::waitpid(child, &mut status, 0);
        status == 0
    }
}

#[cfg(all(test, target_os = "linux", not(miri)))]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    #[test]
    fn a_child_makes_the_value_that_a_thread_of_its_parent_was_making() {
        let once = Once::new();
        let meeting = Barrier::new(2);
        let slowly = || {
            meeting.wait();
            meeting.wait();
            "parent"
        };
        let holds = thread::scope(|scope| {
            scope.spawn(|| once.get_or_init(slowly));
            meeting.wait();
            let holds = holds_in_a_child(|| *once.get_or_init(|| "child") == "child");
            meeting.wait();
            holds
        });
        assert!(holds);
        assert_eq!(*once.get_or_init(|| "again"), "parent");
        assert!(holds_in_a_child(|| *once.get_or_init(|| "child") == "parent"));
    }

    #[test]
    fn a_child_and_a_grandchild_each_get_a_lock_of_their_own() {
        let lock = PerProcess::<Mutex<u8>>::new();
        let mut held = lock.get().lock().unwrap();
        *held = 1;
        assert!(holds_in_a_child(|| {
            let held = lock.get().lock().unwrap();
            *held == 0 && holds_in_a_child(|| lock.get().try_lock().is_ok())
        }));
        assert!(lock.get().try_lock().is_err());
    }
}
