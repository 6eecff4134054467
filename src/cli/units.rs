//! The spellings of sizes, times, windows and large numbers.

use std::time::Duration;

pub use lifejump::brief;
use lifejump::{BigUint, Error, Rect, parse_coordinate, parse_count};

/// Splits `2.5G` into the number and its unit, in lower case.
fn quantity(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let digits = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, unit) = text.split_at(digits);
    Some((number.parse().ok()?, unit.trim().to_ascii_lowercase()))
}

/// A number of bytes, with an optional binary unit: `512M`, `1.5GiB`.
pub fn size(text: &str) -> Result<u64, String> {
    let bytes = quantity(text).and_then(|(number, unit)| {
        let power = match unit.as_str() {
            "" | "b" => 0,
            "k" | "kb" | "kib" => 1,
            "m" | "mb" | "mib" => 2,
            "g" | "gb" | "gib" => 3,
            "t" | "tb" | "tib" => 4,
            _ => return None,
        };
        Some((number * 1024f64.powi(power)) as u64)
    });
    bytes.ok_or_else(|| "expected a size such as 512M or 8G".into())
}

/// A [`size`] that can be meant as a memory budget: `--memory 512` has surely lost its unit.
pub fn memory(text: &str) -> Result<u64, String> {
    match size(text)? {
        ..0x10_0000 => Err("the least is 1M; give a unit, as in 512M or 8G".into()),
        bytes => Ok(bytes),
    }
}

/// A time above zero: `90s`, `10m`, `1.5h`, `1h30m`. A bare number is seconds.
pub fn time(text: &str) -> Result<Duration, String> {
    let part = |part| {
        let (number, unit) = quantity(part)?;
        let units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86400.0)];
        Some(number * units.iter().find(|(name, _)| *name == unit)?.1)
    };
    let text = text.trim();
    let parts = || text.split_inclusive(|c: char| c.is_alphabetic()).map(part).sum();
    let seconds = text.parse().ok().or_else(|| part(text)).or_else(parts);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "expected a time above zero, such as 90s, 10m or 2h".into())
}

/// `X,Y,W,H`, each spelled like a count; X and Y may be negative.
pub fn window(text: &str) -> Result<Rect, Error> {
    let [x, y, width, height] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
        return Err(Error::Invalid("expected X,Y,W,H, such as -50,-50,100,100".into()));
    };
    let (width, height) = (parse_count(width)?, parse_count(height)?);
    if width == BigUint::ZERO || height == BigUint::ZERO {
        return Err(Error::Invalid("the width and the height must be at least 1".into()));
    }
    Ok(Rect::new(parse_coordinate(x)?, parse_coordinate(y)?, width, height))
}

/// A count of at least one.
pub fn positive_count(text: &str) -> Result<BigUint, Error> {
    let count = Some(parse_count(text)?).filter(|count| *count != BigUint::ZERO);
    count.ok_or_else(|| Error::Invalid("it must be at least 1".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary() {
        assert_eq!(size("512M"), Ok(512 << 20));
        assert_eq!(size("1.5gib"), Ok(3 << 29));
        assert_eq!(size("100"), Ok(100));
        for bad in ["", "M", "-1M", "8X", "1e3", "1.2.3K"] {
            assert!(size(bad).is_err(), "{bad}");
        }
        assert!(memory("512").is_err());
    }

    #[test]
    fn times_take_one_unit_or_several() {
        for (text, ms) in [("90s", 90_000), ("1h30m", 5_400_000), ("250ms", 250), ("0.5", 500)] {
            assert_eq!(time(text), Ok(Duration::from_millis(ms)));
        }
        for bad in ["", "0", "0s", "-1", "s", "3x", "1h30", "nan", "inf", "5us"] {
            assert!(time(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_windows_corner_may_be_a_negative_sum() {
        assert_eq!(window("-10^3+5, 2-7,1e2,3").unwrap(), Rect::new(-995, -5, 100, 3));
        for bad in ["1,2,3", "1,2,3,4,5", "0,0,0,1", "0,0,-1,1", "--1,0,1,1", ",0,1,1"] {
            assert!(window(bad).is_err(), "{bad}");
        }
    }
}
