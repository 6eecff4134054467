//! lifelib's numbers for states, which its macrocells and Catagolue's codes of several states use.
//!
//! Bit `i` of such a number is the cell's bit in plane `i`. They are Golly's numbers, and so ours,
//! under every rule but those of two kinds:
//!
//! | Rule | Plane 0 | Plane 1 | The planes above |
//! |---|---|---|---|
//! | Generations, of any range | alive | dying | The dying states still to come, in binary |
//! | History | alive | ever alive | 2: alive at the start; 3: marked |

use super::Rule;
use super::family::Definition;
use super::marks::Marks;

const ALIVE: u16 = 1;
/// Under Generations.
const DYING: u16 = 2;
const COUNTDOWN_SHIFT: u32 = 2;
/// Under History.
const EVER_ALIVE: u16 = 2;
const AT_START: u16 = 4;
const MARKED: u16 = 8;

/// How lifelib numbers the states of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LifelibStates {
    /// As Golly does.
    Same {
        states: u16,
    },
    Generations {
        states: u16,
    },
    History,
}

impl LifelibStates {
    pub fn of(rule: &Rule) -> Self {
        let states = rule.states();
        match &rule.family.definition {
            Definition::Counting(_) | Definition::Larger(_) if states > 2 => {
                Self::Generations { states }
            }
            Definition::Marked(marked, _) if marked.marks == Marks::History => Self::History,
            _ => Self::Same { states },
        }
    }

    /// lifelib's number for `state`, which has at most 10 bits. `None` if the rule has no such
    /// state, and for History's boundary, which lifelib lacks.
    pub fn number(self, state: u8) -> Option<u16> {
        let state = u16::from(state);
        match self {
            Self::Same { states } => (state < states).then_some(state),
            Self::Generations { .. } if state < 2 => Some(state),
            Self::Generations { states } => {
                let still_to_come = states.checked_sub(state + 1)?;
                Some(DYING | still_to_come << COUNTDOWN_SHIFT)
            }
            Self::History => match state {
                0 => Some(0),
                1 => Some(ALIVE | EVER_ALIVE),
                2 => Some(EVER_ALIVE),
                3 => Some(ALIVE | EVER_ALIVE | MARKED),
                4 => Some(EVER_ALIVE | MARKED),
                5 => Some(ALIVE | EVER_ALIVE | MARKED | AT_START),
                _ => None,
            },
        }
    }

    /// The state that lifelib's `number` stands for, if any. Several numbers can stand for one
    /// state, since lifelib does not clear the planes that have no say.
    pub fn state(self, number: u16) -> Option<u8> {
        let has = |plane: u16| number & plane != 0;
        let state = match self {
            Self::Same { states } => (number < states).then_some(number)?,
            Self::Generations { .. } if !has(DYING) => number & ALIVE,
            Self::Generations { .. } if has(ALIVE) => return None,
            Self::Generations { states } => {
                let state = states.checked_sub((number >> COUNTDOWN_SHIFT) + 1)?;
                (state >= 2).then_some(state)?
            }
            Self::History if number >= 2 * MARKED => return None,
            Self::History => match (has(ALIVE), has(AT_START | MARKED)) {
                (false, false) => number,
                (true, false) => 1,
                (false, true) => 4,
                (true, true) if has(AT_START) => 5,
                (true, true) => 3,
            },
        };
        u8::try_from(state).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(rule: &str) -> Vec<u16> {
        let numbering = LifelibStates::of(&rule.parse().unwrap());
        (0..=255).map_while(|state| numbering.number(state)).collect()
    }

    #[test]
    fn states_have_lifelibs_numbers() {
        assert_eq!(numbers("B3/S23"), [0, 1]);
        assert_eq!(numbers("/2/3"), [0, 1, 2]);
        assert_eq!(numbers("345/2/4"), [0, 1, 6, 2]);
        assert_eq!(numbers("R2,C6,M0,S3..5,B4..5,NM"), [0, 1, 14, 10, 6, 2]);
        assert_eq!(numbers("LifeHistory"), [0, 3, 2, 11, 10, 15]);
        assert_eq!(numbers("WireWorld"), [0, 1, 2, 3]);
    }

    #[test]
    fn numbers_lead_back_to_their_states() {
        for rule in ["B3/S23", "/2/3", "23/3/11", "23/3/256", "LifeHistory", "LifeSuper"] {
            let numbering = LifelibStates::of(&rule.parse().unwrap());
            for (state, number) in numbers(rule).into_iter().enumerate() {
                assert_eq!(numbering.state(number), Some(state as u8), "{rule}");
            }
        }
        let star_wars = LifelibStates::Generations { states: 4 };
        assert_eq!([3, 10, 1000 * 4 + 2].map(|number| star_wars.state(number)), [None; 3]);
    }
}
