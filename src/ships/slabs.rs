//! Gives distant parts of a machine a thread each.
//!
//! A few dozen busy tiles are too little to share step by step. But they lie in a few sites that are
//! far apart, with only ships between them. So the plane is cut through the gaps into parallel
//! *slabs*, each with [`Flight`] of its own. A slab also holds copies of the ships in a *halo* beyond
//! its cuts. Nothing is faster than a cell a generation, so it stays right within its cuts for as
//! many generations as the halo is wide, and only then do the slabs have to trade ships.
//!
//! When ships are traded, no halo may hold tiles. If cells have come near a cut, or copies have
//! collided beyond one, the slabs are put together and cut anew.

use std::slice;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::convert::COPY_COST;
use super::cuts::{Cuts, LEAST_GAP};
use super::flight::Flight;
use super::lanes::Body;
use super::shapes::Xy;
use crate::context::CurrentContext;
use crate::error::{Error, Result};
use crate::geometry::{Area, Rect};
use crate::host::limits::Limits;
use crate::host::sharing::Sharing;
use crate::host::threads::Pool;
use crate::kernel::Kernel;
use crate::tiles::{Place, STEP, SweepScratch, WINDOW, assemble};
use crate::tree::{Moments, Tree};

/// After this many generations the places of ships would no longer fit their index.
const MOST_GENERATIONS: u64 = 1 << 46;
/// More than the size of a ship. A halo is this much wider than the generations that it is for, so
/// that ships on a cut are right in both slabs, and it ends as far again from the nearest tile.
const SLACK: i64 = 32;
/// The time slices that threads work between two meetings, and the most meetings to a halo.
const SLICES_PER_ROUND: u64 = 8;
const ROUNDS_PER_HALO: u64 = 32;
/// A round cannot be interrupted, so it is short enough for an explosion that starts in it.
const LONGEST_ROUND: u64 = 8192;
/// About the nanoseconds of a meeting.
const MEETING_COST: u64 = 2000;
/// With more active tiles than this, threads share each step instead.
const MOST_ACTIVE: usize = 2000;
/// The active tiles that are remembered for choosing cuts.
const SAMPLES: usize = 1 << 13;
/// The cost of cutting anew, for each byte.
const CUTTING_COST: f64 = 15.0;
/// New cuts must take at least this share of the work off the busiest slab.
const LEAST_GAIN: f64 = 0.15;
/// The work may move on, so cuts are reckoned to last at most this many times the run so far.
const LONGEST_OUTLOOK: f64 = 32.0;

/// Cells on the plane, as one or more [`Flight`] side by side.
pub struct Slabs {
    /// One for each slab, all at one generation.
    pub(super) parts: Vec<Flight>,
    cuts: Cuts,
    /// Whether threads share the steps, while there is one slab.
    sharing: Sharing,
    lifts: bool,
    pub(super) limits: Limits,
    generations: u64,
    /// The generations until ships must be traded. That is always at the start of a step.
    until_trade: u64,
    /// The generations between two meetings of the threads.
    round: u64,
    /// The corners of tiles that were active lately.
    samples: Vec<Xy>,
    cost: u64,
    /// The cost at which to think about cuts again.
    next_review: u64,
}

impl Slabs {
    /// The cells of `tree`, which has a [`LeafSample`](super::LeafSample). Without `lifts` they stay in
    /// tiles, and in one slab.
    pub fn of(
        tree: &Tree,
        kernel: &Kernel,
        lifts: bool,
        limits: &Limits,
        context: &CurrentContext,
    ) -> Result<Self> {
        let cuts = Cuts::default();
        let whole = Flight::of(tree, &cuts.slab(0), kernel, lifts, |flight| {
            context.poll()?;
            check_memory(slice::from_ref(flight), limits)
        })?;
        Ok(Self {
            next_review: whole.cost + whole.cost / 4 + 16 * limits.tuning.time_slice,
            cost: whole.cost,
            parts: vec![whole],
            cuts,
            sharing: Sharing::new(limits.tuning.clock),
            lifts,
            limits: *limits,
            generations: 0,
            until_trade: 0,
            round: STEP as u64,
            samples: Vec::new(),
        })
    }

    /// About the nanoseconds that its work has taken, with the slabs working side by side.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(Flight::bytes).sum()
    }

    /// The number of cells, unless it takes a copy to tell.
    pub fn population(&self) -> Option<BigUint> {
        (self.parts.len() == 1).then(|| self.parts[0].population())
    }

    /// The smallest rectangle around any cells, unless it takes a copy to tell.
    pub fn bounds(&self) -> Option<Option<Rect>> {
        (self.parts.len() == 1).then(|| self.parts[0].bounds())
    }

    /// The moments of the cells, counted from any point.
    pub fn moments(&mut self) -> Result<Moments> {
        let mut sum = Moments::default();
        for slab in 0..self.parts.len() {
            // Tiles at a cut may hold cells of the next slab, which only a copy tells apart.
            if self.parts.len() > 1 && self.room_in(slab) < SLACK {
                return Ok(self.tree()?.moments());
            }
            let is_own = |place| self.cuts.slab_of(place) == slab;
            let (moments, cost) = self.parts[slab].moments(is_own);
            sum += moments;
            self.cost += cost;
        }
        Ok(sum)
    }

    /// A copy of the cells.
    pub fn tree(&mut self) -> Result<Tree> {
        // A copy takes up to twice the memory of what is copied.
        if 3 * self.bytes() > self.limits.memory_for(self.bytes(), 2 * self.bytes()) {
            self.parts.iter_mut().for_each(Flight::drop_indexes);
        }
        let drawings = Vec::from_iter(self.parts.iter().map(Flight::drawing));
        let owner = |(x, y): Place| self.cuts.slab_of([x * WINDOW, y * WINDOW]);
        let mut windows = Vec::new();
        for (slab, drawing) in drawings.iter().enumerate() {
            windows.extend(drawing.windows().filter(|&window| owner(window) == slab));
        }
        self.cost += windows.len() as u64 * COPY_COST;
        let read = |window, plane| drawings[owner(window)].read(window, plane);
        assemble(&self.parts[0].anchor, self.parts[0].kernel.planes(), windows, read, u64::MAX)
    }

    /// Advances by some of the `most` generations that are left, and returns how many.
    pub fn advance(
        &mut self,
        pool: &mut Pool<SweepScratch>,
        most: u64,
        odd_start: bool,
    ) -> Result<u64> {
        check_memory(&self.parts, &self.limits)?;
        let most = most.min(MOST_GENERATIONS - self.generations);
        if most == 0 {
            return Err(Error::Limit("the pattern has outrun the coordinates of its tiles".into()));
        }
        let may_cut = self.lifts && !pool.is_alone() && !self.parts[0].catalogue.is_empty();
        if may_cut && self.cost >= self.next_review {
            self.review_cuts(pool, most)?;
        }
        if self.parts.len() > 1 && self.until_trade == 0 && !self.renew_halos(pool) {
            self.cut(pool, Cuts::default())?;
        }
        let before = Vec::from_iter(self.parts.iter().map(|part| part.cost));
        let done = match &mut self.parts[..] {
            [whole] => {
                let pool = Some(&mut *pool).filter(|_| self.sharing.start());
                let done = whole.advance(pool, most, odd_start, self.limits.tuning.time_slice);
                self.sharing.finish(whole.cost - before[0]);
                done
            }
            parts => {
                let generations = most.min(self.until_trade).min(self.round);
                pool.each(parts, |_, part| _ = part.advance(None, generations, false, u64::MAX));
                self.until_trade -= generations;
                self.cost += MEETING_COST;
                generations
            }
        };
        let costs = self.parts.iter().zip(before).map(|(part, before)| part.cost - before);
        let cost = costs.max().unwrap_or(0);
        self.adapt_round(done, cost);
        self.cost += cost;
        self.generations += done;
        if may_cut {
            self.sample();
        }
        Ok(done)
    }

    /// Keeps the cost of a round, in which each slab goes the same number of generations, near its aim.
    fn adapt_round(&mut self, generations: u64, cost: u64) {
        let aim = SLICES_PER_ROUND * self.limits.tuning.time_slice;
        let fitting = u128::from(generations) * u128::from(aim) / u128::from(cost.max(1));
        let fitting = fitting.min(2 * u128::from(self.round)).min(LONGEST_ROUND.into()) as u64;
        self.round = fitting.next_multiple_of(STEP as u64).max(STEP as u64);
    }

    /// Gives each slab its neighbours' nearest ships, unless tiles leave too little room for a halo.
    fn renew_halos(&mut self, pool: &mut Pool<SweepScratch>) -> bool {
        let room =
            (0..self.parts.len()).map(|slab| self.room_in(slab)).min().unwrap_or(0) - 2 * SLACK;
        if room < LEAST_GAP / 8 {
            return false;
        }
        self.until_trade = (room as u64 / STEP as u64 * STEP as u64)
            .min(ROUNDS_PER_HALO * self.round.max(LEAST_GAP as u64));
        let cuts = &self.cuts;
        let width = self.until_trade as i64 + SLACK;

        // For each slab: its own ships near either cut, and its copies of those of others.
        let mut lists: Vec<([Vec<Body>; 2], Vec<Body>)> =
            vec![Default::default(); self.parts.len()];
        pool.each(&mut lists, |slab, lists| {
            let part = &self.parts[slab];
            let area = cuts.slab(slab);
            let (own, copies) = lists;
            for ship in part.ships() {
                let at = ship.place(&part.catalogue, part.now)[cuts.axis];
                let distances = [at - area.start[cuts.axis], area.end[cuts.axis] - 1 - at];
                if distances[0].min(distances[1]) < 0 {
                    copies.push(ship);
                } else {
                    own.iter_mut()
                        .zip(distances)
                        .filter(|it| it.1 < width)
                        .for_each(|it| it.0.push(ship));
                }
            }
            own.iter_mut().for_each(|own| own.sort_unstable());
        });
        pool.each(&mut self.parts, |slab, part| {
            let near =
                |slab: usize, side: usize| lists.get(slab).map_or(&[][..], |(own, _)| &own[side]);
            let wanted = [near(slab.wrapping_sub(1), 1), near(slab + 1, 0)];
            for ship in &lists[slab].1 {
                if wanted.iter().all(|wanted| wanted.binary_search(ship).is_err()) {
                    part.remove_ship(*ship);
                }
            }
            wanted.into_iter().flatten().for_each(|&ship| part.launch(ship));
        });
        true
    }

    /// The least distance from a cut of `slab` to its tiles, or to its other cut.
    fn room_in(&self, slab: usize) -> i64 {
        let area = self.cuts.slab(slab);
        let axis = self.cuts.axis;
        let part = &self.parts[slab];
        let Some(bounds) = part.tiles.bounds() else { return area.end[axis] - area.start[axis] };
        let ends: [BigInt; 2] = match axis {
            0 => [&bounds.x - &part.anchor.x, bounds.right() - &part.anchor.x],
            _ => [&bounds.y - &part.anchor.y, bounds.bottom() - &part.anchor.y],
        };
        let [start, end] = ends.map(|at| at.to_i64().unwrap_or(0));
        (start - area.start[axis]).min(area.end[axis] - end)
    }

    /// Remembers where the work is, unless there is so much that threads can share each step.
    fn sample(&mut self) {
        let active = self.parts.iter().flat_map(|part| part.tiles.active_patches());
        let before = self.samples.len();
        self.samples.extend(active.take(MOST_ACTIVE).map(|patch| [patch.x, patch.y]));
        if self.samples.len() - before == MOST_ACTIVE {
            self.samples.clear();
        } else if self.samples.len() > SAMPLES {
            self.samples.drain(..SAMPLES / 2);
        }
    }

    /// Cuts anew if that should save more than it costs within the `most` generations to come.
    fn review_cuts(&mut self, pool: &mut Pool<SweepScratch>, most: u64) -> Result<()> {
        let cost = self.cost;
        let price = CUTTING_COST * self.bytes() as f64;
        self.next_review = cost + cost / 2;
        let tiles =
            self.parts.iter().flat_map(|part| part.tiles.patches()).map(|patch| [patch.x, patch.y]);
        let best = Cuts::through_gaps(tiles.collect(), &self.samples, self.limits.max_threads());
        // Without samples the work is so dense that threads do better to share each step.
        if self.samples.is_empty() && self.parts.len() > 1 {
            return self.cut(pool, Cuts::default());
        }
        let gain = self.cuts.heaviest_share(&self.samples) - best.heaviest_share(&self.samples);
        let to_come =
            (most as f64 / self.generations.max(1) as f64).min(LONGEST_OUTLOOK) * cost as f64;
        if gain > LEAST_GAIN && gain * to_come > price { self.cut(pool, best) } else { Ok(()) }
    }

    fn cut(&mut self, pool: &mut Pool<SweepScratch>, cuts: Cuts) -> Result<()> {
        // The tree has the anchor at its centre, so all coordinates stay as they are.
        let cost = self.cost;
        let tree = self.tree()?;
        let kernel = self.parts[0].kernel.clone();
        self.parts.clear();
        pool.start_helpers();
        let mut parts = Vec::from_iter((0..cuts.slabs()).map(|_| None));
        pool.each(&mut parts, |slab, part| {
            // These cells have just been held within the budget.
            let fits = |_: &Flight| Ok(());
            // A ship belongs where the corner of its box is, and its cells may all be beyond a cut.
            let Area { start, end } = cuts.slab(slab);
            let area = Area { start: start.map(|at| at - SLACK), end: end.map(|at| at + SLACK) };
            *part = Flight::of(&tree, &area, &kernel, true, fits).ok();
        });
        self.parts.extend(parts.into_iter().flatten());
        self.parts.iter_mut().for_each(Flight::make_catalogue);
        // The scheduler must not take the work of cutting for the cost of a generation.
        self.cost = cost;
        self.cuts = cuts;
        self.until_trade = 0;
        self.next_review = self.next_review.max(self.cost + self.cost / 2);
        Ok(())
    }
}

/// Fails if `parts` need more than the budget.
fn check_memory(parts: &[Flight], limits: &Limits) -> Result<()> {
    let [held, needed] =
        [Flight::bytes, Flight::bytes_needed].map(|bytes| parts.iter().map(bytes).sum());
    let limit = limits.memory_for(held, needed);
    if needed > limit { Err(Error::Memory { needed, limit: limits.max_memory() }) } else { Ok(()) }
}
