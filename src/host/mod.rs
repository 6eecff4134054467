//! All that needs an operating system: pages, threads, files, machine code, the clock, environment
//! variables and free memory. `clippy.toml` keeps the rest of the library from reaching past it.
//!
//! [`system`] has a second form, `wasm.rs`, with which the library runs where there is none.

pub mod allocator;
pub mod cancel;
pub mod clock;
#[cfg(not(target_family = "wasm"))]
mod control_group;
pub mod encoding;
#[cfg(target_arch = "x86_64")]
pub mod executable;
pub mod file;
pub mod fork;
pub mod incoming;
pub mod limits;
pub mod memory;
pub mod pages;
pub mod parallel;
pub mod sharing;
#[cfg_attr(target_family = "wasm", path = "wasm.rs")]
pub mod system;
pub mod text;
pub mod threads;
pub mod tuning;
