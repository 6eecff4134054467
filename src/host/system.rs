//! What an operating system provides. `wasm.rs` takes this module's place where there is none.

use std::env;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::control_group;
use super::fork::Once;

/// Whether memory can be mapped.
pub const HAS_PAGES: bool = true;
/// The free memory to assume of a system that does not tell.
const ASSUMED_MEMORY: u64 = 4 << 30;

/// The time since some fixed moment.
pub fn time() -> Duration {
    static START: Once<Instant> = Once::new();
    START.get_or_init(Instant::now).elapsed()
}

/// The threads to use: as many as are `wanted`, or else one for each core.
pub fn threads(wanted: Option<usize>) -> usize {
    wanted.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The bytes that this process could take now, within its control group.
pub fn available_memory() -> u64 {
    let ram = MemoryRefreshKind::nothing().with_ram();
    let system = System::new_with_specifics(RefreshKind::nothing().with_memory(ram));
    let available = match system.available_memory() {
        0 => ASSUMED_MEMORY,
        bytes => bytes,
    };
    available.min(control_group::room().unwrap_or(u64::MAX))
}

/// The bytes that the process may still map, if `ulimit -v` or `ulimit -d` limits them.
#[cfg(all(target_os = "linux", not(miri)))]
#[expect(unsafe_code, reason = "the standard library does not tell of these limits")]
pub fn addresses_left() -> Option<u64> {
    let left = |(resource, column): (_, usize)| {
        let mut limit = libc::rlimit64 { rlim_cur: u64::MAX, rlim_max: u64::MAX };
        // SAFETY: it only fills in `limit`.
        unsafe { libc::getrlimit64(resource, &mut limit) };
        if limit.rlim_cur == u64::MAX {
            return None;
        }
        let in_use = std::fs::read_to_string("/proc/self/statm").ok()?;
        let pages: u64 = in_use.split(' ').nth(column)?.parse().ok()?;
        // SAFETY: it only reads a setting.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) };
        Some(limit.rlim_cur.saturating_sub(pages * page_size as u64))
    };
    // Each with the column of `statm` that counts against it.
    [(libc::RLIMIT_AS, 0), (libc::RLIMIT_DATA, 5)].into_iter().filter_map(left).min()
}

#[cfg(not(all(target_os = "linux", not(miri))))]
pub fn addresses_left() -> Option<u64> {
    None
}

/// The text in an environment variable, which is empty if that is not set.
pub fn variable(name: &str) -> String {
    env::var_os(name).unwrap_or_default().to_string_lossy().into_owned()
}

/// The path in an environment variable.
pub fn path_in(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from)
}

/// The paths that an environment variable lists, as `PATH` does.
pub fn paths_in(name: &str) -> Vec<PathBuf> {
    let list = env::var_os(name).unwrap_or_default();
    env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect()
}
