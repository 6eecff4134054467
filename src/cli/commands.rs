//! The list of commands, and the step from arguments to one of them.

use std::error::Error as _;
use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use lifejump::printable;

use crate::cli::failure::{Failure, Result, Status};
use crate::cli::input;

const EXAMPLES: &str = "\
Examples:
  lifejump < input.txt                        a generation count, then a grid of ' ' and 'o'
  lifejump run acorn.rle -g 5206 -o ash.rle   advance a pattern and save it
  lifejump info gun.rle -g 10^100             population and bounds after any count
  lifejump run --help                         more about one command";

const ABOUT: &str = "\
A fast, exact HashLife simulator for the Game of Life and other cellular automata

With no arguments, it reads a generation count and a grid (a space is dead, 'o' is alive) from
standard input, and prints the grid after that many generations of Life.";

const STATUSES: &str = "\
Exit status:
  0              done
  1              a \"no\": diff found a difference, find no match, or identify no answer
  2              bad usage, bad input, or a file that cannot be read or written
  3              a limit: memory, time, output size, or the size of a number
  129, 130, 143  stopped by SIGHUP, SIGINT or SIGTERM";

/// The flags of bgolly that are spelled otherwise here.
const BGOLLY_FLAGS: [(&str, &str); 7] = [
    (
        "-m",
        "--until G, as in `lifejump info FILE --until 1000`; -g N counts from the file's generation",
    ),
    ("-i", "`lifejump series FILE -g N --every K`"),
    ("-2", "`lifejump series FILE -g N --log`"),
    ("-a", "not needed: the rule decides the algorithm"),
    ("-s", "--rules-dir DIR"),
    ("-M", "--memory SIZE, such as 4000M"),
    ("-T", "--time-limit TIME, such as 60s"),
];

#[derive(Parser)]
#[command(name = "lifejump", version, long_about = ABOUT)]
#[command(about = ABOUT.lines().next(), before_help = EXAMPLES, after_long_help = STATUSES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Each command's `Args` gives its summary as a doc comment and its examples as `before_help`.
// Setting up the flags of every command would take a tenth of a short job.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Run(crate::cli::run::Args),
    Info(crate::cli::info::Args),
    Identify(crate::cli::identify::Args),
    Objects(crate::cli::objects::Args),
    Series(crate::cli::series::Args),
    Diff(crate::cli::diff::Args),
    Find(crate::cli::find::Args),
    Compose(crate::cli::compose::Args),
    Metafy(crate::cli::metafy::Args),
    Soup(crate::cli::soup::Args),
    Search(crate::cli::search::Args),
    Explore(crate::cli::explore::Args),
    Collide(crate::cli::collide::Args),
    Render(crate::cli::render::Args),
    Edit(crate::cli::edit::Args),
    View(crate::cli::view::Args),
    Completions(crate::cli::manual::Completions),
    Man(crate::cli::manual::Man),
}

/// Runs the command that the arguments name.
pub fn run(arguments: &[OsString]) -> Result<Status> {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            // The parser quotes arguments as they are, so it gets ones that cannot steer a terminal.
            let harmless = arguments.iter().map(|word| printable(&word.to_string_lossy()));
            // Help lists the summaries of commands that the parser has not needed to set up.
            let mut whole = Cli::command();
            whole.build();
            return explain(&whole.try_get_matches_from(harmless).err().unwrap_or(error));
        }
    };
    match cli.command {
        Command::Run(args) => args.run(),
        Command::Info(args) => args.run(),
        Command::Identify(args) => args.run(),
        Command::Objects(args) => args.run(),
        Command::Series(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::Find(args) => args.run(),
        Command::Compose(args) => args.run(),
        Command::Metafy(args) => args.run(),
        Command::Soup(args) => args.run(),
        Command::Search(args) => args.run(),
        Command::Explore(args) => args.run(),
        Command::Collide(args) => args.run(),
        Command::Render(args) => args.run(),
        Command::Edit(args) => args.run(),
        Command::View(args) => args.run(),
        Command::Completions(args) => args.run(Cli::command()),
        Command::Man(args) => args.run(Cli::command()),
    }
}

/// Prints the help or the usage error that the parser gave, unless there is a better message.
fn explain(error: &clap::Error) -> Result<Status> {
    if let Some(failure) = known_mistake(error) {
        return Err(failure);
    }
    error.print()?;
    Ok(if error.use_stderr() { Status::Usage } else { Status::Done })
}

fn known_mistake(error: &clap::Error) -> Option<Failure> {
    let context = error.get(ContextKind::InvalidArg).or(error.get(ContextKind::InvalidSubcommand));
    let word = context?.to_string();
    if let Some(lifejump::Error::Limit(limit)) = error.source().and_then(|e| e.downcast_ref()) {
        return Some(Failure::limit(limit).about(word).way_out("give a smaller number"));
    }
    let (cause, hint) = match error.kind() {
        ErrorKind::InvalidSubcommand if Path::new(&word).is_file() => (
            format!("{word} is a file, not a command"),
            format!("try `lifejump run {word} -g 100` or `lifejump info {word}`"),
        ),
        ErrorKind::InvalidSubcommand if input::inline(Path::new(&word)).is_some() => (
            format!("{word} is a pattern, not a command"),
            format!("try `lifejump run '{word}' -g 100` or `lifejump info '{word}'`"),
        ),
        ErrorKind::UnknownArgument if lifejump::parse_count(&word).is_ok() => (
            format!("unexpected argument {word}"),
            format!("a number needs its flag, as in -g {word} for generations"),
        ),
        ErrorKind::UnknownArgument => {
            let (flag, ours) = BGOLLY_FLAGS.iter().find(|(flag, _)| *flag == word)?;
            (format!("there is no flag {flag}"), format!("bgolly's {flag} is {ours}"))
        }
        _ => return None,
    };
    Some(Failure::usage(cause).hint(hint))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
