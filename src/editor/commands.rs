//! From a command to the code that obeys it.

use super::history::{History, Work};
use super::protocol::{Command, Event, Pixel};
use super::{Editor, Scene, examples};
use crate::count::parse_count;
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// No more commands than this wait for a job.
const MAX_DEFERRED: usize = 4096;

impl Command {
    /// Whether it must wait while a job makes the pattern, or while other commands wait.
    fn keeps_its_turn(&self) -> bool {
        !matches!(self, Self::Cancel | Self::Pan { .. } | Self::Zoom { .. })
    }

    /// Whether it would run or change the wrong pattern, if the one that it waits for does not come.
    pub(super) fn needs_the_pattern(&self) -> bool {
        use Command::*;
        matches!(self, Play | Step { .. } | GoTo { .. } | SetRule { .. } | Describe { .. })
    }

    /// Whether it may change the pattern or the selection, and so ends a drag that is under way.
    fn ends_a_drag(&self) -> bool {
        use Command::*;
        !matches!(
            self,
            Pan { .. }
                | Zoom { .. }
                | Fit { .. }
                | Point { .. }
                | Nudge { .. }
                | Abort
                | Deselect
                | Store
                | Play
                | Pause
                | Turn { .. }
                | Flip { .. }
        )
    }
}

impl Editor {
    /// Carries out `command`. If it fails, nothing has changed, and an event says why.
    pub fn obey(&mut self, command: Command) {
        if self.jobs.is_making_pattern() && command.keeps_its_turn() {
            return self.defer(command);
        }
        let released = if command.ends_a_drag() { self.release() } else { Ok(()) };
        if let Err(error) = released.and_then(|()| self.carry_out(command)) {
            self.tell(Event::error(error));
        }
    }

    fn defer(&mut self, command: Command) {
        let only_points = |command: &Command| matches!(command, Command::Point { .. });
        if only_points(&command) && self.deferred.back().is_some_and(only_points) {
            self.deferred.pop_back();
        }
        if self.deferred.len() < MAX_DEFERRED {
            self.deferred.push_back(command);
        }
    }

    /// Obeys the commands that have waited, until one of them makes the rest wait again.
    pub(super) fn obey_deferred(&mut self) {
        while !self.jobs.is_making_pattern()
            && let Some(command) = self.deferred.pop_front()
        {
            self.obey(command);
        }
    }

    fn carry_out(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Open { data, name } => self.open_file(data.bytes, name)?,
            Command::OpenLink { fragment } => self.open_link(&fragment)?,
            Command::ListExamples => self.tell(Event::Examples { examples: examples::list()? }),
            Command::OpenExample { id } => self.open_file(examples::text(&id)?.into(), None)?,
            Command::New => self.open(Scene::of(Pattern::new(self.start.rule.clone()))),
            Command::Export { format, selection, frames } => {
                self.export(&format, selection == Some(true), frames)?;
            }
            Command::Link => self.link()?,
            Command::Store => self.store()?,
            Command::Restore { data } => self.restore(data.bytes),
            Command::Save { .. } => {
                return Err(Error::Invalid("there is no file to save to".into()));
            }

            Command::Play => self.play(),
            Command::Pause => self.pause(),
            Command::Cancel => self.cancel(),
            Command::Reset => self.reset(),
            Command::Step { count } => self.step_by(self.count_or_step(count)?),
            Command::StepBack { count } => self.step_back(&self.count_or_step(count)?)?,
            Command::GoTo { generation } => self.go_to(self.generation_of(&generation)?)?,
            Command::SetStep { count } => self.set_step(parse_count(&count)?)?,
            Command::ScaleStep { base, up } => self.scale_step(base, up)?,
            Command::SetRate { rate } => self.player.set_rate(rate),
            Command::SetAccelerating { on } => self.player.is_accelerating = on,

            Command::Pan { dx, dy } => {
                self.camera.pan([dx, dy].map(|by| by.round() as i32));
                self.following = false;
            }
            Command::Zoom { doublings, at } => self.zoom(doublings, at),
            Command::Fit { selection } => match &self.selection {
                Some(area) if selection == Some(true) => self.camera.fit(area),
                _ => self.fit(),
            },
            Command::SetFollowing { on } => {
                self.following = on;
                self.follow(self.scene.bounds().cloned().as_ref());
            }
            Command::LookAt { cell } => {
                self.camera.look_at(cell.parse()?);
                self.following = false;
            }

            Command::Point { at } => self.point(at)?,
            Command::Nudge { dx, dy } => self.nudge([dx, dy])?,
            Command::Press { tool, state } => self.press(tool, state)?,
            Command::Release => self.release()?,
            Command::Abort => self.abort(),

            Command::Undo => self.travel(History::undo),
            Command::Redo => self.travel(History::redo),
            Command::SelectAll => self.selection = self.scene.bounds().cloned(),
            Command::Deselect => self.deselect(),
            Command::Copy => self.copy()?,
            Command::Cut => self.cut()?,
            Command::Clear => self.clear("clear")?,
            Command::Crop => self.crop()?,
            Command::Paste { data: Some(data) } => self.paste_file(data.bytes)?,
            Command::Paste { data: None } => self.paste_clipboard()?,
            Command::Place => self.place("paste")?,
            Command::OpenFloating => self.open_floating()?,
            Command::Turn { clockwise } => self.turn(clockwise)?,
            Command::Flip { axis } => self.flip(axis)?,
            Command::Move { dx, dy } => self.shift(dx, dy)?,
            Command::Fill { density, state, seed } => self.fill(density, state, seed)?,
            Command::AdvanceSelection { count } => {
                self.advance_selection(self.count_or_step(count)?)?;
            }
            Command::SetRule { rule } => self.set_rule(&rule, self.rule_file.clone())?,
            Command::Describe { name, comments } => self.describe(&name, &comments),

            Command::Identify => self.identify()?,
            Command::SetCharting { on } => self.set_charting(on),
            Command::Chart { generation } => self.fill_chart(generation.as_deref())?,
        }
        Ok(())
    }

    fn zoom(&mut self, doublings: f64, at: Option<Pixel>) {
        let size = self.camera.size();
        let pivot = match at {
            Some(at) => [0, 1].map(|axis| (at[axis] as u32).min(size[axis])),
            None => size.map(|side| side / 2),
        };
        self.camera.magnify(doublings, pivot);
    }

    fn cancel(&mut self) {
        self.pause();
        self.jobs.drop_all();
        self.chart.is_complete = true;
        self.deferred.clear();
    }

    /// Goes a step back or forth in the history.
    fn travel(&mut self, step: fn(&mut History, Work) -> Option<Work>) {
        self.pause();
        let now = self.work();
        let Some(work) = step(&mut self.history, now) else { return };
        let old = self.scene.bounds().cloned();
        let is_another = work.document.number != self.document.number;
        self.show(work);
        if is_another {
            self.fit();
        } else {
            self.follow(old.as_ref());
        }
    }
}
