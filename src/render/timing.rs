//! Which generations the frames of a film show.

use num_bigint::BigUint;
use num_integer::Integer;

/// The frames of a pattern that is not known to repeat.
const USUAL_FRAMES: u32 = 100;
/// A longer period is shown in this many frames, evenly spread.
const LONGEST_LOOP: u32 = 500;
pub const MAX_FRAMES: u32 = 100_000;

/// Frame i shows `step` * floor(i * `steps` / `frames`) generations after the start.
#[derive(Debug)]
pub struct Timing {
    pub frames: u32,
    step: BigUint,
    steps: BigUint,
}

impl Timing {
    /// So many frames, or else the usual number, each `step` after the one before.
    pub fn steady(frames: Option<u32>, step: &BigUint) -> Self {
        let frames = frames.unwrap_or(USUAL_FRAMES);
        Self { frames, step: step.clone(), steps: frames.into() }
    }

    /// Steps that add up to whole periods. If they are many, some are skipped where `may_skip`
    /// allows it; otherwise they may be too many.
    pub fn looping(period: &BigUint, step: &BigUint, may_skip: bool) -> Option<Self> {
        let steps = period / period.gcd(step);
        let frames = u32::try_from(&steps).unwrap_or(u32::MAX);
        let frames = if may_skip { frames.min(LONGEST_LOOP) } else { frames };
        (frames <= MAX_FRAMES).then(|| Self { frames, step: step.clone(), steps })
    }

    /// The generations from the first frame to this one.
    pub fn elapsed(&self, frame: u32) -> BigUint {
        &self.steps * frame / self.frames * &self.step
    }
}
