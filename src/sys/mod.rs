//! What touches the machine: its memory and its threads.

pub mod cancel;
pub mod limits;
pub mod memory;
pub mod pages;
pub mod threads;
