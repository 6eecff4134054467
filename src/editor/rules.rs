//! A change of the rule, and what it does to the cells.

use super::Editor;
use super::protocol::Event;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tree::Tree;

impl Editor {
    /// Changes to the rule spelled `text`, which `rule_file` may define.
    pub(super) fn set_rule(&mut self, text: &str, rule_file: Option<String>) -> Result<()> {
        let rules = self.rules.clone().memory(self.context.limits.max_memory());
        let rules = rule_file.iter().fold(rules, |all, file| all.inline(file, 1));
        let rule = Rule::parse_with(text, &rules)?;

        let mut pattern = self.pattern().clone();
        let loses_states = pattern.tree.states_used().into_iter().any(|it| !has_state(&rule, it));
        if loses_states {
            pattern.tree = self.with_states_of(&rule, &pattern)?;
        }
        pattern = self.edits().with_rule(pattern, rule.clone())?;
        if let Some(bounds) = pattern.bounds().filter(|_| !lies_on_grid(&pattern)) {
            // A grid lies around the origin, wherever the cells are.
            let middle = bounds.middle();
            self.commit_edit("change the rule", pattern.shifted(-middle.x, -middle.y), None);
            self.fit();
        } else {
            self.commit_edit("change the rule", pattern, self.selection.clone());
        }
        if loses_states {
            self.tell(Event::note(format_args!(
                "{rule} has fewer states, so some cells have changed; undo brings them back"
            )));
        }
        Ok(())
    }

    /// The cells of `pattern`, without the states that `rule` lacks.
    fn with_states_of(&self, rule: &Rule, pattern: &Pattern) -> Result<Tree> {
        let has_marks = pattern.rule.marks().is_some();
        let kept = |state: u8| match state {
            _ if has_state(rule, state) => state,
            // Under marks, the odd states are the live ones.
            _ if has_marks => state % 2,
            _ => 0,
        };
        pattern.tree.map_states(pattern.rule.planes(), &self.edits().operation(), kept)
    }
}

pub fn has_state(rule: &Rule, state: u8) -> bool {
    u16::from(state) < rule.states()
}

/// Whether no cell lies outside the rule's bounded grid.
pub fn lies_on_grid(pattern: &Pattern) -> bool {
    let Some(grid) = pattern.rule.grid() else { return true };
    pattern.bounds().is_none_or(|bounds| grid.holds(&bounds))
}

/// The name and the text of a rule file, unless `file` is none or has a pattern in it too.
pub fn rule_file(file: &[u8]) -> Option<(String, String)> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let mut lines = file.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let heading = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"))?;
    let name = String::from_utf8_lossy(heading.strip_prefix(b"@RULE")?);
    let name = name.split_whitespace().next()?.into();
    let is_rle_header = |line: &[u8]| line.starts_with(b"x =") && line.contains(&b',');
    // Above its first section, a rule file may show an example.
    let mut sections = lines.skip_while(|line| !line.starts_with(b"@"));
    (!sections.any(is_rle_header)).then(|| (name, String::from_utf8_lossy(file).into()))
}
