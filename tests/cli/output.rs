//! Output files are replaced whole or not at all.

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{GLIDER, Outcome, R_PENTOMINO, Sandbox, spawn};

#[test]
fn the_path_is_checked_before_the_input_is_even_read() {
    let sandbox = Sandbox::new();
    sandbox.run("run missing.rle -o no/such/out.rle").fails(2, "no/such/out.rle");
    sandbox.run("run missing.rle -o .").fails(2, "folder");
    assert!(sandbox.names().is_empty());
}

#[test]
fn a_name_that_gives_no_format_gets_text_and_a_note() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run("run xs4_33 -o block.rel");
    assert!(outcome.stderr.starts_with("note: block.rel names no format, so it holds text"));
    assert_eq!(sandbox.read("block.rel"), "oo\noo\n");
    for flags in ["-o block.rel --to text", "-o block.txt", "-o /dev/null", "-o -"] {
        assert_eq!(sandbox.run(&format!("run xs4_33 {flags}")).stderr, "");
    }
}

#[test]
fn a_series_ends_at_the_last_whole_row_within_its_limit() {
    let outcome = Sandbox::new().run("series xs4_33 -g 5 --max-output 64");
    assert_eq!(
        outcome.stdout,
        "generation,population,x,y,width,height\n0,4,0,0,2,2\n1,4,0,0,2,2\n"
    );
    assert_eq!(outcome.status, 3);
    let doubling = Sandbox::new().run("series xq4_153 -g 1e100 --log --max-output 1K");
    assert!(doubling.status == 3 && doubling.stdout.len() <= 1024, "{doubling:?}");
}

#[test]
fn a_failed_run_leaves_the_output_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("out.txt", "old");
    sandbox.piped("run - -o out.txt", "no pattern here").fails(2, "standard input");
    sandbox.piped("run - -g 1e15 -o out.txt", R_PENTOMINO).fails(3, "--max-output");
    assert_eq!((sandbox.read("out.txt"), sandbox.names().len()), ("old".into(), 1));
}

/// A limit on file size fails a write half-way as a full disk does, and needs no privileges.
#[test]
fn a_disk_that_fills_leaves_the_previous_files_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("r.rle", R_PENTOMINO);
    sandbox.run("run r.rle -g 1 -o out.txt --checkpoint c.mc").ok();
    let before = (sandbox.read("out.txt"), sandbox.read("c.mc"));
    sandbox
        .shell("ulimit -f 1; lifejump run r.rle -g 1103 -o out.txt --checkpoint c.mc")
        .fails(2, "cannot write out.txt")
        .fails(2, "checkpoint was not saved");
    assert_eq!((sandbox.read("out.txt"), sandbox.read("c.mc")), before);
    assert_eq!(sandbox.names(), ["c.mc", "out.txt", "r.rle"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.shell("lifejump run xs4_33 > /dev/full").fails(2, "No space");
    sandbox.shell("printf '1\\nooo\\n' | lifejump > /dev/full").fails(2, "No space");
}

#[test]
fn pipes_and_open_files_are_written_in_place() {
    let sandbox = Sandbox::new();
    let through_a_fifo = "mkfifo f; cat f & lifejump run xs4_33 -o f; wait; test -p f";
    assert_eq!(sandbox.shell(through_a_fifo).ok(), "oo\noo\n");
    sandbox.write("log", "first\n");
    sandbox.shell("lifejump run xs4_33 -o /dev/stdout >> log").ok();
    assert_eq!(sandbox.read("log"), "first\noo\noo\n");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.write("row.rle", "10000000o!");
    let mut child = spawn(&mut sandbox.command("run row.rle"));
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let outcome = Outcome::wait(child);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
}

#[test]
fn replacing_a_file_keeps_its_permissions_and_links_to_it() {
    let sandbox = Sandbox::new();
    sandbox.write("real.txt", GLIDER);
    fs::set_permissions(sandbox.path("real.txt"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.txt", sandbox.path("link.txt")).unwrap();
    sandbox.run("run link.txt -o link.txt").ok();
    assert_eq!(sandbox.read("real.txt"), " o\n  o\nooo\n");
    assert!(sandbox.path("link.txt").is_symlink());
    assert_eq!(sandbox.path("real.txt").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
