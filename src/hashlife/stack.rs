//! The recursion's stack: one frame for each level, holding that level's current wave.
//!
//! It is an array, so depth costs no call stack, and it can be looked at between two batches: by the
//! collector for its roots, and for how far the jump has got.

use std::ops::Range;

use super::count::Stages;
use super::store::{DEEP, StepSize, Store, Visit};
use crate::tree::{Level, NodeId};

/// The smaller squares that are asked about for each miss: in the first stage, and in both.
pub const NINE: usize = 9;
pub const ASKED_PER_MISS: usize = NINE + 4;

/// The line of the recursion that a frame carries out when it is next on top of the stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Task {
    /// Take the next wave of misses.
    #[default]
    Start,
    /// Step each miss, a square of leaves, with the kernel.
    BaseCase,
    /// Step each miss, a square of sixteen leaves, with the kernel.
    LargeBaseCase,
    /// Ask for the results of the nine squares in each miss.
    Nine,
    /// Ask for the results of the four squares that those results make.
    Four,
    /// Join the four results.
    Join,
}

/// The work in hand on the squares of one level.
#[derive(Default)]
pub struct Frame {
    /// The first `len` are squares that this thread has claimed. Those before `wave` are finished.
    pub misses: Vec<NodeId>,
    pub len: usize,
    pub size: StepSize,
    /// The misses being worked on.
    pub wave: Range<usize>,
    pub task: Task,
    /// The misses of the wave that the task is done with.
    pub cursor: usize,
    pub stages: Stages,
    /// Nine smaller squares for each miss of the wave, then four for each. If the four have no
    /// generations to go, their centres stand in their place.
    pub asked: Vec<NodeId>,
    /// The squares of the last stage whose results this thread has not yet seen to be finished.
    pub awaited: Range<usize>,
    /// The level of the frame to go back to.
    pub back: Option<Level>,
    /// The thread that first claimed the misses, if another did.
    pub origin: Option<usize>,
}

impl Frame {
    /// The step size that was asked for in the last stage.
    #[inline]
    pub fn awaited_size(&self) -> StepSize {
        if self.task == Task::Join {
            self.stages.four.unwrap_or_default()
        } else {
            self.stages.nine
        }
    }

    fn bytes(&self) -> u64 {
        ((self.misses.capacity() + self.asked.capacity()) * size_of::<NodeId>()) as u64
    }

    /// Replaces each id in use by what `visit` returns.
    fn update(&mut self, level: Level, visit: &mut Visit) {
        let mut update = |ids: &mut [NodeId], level, size| {
            ids.iter_mut().for_each(|id| *id = visit(level, *id, size));
        };
        update(&mut self.misses[self.wave.start..self.len], level, None);
        let len = self.wave.len();
        let Stages { nine, four } = self.stages;
        // The misses whose nine, and whose four, have been written and are still needed.
        let (nines, fours) = match self.task {
            Task::Start | Task::BaseCase | Task::LargeBaseCase => return,
            Task::Nine => (self.cursor, 0),
            Task::Four => (len, self.cursor),
            Task::Join => (0, len),
        };
        update(&mut self.asked[..NINE * nines], level.down(), Some(nine));
        // Centres that stand in for results are a level lower.
        let level = if four.is_some() { level.down() } else { level.down().down() };
        update(&mut self.asked[NINE * len..][..4 * fours], level, four);
    }
}

/// One thread's frames.
#[derive(Default)]
#[repr(align(128))]
pub struct Stack {
    /// One for each level, from level 0.
    pub frames: Vec<Frame>,
    /// The level of the frame on top, unless it is idle. The others follow through [`Frame::back`].
    pub top: Option<Level>,
    /// The memory of the frames' lists.
    pub list_bytes: u64,
    /// The results that are not yet counted in the engine's work, and those of two kinds among them.
    pub results: u64,
    pub base_cases: u64,
    pub partial_results: u64,
}

impl Stack {
    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        self.list_bytes + (self.frames.len() * size_of::<Frame>()) as u64
    }

    pub fn is_idle(&self) -> bool {
        self.top.is_none()
    }

    /// The frame at `level`, if it has work.
    #[inline(always)]
    pub fn busy_frame(&self, level: Level) -> Option<&Frame> {
        self.frames.get(level.0 as usize).filter(|frame| frame.len > 0)
    }

    /// The frame at `level`, which is not above the first that was pushed.
    #[inline(always)]
    pub fn frame(&mut self, level: Level) -> &mut Frame {
        &mut self.frames[level.0 as usize]
    }

    /// Puts on top a frame for `misses` of `level`, which are claimed.
    pub fn push(&mut self, level: Level, size: StepSize, misses: &[NodeId], origin: Option<usize>) {
        if self.frames.len() <= level.0 as usize {
            self.frames.resize_with(level.0 as usize + 1, Frame::default);
        }
        let frame = &mut self.frames[level.0 as usize];
        debug_assert!(frame.len == 0 && !misses.is_empty(), "a thread has one frame at each level");
        debug_assert!(self.top.is_none_or(|top| level < top), "frames go down the levels");
        lengthen(&mut frame.misses, misses.len(), &mut self.list_bytes);
        frame.misses[..misses.len()].copy_from_slice(misses);
        frame.len = misses.len();
        frame.size = size;
        frame.origin = origin;
        frame.back = self.top.replace(level);
    }

    /// Takes off the frame on top, which is at `level`.
    #[inline(always)]
    pub fn pop(&mut self, level: Level) {
        let frame = &mut self.frames[level.0 as usize];
        debug_assert!(self.top == Some(level) && frame.task == Task::Start);
        frame.len = 0;
        frame.wave = 0..0;
        frame.origin = None;
        self.top = frame.back;
        if level > DEEP {
            // Thousands of idle frames would hold more memory than the results do.
            self.list_bytes -= std::mem::take(frame).bytes();
        }
    }

    /// Gives back the memory of the frames that are not in use.
    pub fn trim(&mut self) {
        for frame in self.frames.iter_mut().filter(|frame| frame.len == 0) {
            self.list_bytes -= std::mem::take(frame).bytes();
        }
    }

    /// Drops all its work, and withdraws its claims.
    pub fn abandon(&mut self, store: &Store) {
        for (level, frame) in (0..).zip(&mut self.frames).filter(|(_, frame)| frame.len > 0) {
            let results = store.results(Level(level), frame.size);
            frame.misses[frame.wave.start..frame.len]
                .iter()
                .for_each(|&miss| results.abandon(miss));
            self.list_bytes -= std::mem::take(frame).bytes();
        }
        self.top = None;
    }

    /// Replaces each id in use by what `visit` returns.
    pub fn update(&mut self, visit: &mut Visit) {
        (0..).zip(&mut self.frames).for_each(|(level, frame)| frame.update(Level(level), visit));
    }
}

/// Makes `ids` at least `len` long, and adds the memory for that to `bytes`.
#[inline(always)]
pub fn lengthen(ids: &mut Vec<NodeId>, len: usize, bytes: &mut u64) {
    #[cold]
    fn resize(ids: &mut Vec<NodeId>, len: usize, bytes: &mut u64) {
        let before = ids.capacity();
        ids.resize(len, NodeId::EMPTY);
        *bytes += ((ids.capacity() - before) * size_of::<NodeId>()) as u64;
    }
    if ids.len() < len {
        resize(ids, len, bytes);
    }
}
