//! What each island of ash does when it runs alone, remembered by its bits.
//!
//! An island is a connected part of the *envelope*: the cells that are alive at some time in a span
//! of generations. No cell of it has a neighbour in another island. So if, run alone for that span,
//! it never leaves its envelope, then it did exactly the same in company.

use hashbrown::HashMap;

use crate::analysis::cells::{self, Cell};
use crate::analysis::census::Phases;
use crate::analysis::period::Motion;
use crate::geometry::Area;
use crate::kernel::Kernel;
use crate::rule::Rule;
use crate::tiles::Tiles;

/// What an entry costs beside its cells and objects, roughly.
const ENTRY_BYTES: usize = 160;

/// An island that fits in 8x8 cells, with a row to a byte.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SmallIsland {
    pub envelope: u64,
    /// The cells that are alive at the start of the span.
    pub cells: u64,
    pub span: u64,
}

/// An island of any size.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Island {
    /// The envelope in reading order, each cell with its state, perhaps 0, at the start of the span.
    pub envelope: Vec<Cell>,
    pub span: u64,
}

/// An island that, alone, stays in its envelope and is back in its first shape after the span.
pub struct Periodic {
    pub motion: Motion,
    /// A box that holds it for ever when moving at its mean velocity.
    pub area: Area,
    /// Its cells in each generation of its period.
    pub phases: Vec<Vec<Cell>>,
    /// The codes of its objects.
    pub codes: Vec<String>,
}

/// The number of a [`Periodic`] in its [`Islands`].
#[derive(Clone, Copy)]
pub struct PeriodicId(u32);

impl PeriodicId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The islands that have been run. `None` stands for one that is not [`Periodic`].
pub struct Islands {
    rule: Rule,
    tiles: Tiles,
    small: HashMap<SmallIsland, Option<PeriodicId>>,
    large: HashMap<Island, Option<PeriodicId>>,
    periodic: Vec<Periodic>,
    bytes: usize,
}

impl Islands {
    pub fn new(rule: Rule, kernel: Kernel) -> Self {
        let (small, large) = Default::default();
        Self { rule, tiles: Tiles::new(kernel), small, large, periodic: Vec::new(), bytes: 0 }
    }

    /// Forgets everything if it takes more than `bytes`, and tells whether it did. The common islands
    /// are soon met again.
    pub fn forget_beyond(&mut self, bytes: u64) -> bool {
        let is_full = self.bytes as u64 > bytes;
        if is_full {
            self.small.clear();
            self.large.clear();
            self.periodic.clear();
            self.bytes = 0;
        }
        is_full
    }

    #[inline]
    pub fn get(&self, id: PeriodicId) -> &Periodic {
        &self.periodic[id.index()]
    }

    #[inline]
    pub fn find_small(&mut self, island: SmallIsland) -> Option<PeriodicId> {
        match self.small.get(&island) {
            Some(&known) => known,
            None => self.add_small(island),
        }
    }

    #[cold]
    fn add_small(&mut self, island: SmallIsland) -> Option<PeriodicId> {
        let cell =
            |bit: i64| Cell { x: bit % 8, y: bit / 8, state: (island.cells >> bit) as u8 & 1 };
        let envelope = (0..64).filter(|bit| island.envelope >> bit & 1 == 1).map(cell).collect();
        let id = self.add(&Island { envelope, span: island.span });
        self.small.insert(island, id);
        id
    }

    pub fn find(&mut self, island: &Island) -> Option<PeriodicId> {
        if let Some(&known) = self.large.get(island) {
            return known;
        }
        let id = self.add(island);
        self.bytes += size_of_val(&island.envelope[..]);
        self.large.insert(island.clone(), id);
        id
    }

    fn add(&mut self, island: &Island) -> Option<PeriodicId> {
        self.bytes += ENTRY_BYTES;
        let alone = self.run_alone(island)?;
        let motion = alone.motion;
        let phases = alone.phases.clone();
        let area = cells::area(&island.envelope)?;
        let area = area.enclosing(area.moved([-motion.dx, -motion.dy]));
        let codes = Vec::from_iter(alone.objects(&self.rule).iter().map(|it| it.code(&self.rule)));
        self.bytes += phases.iter().map(|phase| size_of_val(&phase[..])).sum::<usize>();
        self.bytes += codes.iter().map(|code| size_of::<String>() + code.len()).sum::<usize>();
        self.periodic.push(Periodic { motion, area, phases, codes });
        Some(PeriodicId(self.periodic.len() as u32 - 1))
    }

    /// The phases of `island`, if it is [`Periodic`].
    fn run_alone(&mut self, Island { envelope, span }: &Island) -> Option<Phases> {
        let start: Vec<Cell> = envelope.iter().copied().filter(|cell| cell.state != 0).collect();
        self.tiles.clear();
        for cell in &start {
            for plane in (0..self.rule.planes()).filter(|plane| cell.state >> plane & 1 == 1) {
                self.tiles.flip(cell.x, cell.y, plane, &[1]);
            }
        }
        let inside = |cell: &Cell| {
            envelope.binary_search_by_key(&(cell.y, cell.x), |it| (it.y, it.x)).is_ok()
        };
        let (mut phases, mut first_return) = (vec![start], None);
        for generation in 1..=*span {
            self.tiles.step_alone(1, generation % 2 == 0);
            let phase = cells_of(&self.tiles);
            if !phase.iter().all(inside) {
                return None;
            }
            if first_return.is_some() {
                continue;
            }
            let start = &phases[0];
            let (dx, dy) = (phase.first()?.x - start[0].x, phase[0].y - start[0].y);
            // Under a flashing background the same cells are another pattern at an odd generation.
            if span.is_multiple_of(generation)
                && (generation % 2 == 0 || !self.rule.is_strobing())
                && phase.iter().copied().eq(start.iter().map(|cell| cell.moved(dx, dy)))
            {
                first_return = Some(Motion { period: generation, dx, dy });
                // Only a ship can still leave its envelope.
                if (dx, dy) == (0, 0) {
                    break;
                }
            } else {
                phases.push(phase);
            }
        }
        Some(Phases { phases, motion: first_return?, odd: false })
    }
}

/// The cells of `tiles` in reading order.
pub fn cells_of(tiles: &Tiles) -> Vec<Cell> {
    let mut cells = Vec::new();
    for patch in tiles.patches() {
        for plane in 0..tiles.kernel().planes() {
            for (y, mut row) in (patch.y..).zip(patch.rows(plane)) {
                while row != 0 {
                    cells.push(Cell {
                        x: patch.x + i64::from(row.trailing_zeros()),
                        y,
                        state: 1 << plane,
                    });
                    row &= row - 1;
                }
            }
        }
    }
    cells.sort_unstable();
    cells.dedup_by(|next, last| {
        let same = (next.x, next.y) == (last.x, last.y);
        last.state |= if same { next.state } else { 0 };
        same
    });
    cells
}
