//! Bounds on the size of an output, from a pattern's nodes alone.
//!
//! They settle nearly every case against the limit. Only when it lies between them are the bytes
//! counted one by one.

use num_bigint::BigUint;

use super::kind::Format;
use crate::error::Error;
use crate::geometry::Rect;
use crate::tree::Tree;

/// No fewer than the characters of any coordinate in `bounds`.
fn coordinate_width(bounds: &Rect) -> u64 {
    let corners = [&bounds.x, &bounds.y, &bounds.right(), &bounds.bottom()];
    corners.iter().map(|corner| digits(corner.magnitude()) + 1).max().unwrap_or(0)
}

/// No fewer than the decimal digits of `value`.
fn digits(value: &BigUint) -> u64 {
    value.bits() * 302 / 1000 + 1
}

/// The most bytes that the cells can take.
pub fn at_most(tree: &Tree, bounds: &Rect, format: Format) -> BigUint {
    match format {
        Format::Text | Format::Cells => {
            (&bounds.width * tree.nodes.planes().div_ceil(4) + 1u8) * &bounds.height
        }
        // A leaf of many states is 85 lines; no line has more than 72 bytes.
        Format::Macrocell | Format::Apgcode => BigUint::from(tree.nodes.bytes()) * 96u8,
        Format::Life105 => tree.population() * (2 * coordinate_width(bounds) + 128),
        Format::Life106 => tree.population() * (2 * coordinate_width(bounds) + 2),
        Format::Rle | Format::MCell => {
            // A cell brings at most a gap, a run and a row's end; line breaks add under a quarter.
            let each = 2 * digits(&bounds.width) + digits(&bounds.height) + 4;
            tree.population() * each * 5u8 / 4u8 + 16u8
        }
    }
}

/// The fewest bytes that the cells can take.
pub fn at_least(tree: &Tree, bounds: &Rect, format: Format) -> BigUint {
    match format {
        Format::Text | Format::Cells => {
            tree.population().max(bounds.width.clone()) + &bounds.height
        }
        Format::Macrocell | Format::Apgcode => BigUint::ZERO,
        Format::Life105 => tree.population(),
        Format::Life106 => {
            // Under a million cells have coordinates short enough for a line of fewer than 8 bytes.
            let (population, short) = (tree.population(), BigUint::from(1_000_000u32));
            &population * 8u8 - population.min(short) * 4u8
        }
        Format::Rle | Format::MCell => tree.least_changes().into(),
    }
}

/// The refusal of an output of `size` bytes, or of at least so many unless `exact`.
pub fn too_large(format: Format, size: &BigUint, exact: bool, limit: u64) -> Error {
    let (size, limit) = (in_units(size), in_units(&limit.into()));
    let bound = if exact { "" } else { "at least " };
    Error::Limit(format!("as {format} the output is {bound}{size}, over the limit of {limit}"))
}

fn in_units(bytes: &BigUint) -> String {
    const UNITS: [&str; 6] = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    match u64::try_from(bytes) {
        Ok(bytes @ ..10_000) => format!("{bytes} bytes"),
        Ok(bytes) => {
            let power = bytes.ilog(1024);
            let tenths = (u128::from(bytes) * 10) >> (10 * power);
            format!("{}.{} {}", tenths / 10, tenths % 10, UNITS[power as usize - 1])
        }
        Err(_) => format!("10^{} bytes", bytes.to_string().len() - 1),
    }
}
