//! Tests of the `lifejump` binary, run as a user runs it. They are one crate so that they link once.

mod naive;
mod support;

mod analysis;
mod build;
mod challenge;
mod checkpoints;
mod editing;
mod editor;
mod explore;
mod golly;
mod info;
mod lists;
#[cfg(unix)]
mod manual;
#[cfg(unix)]
mod output;
mod patterns;
mod released;
mod render;
mod run;
mod search;
#[cfg(unix)]
mod stopping;
mod usage;
