//! Decides, by timing both ways, whether threads share some work or one does it alone.
//!
//! Sharing loses where the work comes in small pieces that depend on each other, and on a crowded
//! machine, where a helper that is taken off its core holds up the rest. Neither can be told
//! beforehand. So the slower way gets a short trial now and then, the more seldom the slower it is.

use super::clock::{Clock, Stopwatch};

/// The seconds of a trial.
const TRIAL: f64 = 0.004;
/// The trials' worth of time between two, if the ways are level and if one is far ahead.
const PAUSES: [f64; 2] = [4.0, 64.0];
/// The weight of the latest trial.
const WEIGHT: f64 = 0.3;

/// Seconds, and the work that was done in them.
#[derive(Clone, Copy, Default)]
struct Sample {
    seconds: f64,
    work: f64,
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
            gain: 0.15,
            recent: Sample::default(),
            trial: Sample::default(),
            pause: PAUSES[0] * TRIAL,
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
        (self.gain > 0.0) == (self.pause > 0.0)
    }

    fn record(&mut self, Sample { seconds, work }: Sample) {
        let add = |to: Sample, kept: f64| Sample {
            seconds: to.seconds * kept + seconds,
            work: to.work * kept + work,
        };
        if self.pause > 0.0 {
            self.recent = add(self.recent, (-seconds / (2.0 * TRIAL)).exp());
            self.pause -= seconds;
            return;
        }
        self.trial = add(self.trial, 1.0);
        if self.trial.seconds >= TRIAL {
            let [usual, tried] = [&mut self.recent, &mut self.trial].map(std::mem::take);
            let lead =
                ((usual.work + 1.0) / usual.seconds / ((tried.work + 1.0) / tried.seconds)).ln();
            let gain = lead.clamp(-1.0, 1.0) * if self.gain > 0.0 { 1.0 } else { -1.0 };
            self.gain += WEIGHT * (gain - self.gain);
            self.pause = TRIAL * (self.gain.abs() * 1.5 * PAUSES[1]).clamp(PAUSES[0], PAUSES[1]);
        }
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
