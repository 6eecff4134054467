//! Ending the process: when the work is done, on SIGINT or SIGTERM, or when the time is up.
//!
//! Work that has something to save takes a [`Hold`] and polls [`check`]. Everything else, such as
//! loading, writing or waiting on a pipe, need not know: shortly after a request to stop, a watching
//! thread removes the temporary files and exits on its behalf.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::{Failure, Result, Status};
use crate::progress;

const TICK: Duration = Duration::from_millis(50);
/// How long work without a hold gets to end by itself, which gives the better message.
const GRACE: Duration = Duration::from_millis(250);

static REQUESTS: OnceLock<Requests> = OnceLock::new();
static HOLDS: AtomicUsize = AtomicUsize::new(0);
static TEMPORARY_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Requests {
    /// The number of the last signal, or 0.
    signal: Arc<AtomicUsize>,
    /// Like `signal` for SIGINT alone, but cleared by the watcher so that it sees a second one.
    interrupt: Arc<AtomicUsize>,
    deadline: Option<Instant>,
}

/// Starts to watch for signals and the time limit. Only the first call counts.
pub fn watch(time_limit: Option<Duration>) -> Result<()> {
    let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let mut first = false;
    let requests = REQUESTS.get_or_init(|| {
        first = true;
        Requests { deadline, ..Requests::default() }
    });
    if first {
        thread::Builder::new().spawn(move || enforce(requests))?;
        for (signal, flag) in
            [(SIGINT, &requests.signal), (SIGTERM, &requests.signal), (SIGINT, &requests.interrupt)]
        {
            signal_hook::flag::register_usize(signal, Arc::clone(flag), signal as usize)?;
        }
        // Once handled, passing `ulimit -f` is an ordinary failed write.
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    }
    Ok(())
}

/// Fails, with the reason, once the process has been asked to stop.
pub fn check() -> Result<()> {
    let Some(requests) = REQUESTS.get() else { return Ok(()) };
    match requests.signal.load(SeqCst) as i32 {
        SIGINT => Err(Failure::new(Status::Interrupted, "interrupted")),
        SIGTERM => Err(Failure::new(Status::Terminated, "terminated")),
        _ if requests.deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
            Err(Failure::limit("the time limit is up").hint("raise --time-limit to get further"))
        }
        _ => Ok(()),
    }
}

fn enforce(requests: &Requests) -> ! {
    let reason = loop {
        thread::sleep(TICK);
        if let Err(reason) = check() {
            break reason;
        }
    };
    // Wrappers such as `timeout` send one signal twice, which is not a user insisting.
    thread::sleep(TICK);
    requests.interrupt.store(0, SeqCst);
    let mut last_held = Instant::now();
    while last_held.elapsed() < GRACE && requests.interrupt.load(SeqCst) == 0 {
        thread::sleep(TICK);
        if HOLDS.load(SeqCst) > 0 {
            last_held = Instant::now();
        }
    }
    exit(Err(reason))
}

/// While one exists, stopping is left to its owner, unless the user presses Ctrl-C again.
pub struct Hold(());

pub fn hold() -> Hold {
    HOLDS.fetch_add(1, SeqCst);
    Hold(())
}

impl Drop for Hold {
    fn drop(&mut self) {
        HOLDS.fetch_sub(1, SeqCst);
    }
}

/// The files to remove on exit. The process does not exit while this is locked, so a file that is
/// created and listed under one lock cannot be left behind.
pub fn temporary_files() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reports the outcome and ends the process. Of two threads that call this, one is heard.
pub fn exit(outcome: Result<Status>) -> ! {
    let files = temporary_files();
    for file in files.iter() {
        let _ = fs::remove_file(file);
    }
    progress::clear();
    let status = outcome.unwrap_or_else(|failure| {
        if failure.status != Status::Done {
            progress::say(format_args!("error: {failure}"));
        }
        failure.status
    });
    process::exit(status as i32)
}
