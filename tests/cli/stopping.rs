//! Signals, the time limit and SIGKILL. These tests wait for events and assert nothing about time.

use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use crate::naive::Random;
use crate::support::{BINARY, Outcome, Sandbox, spawn};

/// A soup that explodes, so that no machine reaches the end.
const ENDLESS: &str = "run soup.txt --rule B34/S34 -g 10^12 --memory 256M";

const SAVING: &str = "-o out.rle --checkpoint c.mc --checkpoint-every 50ms";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("soup.txt", Random(3).grid(100, 100));
    sandbox
}

fn wait_until(child: &mut Child, happened: impl Fn() -> bool) {
    for _ in 0..60_000 {
        if happened() {
            return;
        }
        assert_eq!(child.try_wait().unwrap(), None, "the process ended first");
        sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    panic!("it never happened");
}

fn signal(sandbox: &Sandbox, child: Child, name: &str) -> Outcome {
    sandbox.shell(&format!("kill -{name} {}", child.id())).ok();
    Outcome::wait(child)
}

/// Checks that `c.mc` holds the soup as it is at the generation that it gives, and returns that.
fn checked_generation(sandbox: &Sandbox) -> String {
    let saved = sandbox.run("info c.mc --json").json();
    let generation = saved["generation"].as_str().unwrap();
    let direct =
        sandbox.run(&format!("info soup.txt --rule B34/S34 -g {generation} --json")).json();
    assert_eq!((&saved["digest"], &saved["bounds"]), (&direct["digest"], &direct["bounds"]));
    generation.into()
}

#[test]
fn a_signal_saves_a_generation_really_reached_and_says_which() {
    for (name, status) in [("HUP", 129), ("INT", 130), ("TERM", 143)] {
        let sandbox = sandbox();
        let arguments = format!("{ENDLESS} {SAVING}");
        let mut child = spawn(&mut sandbox.command(&arguments));
        wait_until(&mut child, || sandbox.path("c.mc").exists());
        let outcome = signal(&sandbox, child, name);
        outcome.fails(status, &format!("generation {} is saved", checked_generation(&sandbox)));
        assert_eq!(sandbox.names(), ["c.mc", "soup.txt"]);
    }
}

#[test]
fn a_signal_that_was_inherited_as_ignored_stays_ignored() {
    let sandbox = sandbox();
    let run = format!("trap '' HUP INT; exec {BINARY} {ENDLESS} {SAVING}");
    let mut child = spawn(Command::new("sh").args(["-c", &run]).current_dir(sandbox.path(".")));
    wait_until(&mut child, || sandbox.path("c.mc").exists());
    sandbox.shell(&format!("kill -HUP {0}; kill -INT {0}", child.id())).ok();
    // A stopped run would save only once or twice more.
    for _ in 0..3 {
        let saved = sandbox.bytes("c.mc");
        wait_until(&mut child, || sandbox.bytes("c.mc") != saved);
    }
    signal(&sandbox, child, "TERM").fails(143, "is saved");
}

/// `script` gives the shell a terminal, and types what it reads.
#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_at_a_terminal_saves_and_ends_a_shell_loop_too() {
    use std::io::Write;

    let sandbox = sandbox();
    sandbox.write("loop", format!("for i in 1; do {BINARY} {ENDLESS} {SAVING}; touch next; done"));
    let mut script = Command::new("script");
    script.args(["-qec", "exec bash loop", "/dev/null"]).current_dir(sandbox.path("."));
    let mut child = spawn(&mut script);
    wait_until(&mut child, || sandbox.path("c.mc").exists());
    let mut keyboard = child.stdin.take().unwrap();
    keyboard.write_all(b"\x03").unwrap();
    let screen = Outcome::wait(child).stdout;
    assert!(screen.contains(&format!("generation {} is saved", checked_generation(&sandbox))));
    assert_eq!(sandbox.names(), ["c.mc", "loop", "soup.txt"]);
}

#[test]
fn the_time_limit_saves_too() {
    let sandbox = sandbox();
    let outcome = sandbox.run(&format!("{ENDLESS} --time-limit 0.3s --checkpoint c.mc"));
    outcome.fails(3, "--time-limit");
    outcome.fails(3, &format!("generation {} is saved", checked_generation(&sandbox)));
}

#[test]
fn the_time_limit_ends_a_wait_for_input_and_a_run_of_many_files() {
    let sandbox = sandbox();
    let mut child = spawn(&mut sandbox.command("run - --time-limit 0.1s"));
    let _never_written = child.stdin.take();
    Outcome::wait(child).fails(3, "--time-limit");
    let many = ENDLESS.replace("run", "info soup.txt soup.txt");
    sandbox.run(&format!("{many} --time-limit 0.1s")).fails(3, "--time-limit");
}

#[test]
fn a_signal_during_writing_leaves_the_old_file_and_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("row.rle", "1000000000000o!");
    sandbox.write("out.gz", "old");
    let mut child = spawn(&mut sandbox.command("run row.rle -o out.gz --max-output 2T"));
    let is_long = |name: &String| sandbox.path(name).metadata().is_ok_and(|file| file.len() > 100);
    wait_until(&mut child, || sandbox.names().iter().any(is_long));
    signal(&sandbox, child, "TERM").fails(143, "terminated");
    assert_eq!(sandbox.names(), ["out.gz", "row.rle"]);
    assert_eq!(sandbox.read("out.gz"), "old");
}

#[test]
fn a_run_killed_at_random_moments_keeps_its_files_whole_and_ends_like_an_unbroken_one() {
    let sandbox = sandbox();
    let job = "run soup.txt --rule B34/S34 -g 1500 --to rle";
    let unbroken = sandbox.run(job).ok().to_owned();
    sandbox.write("out.rle", "old");
    let mut random = Random(4);
    // The moments grow later, so that a machine of any speed is killed often and then finishes.
    for latest in (0..).map(|round| 1.4f64.powi(round) as u64) {
        let arguments = format!("{job} -o out.rle --checkpoint c.mc --checkpoint-every 1ms");
        let mut child = spawn(&mut sandbox.command(&arguments));
        sleep(Duration::from_micros(random.between(500 * latest, 1000 * latest)));
        child.kill().unwrap();
        let outcome = Outcome::wait(child);
        let out = sandbox.read("out.rle");
        if outcome.status != -1 {
            outcome.ok();
            assert_eq!(out, unbroken);
            break;
        }
        assert!(out == "old" || out == unbroken);
    }
}
