//! Time in the editor: which generation shows, which is wanted, and how fast it plays.

use std::time::Duration;

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::engine::{Sent, Task};
use super::history::Work;
use super::jobs::Purpose;
use super::scene::{Scene, is_same};
use super::{Drag, Editor};
use crate::count::parse_count;
use crate::error::{Error, Result};
use crate::geometry::{MAX_BITS, checked_count};
use crate::host::clock::Instant;
use crate::pattern::Pattern;

const DEFAULT_RATE: f64 = 30.0;
/// While it accelerates, the step doubles after this many.
const STEPS_PER_DOUBLING: u32 = 16;
/// A screen asks at its own pace, so a step that is nearly due begins.
const EARLY: Duration = Duration::from_millis(3);

pub struct Player {
    pub is_playing: bool,
    pub is_accelerating: bool,
    /// The most steps a second.
    pub rate: f64,
    /// The step that the user has chosen.
    chosen_step: BigUint,
    /// The steps that it has played with acceleration since.
    accelerated: u32,
    /// Generations that were asked for by hand while the engine was busy.
    owed: BigUint,
    /// When the next step may begin.
    due: Option<Instant>,
    /// Whether the last step of the history is the run that is playing.
    is_recorded: bool,
}

impl Default for Player {
    fn default() -> Self {
        Self {
            is_playing: false,
            is_accelerating: false,
            rate: DEFAULT_RATE,
            chosen_step: BigUint::one(),
            accelerated: 0,
            owed: BigUint::ZERO,
            due: None,
            is_recorded: false,
        }
    }
}

impl Player {
    /// Sets the speed for a new pattern. The step that suited the last may be far too large for it.
    pub fn begin_with(&mut self, step: Option<BigUint>, rate: Option<f64>) {
        self.chosen_step = step.unwrap_or_else(BigUint::one);
        self.accelerated = 0;
        self.set_rate(rate.unwrap_or(DEFAULT_RATE));
    }

    pub fn set_rate(&mut self, rate: f64) {
        if rate.is_finite() {
            self.rate = rate.clamp(0.1, 60.0);
            self.due = None;
        }
    }

    /// Whether a step may begin now. If so, the next is due a period later.
    fn take_turn(&mut self) -> bool {
        let now = Instant::now();
        let period = Duration::from_secs_f64(1.0 / self.rate);
        let due = self.due.unwrap_or(now);
        if due - now > EARLY {
            return false;
        }
        // It makes up for a step that was a little late, but not for a wait.
        let began = if now - due < period { due } else { now };
        self.due = began.checked_add(period);
        true
    }
}

/// `count`, or one more if the background would then be the other way round.
pub fn keeping_background(pattern: &Pattern, count: BigUint) -> BigUint {
    let flips = pattern.rule.is_strobing() && count.bit(0);
    count + u8::from(flips)
}

impl Editor {
    pub fn is_playing(&self) -> bool {
        self.player.is_playing
    }

    /// The generations in one step.
    pub fn step(&self) -> BigUint {
        let Player { chosen_step, accelerated, .. } = &self.player;
        let doublings = u64::from(accelerated / STEPS_PER_DOUBLING);
        chosen_step << doublings.min(MAX_BITS - chosen_step.bits())
    }

    /// Jumps ahead by `count`, and fits the pattern once it is there.
    pub fn open_at(&mut self, count: BigUint) {
        self.begin(self.scene.pattern().clone(), count, true);
    }

    pub(super) fn count_or_step(&self, count: Option<String>) -> Result<BigUint> {
        count.map_or_else(|| Ok(self.step()), |count| parse_count(&count))
    }

    /// A leading sign counts from the generation that shows.
    pub(super) fn generation_of(&self, text: &str) -> Result<BigUint> {
        match text.trim() {
            text if text.starts_with(['+', '-']) => {
                parse_count(&format!("{}{text}", self.scene.generation()))
            }
            text => parse_count(text),
        }
    }

    pub(super) fn play(&mut self) {
        self.player.is_playing = true;
        self.player.due = None;
    }

    /// Stops, at the generation that shows.
    pub(super) fn pause(&mut self) {
        self.abandon_run();
        self.player.is_playing = false;
    }

    /// Gives up the jump that is under way, and ends its step of the history. It may go on playing.
    pub(super) fn abandon_run(&mut self) {
        self.jobs.drop_where(Purpose::is_run);
        self.player.owed = BigUint::ZERO;
        if std::mem::take(&mut self.player.is_recorded) {
            self.revision += 1;
        }
    }

    /// Goes `count` generations further than was last asked for.
    pub(super) fn step_by(&mut self, count: BigUint) {
        if self.player.is_playing {
            self.pause();
        }
        if self.is_running() {
            self.player.owed += count;
        } else {
            self.begin(self.scene.pattern().clone(), count, false);
        }
    }

    /// Goes `count` generations less far than was last asked for, or to the start.
    pub(super) fn step_back(&mut self, count: &BigUint) -> Result<()> {
        let asked = self.jobs.purposes().find_map(|purpose| match purpose {
            Purpose::Run { target, .. } if !self.player.is_playing => Some(target),
            _ => None,
        });
        let wanted = asked.unwrap_or(self.scene.generation()) + &self.player.owed;
        let since_start = &wanted - self.start.generation();
        if since_start.is_zero() {
            return Err(self.before_start());
        }
        self.go_to(wanted - count.min(&since_start))
    }

    /// Goes to a generation, from the latest before it that is known.
    pub(super) fn go_to(&mut self, target: BigUint) -> Result<()> {
        let known = self.history.runs_from(&self.start, &target);
        let known = known.chain([&self.start, self.scene.pattern()]);
        let earlier = known.filter(|pattern| *pattern.generation() <= target);
        let Some(from) = earlier.max_by_key(|pattern| pattern.generation()).cloned() else {
            return Err(self.before_start());
        };
        self.pause();
        let count = target - from.generation();
        self.begin(from, count, false);
        Ok(())
    }

    pub(super) fn before_start(&self) -> Error {
        Error::Invalid(format!("the pattern starts at generation {}", self.start.generation()))
    }

    pub(super) fn reset(&mut self) {
        self.pause();
        self.player.accelerated = 0;
        if !is_same(self.scene.pattern(), &self.start) {
            self.commit("reset", Work { pattern: self.start.clone(), ..self.work() });
            if self.following {
                self.fit();
            }
        }
    }

    pub(super) fn set_step(&mut self, step: BigUint) -> Result<()> {
        if step.is_zero() {
            return Err(Error::Invalid("a step is at least 1 generation".into()));
        }
        self.player.chosen_step = checked_count(step.into())?;
        self.player.accelerated = 0;
        // Someone who slows down a slow step should not have to wait for it.
        if self.player.is_playing && self.long_job().is_some() {
            self.jobs.drop_where(Purpose::is_run);
        }
        Ok(())
    }

    /// Makes the step the next power of `base` above it, or below it.
    pub(super) fn scale_step(&mut self, base: u8, up: bool) -> Result<()> {
        let step = self.step();
        let mut below = BigUint::one();
        let mut above = BigUint::from(base.max(2));
        while above < step || (up && above == step) {
            below.clone_from(&above);
            above *= base.max(2);
        }
        self.set_step(if up { above } else { below })
    }

    /// Begins the next step, if it plays and one is due. It waits while cells are dragged.
    pub(super) fn keep_playing(&mut self) {
        let is_held = self.drag.as_ref().and_then(Drag::before).is_some();
        let is_free = !is_held && !self.is_running() && !self.jobs.is_making_pattern();
        if self.player.is_playing && is_free && self.player.take_turn() {
            let from = self.scene.pattern().clone();
            // Odd steps would flash the whole screen under a rule whose background alternates.
            let count = keeping_background(&from, self.step());
            self.begin(from, count, false);
        }
    }

    /// Shows the generation that a run has reached.
    pub(super) fn arrive(&mut self, scene: Scene, then_fit: bool) {
        if !self.player.is_recorded {
            self.history.push("run", self.work(), scene.pattern());
            self.revision += 1;
        }
        self.player.is_recorded = self.player.is_playing;
        if self.player.is_playing && self.player.is_accelerating {
            self.player.accelerated = self.player.accelerated.saturating_add(1);
        }
        let old = std::mem::replace(&mut self.scene, scene);
        self.chart.note_run(&old, &self.scene);
        if then_fit {
            self.fit();
        } else {
            self.follow(old.bounds());
        }
        let owed = std::mem::take(&mut self.player.owed);
        self.begin(self.scene.pattern().clone(), owed, false);
    }

    fn is_running(&self) -> bool {
        self.jobs.purposes().any(Purpose::is_run)
    }

    fn begin(&mut self, from: Pattern, count: BigUint, then_fit: bool) {
        if !count.is_zero() {
            let target = from.generation() + &count;
            let purpose = Purpose::Run { from: from.generation().clone(), target, then_fit };
            self.jobs.push(purpose, Task::Advance { from: Some(Sent(from)), count });
        } else if !is_same(&from, self.scene.pattern()) {
            self.arrive(Scene::of(from), then_fit);
        }
    }
}
