//! The `lifejump` command.

fn main() {}
