//! What the editor does when a job has ended.

use super::Editor;
use super::engine::Answer;
use super::jobs::Purpose;
use super::opening::Opening;
use super::protocol::{Data, Event};
use super::scene::is_same;
use crate::error::Result;

impl Editor {
    pub(super) fn take_answer(&mut self, purpose: Purpose, mut answer: Answer) -> Result<()> {
        if let Answer::Pattern { notes, .. } | Answer::File { notes, .. } = &mut answer {
            self.events.extend(notes.drain(..).map(Event::note));
        }
        match (purpose, answer) {
            (Purpose::Run { then_fit, .. }, Answer::Pattern { scene, .. }) => {
                self.arrive(scene, then_fit);
            }
            (Purpose::Selection, Answer::Pattern { scene, .. }) => self.replace_selected(&scene)?,
            (Purpose::Open(opening), Answer::Pattern { scene, .. }) => {
                self.opened(opening, scene)?
            }
            (Purpose::File { name, mime }, Answer::File { bytes, .. }) => {
                self.tell(Event::File { name, mime, data: Data::new(bytes) });
            }
            (Purpose::Store { revision }, Answer::File { bytes, .. }) => {
                self.tell(Event::Stored { revision, data: Data::new(bytes) });
            }
            (Purpose::Chart { start, .. }, Answer::Populations(populations)) => {
                if is_same(&start, &self.start) {
                    self.chart.replace(populations);
                }
            }
            (_, Answer::Restored { pattern, start, settings }) => {
                self.restored(pattern.0, start.map(|start| start.0), settings)?;
            }
            (_, Answer::Identified { summary, facts }) => {
                self.tell(Event::Identified { summary, facts });
            }
            (_, Answer::Names(objects)) => self.names.learn(objects),
            _ => debug_assert!(false, "each purpose is given a task with its kind of answer"),
        }
        Ok(())
    }

    pub(super) fn take_failure(&mut self, purpose: &Purpose, cause: &str) {
        match purpose {
            Purpose::Names => self.names.learn(Vec::new()),
            Purpose::Store { .. } => {
                self.tell(Event::error(format!("the work could not be stored: {cause}")));
            }
            Purpose::Open(Opening::File { name: Some(name) }) => {
                self.tell(Event::error(format!("{name}: {cause}")));
            }
            _ => self.tell(Event::error(cause)),
        }
        // It would only fail again.
        if purpose.is_chart() {
            self.chart.is_complete = true;
        }
        if purpose.is_run() {
            self.pause();
        }
        // They were meant for a pattern that has not come.
        if purpose.makes_pattern() {
            self.deferred.retain(|command| !command.needs_the_pattern());
        }
    }
}
