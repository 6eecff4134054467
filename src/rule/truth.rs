//! Boolean functions of nine bits, as tables.
//!
//! When the nine bits are a 3x3 block, bit i of the argument is cell i in reading order.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The centre's place in a block.
pub const CENTRE: u8 = 4;
/// The neighbours' places in a block, clockwise from north.
pub const RING: [u8; 8] = [1, 2, 5, 8, 7, 6, 3, 0];
/// The block whose cells are all alive.
pub const FULL: usize = 511;

/// One bit for each argument from 0 to 511.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Truth([u64; 8]);

impl Truth {
    pub const NEVER: Self = Self([0; 8]);
    pub const ALWAYS: Self = Self([!0; 8]);

    pub fn from_fn(mut f: impl FnMut(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| {
            (0..64).fold(0, |bits, bit| bits | u64::from(f(word * 64 + bit)) << bit)
        }))
    }

    /// The function that returns this bit of its argument.
    pub fn bit(bit: u8) -> Self {
        Self::from_fn(|point| point >> bit & 1 == 1)
    }

    pub fn get(&self, point: usize) -> bool {
        self.0[point / 64] >> (point % 64) & 1 == 1
    }

    /// Whether the two functions agree wherever `care` holds.
    pub fn matches(&self, other: &Self, care: &Self) -> bool {
        (0..8).all(|i| (self.0[i] ^ other.0[i]) & care.0[i] == 0)
    }
}

/// The states of a block whose live cells are given.
pub fn cells(block: usize) -> [u8; 9] {
    std::array::from_fn(|cell| (block >> cell & 1) as u8)
}

/// The number whose bit i is bit `places[i]` of `block`.
pub fn gather(block: usize, places: &[u8]) -> usize {
    places.iter().rev().fold(0, |bits, &place| bits << 1 | block >> place & 1)
}

macro_rules! bitwise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Truth {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    )*};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Truth {
    type Output = Self;
    fn not(self) -> Self {
        self ^ Self::ALWAYS
    }
}
