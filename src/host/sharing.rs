//! Decides, by timing both ways, whether threads share some work or one does it alone.
//!
//! Sharing loses where the work comes in small pieces that depend on each other, and on a crowded
//! machine, where a helper that is taken off its core holds up the rest. Neither can be told
//! beforehand. So the slower way gets a short trial now and then, the more seldom the slower it is.

use super::clock::{Clock, Stopwatch};

/// The seconds of a trial.
const TRIAL: f64 = 0.004;
/// The seconds between two trials, if the ways are level.
const SHORTEST_PAUSE: f64 = 4.0 * TRIAL;
/// The same if one is far ahead.
const LONGEST_PAUSE: f64 = 64.0 * TRIAL;
/// The gain, or the loss, at which one is: about twice as fast.
const FAR_AHEAD: f64 = 2.0 / 3.0;
/// The gain that is assumed before the first trial.
const FIRST_GAIN: f64 = 0.15;
/// The weight of the latest trial.
const WEIGHT: f64 = 0.3;

/// Seconds, and the work that was done in them.
#[derive(Clone, Copy, Default)]
struct Sample {
    seconds: f64,
    work: f64,
}

impl Sample {
    /// Adds `new`, after keeping only this part of what there was.
    fn add(&mut self, kept: f64, new: Self) {
        self.seconds = self.seconds * kept + new.seconds;
        self.work = self.work * kept + new.work;
    }

    /// The work in a second, which is never 0.
    fn speed(self) -> f64 {
        (self.work + 1.0) / self.seconds
    }
}

/// What is known about the two ways.
pub struct Sharing {
    stopwatch: Stopwatch,
    /// The logarithm of how much faster sharing is.
    gain: f64,
    /// The recent work in the faster way, and that of the trial in progress.
    recent: Sample,
    trial: Sample,
    /// The seconds until the next trial.
    pause: f64,
}

impl Sharing {
    /// It starts by sharing.
    pub fn new(clock: Clock) -> Self {
        Self {
            stopwatch: Stopwatch::new(clock),
            gain: FIRST_GAIN,
            recent: Sample::default(),
            trial: Sample::default(),
            pause: SHORTEST_PAUSE,
        }
    }

    /// Whether the next piece of work is to be shared. [`Sharing::finish`] must follow it.
    pub fn start(&mut self) -> bool {
        self.stopwatch.lap();
        self.shares()
    }

    /// Takes note of how much `work` that piece was, in any unit.
    pub fn finish(&mut self, work: u64) {
        let seconds = self.stopwatch.lap().as_secs_f64();
        self.record(Sample { seconds, work: work as f64 });
    }

    /// Whether it is sharing now.
    pub fn shares(&self) -> bool {
        let is_faster = self.gain > 0.0;
        if self.is_in_trial() { !is_faster } else { is_faster }
    }

    fn is_in_trial(&self) -> bool {
        self.pause <= 0.0
    }

    fn record(&mut self, sample: Sample) {
        if self.is_in_trial() {
            self.trial.add(1.0, sample);
            if self.trial.seconds >= TRIAL {
                self.end_trial();
            }
        } else {
            // Work fades, so that a trial is compared with what came just before it.
            let kept = (-sample.seconds / (2.0 * TRIAL)).exp();
            self.recent.add(kept, sample);
            self.pause -= sample.seconds;
        }
    }

    fn end_trial(&mut self) {
        let usual = std::mem::take(&mut self.recent);
        let tried = std::mem::take(&mut self.trial);
        // One stall must not outweigh many trials.
        let lead = (usual.speed() / tried.speed()).ln().clamp(-1.0, 1.0);
        let gain = if self.gain > 0.0 { lead } else { -lead };
        self.gain += WEIGHT * (gain - self.gain);
        let pause = LONGEST_PAUSE * self.gain.abs() / FAR_AHEAD;
        self.pause = pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the pieces that are shared, if that takes `shared` of the piece's number times as long.
    fn share(shared: impl Fn(u32) -> f64) -> f64 {
        let (mut sharing, mut count) = (Sharing::new(Clock::System), 0);
        for piece in 0..20_000 {
            let shares = sharing.shares();
            sharing.record(Sample {
                seconds: 0.0005 * if shares { shared(piece) } else { 1.0 },
                work: 1e3,
            });
            count += u32::from(shares);
        }
        f64::from(count) / 20_000.0
    }

    #[test]
    fn the_faster_way_gets_nearly_all_the_work() {
        assert!(share(|_| 0.6) > 0.97);
        assert!(share(|_| 1.25) < 0.07);
        assert!((0.4..0.6).contains(&share(|piece| if piece < 10_000 { 0.6 } else { 1.5 })));
    }

    #[test]
    fn helpers_rest_on_a_crowded_machine_but_not_for_a_rare_stall() {
        assert!(share(|piece| if piece % 3 == 0 { 8.0 } else { 0.6 }) < 0.03);
        assert!(share(|piece| if piece % 200 == 0 { 8.0 } else { 0.6 }) > 0.95);
    }
}
