//! A pattern's population and bounds over time, from one universe and so from one memo.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{MAX_BITS, Rect};
use crate::universe::Universe;

/// Which generations a [`Series`] visits, besides its first and its last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spacing {
    /// Each multiple of this many generations after the first.
    Every(BigUint),
    /// 1, 2, 4, 8 and so on generations after the first.
    Doubling,
}

/// A pattern's size at one generation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The generation.
    pub generation: BigUint,
    /// The number of cells that are not in state 0.
    pub population: BigUint,
    /// The smallest rectangle round them, if there are any.
    pub bounds: Option<Rect>,
    /// As [`Pattern::state_populations`](crate::Pattern::state_populations), if the series was asked
    /// for its [`states`](Series::states).
    pub states: Option<BTreeMap<u8, BigUint>>,
}

/// An iterator of [`Sample`]s, each computed when it is asked for. It ends after an error.
///
/// ```
/// use lifejump::{Pattern, Series, Spacing, Universe};
///
/// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
/// let mut populations = Vec::new();
/// for sample in Series::new(Universe::new(r_pentomino), 5, Spacing::Doubling)? {
///     populations.push(sample?.population.to_string());
/// }
/// assert_eq!(populations, ["5", "6", "7", "8", "9"]); // generations 0, 1, 2, 4 and 5
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Debug)]
pub struct Series {
    universe: Universe,
    spacing: Spacing,
    window: Option<Rect>,
    counts_states: bool,
    first: BigUint,
    last: BigUint,
    /// The generation of the next sample.
    next: Option<BigUint>,
}

impl Series {
    /// Samples `universe` from now until `count` generations on.
    pub fn new(universe: Universe, count: impl Into<BigInt>, spacing: Spacing) -> Result<Self> {
        let count = BigUint::try_from(count.into())
            .map_err(|_| Error::Invalid("a series cannot run backwards".into()))?;
        if count.bits() > MAX_BITS {
            return Err(Error::Limit(format!("the count is over the limit of 2^{MAX_BITS}")));
        }
        if matches!(&spacing, Spacing::Every(step) if step.is_zero()) {
            return Err(Error::Invalid("samples must be at least one generation apart".into()));
        }
        let first = universe.generation().clone();
        let (last, next) = (&first + count, Some(first.clone()));
        Ok(Self { universe, spacing, window: None, counts_states: false, first, last, next })
    }

    /// Measures only the cells inside `window`. Those outside it still run.
    #[must_use]
    pub fn window(self, window: Rect) -> Self {
        Self { window: Some(window), ..self }
    }

    /// Also counts the cells of each state.
    #[must_use]
    pub fn states(self, counts_states: bool) -> Self {
        Self { counts_states, ..self }
    }

    /// As [`Universe::set_context`], for the samples still to come.
    pub fn set_context(&mut self, context: Context) {
        self.universe.set_context(context);
    }

    fn sample(&mut self, generation: BigUint) -> Result<Sample> {
        self.universe.advance(&generation - self.universe.generation())?;
        if self.window.is_none() && !self.counts_states {
            // The engine may know these without a copy of the cells.
            let population = self.universe.population()?;
            return Ok(Sample {
                generation,
                population,
                bounds: self.universe.bounds()?,
                states: None,
            });
        }
        let mut cells = self.universe.pattern()?;
        if let Some(window) = &self.window {
            cells = self.universe.edits().crop(&cells, window)?;
        }
        let states = self.counts_states.then(|| cells.state_populations());
        Ok(Sample { generation, population: cells.population(), bounds: cells.bounds(), states })
    }

    /// The universe, at the last generation that was reached.
    pub fn into_universe(self) -> Universe {
        self.universe
    }
}

impl Iterator for Series {
    type Item = Result<Sample>;

    fn next(&mut self) -> Option<Self::Item> {
        let generation = self.next.take()?;
        let sample = self.sample(generation.clone());
        if sample.is_ok() && generation < self.last {
            let next = match &self.spacing {
                Spacing::Every(step) => generation + step,
                Spacing::Doubling => (&generation - &self.first).max(BigUint::one()) + generation,
            };
            self.next = Some(if next < self.last { next } else { self.last.clone() });
        }
        Some(sample)
    }
}
