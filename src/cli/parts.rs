//! What the commands that work with several patterns share: loading them under one rule.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifejump::{Format, Loaded, Rule, Transform};

use crate::cli::failure::{About, Failure, Result};
use crate::cli::flags::RuleFlags;
use crate::cli::input::{self, Reader};
use crate::cli::session::Session;

/// The patterns of `files`, in order. The first file that names a rule gives it to each apgcode,
/// RLE body and picture.
pub fn load(files: &[&Path], flags: &RuleFlags, session: &Session) -> Result<Vec<Loaded>> {
    input::check_stdin_is_read_once(files)?;
    let reader = Reader::new(flags, files.first().copied())?;
    let is_bare = |file: &Path| input::inline(file).is_some_and(|text| !text.contains("rule"));
    let mut order = Vec::from_iter(files.iter().enumerate());
    order.sort_by_key(|(_, file)| is_bare(file));

    let mut shared: Option<Rule> = None;
    let mut parts = Vec::new();
    for (index, file) in order {
        let loaded = match &shared {
            // An RLE body may have states that Life lacks.
            Some(rule) if is_bare(file) && rule.states() > 2 => {
                reader.under(rule.clone()).load(file, session)?
            }
            _ => reader.load(file, session)?,
        };
        let ruleless = matches!(
            loaded.format,
            Format::Text | Format::Cells | Format::Life106 | Format::Apgcode
        );
        let has_rule = *loaded.pattern.rule() != Rule::life() || !(is_bare(file) || ruleless);
        if has_rule {
            shared.get_or_insert_with(|| loaded.pattern.rule().clone());
        }
        parts.push((index, has_rule, loaded));
    }
    parts.sort_by_key(|part| part.0);
    let finish = |(index, has_rule, mut loaded): (usize, bool, Loaded)| {
        if !has_rule && let Some(rule) = shared.clone() {
            let label = input::label(files[index]);
            if rule != Rule::life() && !is_bare(files[index]) {
                session.note(format_args!("{label}: names no rule, and takes {rule}"));
            }
            loaded.pattern = loaded.pattern.with_rule(rule).about(label)?;
        }
        Ok(loaded)
    };
    parts.into_iter().map(finish).collect()
}

/// Refuses patterns of different rules, naming their files.
pub fn check_one_rule(files: &[&Path], parts: &[Loaded]) -> Result<()> {
    let rule = |index: usize| {
        format!("{} for {}", parts[index].pattern.rule(), input::label(files[index]))
    };
    match parts.iter().position(|part| part.pattern.rule() != parts[0].pattern.rule()) {
        None => Ok(()),
        Some(other) => {
            let cause = format!("the rules differ: {}, and {}", rule(0), rule(other));
            Err(Failure::usage(lifejump::printable(&cause)).hint("--rule gives them all one rule"))
        }
    }
}

/// Parses the name of a rotation or reflection.
pub fn transforms() -> impl TypedValueParser<Value = Transform> {
    PossibleValuesParser::new(Transform::ALL.map(Transform::name))
        .try_map(|name| name.parse::<Transform>())
}
