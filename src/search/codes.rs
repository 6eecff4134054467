//! Catagolue's codes for what has no apgcode: growth, and objects that are too large.

use std::borrow::Cow;

use md5::{Digest, Md5};

use crate::analysis::population;
use crate::error::{Error, Result, printable};
use crate::format::apgcode;

pub const EXPLOSIVE: &str = "zz_EXPLOSIVE";
/// The code of a soup that neither settles nor grows.
pub const UNEXPLAINED: &str = "PATHOLOGICAL";

/// An apgcode has at most this many characters after its prefix, and this area with a border of 1.
const MAX_TEXT: usize = 1280;
const MAX_AREA: u32 = 40_000;
/// No shorter text spans that area.
const SURELY_SMALL: usize = 40;

/// Fails if no census could have `code`, so that a search for it does not quietly find nothing.
pub fn check(code: &str) -> Result<()> {
    let has_capitals = code.bytes().any(|byte| byte.is_ascii_uppercase());
    let is_plain = code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && has_capitals == (code.starts_with("zz_") || code == UNEXPLAINED);
    let is_extra = ["megasized_", "methuselah_", "messless_"].iter().any(|it| code.starts_with(it));
    if is_plain && (apgcode::has_prefix(code.as_bytes()) || is_extra || code == UNEXPLAINED) {
        return Ok(());
    }
    let code = printable(code);
    Err(Error::Invalid(format!("`{code}` is not a code of a census, such as xs4_33 or xq4_153")))
}

/// The MD5 of `text`, in hexadecimal.
pub fn md5(text: &str) -> String {
    Md5::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `code`, or the `ov_` code in its place if it is an apgcode that Catagolue finds too large.
pub fn within_limits(code: &str) -> Cow<'_, str> {
    let parts = code.strip_prefix('x').and_then(|rest| rest.split_once('_'));
    let Some((prefix, text)) = parts.filter(|(_, text)| text.len() >= SURELY_SMALL) else {
        return code.into();
    };
    let wide = || apgcode::size(code).is_some_and(|(w, h)| (w + 2) * (h + 2) > u64::from(MAX_AREA));
    if text.len() > MAX_TEXT || wide() { format!("ov_{prefix}").into() } else { code.into() }
}

/// The `yl` code of a pattern with these `populations` in successive generations, if they grow
/// with a period of less than a third of their number.
pub fn linear(populations: &[u64]) -> Option<String> {
    let bound = populations.len() / 3;
    let gains = |lag: usize| {
        let pairs = populations.iter().zip(&populations[lag..]);
        pairs.map(|(&before, &after)| i128::from(after) - i128::from(before))
    };
    let repeats = |lag, period| population::repeating(gains(lag), period) >= bound;
    let period = (1..bound).find(|&lag| repeats(lag, lag))?;
    let shortest =
        (1..=period).find(|&shorter| period % shorter == 0 && repeats(period, shorter))?;
    let moment = |power| gains(shortest).take(period).map(|gain| gain.pow(power)).sum::<i128>();
    let hash = md5(&format!("{}#{}", moment(2), moment(3)));
    (moment(1) > 0).then(|| format!("yl{period}_{shortest}_{}_{hash}", moment(1)))
}

/// The `zz_` code of a pattern with these evenly spaced `samples` of its population, by the power of
/// time with which their running sum grows. `None` if they hardly grow.
pub fn by_power(samples: &[u64]) -> Option<&'static str> {
    let running = |sum: &mut f64, &sample: &u64| {
        *sum += sample as f64;
        Some(sum.ln())
    };
    let sums: Vec<f64> = samples.iter().scan(1.0, running).collect();
    let count = sums.len() as f64;
    let slope = |offset: f64| {
        let times = || (0..sums.len()).map(|index| (index as f64 + offset).ln());
        let mean = times().sum::<f64>() / count;
        let covariance: f64 = times().zip(&sums).map(|(time, sum)| (time - mean) * sum).sum();
        covariance / times().map(|time| (time - mean).powi(2)).sum::<f64>()
    };
    // Catagolue's 8000 samples count from 37.5, which is scaled to the number that there are.
    let power = slope((37.5 * count / 8000.0).max(1.0));
    (slope(1.0) >= 1.15).then_some(match power {
        ..1.65 => "zz_REPLICATOR",
        ..2.1 => "zz_LINEAR",
        ..2.9 => EXPLOSIVE,
        _ => "zz_QUADRATIC",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_power_of_growth_picks_the_code() {
        let code =
            |population: fn(u64) -> u64| by_power(&Vec::from_iter((1..=512).map(population)));
        assert_eq!(code(|time| 50 + time % 7), None);
        assert_eq!(code(|time| 12 << time.count_ones()), Some("zz_REPLICATOR"));
        assert_eq!(code(|time| 20 + 9 * time), Some("zz_LINEAR"));
        assert_eq!(code(|time| time * time), Some("zz_QUADRATIC"));
    }

    #[test]
    fn a_code_in_the_wrong_case_is_refused() {
        let is_code = |code| check(code).is_ok();
        assert_eq!(["xs7_178c", "zz_LINEAR", "ov_s8", UNEXPLAINED].map(is_code), [true; 4]);
        assert_eq!(["xs7_178C", "zz_linear", "eater"].map(is_code), [false; 3]);
    }

    #[test]
    fn a_steady_population_has_no_linear_code() {
        assert_eq!(linear(&Vec::from_iter((0..90).map(|time| 50 + time % 7))), None);
        let steps = linear(&Vec::from_iter((0..90).map(|time| 50 + time / 7 * 5)));
        assert_eq!(steps, Some(format!("yl7_1_5_{}", md5("25#125"))));
    }

    #[test]
    fn a_long_or_wide_object_is_oversized() {
        let far_blocks = |gap: usize| format!("xs8_33{}yzyzyzyzyz33", "z".repeat(gap));
        assert_eq!(within_limits(&far_blocks(30)), far_blocks(30));
        assert_eq!(within_limits(&far_blocks(40)), "ov_s8");
        assert_eq!(within_limits(&format!("xp2_{}", "7".repeat(1281))), "ov_p2");
    }
}
