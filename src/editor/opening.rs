//! What brings in a pattern: files, links and pasted text.

use num_bigint::BigUint;

use super::engine::Task;
use super::floating::Floating;
use super::history::Work;
use super::jobs::Purpose;
use super::link::Link;
use super::protocol::Event;
use super::scene::Scene;
use super::script::Script;
use super::{Editor, description, rules};
use crate::error::{Error, Result};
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

    pub(super) fn open_floating(&mut self) -> Result<()> {
        let Some(floating) = &self.floating else { return Ok(()) };
        let rule = floating.named_rule.as_ref().unwrap_or(&self.start.rule);
        let pattern = self.edits().with_rule(floating.scene.pattern().clone(), rule.clone())?;
        self.open(Scene::of(pattern));
        Ok(())
    }

    fn read(&mut self, file: Vec<u8>, rule: Option<String>, opening: Opening) -> Result<()> {
        if let Some((name, text)) = rules::rule_file(&file) {
            return self.set_rule(&name, Some(text));
        }
        self.abandon_run();
        let rule_file = self.rule_file.clone();
        self.jobs.push(Purpose::Open(opening), Task::Read { file, rule, rule_file });
        Ok(())
    }

    pub(super) fn opened(&mut self, opening: Opening, scene: Scene) -> Result<()> {
        match opening {
            Opening::File { name: Some(name) } if scene.pattern().name.is_none() => {
                self.open(scene.named(description::name_of(without_extension(&name))));
            }
            Opening::File { .. } | Opening::Link { generation: None } => self.open(scene),
            Opening::Link { generation: Some(generation) } => {
                self.open(scene);
                if generation < *self.start.generation() {
                    return Err(self.before_start());
                }
                self.open_at(generation - self.start.generation());
            }
            Opening::Paste { names_rule } => self.take_paste(scene, names_rule)?,
        }
        Ok(())
    }

    /// Makes a pasted pattern float, or opens it if it cannot join the one that shows.
    fn take_paste(&mut self, scene: Scene, names_rule: bool) -> Result<()> {
        let no_cells = || Error::Invalid("that has no cells to paste".into());
        let area = scene.bounds().cloned().ok_or_else(no_cells)?;
        let (pasted, own) = (scene.pattern(), &self.start.rule);
        let named_rule = Some(&pasted.rule).filter(|&rule| names_rule || *rule != Rule::life());
        let is_akin =
            named_rule.is_none_or(|rule| rule.base().unbounded() == own.base().unbounded());
        // After all the cells have been cut, the name and the comments are still there to keep.
        let is_blank = self.pattern().is_empty() && !self.document.is_edited;
        match self.edits().with_rule(pasted.clone(), own.clone()) {
            Ok(cells) if is_blank && named_rule.is_none() => self.open(Scene::of(cells)),
            Ok(cells) if !is_blank && is_akin => {
                let mut floating = Floating::new(Scene::of(cells), area);
                floating.named_rule = named_rule.cloned();
                self.float(floating);
            }
            _ => {
                if self.document.is_edited {
                    self.tell(Event::note(
                        "the paste has another rule, so it is opened; undo brings back your work",
                    ));
                }
                self.open(scene);
            }
        }
        Ok(())
    }
}

/// `gun` for `gun.mc.gz`.
fn without_extension(file_name: &str) -> &str {
    let name = file_name.strip_suffix(".gz").unwrap_or(file_name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
