//! What touches the machine: its memory, its threads, its clock and its files.

pub mod allocator;
pub mod batch;
pub mod cancel;
pub mod clock;
pub mod encoding;
pub mod file;
pub mod fork;
pub mod limits;
pub mod memory;
pub mod pages;
pub mod sharing;
#[cfg_attr(target_family = "wasm", path = "wasm.rs")]
pub mod system;
pub mod text;
pub mod threads;
pub mod tuning;
