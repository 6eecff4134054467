//! An axis: where a number of any size falls on it, and round numbers to label it with.
//!
//! A linear axis subtracts and divides in integers, so 10^30 and 10^30 + 1 get different places.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

/// The most gaps between ticks that are aimed for.
const GAPS: u32 = 7;

/// The most characters in a tick's label.
const MAX_LABEL: usize = 10;

/// The most digits that an axis's name spells out.
const MAX_DIGITS: usize = 36;

/// The scale and the labels of one side of a chart.
#[derive(Debug)]
pub struct Axis {
    pub name: String,
    /// How far along each tick is, from 0 to 1, and its label.
    pub ticks: Vec<(f64, String)>,
    scale: Scale,
}

#[derive(Debug)]
enum Scale {
    Linear {
        start: BigUint,
        length: BigUint,
    },
    /// From one power of ten to another.
    Logarithmic {
        start: f64,
        end: f64,
    },
}

impl Axis {
    /// An even axis that holds `least` and `most`.
    pub fn linear(name: &str, least: &BigUint, most: &BigUint) -> Self {
        let step = round_step(&(most - least));
        let start = least.prev_multiple_of(&step);
        let gaps = Integer::div_ceil(&(most - &start), &step).to_u32().unwrap_or(GAPS).max(1);
        let labels = |from: &BigUint| -> Vec<String> {
            let values: Vec<BigUint> = (0..=gaps).map(|gap| from + &step * gap).collect();
            let plain = values.iter().all(|value| *value < 10_000_000u32.into());
            values.iter().map(if plain { grouped } else { scientific }).collect()
        };
        let (mut name, mut shown) = (name.to_owned(), labels(&start));
        if shown.iter().any(|label| label.len() > MAX_LABEL) {
            // The values differ only in their last digits.
            name = format!("{name} - {}", exact(&start));
            shown = labels(&BigUint::ZERO);
        }
        let ticks = (0..).map(|gap| f64::from(gap) / f64::from(gaps)).zip(shown).collect();
        Self { name, ticks, scale: Scale::Linear { start, length: step * gaps } }
    }

    /// An axis of powers of ten that holds `least`, which is not zero, and `most`.
    pub fn logarithmic(name: &str, least: &BigUint, most: &BigUint) -> Self {
        let digits = |number: &BigUint| number.to_string().len() as u32;
        let low = digits(least) - 1;
        let high = digits(&(most.max(least) - 1u8)).max(low + 1);
        let step = round_step(&(high - low).into()).to_u32().unwrap_or(1);
        let (low, high) = (low / step * step, high.next_multiple_of(step));
        let (start, end) = (f64::from(low), f64::from(high));
        let leads: &[u8] = if high - low <= 2 { &[1, 2, 5] } else { &[1] };
        let mut ticks = Vec::new();
        for power in (low..=high).step_by(step as usize) {
            for &lead in leads.iter().filter(|&&lead| lead == 1 || power < high) {
                let value = BigUint::from(10u8).pow(power) * lead;
                let label = if high < 7 { grouped(&value) } else { scientific(&value) };
                ticks.push(((log10(&value) - start) / (end - start), label));
            }
        }
        Self {
            name: format!("{name} (log scale)"),
            ticks,
            scale: Scale::Logarithmic { start, end },
        }
    }

    /// How far along `value` is, from 0 to 1, if it has a place.
    pub fn fraction(&self, value: &BigUint) -> Option<f64> {
        match &self.scale {
            Scale::Linear { start, length } => {
                Some((((value - start) << 32u8) / length).to_f64()? / 2f64.powi(32))
            }
            Scale::Logarithmic { .. } if value.is_zero() => None,
            Scale::Logarithmic { start, end } => Some((log10(value) - start) / (end - start)),
        }
    }
}

/// The least of 1, 2, 5, 10, 20... that covers `range` in [`GAPS`] steps.
fn round_step(range: &BigUint) -> BigUint {
    let least = Integer::div_ceil(range, &GAPS.into());
    let power = BigUint::from(10u8).pow(least.to_string().len() as u32 - 1);
    [1u8, 2, 5]
        .map(|lead| &power * lead)
        .into_iter()
        .find(|step| *step >= least)
        .unwrap_or(power * 10u8)
}

fn log10(value: &BigUint) -> f64 {
    let dropped = value.bits().saturating_sub(64);
    (value >> dropped).to_f64().unwrap_or(1.0).log10() + dropped as f64 * 2f64.log10()
}

/// `1,234,567`
fn grouped(value: &BigUint) -> String {
    let mut text = value.to_string();
    for place in (1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(place, ',');
    }
    text
}

/// `2.5e30`, with every digit that is not a trailing zero.
fn scientific(value: &BigUint) -> String {
    let digits = value.to_string();
    let (lead, rest) = digits.split_at(1);
    match (rest.len(), rest.trim_end_matches('0')) {
        (0, _) => digits,
        (power, "") => format!("{lead}e{power}"),
        (power, fraction) => format!("{lead}.{fraction}e{power}"),
    }
}

/// The shorter exact spelling of `value`, or its two ends if both are too long.
pub fn exact(value: &BigUint) -> String {
    let (digits, scientific) = (value.to_string(), scientific(value));
    let count = digits.len();
    if count > 9 && scientific.len() < count.min(MAX_DIGITS) {
        scientific
    } else if count <= MAX_DIGITS {
        digits
    } else {
        format!("{}...{} ({count} digits)", &digits[..8], &digits[count - 8..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ten_to(power: u32) -> BigUint {
        BigUint::from(10u8).pow(power)
    }

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|(_, label)| label.as_str()).collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        let axis = Axis::linear("t", &7u8.into(), &2400u32.into());
        assert_eq!(labels(&axis), ["0", "500", "1,000", "1,500", "2,000", "2,500"]);
        let axis = Axis::linear("t", &BigUint::ZERO, &(ten_to(400) * 2u8));
        assert_eq!(labels(&axis), ["0", "5e399", "1e400", "1.5e400", "2e400"]);
    }

    #[test]
    fn neighbours_beyond_a_floats_precision_get_their_own_places() {
        let axis = Axis::linear("t", &ten_to(30), &(ten_to(30) + 4u8));
        assert_eq!(
            (axis.name.as_str(), labels(&axis)),
            ("t - 1e30", vec!["0", "1", "2", "3", "4"])
        );
        assert_eq!(axis.fraction(&(ten_to(30) + 1u8)), Some(0.25));
    }

    #[test]
    fn a_logarithmic_axis_reaches_beyond_a_floats_range() {
        let axis = Axis::logarithmic("t", &1u8.into(), &ten_to(1000));
        assert_eq!(labels(&axis), ["1", "1e200", "1e400", "1e600", "1e800", "1e1000"]);
        assert!((axis.fraction(&ten_to(750)).unwrap() - 0.75).abs() < 1e-12);
        assert_eq!(axis.fraction(&BigUint::ZERO), None);
    }
}
