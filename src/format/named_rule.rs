//! The rule that a file names, which words may follow.

use super::input::Site;
use crate::error::Result;
use crate::rule::{Rule, RuleSearch, file_stem};

/// A rule's name has at most this many words.
const MAX_WORDS: usize = 8;
const MAX_NAME: usize = 256;

/// The text that a file gives as its rule, and where.
pub struct NamedRule {
    pub text: String,
    pub site: Site,
}

impl NamedRule {
    /// Whether the text is `name`, or goes on after it with a grid or a remark.
    pub fn may_name(&self, name: &str) -> bool {
        // No rule file has a name this long, and the text may be much longer.
        let start: String = self.text.chars().take(MAX_NAME).collect();
        let ends_name = |next: char| next.is_whitespace() || ":,;".contains(next);
        let start = file_stem(&start);
        let rest = start.strip_prefix(&file_stem(name));
        rest.is_some_and(|rest| rest.chars().next().is_none_or(ends_name))
    }

    /// The rule, and the words after it.
    ///
    /// Golly ends a rule at the first blank. Here it goes on where that makes sense, as in
    /// `B3 / S23` and `Day & Night`, but not where a remark might pass for more of its digits and
    /// letters, as in `B3/S23 2015`.
    pub fn parse(&self, search: &RuleSearch) -> Result<(Rule, &str)> {
        let text = self.text.as_str();
        let blanks = text.match_indices([' ', '\t', '\u{a0}']).map(|(at, _)| at);
        let cuts = blanks.take(MAX_WORDS).map(|at| (text[..at].trim(), text[at..].trim()));
        let cuts = Vec::from_iter(cuts.filter(|(_, words)| !continues_a_rule(words)));
        let before = |&(rule, words): &(&str, _)| {
            Some((Rule::parse_with(rule.trim_end_matches([',', ';']), search).ok()?, words))
        };
        let is_whole =
            |rule: &str| rule.contains('/') && !rule.ends_with(['/', ':', ',', 'S', 's']);
        if let Some(found) = cuts.first().filter(|(rule, _)| is_whole(rule)).and_then(before) {
            return Ok(found);
        }
        Rule::parse_with(text, search).map(|rule| (rule, "")).or_else(|error| {
            // A fault in the second half of `B3 S29` does not make that half a remark.
            let is_remark = |words: &str| !words.bytes().take(2).any(|byte| byte.is_ascii_digit());
            let found = cuts.iter().rev().filter(|(_, words)| is_remark(words)).find_map(before);
            found.ok_or_else(|| self.site.locate(error, ""))
        })
    }
}

fn continues_a_rule(words: &str) -> bool {
    let word = words.split([' ', ':']).next().unwrap_or_default().to_ascii_lowercase();
    words.starts_with(['/', ':', ','])
        || matches!(word.as_str(), "h" | "v" | "history" | "super" | "investigator")
}

/// The rule that a comment such as `Rule: B36/S23` speaks of.
pub fn mentioned_in(comment: &str) -> Option<&str> {
    let comment = comment.trim();
    let rest = ["rulestring", "rules", "rule", "r"].into_iter().find_map(|key| {
        let (start, rest) = comment.split_at_checked(key.len())?;
        start.eq_ignore_ascii_case(key).then_some(rest)
    })?;
    rest.trim_start_matches([' ', '\t', ':', '=']).split_whitespace().next()
}
