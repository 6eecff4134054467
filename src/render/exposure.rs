//! Turns the weights of a zoomed-out picture into shades, as a camera sets its exposure.
//!
//! The densities in one picture can differ by many orders of magnitude, or hardly at all. So shade
//! follows the logarithm of the weight, stretched over the range that this picture really uses.

/// Weights are sorted into bins by their top bits, which are close to a logarithm.
const BINS_PER_OCTAVE: usize = 16;
const BINS: usize = 256 * BINS_PER_OCTAVE;
/// The range is at least this wide, so that an even density is not stretched into noise.
const NARROWEST: usize = 3 * BINS_PER_OCTAVE;
/// And at most this wide, so that stray gliders do not cost the dense parts their contrast.
const WIDEST: usize = 10 * BINS_PER_OCTAVE;
/// One lit tile in this many may lie beyond each end of the range.
const OUTLIERS: usize = 100;

/// The shade of each weight.
pub struct Exposure {
    shades: Vec<u8>,
}

impl Exposure {
    /// The exposure that spreads the non-zero `weights` over shades below `shades`.
    pub fn of(weights: &[f32], shades: usize) -> Self {
        let mut counts = vec![0; BINS];
        for &weight in weights.iter().filter(|&&weight| weight > 0.0) {
            counts[bin(weight)] += 1;
        }
        let lit: usize = counts.iter().sum();
        let bin_of_rank = |rank: usize| {
            let mut seen = 0;
            let passes = |count: &usize| {
                seen += count;
                seen > rank
            };
            counts.iter().position(passes).unwrap_or(0)
        };
        let top = bin_of_rank((lit - lit / OUTLIERS).saturating_sub(1));
        let range = (top - bin_of_rank(lit / OUTLIERS)).clamp(NARROWEST, WIDEST);
        let shade = |bin: usize| {
            let above_bottom = (bin + range).saturating_sub(top).min(range);
            ((above_bottom * (shades - 1) + range / 2) / range) as u8
        };
        Self { shades: (0..BINS).map(shade).collect() }
    }

    pub fn shade(&self, weight: f32) -> u8 {
        self.shades[bin(weight)]
    }
}

fn bin(weight: f32) -> usize {
    (weight.to_bits() >> (f32::MANTISSA_DIGITS - 1 - BINS_PER_OCTAVE.ilog2())) as usize
}
