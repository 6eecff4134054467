//! Undo and redo. A step keeps whole patterns, which share the nodes that it left alone.

use std::collections::VecDeque;

use num_bigint::BigUint;

use super::scene::is_same;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::tree::Nodes;

const MAX_STEPS: usize = 10_000;

/// One of the patterns that have been opened, through all its changes.
#[derive(Clone, Copy, Default)]
pub struct Document {
    pub number: u64,
    pub is_edited: bool,
}

/// All that undo brings back.
#[derive(Clone)]
pub struct Work {
    pub pattern: Pattern,
    /// The pattern as it was last opened or edited, from which `pattern` has been run.
    pub start: Pattern,
    pub selection: Option<Rect>,
    pub document: Document,
}

struct Step {
    label: &'static str,
    /// The work on its other side.
    work: Work,
    /// About the memory that only this step holds.
    bytes: u64,
}

pub struct History {
    /// The oldest first.
    past: VecDeque<Step>,
    /// The furthest first.
    future: Vec<Step>,
    /// Past this many bytes the oldest steps are forgotten. With none, nothing is kept.
    budget: Option<u64>,
}

impl History {
    pub fn new(budget: Option<u64>) -> Self {
        Self { past: VecDeque::new(), future: Vec::new(), budget }
    }

    /// Notes a step from `before` to the pattern `after`.
    pub fn push(&mut self, label: &'static str, before: Work, after: &Pattern) {
        let Some(budget) = self.budget else { return };
        self.future.clear();
        let bytes = Nodes::bytes_beside(&before.pattern.tree.nodes, &after.tree.nodes);
        self.past.push_back(Step { label, work: before, bytes });
        let mut held: u64 = self.past.iter().map(|step| step.bytes).sum();
        while self.past.len() > MAX_STEPS || (held > budget && self.past.len() > 1) {
            held -= self.past.pop_front().map_or(0, |oldest| oldest.bytes);
        }
    }

    /// The work before the last step, which led to `now`.
    pub fn undo(&mut self, now: Work) -> Option<Work> {
        let step = self.past.pop_back()?;
        self.future.push(Step { work: now, ..step });
        Some(step.work)
    }

    /// The work after the step that was last undone, which led back to `now`.
    pub fn redo(&mut self, now: Work) -> Option<Work> {
        let step = self.future.pop()?;
        self.past.push_back(Step { work: now, ..step });
        Some(step.work)
    }

    pub fn undo_label(&self) -> Option<&'static str> {
        self.past.back().map(|step| step.label)
    }

    pub fn redo_label(&self) -> Option<&'static str> {
        self.future.last().map(|step| step.label)
    }

    /// The patterns that it keeps of the runs from `start`, up to `generation`.
    pub fn runs_from<'a>(
        &'a self,
        start: &'a Pattern,
        generation: &'a BigUint,
    ) -> impl Iterator<Item = &'a Pattern> {
        let works = self.past.iter().chain(&self.future).map(|step| &step.work);
        let patterns = works.filter(|work| is_same(&work.start, start)).map(|work| &work.pattern);
        patterns.filter(move |pattern| pattern.generation() <= generation)
    }
}
