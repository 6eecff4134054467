//! Tests of the `lifejump` binary, run as a user runs it. They are one crate so that they link once.

mod support;
