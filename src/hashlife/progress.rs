//! Reads from the stacks how far a jump has got.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::count::stage_bit;
use super::engine::HashLife;
use super::stack::{Frame, Task};
use super::store::{DEEP, StepSize};
use crate::tree::Level;

impl HashLife {
    /// How many generations the jump in progress has reached everywhere: each frame that is waiting
    /// for its four squares has a whole stage behind it.
    pub fn reached(&self) -> BigUint {
        let mut reached = BigUint::ZERO;
        // The threads whose frames at this level are furthest behind.
        let mut behind = vec![0];
        let top = self.request.map_or(0, |(level, _)| level.0);
        for level in (self.base_case.leaf_level().0 + 2..=top).rev().map(Level) {
            let frames = self.frames_from(&behind, level);
            // Misses that are not in any wave yet have not moved at all.
            let has_waiting_misses = frames.iter().any(|(_, frame)| frame.wave.end < frame.len);
            if frames.is_empty() || has_waiting_misses {
                break;
            }
            let is_halfway = |frame: &Frame| frame.task == Task::Join;
            let all_halfway = frames.iter().all(|(_, frame)| is_halfway(frame));
            if all_halfway && frames.iter().all(|(_, frame)| is_whole_stage(frame)) {
                reached.set_bit(stage_bit(level), true);
            }
            let slowest = frames.iter().filter(|(_, frame)| is_halfway(frame) == all_halfway);
            behind = slowest.map(|&(thread, _)| thread).collect();
        }
        self.count.generations_of(&reached)
    }

    /// The frames at `level` whose misses were first claimed by one of `threads`, each with its thread.
    fn frames_from(&self, threads: &[usize], level: Level) -> Vec<(usize, &Frame)> {
        let stacks = self.stacks.iter().enumerate();
        let frames = stacks.filter_map(|(thread, stack)| Some((thread, stack.busy_frame(level)?)));
        frames
            .filter(|&(thread, frame)| threads.contains(&frame.origin.unwrap_or(thread)))
            .collect()
    }

    /// About how many generations the jump's work so far is worth. A wide pattern is taken a part at
    /// a time, so this can be far more than it has reached everywhere.
    pub fn progress(&self) -> f64 {
        let Some((top, _)) = self.request else { return 0.0 };
        let longest = 2.0 * (stage_bit(DEEP) as f64).exp2();
        // The generations of the frame's step, and its share of the plane.
        let mut step = self.count.digits.to_f64().unwrap_or(longest).min(longest);
        let mut share = 1.0;
        let mut progress = 0.0;
        for level in (0..=top.min(DEEP).0).rev().map(Level) {
            let Some(frame) = self.stacks[0].busy_frame(level).filter(|it| it.origin.is_none())
            else {
                break;
            };
            progress += share * step * frame.wave.start as f64 / frame.len as f64;
            share *= frame.wave.len() as f64 / frame.len as f64;
            let first = match frame.stages.nine {
                StepSize::Full | StepSize::Stride => step.min((stage_bit(level) as f64).exp2()),
                StepSize::Partial => step,
            };
            if frame.task == Task::Join {
                progress += share * first;
                step -= first;
            } else {
                step = first;
            }
        }
        progress * self.count.scale()
    }
}

/// Whether the first stage of `frame` is as long as a stage at its level can be.
fn is_whole_stage(frame: &Frame) -> bool {
    match frame.stages.nine {
        StepSize::Full => true,
        // Below the levels that double it, a stride may have nothing left for a second stage.
        StepSize::Stride => frame.size == StepSize::Partial || frame.stages.four.is_some(),
        StepSize::Partial => false,
    }
}
