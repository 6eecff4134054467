//! Runs the binary and looks at what it did.
//!
//! ```ignore
//! let sandbox = Sandbox::new();
//! sandbox.write("g.rle", GLIDER);
//! assert_eq!(sandbox.run("run g.rle -g 4").ok(), " o\n  o\nooo\n");
//! piped("info - --json", GLIDER).json()["population"];
//! lifejump("run missing.rle").fails(2, "missing.rle");
//! ```

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lifejump");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub const GLIDER: &str = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";
pub const R_PENTOMINO: &str = "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n";

/// Runs `lifejump` in the project's root with these blank-separated arguments.
pub fn lifejump(arguments: &str) -> Outcome {
    piped(arguments, "")
}

/// Like [`lifejump`], with `input` on standard input.
pub fn piped(arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
    Outcome::of(&mut command(Path::new(ROOT), arguments), input.as_ref())
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.current_dir(folder).args(arguments.split_whitespace()).env_remove("LIFEJUMP_RULES");
    command
}

/// An empty folder to run in, removed when dropped.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The names in the folder, hidden ones included, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        command(self.0.path(), arguments)
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.piped(arguments, "")
    }

    pub fn piped(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        Outcome::of(&mut self.command(arguments), input.as_ref())
    }

    /// Runs a line of `sh` in which `lifejump` is the binary under test.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Outcome {
        let folder = Path::new(BINARY).parent().unwrap().display();
        let mut command = Command::new("sh");
        command.current_dir(self.0.path()).args(["-c", line]).env_remove("LIFEJUMP_RULES");
        Outcome::of(
            command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap())),
            b"",
        )
    }
}

/// Starts `command` with all three streams piped.
pub fn spawn(command: &mut Command) -> Child {
    // A child inherits an ignored signal, as when the tests run under `nohup`, but not a handled one.
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT};
        static HANDLED: std::sync::Once = std::sync::Once::new();
        HANDLED.call_once(|| {
            for signal in [SIGHUP, SIGINT] {
                let always = std::sync::Arc::new(true.into());
                signal_hook::flag::register_conditional_default(signal, always).unwrap();
            }
        });
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// What a finished process left.
#[derive(Debug)]
pub struct Outcome {
    /// The exit status, or -1 if a signal ended the process.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = spawn(command);
        let mut stdin = child.stdin.take().unwrap();
        thread::scope(|scope| {
            // The process may rightly end without reading it all.
            scope.spawn(move || stdin.write_all(input));
            Self::wait(child)
        })
    }

    pub fn wait(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Standard output, after checking for success.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert_eq!(self.status, 0, "{}", self.stderr);
        &self.stdout
    }

    /// The one line of JSON that a successful run printed.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.ok().lines().count(), 1, "{}", self.stdout);
        self.json_lines().remove(0)
    }

    /// Each line of standard output as JSON, whatever the status.
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Checks for this status, a message that holds `words`, and nothing on standard output.
    #[track_caller]
    pub fn fails(&self, status: i32, words: &str) -> &Self {
        assert_eq!((self.status, self.stdout.as_str()), (status, ""), "{}", self.stderr);
        assert!(self.stderr.contains(words), "{words:?} is not in {:?}", self.stderr);
        self
    }
}
