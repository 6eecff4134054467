//! Advances a grid of any size by HashLife, in leaps.
//!
//! Nothing travels faster than one cell a generation. So a leap of T generations on the infinite
//! plane is right inside the grid if the T cells beyond each edge start out right: blank while the
//! pattern is that far from the edges, and otherwise copies of the grid, or walls.

use std::time::Instant;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};

use super::surface::Surface;
use super::walls::Walls;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::rule::Rule;
use crate::tree::Tree;
use crate::universe::Limits;
use crate::universe::plane::Plane;
use crate::universe::watch::Watch;

pub struct Sparse {
    plane: Plane,
    walls: Option<Walls>,
    planes: usize,
    pace: Pace,
    /// The base-2 logarithm of the longest leap that may cross an edge.
    longest_crossing: u64,
}

impl Sparse {
    pub fn new(rule: &Rule, surface: &Surface, limits: &Limits) -> Self {
        let walls = surface.is_walled().then(|| Walls::new(rule)).flatten();
        let plane = match &walls {
            Some(walls) => Plane::new(walls.program.clone(), walls.planes(), limits),
            None => Plane::new(rule.program(), rule.planes(), limits),
        };
        // Otherwise what lies beyond the edges is right for one generation only.
        let lasts = if surface.is_walled() { walls.is_some() } else { surface.copies_keep_step };
        let longest = surface.beat().map_or(u64::MAX, |beat| beat.ilog2().into());
        Self {
            plane,
            walls,
            planes: rule.planes(),
            pace: Pace { bits: 5, rising: true, speed: f64::NEG_INFINITY },
            longest_crossing: if lasts { longest } else { 0 },
        }
    }

    /// The bytes in use.
    pub fn bytes(&self) -> u64 {
        self.plane.bytes()
    }

    /// Advances `tree` by at least one generation, unless `watch` stops it, and by at most `most`.
    /// Returns the new cells and the generations done.
    pub fn leap(
        &mut self,
        surface: &Surface,
        tree: &Tree,
        most: &BigUint,
        odd: bool,
        watch: &mut Watch,
    ) -> Result<(Tree, BigUint)> {
        let Some(bounds) = tree.bounds() else { return Ok((tree.clone(), most.clone())) };
        let clearance = surface.clearance(&bounds);
        loop {
            let started = Instant::now();
            let longest = self.longest_crossing.max(clearance.bits().saturating_sub(1));
            let bits = self.pace.bits.min(longest);
            let length = (BigUint::one() << bits).min(most.clone());
            let crosses = length > clearance;
            match self.attempt(surface, tree, &bounds, &length, crosses, odd, watch) {
                // Fewer copies may fit.
                Err(Error::Memory { .. })
                    if crosses && !surface.is_walled() && !length.is_one() =>
                {
                    self.longest_crossing = length.bits() - 2;
                }
                Ok((tree, done)) if done.bits() > bits => {
                    self.pace.record(bits, started, surface.is_walled() || !crosses);
                    return Ok((tree, done));
                }
                outcome => return outcome,
            }
        }
    }

    #[expect(clippy::too_many_arguments)]
    fn attempt(
        &mut self,
        surface: &Surface,
        tree: &Tree,
        bounds: &Rect,
        length: &BigUint,
        crosses: bool,
        odd: bool,
        watch: &mut Watch,
    ) -> Result<(Tree, BigUint)> {
        let margin = BigInt::from(length.clone());
        let area = surface.area(bounds, &margin);
        let start = match (&self.walls, crosses) {
            (Some(walls), _) => {
                let cells = with_planes(tree.clone(), walls.planes())?;
                if crosses { surface.union(&cells, &walls.around(&area)?)? } else { cells }
            }
            (None, true) => surface.unfold(tree, &margin)?,
            (None, false) => tree.clone(),
        };
        // The memo knows a square again only if every leap cuts the plane along the same lines.
        self.plane.load(&start.centred_on(&Point::default(), surface.memory)?)?;
        let advance = self.plane.advance(length, odd, watch);
        // The watch goes on saying stop, so what was reached can be kept first.
        if !matches!(advance.outcome, Err(Error::Cancelled)) {
            advance.outcome?;
        }
        if advance.done.is_zero() {
            return Ok((tree.clone(), advance.done));
        }
        Ok((with_planes(self.plane.tree()?.crop(&area)?, self.planes)?, advance.done))
    }
}

fn with_planes(tree: Tree, planes: usize) -> Result<Tree> {
    if tree.nodes.planes() == planes { Ok(tree) } else { tree.map_states(planes, |state| state) }
}

/// The length of leaps. Short ones spend their time cutting and pasting trees, and long ones on
/// the debris where the copies end, so the length keeps moving in whichever direction pays.
struct Pace {
    /// The base-2 logarithm of the next length.
    bits: u64,
    rising: bool,
    /// The base-2 logarithm of the last leap's generations a second.
    speed: f64,
}

impl Pace {
    /// Takes note of a leap of 2^`bits` generations. A `clean` one leaves no debris.
    fn record(&mut self, bits: u64, started: Instant, clean: bool) {
        // A longer leap wins a tie.
        const BIAS: f64 = 0.3;
        let speed = bits as f64 - started.elapsed().as_secs_f64().max(1e-9).log2();
        let gain = speed - std::mem::replace(&mut self.speed, speed);
        self.rising = clean || bits == 0 || if self.rising { gain > -BIAS } else { gain < BIAS };
        // Past 2^32 only regular patterns are left, and they can take bolder strides.
        self.bits = if self.rising { bits + 1 + bits / 32 } else { bits - 1 };
    }
}
