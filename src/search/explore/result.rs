//! The finds under some rules, and what is needed to go on from them.

use super::find::{Find, Finds};
use super::plan::Plan;
use super::stepper::Stepper;
use crate::error::{Error, Result};
use crate::rule::Rule;

/// What a pattern becomes under the rules with some numbers. [`ExploreOptions`](super::ExploreOptions)
/// makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exploration {
    pub(super) plan: Plan,
    pub(super) first: u64,
    pub(super) rules: u64,
    pub(super) finds: Finds,
}

impl Exploration {
    /// In the order of their rules, those that were the first of their kind, period and movement, or
    /// smaller than all such before them.
    pub fn finds(&self) -> &[Find] {
        &self.finds.list
    }

    /// The number of the first rule.
    pub fn first(&self) -> u64 {
        self.first
    }

    /// How many rules have been tried.
    pub fn rules(&self) -> u64 {
        self.rules
    }

    /// The rules of the range with the fewest and with the most transitions.
    pub fn rule_range(&self) -> (Rule, Rule) {
        self.plan.range.rules()
    }

    /// How many rules the range has. It is a power of two, and at most 2^102.
    pub fn range_size(&self) -> u128 {
        self.plan.size()
    }

    /// Whether the pattern is seen to be the same ship, oscillator or still life in every rule of the
    /// range, as a glider is once two generations match. Nothing else can then be found.
    pub fn is_foregone(&self) -> bool {
        const LONGEST: u64 = 1 << 10;
        const MOST_CELLS: usize = 1 << 10;
        let Plan { start, range, .. } = &self.plan;
        // Where the two ends of the range agree, so does every rule between them.
        let mut ends = [range.min, range.max].map(|rule| (Stepper::new(rule), start.clone()));
        if ends.iter().any(|(stepper, _)| start.is_odd && !stepper.is_strobing()) {
            return false;
        }
        for _ in 0..LONGEST {
            for (stepper, generation) in &mut ends {
                if generation.cells.len() > MOST_CELLS {
                    return false;
                }
                stepper.step(generation);
            }
            let [(_, least), (_, most)] = &ends;
            if least != most {
                return false;
            }
            if start.offset_to(least).is_some() {
                return true;
            }
        }
        false
    }

    /// Adds `next`, which starts where this ends. The sum is what one run over all their rules gives.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if `next` starts elsewhere, or is of another pattern, range, seed
    /// or limit.
    pub fn merge(&mut self, next: &Self) -> Result<()> {
        self.check_continues_with(next)?;
        self.add(next.rules, next.finds().iter().cloned());
        Ok(())
    }

    pub(super) fn end(&self) -> u64 {
        self.first + self.rules
    }

    pub(super) fn check_continues_with(&self, next: &Self) -> Result<()> {
        let (ours, theirs) = (&self.plan, &next.plan);
        let cause = if ours.start != theirs.start {
            "it is of another pattern".into()
        } else if ours.range != theirs.range {
            let (min, max) = next.rule_range();
            format!("it is of the rules from {min} to {max}")
        } else if ours.seed != theirs.seed {
            format!("it has another seed, {}", theirs.seed)
        } else if ours != theirs {
            let Plan { max_generations, max_population, .. } = theirs;
            format!("its limits are {max_generations} generations and {max_population} cells")
        } else if self.end() != next.first {
            format!("it starts at rule {}, and not at {}", next.first, self.end())
        } else {
            return Ok(());
        };
        Err(Error::Invalid(cause))
    }

    /// Adds the next so many `rules`, which gave these `finds`.
    pub(super) fn add(&mut self, rules: u64, finds: impl IntoIterator<Item = Find>) {
        self.rules += rules;
        for find in finds {
            self.finds.offer(find);
        }
    }
}
