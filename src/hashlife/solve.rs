//! Runs the recursion, alone or as a team, and stops it to report, grow and collect.

use std::time::Instant;

use num_bigint::BigUint;

use super::frame::{Frame, IDLE, Stack, Stage};
use super::team::can_lend;
use super::wave::Waves;
use super::{Halt, HashLife};
use crate::hashlife::store::{Lack, NoRoom, Span};
use crate::tree::NodeId;

/// The most misses in a wave. Wider waves fall out of the cache.
const WAVE: usize = 512;
/// No budget makes a wave narrower than this.
const NARROWEST: usize = 16;
/// The results between two calls to the supervisor.
pub const POLL: u64 = if cfg!(test) { 16 } else { 2048 };
/// The results to find alone first, so that a small job never pays for starting threads.
const WARM_UP: u64 = if cfg!(test) { 1 } else { 2 * POLL };

/// The squares that the frames are working for.
#[derive(Default)]
pub struct Posed {
    /// The tier of the squares as nodes.
    pub tier: usize,
    pub span: Span,
    pub squares: Vec<NodeId>,
}

impl HashLife {
    /// Starts work on `squares` of `tier`.
    pub(super) fn pose(
        &mut self,
        tier: usize,
        span: Span,
        squares: &[NodeId],
    ) -> Result<(), NoRoom> {
        let squares = squares.to_vec();
        self.store.reserve_results(tier + 1, span)?;
        let mut misses = squares.clone();
        let count = self.store.results(tier + 1, span).claim(None, &squares, &mut misses);
        if count > 0 {
            self.stacks[0].push(tier, span, &misses[..count], None);
        }
        self.posed = Posed { tier: tier + 1, span, squares };
        Ok(())
    }

    /// The results of the squares that were posed. Every so often it asks `go_on` whether to
    /// continue.
    pub(super) fn solve(
        &mut self,
        go_on: &mut dyn FnMut(&Self) -> bool,
    ) -> Result<Vec<NodeId>, Halt> {
        let mut attempts = 0;
        while self.stacks.iter().any(|stack| stack.tier != IDLE) {
            let halt = if self.is_poll_due(0) && !go_on(self) {
                Some(Halt::Interrupted(self.reached()))
            } else {
                let (before, lack) = (self.work.results, self.shift());
                if self.work.results > before {
                    attempts = 0;
                }
                self.supply(lack, &mut attempts)
                    .err()
                    .map(|error| Halt::NoRoom(error, self.reached()))
            };
            if let Some(halt) = halt {
                self.posed = Posed::default();
                self.stacks.iter_mut().for_each(|stack| stack.abandon(&self.store));
                while self.team.take_lack().is_some() {}
                return Err(halt);
            }
        }
        let Posed { tier, span, mut squares } = std::mem::take(&mut self.posed);
        let results = self.store.results(tier, span);
        squares.iter_mut().for_each(|square| *square = results.get(*square));
        Ok(squares)
    }

    /// Counts `results` more, and says whether it is time to ask the supervisor.
    pub(super) fn is_poll_due(&mut self, results: usize) -> bool {
        self.work.results += results as u64;
        let due = self.work.results >= self.next_poll;
        if due {
            self.store.age(self.work.results + POLL - self.next_poll);
            self.next_poll = self.work.results + POLL;
        }
        due
    }

    /// Works until the next poll, or until something is lacking.
    fn shift(&mut self) -> Option<Lack> {
        let Self { store, leaves, count, pool, stacks, team, rota, posed, work, .. } = self;
        let (quota, seats) = (self.next_poll.saturating_sub(work.results).max(1), store.seats());
        // A frame takes about 100 bytes for each miss of its wave, and there are many frames.
        let widest = ((store.limit() >> 15) as usize / stacks.len()).clamp(NARROWEST, WAVE);
        let waves = Waves { store, leaves, count, widest, seat: None };
        // Under test the helpers rest by the count, so that both ways are always taken.
        let resting = if cfg!(test) { work.results % 7 == 0 } else { rota.is_resting() };
        let may_share = work.results >= WARM_UP && !pool.is_alone() && !resting;
        let (start, before, mut lack) = (Instant::now(), work.results, None);

        let several = stacks[1..].iter().any(|stack| stack.tier != IDLE);
        let mut shared = several && may_share;
        for stack in stacks.iter_mut().filter(|stack| stack.tier != IDLE) {
            while !shared && lack.is_none() && stack.tier != IDLE && stack.results < quota {
                if several && !waves.is_ready(stack) {
                    break;
                }
                shared = may_share && can_lend(stack);
                if !shared {
                    lack = waves.step(stack, pool.local()).err();
                }
            }
        }
        if shared {
            stacks.resize_with(pool.hire(), Stack::default);
            team.open(stacks.len());
            let answers = store.results(posed.tier, posed.span);
            pool.each_thread(stacks, |worker, own, stack| {
                let waves = Waves { seat: Some(seats.seat(own)), ..waves };
                let is_done = || own == 0 && posed.squares.iter().all(|&id| answers.is_known(id));
                team.work((own, POLL), (waves, stack, worker), is_done);
            });
        }
        for stack in stacks {
            work.results += std::mem::take(&mut stack.results);
            work.leaves += std::mem::take(&mut stack.leaves);
        }
        let quotas = (work.results - before) as f64 / POLL as f64;
        rota.review(start.elapsed().as_secs_f64(), quotas, shared);
        lack
    }

    /// How many generations the jump in progress has reached everywhere.
    pub fn reached(&self) -> BigUint {
        let mut reached = BigUint::ZERO;
        // The threads whose frames at this tier are furthest behind.
        let mut last = vec![0];
        for tier in (1..self.posed.tier).rev() {
            let at_tier =
                |own: usize| self.stacks[own].frames.get(tier).filter(|frame| frame.len > 0);
            let follows = |own: usize, frame: &Frame| last.contains(&frame.lender.unwrap_or(own));
            let frames = (0..self.stacks.len()).filter_map(|own| Some((own, at_tier(own)?)));
            let frames = frames.filter(|&(own, frame)| follows(own, frame));
            let Some(second) = frames.clone().map(|(_, frame)| frame.stage == Stage::Join).min()
            else {
                break;
            };
            if frames.clone().any(|(_, frame)| frame.wave.end < frame.len) {
                break;
            }
            let behind = frames.filter(|(_, frame)| (frame.stage == Stage::Join) == second);
            if second && behind.clone().all(|(_, frame)| frame.spans.0 == Span::Full) {
                reached.set_bit(self.count.stage_bit(tier), true);
            }
            last = behind.map(|(own, _)| own).collect();
        }
        reached
    }
}
