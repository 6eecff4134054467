//! The `lifejump` command, a thin layer over the library's public API.
//!
//! Each command has a file of its own and a line in [`commands`]. They share [`flags`], a
//! [`session`] that loads and advances within the budgets, [`output`] that replaces files
//! atomically, and [`failure`], which decides messages and exit statuses.

mod batch;
mod challenge;
mod checkpoint;
mod commands;
mod diff;
mod failure;
mod flags;
mod identify;
mod info;
mod input;
mod json;
mod manual;
mod output;
mod plot;
mod progress;
mod render;
mod run;
mod search;
mod series;
mod session;
mod soup;
mod stop;
mod units;
mod view;

fn main() {
    // The challenge is over in about the time that building the argument parser would take.
    let outcome = if std::env::args_os().len() <= 1 { challenge::run() } else { commands::run() };
    stop::exit(outcome)
}
