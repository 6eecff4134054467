//! How much memory a piece of work may fill.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::allocator::call_limit;
use super::fork::Once;
use super::system;

/// Any machine has this much, so a job that stays below it need not ask the system.
pub(super) const SURELY_AVAILABLE: u64 = 16 << 20;
/// A quarter of the addresses, which is 1 GiB on 32 bits. An array that grows may be held twice, and
/// leaves a gap behind.
const MAX_DEFAULT: u64 = 1 << (usize::BITS - 2);

static CAP: AtomicU64 = AtomicU64::new(u64::MAX);

/// Keeps [`default_memory`] within `bytes` from now on, in the whole process, but not below 16 MiB.
/// It is for a limit that the system does not show, such as a cluster worker's. `None` lifts it.
pub fn cap_default_memory(bytes: Option<u64>) {
    CAP.store(bytes.unwrap_or(u64::MAX), Relaxed);
}

/// The memory limit that applies unless another is given: three quarters of what was available to
/// this process, within its control group, when first asked. In WebAssembly, and at most on any
/// other 32-bit system, it is 1 GiB. See also [`cap_default_memory`].
pub fn default_memory() -> u64 {
    within_call_limit(default_budget())
}

/// `bytes`, or less if the system leaves less to this call.
pub fn within_call_limit(bytes: u64) -> u64 {
    call_limit().map_or(bytes, |limit| limit.min(bytes))
}

/// The default for work that also looks at the room in the process, and may hold memory from earlier calls.
pub fn default_budget() -> u64 {
    static BYTES: Once<u64> = Once::new();
    let bytes = *BYTES.get_or_init(|| (system::available_memory() / 4 * 3).min(MAX_DEFAULT));
    bytes.min(CAP.load(Relaxed)).max(SURELY_AVAILABLE)
}
