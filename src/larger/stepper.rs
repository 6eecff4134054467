//! The cells of a Larger than Life pattern, and their way from a tree and back.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use num_bigint::BigInt;

use super::count::LANES;
use super::patch::Patch;
use super::tile::{Compiled, Windows};
use super::tiling::{Space, TileJob, Tiling};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point};
use crate::host::limits::Limits;
use crate::host::threads::Pool;
use crate::kernel::Cpu;
use crate::rule::larger::Larger;
use crate::rule::{Grid, Topology};
use crate::tiles::Place;
use crate::tiles::{WINDOW, assemble};
use crate::tree::{LEAF_SIDE, Tree, leaf};

/// The most bits in a cell's distance from the anchor, which leave it room to travel.
const MAX_DISTANCE_BITS: u64 = 58;
/// A thread is worth its cost for this many cells of a generation.
const CELLS_A_THREAD: usize = 1 << 15;
/// About the nanoseconds of a generation without cells, each of which takes about one more.
const GENERATION_COST: u64 = 1000;
/// What a patch takes beside its cells, with its part in the plan of a generation.
const PATCH_BYTES: usize = 512;

/// A pattern under one rule. On a bounded grid, the top-left cell is (0, 0).
pub struct Stepper {
    rule: Compiled,
    checkered: bool,
    planes: usize,
    /// `None` for the infinite plane.
    grid: Option<Space>,
    /// The cell from which the patches count. Its x + y is even.
    anchor: Point,
    patches: Vec<Patch>,
    /// The vectors of earlier patches, since fresh memory is slow.
    spare: Vec<Vec<u8>>,
    /// The most bytes that any thread's windows take.
    window_bytes: usize,
    pool: Pool<Windows>,
    threads: usize,
    limits: Limits,
    cost: u64,
}

/// A job, with the vector for its cells or the patch that was made of it.
struct Task<'a> {
    job: TileJob<'a>,
    result: Result<Patch, Vec<u8>>,
}

impl Stepper {
    /// A stepper without cells, for states of `planes` bits.
    pub fn new(
        rule: &Larger,
        planes: usize,
        grid: Option<Grid>,
        limits: &Limits,
        cpu: Cpu,
    ) -> Self {
        let space = |grid: Grid| Space {
            area: Area { start: [0, 0], end: [grid.width as i64, grid.height as i64] },
            wraps: grid.topology != Topology::Plane,
        };
        Self {
            rule: Compiled::new(rule, cpu),
            checkered: rule.checkered,
            planes,
            grid: grid.map(space),
            anchor: Point::default(),
            patches: Vec::new(),
            spare: Vec::new(),
            window_bytes: 0,
            pool: Pool::within(limits),
            threads: limits.max_threads(),
            limits: *limits,
            cost: 0,
        }
    }

    /// Replaces the cells by those of `tree`, which lie on the grid. After an error they are as before.
    pub fn load(&mut self, tree: &Tree, context: &Context) -> Result<()> {
        let corner = if self.grid.is_none() { tree.bounds() } else { None };
        let even = |at: BigInt| at >> 1u8 << 1u8;
        let anchor = corner.map_or(Point::default(), |at| Point { x: even(at.x), y: even(at.y) });
        let near = |offset: BigInt| {
            let cause = "under Larger than Life, a pattern's width and height are limited to 2^58";
            let near =
                if offset.bits() <= MAX_DISTANCE_BITS { i64::try_from(offset).ok() } else { None };
            near.ok_or_else(|| Error::Limit(cause.into()))
        };
        self.spare.clear();
        let held = self.bytes();
        let mut patches = Vec::new();
        for (corner, planes) in tree.leaves_in(&tree.extent()) {
            context.tick()?;
            let mut cells = vec![0; LEAF_SIDE * LANES];
            leaf::for_each_state(&planes[..self.planes], |state, rows| {
                for (row, bits) in cells.chunks_mut(LANES).zip(rows) {
                    (0..LEAF_SIDE).for_each(|x| row[x] |= state * (bits >> x & 1) as u8);
                }
            });
            let corner = [near(corner.x - &anchor.x)?, near(corner.y - &anchor.y)?];
            patches.extend(Patch::new(cells, LANES, corner));
            self.afford(held, patches.len() * (LEAF_SIDE * LANES + PATCH_BYTES))?;
        }
        self.anchor = anchor;
        self.patches = patches;
        Ok(())
    }

    /// A copy of the cells.
    pub fn tree(&mut self) -> Result<Tree> {
        self.spare.clear();
        let mut parts: Vec<(Place, &Patch)> = Vec::new();
        for patch @ Patch { bounds, .. } in &self.patches {
            let [columns, rows] = [0, 1].map(|axis| {
                bounds.start[axis].div_euclid(WINDOW)..=(bounds.end[axis] - 1).div_euclid(WINDOW)
            });
            parts.extend(rows.flat_map(|y| columns.clone().map(move |x| ((x, y), patch))));
        }
        parts.sort_unstable_by_key(|&(place, _)| place);
        let read = |place: Place, plane: usize| {
            let window = Area { start: [0, 0], end: [WINDOW; 2] }
                .moved([place.0 * WINDOW, place.1 * WINDOW]);
            let from = &parts[parts.partition_point(|part| part.0 < place)..];
            let mut rows = [0; WINDOW as usize];
            for (_, patch) in from.iter().take_while(|part| part.0 == place) {
                let Some(part) = patch.bounds.meet(&window) else { continue };
                let [left, top] =
                    [0, 1].map(|axis| (part.start[axis] - window.start[axis]) as usize);
                for (bits, cells) in rows[top..].iter_mut().zip(patch.rows(&part)) {
                    let bit = |bits, cell: &u8| bits << 1 | u32::from(cell >> plane & 1);
                    *bits |= cells.iter().rev().fold(0, bit) << left;
                }
            }
            rows
        };
        let places = parts.iter().map(|part| part.0).collect();
        let held = self.bytes();
        let room = self.limits.memory_for(held, held).saturating_sub(held);
        assemble(&self.anchor, self.planes, places, read, room)
    }

    /// Advances one generation, from an `odd` one or not. After an error the cells are as before.
    pub fn step(&mut self, odd: bool) -> Result<()> {
        self.cost += GENERATION_COST;
        let far = Area { start: [-Area::FAR; 2], end: [Area::FAR; 2] };
        let space = self.grid.unwrap_or(Space { area: far, wraps: false });
        let (verdict, growth) = &self.rule.phases[usize::from(odd) % self.rule.phases.len()];
        let Some(tiling) = Tiling::new(&self.patches, space, self.rule.reach, *growth) else {
            return Ok(());
        };
        let held = self.bytes();
        let mut tasks = Vec::new();
        let mut window_bytes = self.window_bytes;
        let mut cells = 0;
        let mut more = 0;
        for job in tiling.jobs(&self.patches) {
            let [windows, result] = self.rule.bytes(&job);
            let vector = self.spare.pop().unwrap_or_default();
            window_bytes = window_bytes.max(windows);
            cells += result;
            more += result.saturating_sub(vector.capacity()) + PATCH_BYTES;
            tasks.push(Task { job, result: Err(vector) });
        }
        self.spare.clear();
        let least = (CELLS_A_THREAD * tasks.len()).div_ceil(cells.max(1)).max(1);
        let threads = if tasks.len() < 2 * least { 1 } else { self.threads.min(tasks.len()) };
        self.afford(
            held,
            more + (threads * window_bytes).saturating_sub(self.pool.size() * self.window_bytes),
        )?;
        self.window_bytes = window_bytes;
        self.cost += cells as u64;

        let rule = &self.rule;
        let patches = &self.patches;
        self.pool.each_mut((&mut tasks, 1), 1, least, |windows, _, tasks| {
            for Task { job, result } in tasks {
                if let Err(vector) = result {
                    *result = rule.step(verdict, job, patches, windows, std::mem::take(vector));
                }
            }
        });
        self.spare.extend(self.patches.drain(..).rev().map(|patch| patch.cells));
        self.patches.extend(tasks.into_iter().filter_map(|task| task.result.ok()));
        Ok(())
    }

    /// A number that is the same for cells that differ by a shift under which the rule is the same.
    pub fn fingerprint(&self) -> u64 {
        let Some(bounds) = Area::around(self.patches.iter().map(|patch| patch.bounds)) else {
            return 0;
        };
        let population = self.population();
        let moment = self.patches.iter().fold(0, |sum, patch| patch.moment.wrapping_add(sum));
        let moment = moment.wrapping_sub(population.wrapping_mul(bounds.start[0] as u64));
        let odd_side = self.grid.is_some_and(|grid| (grid.area.end[0] | grid.area.end[1]) & 1 == 1);
        let place = match self.checkered {
            // Across such a seam, two even cells are side by side.
            true if odd_side => bounds.start,
            true => [(bounds.start[0] + bounds.start[1]) & 1, 0],
            false => [0, 0],
        };
        BuildHasherDefault::<DefaultHasher>::new().hash_one((
            population,
            moment,
            bounds.sides(),
            place,
        ))
    }

    pub fn population(&self) -> u64 {
        self.patches.iter().map(|patch| patch.population).sum()
    }

    /// Whether odd generations are stepped otherwise than even ones.
    pub fn alternates(&self) -> bool {
        self.rule.phases.len() > 1
    }

    /// About the nanoseconds of all its steps so far, by a count of their cells.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// The bytes in use.
    pub fn bytes(&self) -> u64 {
        let vectors = self.patches.iter().map(|patch| &patch.cells).chain(&self.spare);
        let cells: usize = vectors.map(|cells| cells.capacity() + PATCH_BYTES).sum();
        (cells + self.pool.size() * self.window_bytes) as u64
    }

    fn afford(&self, held: u64, more: usize) -> Result<()> {
        let needed = held + more as u64;
        let limit = self.limits.memory_for(held, more as u64);
        if needed > limit { Err(Error::Memory { needed, limit }) } else { Ok(()) }
    }
}
