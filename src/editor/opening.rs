//! What replaces the whole pattern or what is said of it: files, pasted text, the rule, the name.

use num_bigint::BigUint;

use super::Editor;
use super::engine::Task;
use super::history::Work;
use super::jobs::Purpose;
use super::link::Link;
use super::protocol::Event;
use super::scene::Scene;
use super::script::Script;
use super::selection::Floating;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// What to do with a pattern once it has been read.
pub enum Opening {
    File { name: Option<String> },
    Link { generation: Option<BigUint> },
    Paste { names_rule: bool },
}

impl Editor {
    /// Shows `scene` in place of the one that shows, and obeys its script.
    pub(super) fn open(&mut self, scene: Scene) {
        self.pause();
        self.floating = None;
        let pattern = scene.pattern().clone();
        let document = self.next_document(false);
        self.commit("open", Work { start: pattern.clone(), pattern, selection: None, document });
        self.scene = scene;
        self.obey_script();
    }

    /// Frames and plays the pattern as the script in its comments says, or else as usual.
    pub fn obey_script(&mut self) {
        let script = Script::of(self.start.comments());
        self.events.extend(script.note().map(Event::note));
        self.player.begin_with(script.step.clone(), script.rate);
        if script.plays {
            self.play();
        }
        match self.framing {
            Some(_) => self.framing = Some(script),
            None => self.frame_by(script),
        }
    }

    pub(super) fn frame_by(&mut self, script: Script) {
        self.fit();
        if script.offset != [0, 0] {
            let mut cell = self.camera.centre().clone();
            cell.x += script.offset[0];
            cell.y += script.offset[1];
            self.camera.look_at(cell);
        }
        if let Some(pixels) = script.zoom {
            self.camera.set_magnification(pixels.log2());
        }
    }

    pub(super) fn open_file(&mut self, file: Vec<u8>, name: Option<String>) -> Result<()> {
        self.read(file, None, Opening::File { name })
    }

    pub(super) fn open_link(&mut self, fragment: &str) -> Result<()> {
        let Link { pattern, rule, generation } = Link::parse(fragment)?;
        self.read(pattern.into(), rule, Opening::Link { generation })
    }

    pub(super) fn paste_file(&mut self, file: Vec<u8>) -> Result<()> {
        let names_rule = file.windows(4).any(|word| word.eq_ignore_ascii_case(b"rule"))
            || file.windows(3).any(|tag| tag.eq_ignore_ascii_case(b"#R "));
        self.read(file, None, Opening::Paste { names_rule })
    }

    pub(super) fn open_floating(&mut self) {
        if let Some(floating) = self.floating.take() {
            self.open(floating.scene);
        }
    }

    fn read(&mut self, file: Vec<u8>, rule: Option<String>, opening: Opening) -> Result<()> {
        if let Some((name, text)) = rule_file(&file) {
            return self.set_rule(&name, Some(text));
        }
        self.abandon_run();
        let rule_file = self.rule_file.clone();
        self.jobs.push(Purpose::Open(opening), Task::Read { file, rule, rule_file });
        Ok(())
    }

    pub(super) fn opened(&mut self, opening: Opening, scene: Scene) -> Result<()> {
        let pattern = scene.pattern().clone();
        match opening {
            Opening::File { .. } | Opening::Link { generation: None } => self.open(scene),
            Opening::Link { generation: Some(generation) } => {
                self.open(scene);
                if generation < *pattern.generation() {
                    return Err(self.before_start());
                }
                self.open_at(generation - pattern.generation());
            }
            Opening::Paste { names_rule } => {
                let own = self.start.rule.clone();
                let is_unsaid = !names_rule && pattern.rule == Rule::life();
                let is_akin = own.base().unbounded() == pattern.rule.base().unbounded();
                match (pattern.with_rule(own), scene.bounds()) {
                    (_, None) => return Err(Error::Invalid("that has no cells to paste".into())),
                    (Ok(cells), _) if is_unsaid && self.pattern().is_empty() => {
                        self.open(Scene::of(cells))
                    }
                    (Ok(cells), Some(area))
                        if (is_unsaid || is_akin) && !self.pattern().is_empty() =>
                    {
                        self.float(Floating::new(Scene::of(cells), area.clone()));
                    }
                    _ => self.open(scene),
                }
            }
        }
        Ok(())
    }

    /// Changes to the rule spelled `text`, which `rule_file` may define.
    pub(super) fn set_rule(&mut self, text: &str, rule_file: Option<String>) -> Result<()> {
        let rules = self.rules.clone().memory(self.context.limits.max_memory());
        let rules = rule_file.iter().fold(rules, |all, file| all.inline(file, 1));
        let rule = Rule::parse_with(text, &rules)?;
        let old = self.pattern();
        let loses_states =
            old.tree.states_used().last().is_some_and(|&top| u16::from(top) >= rule.states());
        let mut pattern = old.clone();
        if loses_states {
            let has_marks = old.rule.marks().is_some();
            let kept = |state: u8| match state {
                _ if u16::from(state) < rule.states() => state,
                // Under marks, the odd states are the live ones.
                _ if has_marks => state % 2,
                _ => 0,
            };
            pattern.tree =
                old.tree.map_states(old.rule.planes(), &crate::Context::unlimited(), kept)?;
        }
        let note =
            format!("{rule} has fewer states, so some cells have changed; undo brings them back");
        self.commit_edit("change the rule", pattern.with_rule(rule)?, self.selection.clone());
        if loses_states {
            self.tell(Event::note(note));
        }
        Ok(())
    }

    /// Gives the pattern a name and comments. That is no edit of its cells, so its start stays.
    pub(super) fn describe(&mut self, name: &str, comments: &str) {
        let name = Vec::from_iter(name.split_whitespace()).join(" ");
        let name = Some(name).filter(|name| !name.is_empty());
        let comments = std::sync::Arc::from_iter(comments.lines().map(String::from));
        let described =
            |pattern| Pattern { name: name.clone(), comments: comments.clone(), ..pattern };
        let mut work = self.work();
        if work.pattern.name != name || work.pattern.comments != comments {
            work.pattern = described(work.pattern);
            work.start = described(work.start);
            work.document.is_edited = true;
            self.commit("describe", work);
        }
    }
}

/// The name and the text of a rule file, unless `file` is none or has a pattern in it too.
fn rule_file(file: &[u8]) -> Option<(String, String)> {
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
