//! Chooses among the ways of advancing the plane, by timing them. The choice affects only speed.
//!
//! Time is cut into turns of growing length. The plain memo has the first, and after each of its
//! turns its misses show whether another method is worth trying. That method keeps going only while
//! it is measured to be faster. Tiles have a steady cost for each generation, whereas the memo is
//! faster without limit once it starts to hit, so it gets a short turn now and then even so.

use std::time::Instant;

use crate::direct::STEP;
use crate::hashlife::{HashLife, Heading, Survey, Work};

/// The shortest turn, in seconds.
const FIRST_TURN: f64 = 0.0005;
/// About how long the kernel takes on one tile.
const TILE_SECONDS: f64 = 250e-9;
/// The memo runs for this long, for each tile, before making the tiles is worth the risk.
const TILE_STAKE: f64 = 8e-6;
/// The tier of the nodes that are nearest to a tile in size, and the tiles that each needs.
const TILE_TIER: (usize, f64) = (2, 2.0);
/// If more than this share of all results are leaves, even the smallest squares rarely repeat.
const CHAOS: f64 = 0.7;
/// The same for a cold memo, which has yet to meet the common leaves.
const COLD_CHAOS: f64 = 0.8;
/// How many times slower than the tiles a cold memo may be and still be worth warming.
const WARMING: f64 = 2.5;
/// About how many seconds the streams may take to show their worth.
const STREAMS_WARM_UP: f64 = 0.3;
/// Advances this short give the memo no chance to pull ahead.
const SHORT: f64 = 32.0;
/// The caller looks at the cells between short advances. The memo must copy them out for that, off
/// the clock, which makes it about this many times slower.
const COPYING: f64 = 3.0;
/// The misses are sampled for streams more and more rarely, down to once in this many polls.
const POLLS_PER_SAMPLE: u64 = 64;

/// Another way to advance than the plain memo.
#[derive(Clone, Copy, Debug)]
pub enum Rival {
    Tiles,
    Streams(Heading),
}

/// A stretch of time on one method.
#[derive(Default)]
struct Turn {
    /// The time used up to `resumed`.
    seconds: f64,
    /// When the clock was started, if it is running.
    resumed: Option<Instant>,
    /// How long it is to last.
    length: f64,
    /// The generation count when it began.
    start: f64,
    work: Work,
}

/// See the module.
#[derive(Default)]
pub struct Pace {
    turn: Turn,
    /// The generations before the current advance.
    passed: f64,
    /// The generations of the current advance.
    count: f64,
    /// The time of all finished turns.
    elapsed: f64,
    /// The seconds for a generation in the memo's last turn.
    memo_rate: f64,
    /// The same for the rival, if it has had a turn since the memo's last but one.
    rival_rate: Option<f64>,
    /// What `rival_rate` was one turn ago.
    last_rival_rate: Option<f64>,
    /// How long the last change of method took.
    changeover: f64,
    /// No rival is tried before `elapsed` reaches this.
    barred_until: f64,
    polls: u64,
    next_sample: u64,
    survey: Survey,
}

impl Pace {
    /// Starts the clock for an advance of `count` generations.
    pub fn resume(&mut self, count: f64) {
        (self.count, self.turn.resumed) = (count, Some(Instant::now()));
    }

    /// Stops the clock after `done` generations.
    pub fn suspend(&mut self, done: f64) {
        (self.turn.seconds, self.turn.resumed) = (self.seconds(), None);
        self.passed += done;
    }

    /// Leaves the time so far, which went into changing method, out of the turn.
    pub fn settle(&mut self, done: f64, work: Work) {
        self.changeover = self.seconds();
        self.next_turn(done, work, self.turn.length);
    }

    /// Bars the rivals for a while, because one was too slow or too large.
    pub fn reject(&mut self) {
        (self.barred_until, self.rival_rate) = (4.0 * (self.elapsed + self.seconds()), None);
    }

    /// During the memo's turn: the rival to change to, if any. `done` counts within this advance.
    pub fn rival(&mut self, life: &HashLife, done: impl FnOnce() -> f64) -> Option<Rival> {
        let (seconds, work, before) = (self.seconds(), life.work(), self.turn.work);
        let elapsed = self.elapsed + seconds;
        let open = life.kernel().is_some() && elapsed >= self.barred_until;
        self.polls += 1;
        let sampling = open && self.polls > self.next_sample;
        if sampling {
            self.next_sample = self.polls + (self.polls / 32).clamp(1, POLLS_PER_SAMPLE);
        }
        let heading = sampling.then(|| self.survey.sample(life)).flatten();
        if heading.is_none() && seconds < self.turn.length.max(FIRST_TURN) {
            return None;
        }

        let done = done();
        self.memo_rate = self.rate(done) * if self.count <= SHORT { COPYING } else { 1.0 };
        let leaves =
            (work.leaves - before.leaves) as f64 / (work.results - before.results + 1) as f64;
        let measured = self.rival_rate.take();
        let known = measured.or(std::mem::replace(&mut self.last_rival_rate, measured));
        let (rival, length) = if let Some(heading) = heading {
            // The turn may have only just begun, and the streams keep none of the memo's head start.
            self.memo_rate = self.memo_rate.max(elapsed / (self.passed + done + 1.0));
            (Some(Rival::Streams(heading)), (4.0 * elapsed).min(STREAMS_WARM_UP + elapsed / 8.0))
        } else if measured
            .is_some_and(|rate| self.memo_rate < WARMING * rate || leaves < COLD_CHAOS)
        {
            // The first turn after the tiles starts cold, so a near miss earns another.
            (None, seconds)
        } else if open && self.tiles_promise(life, leaves, known, elapsed) {
            // The tiles get a short turn first, in case the guess was wrong.
            (Some(Rival::Tiles), seconds / 2.0)
        } else {
            (None, elapsed / 4.0)
        };
        self.next_turn(done, work, length);
        rival
    }

    fn tiles_promise(
        &mut self,
        life: &HashLife,
        leaves: f64,
        measured: Option<f64>,
        elapsed: f64,
    ) -> bool {
        if leaves < CHAOS && self.count > SHORT {
            return false;
        }
        let rate = measured.unwrap_or_else(|| {
            let tiles = life.occupied(TILE_TIER.0) * TILE_TIER.1;
            // Many different leaves to a tile already show that little repeats.
            let varied = life.store().tiers().first().map_or(0, |tier| tier.nodes.len()) as f64
                > 4.0 * tiles;
            self.barred_until = if varied { 0.0 } else { tiles * TILE_STAKE };
            tiles * TILE_SECONDS / self.count.min(STEP as f64)
        });
        elapsed >= self.barred_until && rate < self.memo_rate
    }

    /// During the tiles' turn: whether to go back to the memo.
    pub fn tiles_yield(&mut self, done: f64, work: Work) -> bool {
        if self.seconds() < self.turn.length {
            return false;
        }
        let rate = self.rate(done);
        let first = self.rival_rate.replace(rate).is_none();
        self.last_rival_rate = None;
        let elapsed = self.elapsed + self.seconds();
        // A caller that has advanced before will probably go on for as long again.
        let later = if self.passed > 0.0 && self.count > SHORT { elapsed } else { 0.0 };
        let to_come = (self.count - done) * rate + later;
        // The further the end is, the more there is to win by finding that the memo has caught up.
        let far = to_come > 100.0 * elapsed + 1.0;
        let trial = elapsed / if far { 2.0 } else { 16.0 };
        let slower = rate > self.memo_rate && (first || self.count <= SHORT);
        // A trial also costs a change of method each way.
        let price = trial + 2.0 * self.changeover;
        let affordable = (far || elapsed > 6.0 * price) && to_come > 4.0 * price;
        let change = slower || !first && affordable;
        if slower {
            self.reject();
        }
        let length = if change || far { trial } else { elapsed };
        self.next_turn(done, work, length);
        change
    }

    /// During the streams' turn: whether to go back to the memo.
    pub fn streams_yield(&mut self, done: f64, work: Work) -> bool {
        if self.seconds() < self.turn.length {
            return false;
        }
        let slower = self.rate(done) > self.memo_rate;
        if !slower {
            self.next_turn(done, work, (self.elapsed + self.seconds()) / 2.0);
        }
        slower
    }

    /// Whether the streams would lose their turn even if the `step` in progress ended now.
    pub fn is_hopeless(&self, done: f64, step: f64) -> bool {
        self.seconds() > self.turn.length && self.rate(done + step) > self.memo_rate
    }

    fn seconds(&self) -> f64 {
        self.turn.seconds + self.turn.resumed.map_or(0.0, |at| at.elapsed().as_secs_f64())
    }

    /// The seconds for a generation in this turn, counting the step in progress as done.
    fn rate(&self, done: f64) -> f64 {
        self.seconds() / (self.passed + done - self.turn.start + self.count.min(STEP as f64))
    }

    fn next_turn(&mut self, done: f64, work: Work, length: f64) {
        self.elapsed += self.seconds();
        let (resumed, start) = (Some(Instant::now()), self.passed + done);
        self.turn = Turn { seconds: 0.0, resumed, length, start, work };
    }
}
