//! The `lifejump` command, a thin layer over the library's public API.
//!
//! Each command has a file of its own and a line in [`commands`]. They share [`flags`], a
//! [`session`] that loads and advances within the budgets, an [`output`] that is checked before
//! the work, and [`failure`], which decides messages and exit statuses.

use std::ffi::OsString;

// The Python package includes this file as a module, and must find these at the root of its crate.
pub(crate) mod batch;
pub(crate) mod challenge;
pub(crate) mod commands;
pub(crate) mod compose;
pub(crate) mod diff;
pub(crate) mod failure;
pub(crate) mod find;
pub(crate) mod flags;
pub(crate) mod identify;
pub(crate) mod info;
pub(crate) mod input;
pub(crate) mod json;
pub(crate) mod manual;
pub(crate) mod memory;
pub(crate) mod metafy;
pub(crate) mod objects;
pub(crate) mod output;
pub(crate) mod parts;
pub(crate) mod progress;
pub(crate) mod render;
pub(crate) mod run;
pub(crate) mod search;
pub(crate) mod series;
pub(crate) mod session;
pub(crate) mod signals;
pub(crate) mod soup;
pub(crate) mod stop;
pub(crate) mod units;
pub(crate) mod view;

/// Runs the command that the process's arguments name.
pub fn main() {
    run(std::env::args_os().collect())
}

/// Runs the command that `arguments` name, of which the first is the program, and exits.
pub fn run(arguments: Vec<OsString>) -> ! {
    // The challenge is over in about the time that building the argument parser would take.
    stop::exit(if arguments.len() <= 1 { challenge::run() } else { commands::run(&arguments) })
}
