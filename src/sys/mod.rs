//! What touches the machine: its memory, its threads and its files.

pub mod batch;
pub mod cancel;
pub mod encoding;
pub mod file;
pub mod limits;
pub mod memory;
pub mod pages;
pub mod threads;
