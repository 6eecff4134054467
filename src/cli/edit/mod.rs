//! `lifejump edit`: serves the editor's page, on the native engine.

mod file;
mod server;
mod workspace;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use lifejump::Pattern;
use lifejump::editor::Options;

use self::file::EditedFile;
use self::server::Port;
use self::workspace::Workspace;
use crate::cli::failure::{Result, Status};
use crate::cli::flags::{CommonFlags, FILE_HELP, RuleFlags};
use crate::cli::input::Reader;
use crate::cli::session::Session;
use crate::cli::{memory, stop};

const EXAMPLES: &str = "\
Examples:
  lifejump edit                                paste, draw and play in the browser
  lifejump edit gun.rle                        Save writes gun.rle, which need not exist yet
  lifejump edit big.mc --port 8000 --no-open   only print the address, as for `ssh -L`";

/// How often jobs are seen to while no page asks.
const TICK: Duration = Duration::from_millis(50);

/// Draw, play and share patterns in a browser
///
/// The first line of the output is the address. It has a secret in it, and works only on this
/// computer. The work lasts through a reload or a closed tab, until Ctrl-C.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(help = FILE_HELP)]
    file: Option<PathBuf>,

    /// Listen on port N of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Do not open a browser
    #[arg(long)]
    no_open: bool,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.common.engine)?;
        // An editor that dropped a pattern's marks would lose them on saving.
        let flags = RuleFlags { keep_history: true, ..self.common.rules };
        let reader = Reader::new(&flags, self.file.as_deref())?;
        let (pattern, file) = match &self.file {
            Some(path) => EditedFile::open(path, &reader, &session)?,
            None => (Pattern::new(reader.rule().cloned().unwrap_or_default()), None),
        };
        let beside = file.as_ref().map_or_else(|| ".".into(), EditedFile::folder);
        let rules = reader.rules().clone().folder(beside);
        // Running out of memory must be an error of one job, never the end of the unsaved work.
        if memory::budget().is_none() {
            memory::ALLOCATOR.set_limit(session.memory());
        }
        let largest_answer = session.memory() / 8;
        let options =
            Options { limits: session.limits(), rules, largest_answer, ..Options::default() };
        let port = match self.port {
            Some(port) => Port::Given(port),
            None => Port::For(file.as_ref().map_or(0, EditedFile::key)),
        };
        let workspace = Arc::new(Mutex::new(Workspace::new(pattern, file, options)?));

        let addresses = server::start(port, Arc::clone(&workspace))?;
        writeln!(io::stdout(), "{}", addresses.lasting)?;
        session.note("the editor is at that address until you press Ctrl-C");
        if !self.no_open
            && let Err(error) = open::that_detached(&addresses.single_use)
        {
            session.note(format_args!(
                "no browser could be opened ({error}); open the address in one"
            ));
        }
        let _hold = stop::hold();
        loop {
            thread::sleep(TICK);
            // A save that is being written holds the lock, and so gets to end.
            let mut workspace = workspace.lock().unwrap_or_else(PoisonError::into_inner);
            stop::check()?;
            workspace.see_to_jobs();
        }
    }
}
