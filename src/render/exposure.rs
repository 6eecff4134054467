//! Turns the weights of a zoomed-out picture into shades, as a camera sets its exposure.
//!
//! The densities in one picture can differ by many orders of magnitude, or hardly at all. So shades
//! are stretched over the range that this picture really uses. Half of a shade follows the
//! logarithm of the weight, which tells sparse parts apart, and half follows the weight itself,
//! which does the same for dense ones.

/// Weights are sorted into bins by their top bits, which are close to a logarithm.
const BINS_PER_OCTAVE: usize = 16;
const BINS: usize = 256 * BINS_PER_OCTAVE;
/// The range is at least this wide, so that an even density is not stretched into noise.
const NARROWEST: usize = 3 * BINS_PER_OCTAVE;
/// And at most this wide, so that stray gliders do not cost the dense parts their contrast.
const WIDEST: usize = 10 * BINS_PER_OCTAVE;
/// One lit tile in this many may lie beyond each end of the range.
const OUTLIERS: usize = 100;

/// The bin of a weight.
#[derive(Clone, Copy)]
pub struct Bin(u16);

impl Bin {
    pub fn of(weight: f32) -> Self {
        Self((weight.to_bits() >> (f32::MANTISSA_DIGITS - 1 - BINS_PER_OCTAVE.ilog2())) as u16)
    }
}

/// How many tiles have a weight in each bin, leaving out the empty ones.
pub struct Histogram(Vec<usize>);

impl Default for Histogram {
    fn default() -> Self {
        Self(vec![0; BINS])
    }
}

impl Histogram {
    pub fn add(&mut self, bin: Bin) {
        self.0[usize::from(bin.0)] += 1;
    }
}

/// The shade of each weight.
pub struct Exposure {
    shades: Vec<u8>,
}

impl Exposure {
    /// The exposure that spreads these weights over shades below `shades`.
    pub fn of(Histogram(counts): &Histogram, shades: usize) -> Self {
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
        let ratio = |bins: usize| (-(bins as f32) / BINS_PER_OCTAVE as f32).exp2();
        let shade = |bin: usize| {
            let below_top = top.saturating_sub(bin).min(range);
            let logarithmic = 1.0 - below_top as f32 / range as f32;
            let linear = (ratio(below_top) - ratio(range)) / (1.0 - ratio(range));
            ((logarithmic + linear) / 2.0 * (shades - 1) as f32).round() as u8
        };
        Self { shades: (0..BINS).map(shade).collect() }
    }

    pub fn shade(&self, bin: Bin) -> u8 {
        self.shades[usize::from(bin.0)]
    }
}
