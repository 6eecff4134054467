//! The `lifejump` command, a thin layer over the library's public API.
//!
//! Each command has a file of its own and a line in `commands`. They share `flags`, a
//! `session` that loads and advances within the budgets, an `output` that is checked before
//! the work, and `failure`, which decides messages and exit statuses.

use std::ffi::OsString;

mod batch;
mod challenge;
mod collide;
mod commands;
mod compose;
mod diff;
mod edit;
mod engine_thread;
mod explore;
mod failure;
mod find;
mod flags;
mod identify;
mod info;
mod input;
mod json;
mod manual;
mod memory;
mod metafy;
mod objects;
mod output;
mod parts;
mod progress;
mod render;
mod run;
mod search;
mod series;
mod session;
mod signals;
mod soup;
mod stop;
mod units;
mod until_change;
mod view;

pub use memory::ALLOCATOR;

/// Runs the command that `arguments` name, of which the first is the program, and exits.
pub fn run(arguments: Vec<OsString>) -> ! {
    // The challenge is over in about the time that building the argument parser would take.
    stop::exit(if arguments.len() <= 1 { challenge::run() } else { commands::run(&arguments) })
}
