//! The public way in to identifying a pattern, and the limits of the search.

use std::time::Duration;

use super::identity::{Cycle, Identity};
use super::lab::Lab;
use super::period;
use super::search::{self, MAX_STRIDE};
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::universe::{Control, Limits, Progress};

/// No search goes further, so that every position that it reaches fits in 64 bits.
const MAX_GENERATIONS: u64 = 1 << 56;

/// The time allowed by default, and again for each mebibyte of the pattern's tree.
const PATIENCE: Duration = Duration::from_secs(30);

/// By default a pattern is exploding once it has this many distinct leaves, and
/// [`EXPLOSION_FACTOR`] times as many as it started with.
const EXPLOSION_LEAVES: usize = 1 << 15;
const EXPLOSION_FACTOR: usize = 16;

/// How far to look when identifying a pattern.
///
/// ```
/// use lifejump::{IdentifyOptions, Kind, Pattern};
///
/// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
/// let early = IdentifyOptions::default().max_generations(500).identify(&r_pentomino)?;
/// assert_eq!(early.kind, Kind::Unknown);
/// assert_eq!(early.outlook.unwrap().generations, 500);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct IdentifyOptions {
    max_generations: u64,
    time_limit: Option<Duration>,
    limits: Limits,
}

impl Default for IdentifyOptions {
    fn default() -> Self {
        Self { max_generations: 1 << 24, time_limit: None, limits: Limits::default() }
    }
}

impl IdentifyOptions {
    /// Runs the pattern for at most this many generations, and never more than 2^56. The default
    /// is 2^24.
    #[must_use]
    pub fn max_generations(self, generations: u64) -> Self {
        Self { max_generations: generations.min(MAX_GENERATIONS), ..self }
    }

    /// Searches for this long, even if the pattern explodes. By default the search ends at an
    /// explosion, or after 30 seconds and 30 more for each mebibyte of the pattern's tree.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Uses these threads and this memory budget for the engine.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// What `pattern` is and what becomes of it. Reaching a limit is no error, but gives
    /// [`Kind::Unknown`](crate::Kind::Unknown).
    pub fn identify(&self, pattern: &Pattern) -> Result<Identity> {
        self.identify_with(pattern, |_| Control::Continue)
    }

    /// Like [`identify`](Self::identify), but calls `watch` about every 20 ms with the number of
    /// generations looked at. [`Control::Stop`] ends the search with [`Error::Cancelled`], and
    /// [`Control::Pause`] ends it as if its time were up.
    pub fn identify_with(
        &self,
        pattern: &Pattern,
        mut watch: impl FnMut(&Progress) -> Control,
    ) -> Result<Identity> {
        search::identify(self.lab(pattern, &mut watch), pattern, self.max_generations)
    }

    /// The least period of `pattern` and its movement, if it is periodic from the start and the
    /// period is found within the limits. This skips all the other work of identifying it.
    pub fn cycle(&self, pattern: &Pattern) -> Result<Option<Cycle>> {
        let mut watch = |_: &Progress| Control::Continue;
        let mut lab = self.lab(pattern, &mut watch);
        let limit = self.max_generations.min(MAX_STRIDE * MAX_STRIDE);
        match period::from_start(&mut lab, pattern, limit) {
            Err(Error::Cancelled | Error::Memory { .. }) => Ok(None),
            outcome => Ok(outcome?.map(Cycle::from)),
        }
    }

    fn lab<'a>(
        &self,
        pattern: &Pattern,
        watch: &'a mut dyn FnMut(&Progress) -> Control,
    ) -> Lab<'a> {
        let nodes = &pattern.tree.nodes;
        let patience = PATIENCE * (1 + (nodes.bytes() >> 20) as u32);
        let time = self.time_limit.unwrap_or(patience);
        let mut lab = Lab::new(pattern, self.limits, time, watch);
        let finite = pattern.rule.grid().is_some_and(|grid| grid.width > 0 && grid.height > 0);
        if self.time_limit.is_none() && !finite {
            lab.max_leaves = EXPLOSION_LEAVES.max(EXPLOSION_FACTOR * nodes.leaves().len());
        }
        lab
    }
}

impl Pattern {
    /// What this pattern is and what becomes of it, within the default limits of
    /// [`IdentifyOptions`].
    ///
    /// ```
    /// use lifejump::{Kind, Pattern};
    ///
    /// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
    /// let identity = r_pentomino.identify()?;
    /// assert_eq!((identity.kind, identity.lifespan), (Kind::Settles, Some(1103)));
    /// let commonest = &identity.census.unwrap()[0];
    /// assert_eq!((commonest.name, commonest.count), (Some("block"), 8));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn identify(&self) -> Result<Identity> {
        IdentifyOptions::default().identify(self)
    }
}
