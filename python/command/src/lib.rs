//! The `lifejump` binary's source, built as a library, so that a wheel holds the engine only once.

#[path = "../../../src/cli/main.rs"]
pub mod cli;

// Its files name each other from the root of the crate.
use cli::*;
