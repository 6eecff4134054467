//! Isotropic two-state rules as sets of transitions.
//!
//! A transition is a state of the centre and one of the 51 shapes that its neighbours can make, such
//! as B3a or S2i. A rule is the set of those after which the centre is alive.

use std::ops::{BitAnd, BitOr, Not};

use super::Rule;
use super::compile;
use super::hensel::{self, Conditions};
use super::truth::{CENTRE, RING, Truth, cells};
use crate::error::Error;

/// The shapes with fewer than each count of neighbours.
const SHAPES_BELOW: [u32; 10] = [0, 1, 3, 9, 19, 32, 42, 48, 50, 51];
const SHAPES: u32 = SHAPES_BELOW[9];

/// The place of each block's transition. Births come first, each side by count and then by letter.
const PLACES: [u8; 512] = {
    let mut places = [0; 512];
    let mut block = 0;
    while block < places.len() {
        let mut ring = 0;
        let mut bit = 0;
        while bit < RING.len() {
            ring |= (block >> RING[bit] & 1) << bit;
            bit += 1;
        }
        let side = (block >> CENTRE & 1) as u32 * SHAPES;
        places[block] =
            (side + SHAPES_BELOW[ring.count_ones() as usize]) as u8 + hensel::PLACES[ring];
        block += 1;
    }
    places
};

/// A set of transitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transitions(u128);

impl Transitions {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << (2 * SHAPES)) - 1);
    /// Birth with no neighbours.
    pub const B0: Self = Self(1);
    /// Survival with all eight.
    pub const S8: Self = Self(1 << (2 * SHAPES - 1));

    /// The one that applies to `block`, whose bit i is cell i in reading order.
    pub fn of_block(block: usize) -> Self {
        Self(1 << PLACES[block])
    }

    /// Those of `rule`, if it is an isotropic two-state rule on the infinite plane.
    pub fn of_rule(rule: &Rule) -> Option<Self> {
        if rule.states() != 2 || rule.range() != 1 || rule.grid().is_some() || rule.is_checkered() {
            return None;
        }
        Self::of_table(Truth::from_fn(|block| rule.next_state(&cells(block)) == 1))
    }

    /// Those after which the centre `lives`, if that depends only on the transition.
    pub(super) fn of_table(lives: Truth) -> Option<Self> {
        let living = (0..PLACES.len()).filter(|&block| lives.get(block));
        let transitions = living.map(Self::of_block).fold(Self::NONE, BitOr::bitor);
        (transitions.lives() == lives).then_some(transitions)
    }

    /// The refusal of a `rule` for which [`of_rule`](Self::of_rule) gives none.
    pub fn lacking(rule: &Rule) -> Error {
        Error::Invalid(format!(
            "a range holds only isotropic two-state rules on the infinite plane, and {rule} is not one"
        ))
    }

    /// The rule that has just these.
    pub fn rule(self) -> Rule {
        self.spelling().parse().expect("any set of transitions is a rule")
    }

    /// As in a rule: `B2a3/S23`.
    pub fn spelling(self) -> String {
        let side = |bits: u128| {
            let mut conditions = Conditions::default();
            for (count, below) in SHAPES_BELOW[..conditions.shapes.len()].iter().enumerate() {
                conditions.shapes[count] = (bits >> below) as u16 & conditions.all(count);
            }
            conditions.spelling()
        };
        format!("B{}/S{}", side(self.0), side(self.0 >> SHAPES))
    }

    /// The rule as a table for each phase of the background, of the cells that differ from that.
    pub fn tables(self) -> Vec<Truth> {
        compile::phases(self.lives())
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Those that `choice` has a bit for, the lowest bit for the first of them.
    pub fn subset(self, mut choice: u128) -> Self {
        let mut left = self.0;
        let mut chosen = 0;
        while left != 0 {
            let first = left & left.wrapping_neg();
            chosen |= first * (choice & 1);
            left ^= first;
            choice >>= 1;
        }
        Self(chosen)
    }

    fn lives(self) -> Truth {
        Truth::from_fn(|block| self.0 >> PLACES[block] & 1 == 1)
    }
}

impl BitAnd for Transitions {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Transitions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Transitions {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ Self::ALL.0)
    }
}

/// The rules that have every transition of `min`, and none that `max` lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleRange {
    pub min: Transitions,
    pub max: Transitions,
}

impl RuleRange {
    /// The rules that agree with `rule` on the transitions that are `used`.
    pub fn agreeing(rule: Transitions, used: Transitions) -> Self {
        Self { min: rule & used, max: rule | !used }
    }

    /// The transitions in which its rules differ.
    pub fn free(self) -> Transitions {
        self.max & !self.min
    }

    pub fn rules(self) -> (Rule, Rule) {
        (self.min.rule(), self.max.rule())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transitions(text: &str) -> Option<Transitions> {
        Transitions::of_rule(&text.parse().unwrap())
    }

    #[test]
    fn each_transition_is_a_rule_of_its_own() {
        for place in 0..2 * SHAPES {
            let only = Transitions::ALL.subset(1 << place);
            assert_eq!(only.len(), 1);
            assert_eq!(Transitions::of_rule(&only.rule()), Some(only));
        }
        assert_eq!(Transitions::ALL.spelling(), "B012345678/S012345678");
        assert_eq!((Transitions::B0 | Transitions::S8).spelling(), "B0/S8");
    }

    #[test]
    fn only_isotropic_two_state_rules_on_the_plane_have_transitions() {
        assert_eq!(transitions("B/S4V").unwrap().spelling(), "B/S4e5c6cn7c8");
        for text in ["B2/S34H", "W110", "345/2/4", "B3/S23:T9", "LifeHistory", "R2,C0,S2,B3"] {
            assert_eq!(transitions(text), None, "{text}");
        }
    }
}
