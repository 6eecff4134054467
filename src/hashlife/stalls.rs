//! Decides when threads share the recursion.
//!
//! A helper that the system takes off its core holds up all who wait for its squares, so on a
//! crowded machine one thread is faster than several. Such stalls show as time slices that last far
//! longer than usual. When they add up, the helpers rest, for longer each time.

/// A time slice has stalled for as long as it exceeds this many usual ones.
const SLACK: f64 = 2.5;
/// The share of the time that may be lost to stalls.
const TOLERATED: f64 = 0.2;
/// The seconds that are lost beyond that before the helpers rest.
const MOST_LOST: f64 = 0.008;
/// The shortest and the longest rest, in seconds.
const RESTS: [f64; 2] = [0.03, 2.0];

/// The time that was lost to stalls, and the back-off that follows from it.
#[derive(Default)]
pub struct Stalls {
    /// The seconds of a time slice that goes well.
    usual: Option<f64>,
    lost: f64,
    /// The seconds left of the rest.
    resting: f64,
    /// The length of the last rest, less the time worked since.
    last_rest: f64,
}

impl Stalls {
    /// Whether the helpers are to be left alone.
    pub fn is_resting(&self) -> bool {
        self.resting > 0.0
    }

    /// Takes note of a time slice that took `seconds` for `quotas` times a thread's quota of results.
    pub fn review(&mut self, seconds: f64, quotas: f64, shared: bool) {
        if let (Some(usual), true) = (self.usual, shared) {
            let stalled = (seconds - SLACK * usual * quotas.max(1.0)).max(0.0);
            self.lost = (self.lost + stalled - TOLERATED * seconds).max(0.0);
            self.last_rest = (self.last_rest - seconds / 2.0).max(0.0);
        } else {
            self.resting -= seconds;
        }
        if self.lost > MOST_LOST {
            self.resting = (4.0 * self.last_rest).clamp(RESTS[0], RESTS[1]);
            (self.lost, self.last_rest) = (0.0, self.resting);
        }
        if quotas > 0.5 {
            // It falls quickly and rises slowly, so stalls hardly move it.
            let (now, usual) = (seconds / quotas, self.usual.unwrap_or(seconds / quotas));
            self.usual = Some(((3.0 * usual + now) / 4.0).min(usual * 1.05));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of time slices that are worked alone, if every `nth` shared one stalls for 4 ms.
    fn share_alone(nth: usize) -> f64 {
        let (mut stalls, mut alone) = (Stalls::default(), 0);
        for slice in 1..=5000 {
            let shared = slice > 2 && !stalls.is_resting();
            stalls.review(if shared && slice % nth == 0 { 0.0045 } else { 0.0005 }, 1.0, shared);
            alone += u32::from(!shared);
        }
        f64::from(alone) / 5000.0
    }

    #[test]
    fn helpers_rest_on_a_crowded_machine_but_not_for_a_rare_stall() {
        assert!(share_alone(3) > 0.95);
        assert!(share_alone(100) < 0.001);
    }
}
