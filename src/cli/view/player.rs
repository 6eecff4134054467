//! Time in the viewer: which generation shows, which is wanted, and how fast it plays.

use std::sync::Arc;
use std::time::{Duration, Instant};

use lifejump::{BigUint, Limits, Pattern};

use super::runner::{News, Runner, Snapshot};

/// Playing shows at most one step in this time.
const FRAME: Duration = Duration::from_millis(40);
/// A jump is worth a mention once it has taken this long.
const LONG: Duration = Duration::from_millis(250);

/// A job that the engine is working on.
pub struct Jump {
    pub target: BigUint,
    pub passed: BigUint,
    began: Instant,
}

/// What a call of [`Player::tick`] changed.
pub enum Change {
    Nothing,
    Progress,
    /// A new generation shows, in place of this one.
    Replaced(Arc<Snapshot>),
    Failed(String),
    EngineLost,
}

pub struct Player {
    runner: Runner,
    start: Arc<Snapshot>,
    pub shown: Arc<Snapshot>,
    pub step: BigUint,
    pub playing: bool,
    jump: Option<Jump>,
    /// Steps asked for by hand while the engine was busy.
    owed: BigUint,
    last_start: Instant,
}

impl Player {
    pub fn new(pattern: Pattern, limits: Limits) -> std::io::Result<Self> {
        let start = Arc::new(Snapshot::of(&pattern));
        Ok(Self {
            runner: Runner::spawn(pattern, limits)?,
            shown: Arc::clone(&start),
            start,
            step: 1u8.into(),
            playing: false,
            jump: None,
            owed: BigUint::ZERO,
            last_start: Instant::now(),
        })
    }

    pub fn is_busy(&self) -> bool {
        self.playing || self.jump.is_some()
    }

    /// The jump under way, if it is slow enough to notice.
    pub fn long_jump(&self) -> Option<&Jump> {
        self.jump.as_ref().filter(|jump| jump.began.elapsed() >= LONG)
    }

    /// Stops, at the generation that shows.
    pub fn halt(&mut self) {
        self.runner.cancel();
        self.playing = false;
        self.jump = None;
        self.owed = BigUint::ZERO;
    }

    /// Goes `count` generations further than was last asked for.
    pub fn advance(&mut self, count: BigUint) {
        if self.playing {
            self.halt();
        }
        match self.jump {
            Some(_) => self.owed += count,
            None => self.begin(self.shown.pattern().clone(), count),
        }
    }

    /// Goes to a generation, forwards or back.
    pub fn go_to(&mut self, target: &BigUint) -> Result<(), String> {
        let known = [&self.shown, &self.start].into_iter().find(|at| at.generation() <= target);
        let Some(from) = known.map(|snapshot| snapshot.pattern().clone()) else {
            return Err(format!("the pattern starts at generation {}", self.start.generation()));
        };
        self.halt();
        let count = target - from.generation();
        self.begin(from, count);
        Ok(())
    }

    /// Goes back to the pattern as it was loaded.
    pub fn rewind(&mut self) {
        self.halt();
        self.shown = Arc::clone(&self.start);
    }

    /// Makes the step the next power of `base` above it, or below it.
    pub fn change_step(&mut self, base: u8, larger: bool) {
        let (mut below, mut above) = (BigUint::from(1u8), BigUint::from(base));
        while above < self.step || (larger && above == self.step) {
            below.clone_from(&above);
            above *= base;
        }
        self.step = if larger { above } else { below };
        // Someone who slows down a slow step should not have to wait for it.
        if self.playing && self.long_jump().is_some() {
            self.halt();
            self.playing = true;
        }
    }

    /// Takes in the engine's news, and keeps it working.
    pub fn tick(&mut self) -> Change {
        let mut change = Change::Nothing;
        while let Some(news) = self.runner.news() {
            match (news, &mut self.jump) {
                (News::Lost, _) => return Change::EngineLost,
                (_, None) => {}
                (News::Passed(generation), Some(jump)) => {
                    jump.passed = generation;
                    change = Change::Progress;
                }
                (News::Arrived(snapshot), _) => {
                    self.jump = None;
                    change = Change::Replaced(std::mem::replace(&mut self.shown, snapshot));
                }
                (News::Failed(error), _) => {
                    self.halt();
                    change = Change::Failed(error.to_string());
                }
            }
        }
        if self.jump.is_none() {
            if self.owed != BigUint::ZERO {
                let count = std::mem::take(&mut self.owed);
                self.begin(self.shown.pattern().clone(), count);
            } else if self.playing && self.last_start.elapsed() >= FRAME {
                self.begin(self.shown.pattern().clone(), self.playing_step());
            }
        }
        change
    }

    /// Odd steps would flash the whole screen under a rule whose background alternates.
    fn playing_step(&self) -> BigUint {
        let (rule, now) = (self.shown.pattern().rule(), self.shown.generation());
        let flashes =
            rule.background_is_alive(now) != rule.background_is_alive(&(now + &self.step));
        &self.step + u8::from(flashes)
    }

    fn begin(&mut self, from: Pattern, count: BigUint) {
        let passed = from.generation().clone();
        self.last_start = Instant::now();
        self.jump = Some(Jump { target: &passed + &count, passed, began: self.last_start });
        self.runner.start(from, count);
    }
}
