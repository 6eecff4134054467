//! Decides, by timing both, whether to jump with the memo or to step tiles directly.
//!
//! Tiles have a steady cost for each generation. The memo is slower while it misses, and faster
//! without limit once it hits, so it can never be written off: the two take turns of growing length
//! until the memo wins one. The choice affects only speed.

use std::time::Instant;

use super::hashlife::{HashLife, Work};
use super::tiles::STEP;

/// The memo's first turn, in seconds.
const FIRST_TURN: f64 = 0.001;
/// About how long the kernel takes on one tile.
const TILE_SECONDS: f64 = 200e-9;
/// About how many leaves with cells there are to a tile that changes.
const LEAVES_PER_TILE: f64 = 8.0;
/// If more than this share of all results are leaves, the smallest squares rarely repeat.
const CHAOS: f64 = 0.6;
/// Advances this short give the memo no chance to pull ahead.
const SHORT: f64 = 32.0;

/// A stretch of time on one method.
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
    /// The same for the tiles, if they had the turn before it.
    tile_rate: Option<f64>,
    /// Tiles were found wanting, and are not to be tried before `elapsed` reaches this.
    tiles_after: f64,
}

impl Pace {
    pub fn new() -> Self {
        let work = Work::default();
        Self {
            turn: Turn { seconds: 0.0, resumed: None, length: FIRST_TURN, start: 0.0, work },
            passed: 0.0,
            count: 0.0,
            elapsed: 0.0,
            memo_rate: f64::INFINITY,
            tile_rate: None,
            tiles_after: 0.0,
        }
    }

    /// Starts the clock for an advance of `count` generations.
    pub fn resume(&mut self, count: f64) {
        (self.count, self.turn.resumed) = (count, Some(Instant::now()));
    }

    /// Stops the clock after `done` generations.
    pub fn suspend(&mut self, done: f64) {
        self.turn.seconds = self.seconds();
        self.turn.resumed = None;
        self.passed += done;
    }

    /// Leaves the time so far, which went into changing method, out of the turn.
    pub fn settle(&mut self, done: f64, work: Work) {
        self.next_turn(done, work, self.turn.length);
    }

    /// Bars the tiles for a while.
    pub fn reject_tiles(&mut self) {
        (self.tiles_after, self.tile_rate) = (4.0 * (self.elapsed + self.seconds()), None);
    }

    /// During the memo's turn: whether to change to tiles. `done` counts within this advance.
    pub fn wants_tiles(&mut self, life: &HashLife, done: impl FnOnce() -> f64) -> bool {
        if self.seconds() < self.turn.length || life.kernel().is_none() {
            return false;
        }
        let (done, work, before) = (done(), life.work(), self.turn.work);
        self.memo_rate = self.rate(done);
        let leaves =
            (work.leaves - before.leaves) as f64 / (work.results - before.results + 1) as f64;
        let promising = (leaves > CHAOS || self.count <= SHORT) && self.elapsed >= self.tiles_after;
        let guess = || life.leaves() / LEAVES_PER_TILE * TILE_SECONDS / STEP as f64;
        let tile_rate = promising.then(|| self.tile_rate.take().unwrap_or_else(guess));
        if std::env::var_os("PACE").is_some() {
            eprintln!(
                "memo t={:.4} gen={done} leafshare={leaves:.2} rate={:.3e} tiles={tile_rate:?} results={} mem={}",
                self.elapsed + self.seconds(),
                self.memo_rate,
                work.results,
                life.store().bytes() >> 20
            );
        }
        let change = tile_rate.is_some_and(|rate| rate < self.memo_rate);
        // The tiles get a short turn first, in case the guess was wrong.
        let length =
            if change { self.turn.length / 2.0 } else { (self.elapsed / 4.0).max(FIRST_TURN) };
        self.tile_rate = None;
        self.next_turn(done, work, length);
        change
    }

    /// During the tiles' turn: whether to change to the memo.
    pub fn wants_memo(&mut self, done: f64, work: Work) -> bool {
        if self.seconds() < self.turn.length {
            return false;
        }
        let rate = self.rate(done);
        let first = self.tile_rate.replace(rate).is_none();
        let (elapsed, to_come) = (self.elapsed + self.seconds(), (self.count - done) * rate);
        if std::env::var_os("PACE").is_some() {
            eprintln!("tile t={elapsed:.4} gen={done} rate={rate:.3e} to_come={to_come:.3}");
        }
        // The further the end is, the more there is to win by finding that the memo has caught up.
        let far = to_come > 100.0 * elapsed + 1.0;
        let trial = elapsed / if far { 2.0 } else { 12.0 };
        let change = if first && rate > self.memo_rate {
            self.reject_tiles();
            true
        } else {
            !first && (to_come > 16.0 * trial || self.count <= SHORT && rate > self.memo_rate)
        };
        let length = if change {
            trial
        } else if far {
            elapsed / 2.0
        } else {
            2.0 * elapsed
        };
        self.next_turn(done, work, length);
        change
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
