//! The answers that identifying a pattern can give.

use std::fmt;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// What a pattern is and what becomes of it. Generations count from the pattern's own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    /// The sort of pattern.
    pub kind: Kind,
    /// The period and movement: of the pattern, of what it settles to if that repeats as a
    /// whole, or of the engine of a gun or puffer.
    pub cycle: Option<Cycle>,
    /// The canonical apgcode of a pattern that is periodic from the start, unless its
    /// phases hold more than about a million cells together.
    pub apgcode: Option<String>,
    /// The first generation from which everything is periodic.
    pub lifespan: Option<u64>,
    /// The population at that generation.
    pub final_population: Option<BigUint>,
    /// The final objects, commonest first. `None` if the rule has more than two states or the
    /// pattern is too large to take apart.
    pub census: Option<Vec<CensusEntry>>,
    /// How far the search went, if the kind is [`Kind::Unknown`].
    pub outlook: Option<Outlook>,
    /// The figures of one period of a pattern that is periodic from the start, unless that period
    /// is too much work to follow step by step.
    pub statistics: Option<Statistics>,
    /// Its *mod*: the least time after which it recurs in any orientation that keeps the rule.
    /// Only on the infinite plane.
    pub modulus: Option<BigUint>,
    /// The isotropic two-state rules with the fewest and with the most transitions in which it
    /// evolves as it does here: for ever if it is periodic from the start, or for the generations
    /// of [`IdentifyOptions::matching`](crate::IdentifyOptions::matching).
    pub rule_range: Option<(Rule, Rule)>,
    /// The streams of ships that a gun or puffer sends out.
    pub emits: Option<Vec<Emission>>,
}

impl Identity {
    pub(super) fn of_kind(kind: Kind) -> Self {
        Self {
            kind,
            cycle: None,
            apgcode: None,
            lifespan: None,
            final_population: None,
            census: None,
            outlook: None,
            statistics: None,
            modulus: None,
            rule_range: None,
            emits: None,
        }
    }
}

/// The sorts of pattern. Each but the last is proved. They print in lower case: `still life`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Never changes.
    StillLife,
    /// Returns to its first state in the same place.
    Oscillator,
    /// Returns to its first state in another place.
    Spaceship,
    /// Leaves no cells.
    Dies,
    /// Ends as periodic objects, of which no ship ever meets another object.
    Settles,
    /// Grows for ever by sending out ships from a fixed place.
    Gun,
    /// Grows for ever by moving and leaving something behind. Rakes and wickstretchers count.
    Puffer,
    /// A limit came before any proof.
    Unknown,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Dies => "dies",
            Self::Settles => "settles",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Unknown => "unknown",
        })
    }
}

/// A least period, and the movement in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Cycle {
    /// The number of generations.
    pub period: BigUint,
    /// The movement to the right.
    pub dx: BigInt,
    /// The movement downwards.
    pub dy: BigInt,
}

impl Cycle {
    /// The speed in lowest terms, such as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`,
    /// or `None` if nothing moves.
    pub fn speed(&self) -> Option<String> {
        let (x, y) = (self.dx.magnitude(), self.dy.magnitude());
        let common = x.gcd(y).gcd(&self.period);
        let (long, short) = (x.max(y) / &common, x.min(y) / &common);
        let period = &self.period / common;
        let per = if period.is_one() { String::new() } else { format!("/{period}") };
        let cells = if long.is_one() { String::new() } else { long.to_string() };
        if long.is_zero() {
            None
        } else if short.is_zero() {
            Some(format!("{cells}c{per} orthogonal"))
        } else if short == long {
            Some(format!("{cells}c{per} diagonal"))
        } else {
            Some(format!("({long},{short})c{per} oblique"))
        }
    }
}

/// The figures of one period.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The least population.
    pub min_population: BigUint,
    /// The greatest population.
    pub max_population: BigUint,
    /// The number of cells that change. `None` for a spaceship.
    pub rotor: Option<BigUint>,
    /// The number of live cells that never change. `None` for a spaceship.
    pub stator: Option<BigUint>,
    /// The mean number of cells that change in a generation.
    pub heat: f64,
}

impl Statistics {
    /// The rotor's share of the rotor and the stator together.
    pub fn volatility(&self) -> Option<f64> {
        let (rotor, stator) = (self.rotor.as_ref()?, self.stator.as_ref()?);
        let share: BigUint = (rotor << 52) / (rotor + stator).max(BigUint::one());
        Some(share.to_f64()? / (1u64 << 52) as f64)
    }
}

/// One stream of ships: they are alike, and follow each other at even intervals.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Emission {
    /// The ship's code as in a census.
    pub apgcode: Option<String>,
    /// Its name, if it is a well-known ship of Life.
    pub name: Option<&'static str>,
    /// The generations from one ship to the next.
    pub period: u64,
    /// The ship's own period and movement.
    pub ship: Cycle,
    /// One ship of the stream, which fixes its lane and timing. Others may have gone before it.
    pub first: Ship,
}

/// A ship as it is at one generation of the pattern that has sent it out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ship {
    /// That generation, counted from the pattern's own.
    pub generation: BigUint,
    /// Its cells, where they are then.
    pub pattern: Pattern,
}

/// One of the separate parts of a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Its code as in a census, if it is periodic.
    pub apgcode: Option<String>,
    /// Its name, if it is a well-known object of Life.
    pub name: Option<&'static str>,
    /// Its period and movement when it is alone. `None` if it has none up to 4,096.
    pub cycle: Option<Cycle>,
    /// The smallest rectangle round its cells.
    pub bounds: Rect,
    /// The number of its cells.
    pub population: u64,
    /// Its cells within `bounds`, at the generation of the whole, under its rule on the plane.
    pub pattern: Pattern,
}

/// How many there are of one object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CensusEntry {
    /// Its canonical apgcode, or `ov_s<population>`, `ov_p<period>` or `ov_q<period>` if it is
    /// too large for one.
    pub apgcode: String,
    /// Its name, if it is a well-known object of Life.
    pub name: Option<&'static str>,
    /// The number of copies.
    pub count: u64,
}

/// What was seen of a pattern that could not be identified.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outlook {
    /// Why the search ended.
    pub reason: StopReason,
    /// How many generations it ran.
    pub generations: u64,
    /// The population by then.
    pub population: BigUint,
    /// The power of time by which the population grew over the last three doublings of the time:
    /// 0 if it was steady, 1 if linear and 2 if quadratic. `None` unless one power fits throughout.
    pub growth: Option<f64>,
}

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// It ran for as many generations as it might.
    Generations,
    /// It ran for as long as it might.
    Time,
    /// The pattern outgrew the memory budget.
    Memory,
    /// The pattern was spreading chaos over ever more of the plane.
    Explosion,
    /// It did as much work as it might.
    Work,
    /// The pattern does not have the period that it was to be checked for.
    Period,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speeds_are_written_in_lowest_terms() {
        let speed = |period: u32, dx: i32, dy: i32| {
            Cycle { period: period.into(), dx: dx.into(), dy: dy.into() }.speed()
        };
        assert_eq!(speed(2, 0, 0), None);
        assert_eq!(speed(4, -1, 1).unwrap(), "c/4 diagonal");
        assert_eq!(speed(4, 0, -2).unwrap(), "c/2 orthogonal");
        assert_eq!(speed(270, 102, 0).unwrap(), "17c/45 orthogonal");
        assert_eq!(speed(1, 1, 0).unwrap(), "c orthogonal");
        assert_eq!(speed(6, -1, 2).unwrap(), "(2,1)c/6 oblique");
    }
}
