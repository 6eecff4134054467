//! Ending the process: when the work is done, on a signal, or when the time is up.
//!
//! Work that has something to save takes a [`Hold`] and polls [`check`]. Everything else, such as
//! loading, writing or waiting on a pipe, need not know: shortly after a request to stop, a watching
//! thread removes the temporary files and exits on its behalf.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{process, thread};

use lifejump::OutputFile;

use crate::cli::failure::{Result, Status};
use crate::cli::{progress, signals};

const TICK: Duration = Duration::from_millis(50);
/// How long work without a hold gets to end by itself, which gives the better message.
const GRACE: Duration = Duration::from_millis(250);

static HOLDS: AtomicUsize = AtomicUsize::new(0);

/// Starts to watch for signals and the time limit.
pub fn watch(time_limit: Option<Duration>) -> Result<()> {
    signals::listen(time_limit)?;
    thread::Builder::new().spawn(enforce)?;
    Ok(())
}

/// Fails, with the reason, once the process has been asked to stop.
pub fn check() -> Result<()> {
    signals::request().map_or(Ok(()), |request| Err(request.into()))
}

fn enforce() {
    let reason = loop {
        thread::sleep(TICK);
        if let Err(reason) = check() {
            break reason;
        }
    };
    // Wrappers such as `timeout` send one signal twice, which is not a user insisting.
    thread::sleep(TICK);
    signals::take_interrupt();
    let mut last_held = Instant::now();
    while last_held.elapsed() < GRACE && !signals::take_interrupt() {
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

/// Reports the outcome and ends the process. Of two threads that call this, one is heard.
pub fn exit(outcome: Result<Status>) -> ! {
    static EXITING: Mutex<()> = Mutex::new(());
    let _first = EXITING.lock();
    OutputFile::abandon_all();
    progress::clear();
    let status = outcome.unwrap_or_else(|failure| {
        if failure.status != Status::Done {
            progress::say(format_args!("error: {failure}"));
        }
        failure.status
    });
    signals::pass_on_ctrl_c();
    process::exit(status as i32)
}
