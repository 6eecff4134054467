//! Requests to stop: SIGHUP, SIGINT, SIGTERM and the time limit. They are only recorded here.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

static REQUESTS: OnceLock<Requests> = OnceLock::new();

#[derive(Default)]
struct Requests {
    /// The number of the last signal, or 0.
    signal: Arc<AtomicUsize>,
    /// Set by each SIGINT.
    interrupt: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

/// Why the process should stop.
#[derive(Clone, Copy)]
pub enum Request {
    HangUp,
    Interrupt,
    Terminate,
    TimeUp,
}

/// Starts to record requests.
pub fn listen(time_limit: Option<Duration>) -> io::Result<()> {
    let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let requests = REQUESTS.get_or_init(|| Requests { deadline, ..Requests::default() });
    for signal in system::prepare()? {
        signal_hook::flag::register_usize(signal, Arc::clone(&requests.signal), signal as usize)?;
        if signal == SIGINT {
            signal_hook::flag::register(signal, Arc::clone(&requests.interrupt))?;
        }
    }
    Ok(())
}

/// The request to stop, once there has been one.
pub fn request() -> Option<Request> {
    let requests = REQUESTS.get()?;
    match requests.signal.load(SeqCst) as c_int {
        0 => requests.deadline.filter(|&end| Instant::now() >= end).map(|_| Request::TimeUp),
        SIGINT => Some(Request::Interrupt),
        SIGTERM => Some(Request::Terminate),
        _ => Some(Request::HangUp),
    }
}

/// Whether a SIGINT has come since this was last asked.
pub fn take_interrupt() -> bool {
    REQUESTS.get().is_some_and(|requests| requests.interrupt.swap(false, SeqCst))
}

pub use system::pass_on_ctrl_c;

#[cfg(unix)]
mod system {
    use std::sync::Mutex;

    use signal_hook::consts::{SIGHUP, SIGXFSZ};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithRawSiginfo;

    use super::*;

    /// Where each SIGINT came from.
    static INTERRUPTS: Mutex<Option<SignalsInfo<WithRawSiginfo>>> = Mutex::new(None);

    /// The signals to stop for. One that was inherited as ignored, as under `nohup`, stays so.
    pub fn prepare() -> io::Result<Vec<c_int>> {
        let mut signals = vec![SIGHUP, SIGINT, SIGTERM];
        signals.retain(|&signal| !is_ignored(signal));
        if let (true, Ok(mut interrupts)) = (signals.contains(&SIGINT), INTERRUPTS.lock()) {
            *interrupts = Some(SignalsInfo::new([SIGINT])?);
        }
        // Once handled, passing `ulimit -f` is an ordinary failed write.
        signal_hook::flag::register(SIGXFSZ, Arc::default())?;
        Ok(signals)
    }

    /// Dies of SIGINT if one was typed. A shell gets the same Ctrl-C, but goes on with its loop or
    /// script unless the command dies of it.
    pub fn pass_on_ctrl_c() {
        if let Ok(Some(interrupts)) = INTERRUPTS.lock().as_deref_mut()
            && interrupts.pending().any(|info| is_from_terminal(&info))
        {
            let _ = signal_hook::low_level::emulate_default_handler(SIGINT);
        }
    }

    #[cfg(any(target_os = "linux", target_os = "android"))]
    fn is_from_terminal(info: &libc::siginfo_t) -> bool {
        info.si_code == libc::SI_KERNEL
    }

    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    #[expect(unsafe_code, reason = "libc's accessor is unsafe")]
    fn is_from_terminal(info: &libc::siginfo_t) -> bool {
        // SAFETY: the system fills in the sender of every SIGINT, with 0 for the terminal.
        unsafe { info.si_pid() == 0 }
    }

    #[expect(unsafe_code, reason = "signal-hook cannot tell how a signal is handled")]
    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }
}

#[cfg(not(unix))]
mod system {
    use super::*;

    pub fn prepare() -> io::Result<[c_int; 2]> {
        Ok([SIGINT, SIGTERM])
    }

    pub fn pass_on_ctrl_c() {}
}
