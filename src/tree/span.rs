//! A distance in cells: a machine word while it fits in one, and exact when it does not.

use std::fmt;
use std::ops::{Add, Shl, Shr, Sub};

use num_bigint::{BigInt, BigUint};

/// A non-negative integer. `Far` holds only what `Near` cannot, which makes the derived order right.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Span {
    Near(u64),
    Far(Box<BigUint>),
}

use Span::{Far, Near};

impl Span {
    pub const ZERO: Self = Near(0);
    pub const ONE: Self = Near(1);

    /// How far `to` lies beyond `from`.
    pub fn between(from: &BigInt, to: &BigInt) -> Self {
        (to - from).into_parts().1.into()
    }

    pub fn to_big(&self) -> BigUint {
        match self {
            Near(value) => (*value).into(),
            Far(value) => (**value).clone(),
        }
    }

    /// The value, or `u64::MAX` if it is more.
    #[inline]
    pub fn saturated(&self) -> u64 {
        if let Near(value) = self { *value } else { u64::MAX }
    }

    /// The lowest 64 bits.
    #[inline]
    pub fn low(&self) -> u64 {
        match self {
            Near(value) => *value,
            Far(value) => value.iter_u64_digits().next().unwrap_or(0),
        }
    }

    pub fn bit(&self, index: u32) -> bool {
        match self {
            Near(value) => index < 64 && value >> index & 1 == 1,
            Far(value) => value.bit(index.into()),
        }
    }

    /// The number of bits up to the highest in which the two differ.
    pub fn differing_bits(&self, other: &Self) -> u32 {
        match (self, other) {
            (Near(a), Near(b)) => 64 - (a ^ b).leading_zeros(),
            _ => (self.to_big() ^ other.to_big()).bits() as u32,
        }
    }

    /// The memory that it holds beyond its own size.
    #[inline]
    pub fn heap_bytes(&self) -> u64 {
        if let Far(value) = self { value.bits() / 8 + 64 } else { 0 }
    }

    #[cold]
    #[inline(never)]
    fn far(&self, operation: impl FnOnce(BigUint) -> BigUint) -> Self {
        operation(self.to_big()).into()
    }
}

impl From<BigUint> for Span {
    fn from(value: BigUint) -> Self {
        u64::try_from(&value).map_or_else(|_| Far(Box::new(value)), Near)
    }
}

impl Add for &Span {
    type Output = Span;

    #[inline]
    fn add(self, other: Self) -> Span {
        match (self, other) {
            (Near(a), Near(b)) if a.checked_add(*b).is_some() => Near(a + b),
            _ => self.far(|a| a + other.to_big()),
        }
    }
}

impl Add<u64> for &Span {
    type Output = Span;

    #[inline]
    fn add(self, other: u64) -> Span {
        match self {
            Near(a) if a.checked_add(other).is_some() => Near(a + other),
            _ => self.far(|a| a + other),
        }
    }
}

impl Sub for &Span {
    type Output = Span;

    #[inline]
    fn sub(self, other: Self) -> Span {
        match (self, other) {
            (Near(a), Near(b)) => Near(a - b),
            _ => self.far(|a| a - other.to_big()),
        }
    }
}

/// By fewer than 64 bits.
impl Shl<u32> for &Span {
    type Output = Span;

    #[inline]
    fn shl(self, bits: u32) -> Span {
        match self {
            Near(a) if a.leading_zeros() >= bits => Near(a << bits),
            _ => self.far(|a| a << bits),
        }
    }
}

/// By fewer than 64 bits.
impl Shr<u32> for &Span {
    type Output = Span;

    #[inline]
    fn shr(self, bits: u32) -> Span {
        match self {
            Near(a) => Near(a >> bits),
            Far(_) => self.far(|a| a >> bits),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Near(value) => value.fmt(f),
            Far(value) => value.fmt(f),
        }
    }
}
