//! Advances a grid of any size by HashLife, in leaps.
//!
//! Nothing travels faster than one cell a generation. So a leap of T generations on the infinite
//! plane is right inside the grid if the T cells beyond each edge start out right: blank while the
//! pattern is that far from the edges, and otherwise copies of the grid, or walls.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};

use super::cycle::CycleDetector;
use super::surface::Surface;
use super::walls::Walls;
use crate::context::{Context, CurrentContext};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::host::limits::Limits;
use crate::rule::Rule;
use crate::tree::Tree;
use crate::universe::backend::{Backend, Status, Supervisor, drive};
use crate::universe::plane;

/// About the nanoseconds of cutting and pasting for one leap, and for each byte of its trees.
const PASTING_COST: u64 = 20_000;
const PASTING_COST_PER_BYTE: u64 = 15;

/// A grid's cells as a tree, and the plane on which they leap.
pub struct GridMemo {
    surface: Surface,
    tree: Tree,
    plane: Box<dyn Backend>,
    walls: Option<Walls>,
    length: Length,
    /// The base-2 logarithm of the longest leap that may cross an edge.
    longest_crossing: u64,
    detector: CycleDetector,
    pasting_cost: u64,
}

/// One leap of the cells within `bounds`.
struct Leap {
    bounds: Rect,
    length: BigUint,
    /// Whether the cells can reach an edge in it.
    crosses: bool,
    odd_start: bool,
}

impl GridMemo {
    pub fn new(rule: &Rule, surface: Surface, limits: &Limits, context: &CurrentContext) -> Self {
        let walls = surface.is_walled().then(|| Walls::new(rule)).flatten();
        let plane = match &walls {
            Some(walls) => plane::engine(&walls.program, walls.planes(), limits, context),
            None => plane::engine(&rule.program(), rule.planes(), limits, context),
        };
        // Otherwise what lies beyond the edges is right for one generation only.
        let lasts = if surface.is_walled() { walls.is_some() } else { surface.copies_keep_step };
        let longest = surface.beat().map_or(u64::MAX, |beat| beat.ilog2().into());
        Self {
            surface,
            tree: Tree::empty(rule.planes()),
            plane,
            walls,
            length: Length { bits: 5, rising: true, speed: f64::NEG_INFINITY },
            longest_crossing: if lasts { longest } else { 0 },
            detector: CycleDetector::default(),
            pasting_cost: 0,
        }
    }

    /// Makes `leap`, or as much of it as `supervisor` allows, and returns the generations done.
    fn make(&mut self, leap: &Leap, supervisor: &mut Supervisor) -> Result<BigUint> {
        let surface = &self.surface;
        let margin = BigInt::from(leap.length.clone());
        let area = surface.area(&leap.bounds, &margin);
        let start = match (&self.walls, leap.crosses) {
            (Some(walls), crosses) => {
                let cells = with_planes(self.tree.clone(), walls.planes(), &surface.unlimited())?;
                if crosses { surface.union(&cells, &walls.around(&area)?)? } else { cells }
            }
            (None, true) => surface.unfold(&self.tree, &margin)?,
            (None, false) => self.tree.clone(),
        };
        self.pasting_cost += PASTING_COST + PASTING_COST_PER_BYTE * start.nodes.bytes();
        // The memo knows a square again only if every leap cuts the plane along the same lines.
        self.plane.load(&start.centred_on(&Point::default(), &surface.context())?)?;
        drop(start);
        let supervisor = &mut |status, done: &dyn Fn() -> BigUint| {
            supervisor(with_pasting(status, self.pasting_cost), done)
        };
        let advance = drive(&mut *self.plane, &leap.length, leap.odd_start, supervisor);
        // What was reached is kept first. Whatever ended this leap will end the next one too.
        if !advance.done.is_zero() {
            let cells = self.plane.tree()?.crop(&area)?;
            self.tree = with_planes(cells, self.tree.nodes.planes(), &Context::unlimited())?;
        } else if !matches!(advance.outcome, Err(Error::Cancelled)) {
            advance.outcome?;
        }
        Ok(advance.done)
    }
}

impl Backend for GridMemo {
    fn name(&self) -> &'static str {
        "hashlife"
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.tree = tree.clone();
        self.detector = CycleDetector::default();
        Ok(())
    }

    fn tree(&mut self) -> Result<Tree> {
        Ok(self.tree.clone())
    }

    fn advance(
        &mut self,
        most: &BigUint,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        let Some(bounds) = self.tree.bounds() else { return Ok(most.clone()) };
        self.detector.visit(&self.surface, None, odd_start, || Ok(self.tree.clone()))?;
        if self.detector.can_skip(most) {
            let done;
            (self.tree, done) = self.detector.skip(&self.surface, self.tree.clone(), most)?;
            return Ok(done);
        }
        let clearance = self.surface.clearance(&bounds);
        let bits =
            self.length.bits.min(self.longest_crossing.max(clearance.bits().saturating_sub(1)));
        let limits = self.detector.next_visit(&self.surface).into_iter().chain([most.clone()]);
        let length = limits.fold(BigUint::one() << bits, BigUint::min);
        let leap = Leap { bounds, crosses: length > clearance, length, odd_start };
        let before = self.status().cost;
        let has_copies = leap.crosses && !self.surface.is_walled();
        let done = match self.make(&leap, supervisor) {
            // Fewer copies may fit.
            Err(Error::Memory { .. }) if has_copies && !leap.length.is_one() => {
                self.longest_crossing = leap.length.bits() - 2;
                BigUint::ZERO
            }
            outcome => outcome?,
        };
        if done.bits() > bits {
            self.length.record(bits, self.status().cost - before, has_copies);
        }
        self.detector.passed(&done);
        Ok(done)
    }

    fn status(&self) -> Status {
        with_pasting(self.plane.status(), self.pasting_cost)
    }

    fn unload(&mut self) {
        self.tree = Tree::empty(self.tree.nodes.planes());
        self.plane.unload();
    }
}

/// The status of the leaps, from that of their plane.
fn with_pasting(status: Status, pasting_cost: u64) -> Status {
    Status { cost: status.cost + pasting_cost, ..status }
}

fn with_planes(tree: Tree, planes: usize, context: &Context) -> Result<Tree> {
    if tree.nodes.planes() == planes {
        Ok(tree)
    } else {
        tree.map_states(planes, context, |state| state)
    }
}

/// The length of leaps. Short ones spend their time cutting and pasting trees, and long ones on
/// the debris where the copies end, so the length keeps moving in whichever direction pays.
struct Length {
    /// The base-2 logarithm of the next length.
    bits: u64,
    rising: bool,
    /// The base-2 logarithm of the last leap's generations for its cost.
    speed: f64,
}

impl Length {
    /// Takes note of a leap of 2^`bits` generations. Only one that `has_copies` leaves debris.
    fn record(&mut self, bits: u64, cost: u64, has_copies: bool) {
        // A longer leap wins a tie.
        const BIAS: f64 = 0.3;
        let speed = bits as f64 - (cost as f64).log2();
        let gain = speed - std::mem::replace(&mut self.speed, speed);
        let rising_pays = if self.rising { gain > -BIAS } else { gain < BIAS };
        self.rising = rising_pays || !has_copies || bits == 0;
        // Past 2^32 only regular patterns are left, and they can take longer ones.
        self.bits = if self.rising { bits + 1 + bits / 32 } else { bits - 1 };
    }
}
