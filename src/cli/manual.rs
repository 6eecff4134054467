//! `lifejump completions` and `lifejump man`, both generated from the flags.

use std::io::{self, Write};

use clap::Command;
use clap_complete::Shell;

use crate::cli::failure::{Result, Status};
use crate::cli::output::Output;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  lifejump completions bash > ~/.local/share/bash-completion/completions/lifejump
  lifejump completions fish > ~/.config/fish/completions/lifejump.fish")]
pub struct Completions {
    /// The shell to complete for
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut cli: Command) -> Result<Status> {
        // The generator panics if a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "lifejump", &mut script);
        Output::stdout().write(|out| Ok(out.write_all(&script)?))?;
        Ok(Status::Done)
    }
}

/// Print the manual page, in roff
#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  lifejump man | man -l -
  lifejump man > ~/.local/share/man/man1/lifejump.1")]
pub struct Man {}

impl Man {
    pub fn run(self, cli: Command) -> Result<Status> {
        Output::stdout().write(|out| Ok(write_page(cli, out)?))?;
        Ok(Status::Done)
    }
}

/// One page for everything: each command is a section, and its own sections move down a level.
fn write_page(cli: Command, out: &mut dyn Write) -> io::Result<()> {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    let page = clap_mangen::Man::new(cli.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    write_examples(out, ".SH", &cli)?;
    for command in cli.get_subcommands() {
        writeln!(out, ".SH \"LIFEJUMP {}\"", command.get_name().to_uppercase())?;
        let page = clap_mangen::Man::new(command.clone());
        let mut sections = Vec::new();
        page.render_synopsis_section(&mut sections)?;
        page.render_description_section(&mut sections)?;
        write_examples(&mut sections, ".SS", command)?;
        page.render_options_section(&mut sections)?;
        write!(out, "{}", String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS "))?;
    }
    let statuses = cli.get_after_long_help().map(ToString::to_string).unwrap_or_default();
    write_verbatim(out, ".SH", &statuses)
}

fn write_examples(out: &mut dyn Write, heading: &str, command: &Command) -> io::Result<()> {
    let examples = command.get_before_help().map(ToString::to_string).unwrap_or_default();
    write_verbatim(out, heading, &examples)
}

/// Writes a block of help, whose first line is its title, as a section that keeps its layout.
fn write_verbatim(out: &mut dyn Write, heading: &str, block: &str) -> io::Result<()> {
    let Some((title, body)) = block.split_once(":\n") else { return Ok(()) };
    writeln!(out, "{heading} \"{}\"\n.nf", title.to_uppercase())?;
    for line in body.lines() {
        let line = line.strip_prefix("  ").unwrap_or(line);
        let line = line.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
        writeln!(out, "\\&{}", line.replace('^', "\\(ha").replace('~', "\\(ti"))?;
    }
    writeln!(out, ".fi")
}
