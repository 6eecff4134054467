//! The manual tells the truth: help, completions, the man page, and every `console` block.
//!
//! In such a block `$ command` is followed by its exact output, standard error included, and a line
//! of `...` stands for any number of lines. The commands of a page run in order, in a folder that
//! holds a copy of the project's `patterns/` and `docs/`, and each must succeed unless it shows an
//! `error:`.

use std::fs;
use std::path::Path;

use crate::support::{ROOT, Sandbox, lifejump};

fn commands() -> Vec<String> {
    let help = lifejump("-h");
    let list = help.ok().split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = list.lines().filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(String::from).collect()
}

#[test]
fn each_commands_help_opens_with_examples() {
    assert!(lifejump("--help").ok().starts_with("Examples:\n"));
    for command in commands() {
        let help = lifejump(&format!("{command} --help"));
        assert!(help.ok().starts_with("Examples:\n"), "{command}");
    }
}

#[test]
fn completions_the_man_page_and_the_docs_know_every_command() {
    let (bash, page) = (lifejump("completions bash"), lifejump("man"));
    let docs = fs::read_to_string(format!("{ROOT}/docs/commands.md")).unwrap();
    assert!(commands().contains(&"run".into()));
    for command in commands() {
        assert!(bash.ok().contains(&format!("lifejump,{command})")), "{command}");
        assert!(page.ok().contains(&format!("LIFEJUMP {}", command.to_uppercase())), "{command}");
        assert!(docs.contains(&format!("| `{command}")), "{command}");
    }
    assert!(bash.ok().contains("--checkpoint-every") && page.ok().contains("checkpoint\\-every"));
}

/// Each command in the page's `console` blocks, with the lines that follow it.
fn examples(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut examples: Vec<(String, Vec<&str>)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        assert!(block.starts_with("$ "), "a console block opens with a command: {block}");
        for line in block.lines().take_while(|line| *line != "```") {
            match (line.strip_prefix("$ "), examples.last_mut()) {
                (Some(command), _) => examples.push((command.into(), Vec::new())),
                (None, Some((command, _))) if command.ends_with('\\') => {
                    *command += &format!("\n{line}");
                }
                (None, last) => last.unwrap().1.push(line),
            }
        }
    }
    examples
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skip| matches(rest, &printed[skip..])),
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}

fn faults_of(page: &Path) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -R '{ROOT}/patterns' '{ROOT}/docs' .")).ok();
    let text = fs::read_to_string(page).unwrap();
    let fault = |(command, shown): (String, Vec<&str>)| {
        let outcome = sandbox.shell(&format!("exec 2>&1\n{command}"));
        // Status 1 is an answer, not a failure.
        let failed = !matches!(outcome.status, 0 | 1);
        let right = matches(&shown, &outcome.stdout.lines().collect::<Vec<_>>())
            && (!failed || shown.iter().any(|line| line.starts_with("error:")));
        let (page, status) = (page.display(), outcome.status);
        (!right).then(|| format!("{page}: $ {command}\n{}(status {status})", outcome.stdout))
    };
    examples(&text).into_iter().filter_map(fault).collect()
}

#[test]
fn every_console_block_prints_what_it_shows() {
    let folders = [ROOT.to_owned(), format!("{ROOT}/docs")];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let pages = files.map(|file| file.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|end| end == "md"));
    let faults: Vec<_> = pages.flat_map(|page| faults_of(&page)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn an_ellipsis_matches_any_lines_and_nothing_else_is_loose() {
    assert!(matches(&["a", "...", "d"], &["a", "b", "c", "d"]) && matches(&["..."], &[]));
    assert!(!matches(&["a"], &["a", "b"]) && !matches(&["a", "...", "c"], &["a", "b"]));
}
