//! Steps a small pattern of Life in a fixed area, with blocks that follow its changes up and down.
//!
//! The halves, sweeps and invariant are those of [`Tiles`](super::Tiles). But the tiles of a column are
//! joined into one run of *lanes*, of four rows each, and a block may start at any lane. So a reaction
//! seldom takes two blocks for lying across the edge of a tile, nothing is borrowed from above or below,
//! and a neighbour is found by addition.
//!
//! Lane i of half 1 comes of lanes i - 1 and i of half 0, and lane i of half 0 of lanes i and i + 1 of
//! half 1. So what is due is a *pair* of lanes, named by the first. A block covers seven pairs.

use bytemuck::{Zeroable, cast};
use wide::u32x8;

use super::edges::ROWS_FROM;
use super::rows::Rows;
use super::sweep::right_part;
use super::tile::{self, Cells, ROW, SIDE, corner, overlaps};
use crate::kernel::folded::{self, DOWN, Folded, UP, alternating, life_alternating as life};
use crate::kernel::{Cpu, Octet, Vector, Work};

/// The lanes are numbered down each column in turn. A *page* has as many as a word has bits.
const PAGE: usize = 64;
const PAGES: usize = 64;
const LANES: usize = PAGES * PAGE;
const PAGES_PER_COLUMN: usize = 3;
const LANES_PER_COLUMN: usize = PAGES_PER_COLUMN * PAGE;
const COLUMNS: usize = PAGES / PAGES_PER_COLUMN;
/// The pairs of a block.
const PAIRS: usize = 7;

/// The column and row of the cell (0, 0). The first tile's middle is then that of the field.
const FIRST_COLUMN: i64 = COLUMNS as i64 / 2;
const FIRST_ROW: i64 = (2 * LANES_PER_COLUMN) as i64 - Field::MIDDLE;

/// The columns and lanes at each edge that must have no change before an advance. Light does not
/// cross them in [`Field::MAX_STEPS`].
const SPARE_COLUMNS: usize = 2;
const SPARE_LANES: usize = Field::MAX_STEPS + 4;

/// A bit for the second of each column's three pages.
const MIDDLE_PAGES: u64 = 0o222_222_222_222_222_222_222;

/// Room for a block at the last lane, and enough more to put the four rows in different cache sets.
const PADDING: usize = 464;

/// Row k of lane i is word i of array k, so a block's four octets are four loads.
type Lanes = [[u32; LANES + PADDING]; 4];

/// A set of lanes, or of pairs.
#[derive(Clone, Copy, Zeroable)]
struct LaneSet {
    pages: [u64; PAGES],
    /// A bit for each page that is not 0.
    occupied: u64,
}

impl LaneSet {
    /// Adds `first` + i for each bit i of `bits`.
    #[inline(always)]
    fn insert(&mut self, first: usize, bits: u32) {
        let bits = u128::from(bits) << (first % PAGE);
        for (page, bits) in [(first / PAGE, bits as u64), (first / PAGE + 1, (bits >> PAGE) as u64)]
        {
            self.pages[page % PAGES] |= bits;
            self.occupied |= u64::from(bits != 0) << (page % PAGES);
        }
    }
}

#[derive(Clone)]
#[repr(align(64))]
struct Half {
    lanes: Lanes,
    due: LaneSet,
}

impl Half {
    /// Takes the first block that is due in these `pages`, of which there must be one, and gives its
    /// first lane.
    #[inline(always)]
    fn take_block(&mut self, pages: &mut u64, used: &mut LaneSet) -> usize {
        let page = pages.trailing_zeros() as usize % PAGES;
        let due = &mut self.due.pages[page];
        used.pages[page] |= *due;
        let start = take_block(due);
        *pages &= !(u64::from(*due == 0) << page);
        page * PAGE + start
    }
}

/// Cells of Life in an area of 588x768.
pub struct Field {
    cpu: Cpu,
    halves: Box<[Half; 2]>,
    /// The pairs that have ever been due. Only their first lanes can have cells.
    used: LaneSet,
}

impl Field {
    /// The most steps in one advance.
    pub const MAX_STEPS: usize = 12;
    /// The x and y of the best place for a pattern's middle.
    pub const MIDDLE: i64 = 12;

    /// No cells.
    pub fn new(cpu: Cpu) -> Self {
        let empty = Half { lanes: [[0; LANES + PADDING]; 4], due: LaneSet::zeroed() };
        let halves = vec![empty; 2].try_into().ok().expect("there are two");
        Self { cpu, halves, used: LaneSet::zeroed() }
    }

    /// Removes all cells.
    pub fn clear(&mut self) {
        for (page, mut used) in self.used.pages.into_iter().enumerate() {
            while used != 0 {
                let first = page * PAGE + take_block(&mut used);
                self.halves
                    .iter_mut()
                    .for_each(|half| save(&mut half.lanes, first, Cells::zeroed()));
            }
        }
        self.used = LaneSet::zeroed();
        self.halves.iter_mut().for_each(|half| half.due = LaneSet::zeroed());
    }

    /// Whether the 32x32 cells from (`x`, `y`) may be flipped.
    pub fn holds(x: i64, y: i64) -> bool {
        let columns = (FIRST_COLUMN - 2) * SIDE as i64;
        (-columns..columns).contains(&x) && (32 - FIRST_ROW..FIRST_ROW - 32).contains(&y)
    }

    /// Flips the cells where `rows`, of which there are at most 32 from (`x`, `y`), have ones.
    pub fn flip(&mut self, x: i64, y: i64, rows: &[u32]) {
        let top = (y + FIRST_ROW) as usize;
        let columns = rows.iter().fold(0, |columns, row| columns | row);
        for across in overlaps(x, 32) {
            let part = |row: u32| row >> across.in_whole << across.in_tile & ROW;
            if part(columns) == 0 {
                continue;
            }
            let first = (across.place + FIRST_COLUMN) as usize * LANES_PER_COLUMN + top / 4;
            let mut changed = 0;
            for (y, &row) in (top % 4..).zip(rows) {
                self.halves[0].lanes[y % 4][first + y / 4] ^= part(row);
                changed |= u32::from(part(row) != 0) << (y / 4);
            }
            // They no longer hold what a sweep of their other half gives, either.
            self.halves.iter_mut().for_each(|half| half.due.insert(first - 1, pairs_of(changed)));
            if part(columns) << SIDE != 0 {
                self.halves[0].due.insert(first - 1 - LANES_PER_COLUMN, pairs_of(changed));
            }
            self.used.insert(first, changed);
        }
    }

    /// Whether an advance is sure to keep within the area.
    pub fn has_room(&self) -> bool {
        let LaneSet { pages, occupied } = &self.halves[0].due;
        let inner = SPARE_COLUMNS * PAGES_PER_COLUMN..(COLUMNS - SPARE_COLUMNS) * PAGES_PER_COLUMN;
        let mut at_edge = occupied & !((1 << inner.end) - (1 << inner.start));
        // Most soups never reach the first or the last page of a column.
        if occupied & !MIDDLE_PAGES == 0 {
            return at_edge == 0;
        }
        for column in pages[inner].as_chunks::<PAGES_PER_COLUMN>().0 {
            at_edge |= column[0] << (PAGE - SPARE_LANES);
            at_edge |= column[PAGES_PER_COLUMN - 1] >> (PAGE - SPARE_LANES);
        }
        at_edge == 0
    }

    /// Advances `fields`, which must [have room](Self::has_room), by whole `steps`, and returns the
    /// number of blocks swept in each. Taking turns hides the wait at the end of each sweep.
    pub fn advance<const N: usize>(fields: [&mut Self; N], steps: usize) -> [usize; N] {
        debug_assert!(steps <= Self::MAX_STEPS && fields.iter().all(|field| field.has_room()));
        let mut swept = [0; N];
        let cpu = fields[0].cpu;
        cpu.run(Advance { fields: &mut { fields }, steps, swept: &mut swept });
        swept
    }

    /// Whether the last step changed nothing, so that the period divides [`STEP`](super::STEP).
    pub fn is_quiet(&self) -> bool {
        self.halves[0].due.occupied == 0
    }

    /// The number of cells in `half`: now in half 0, and two generations ago in half 1.
    #[inline(always)]
    pub fn population(&self, half: usize) -> u64 {
        let mut population = 0;
        self.any_part(
            half,
            #[inline(always)]
            |_, cells| {
                population += u64::from(tile::population(&cells));
                false
            },
        );
        population
    }

    /// Whether any part of the cells passes `test`. No two parts overlap. Many are empty.
    #[inline(always)]
    pub fn any(&self, mut test: impl FnMut(&Rows) -> bool) -> bool {
        self.any_part(
            0,
            #[inline(always)]
            |first, cells| test(&rows_at(first, &cells)),
        )
    }

    /// Visits each group of at most five lanes that has changed apart from those above and below it,
    /// and holds `population` cells.
    #[inline(always)]
    pub fn visit_changing(&self, population: u32, mut visit: impl FnMut(&Rows)) {
        let LaneSet { ref pages, mut occupied } = self.halves[0].due;
        while occupied != 0 {
            let page = occupied.trailing_zeros() as usize;
            occupied &= occupied - 1;
            let mut due = pages[page];
            while due != 0 {
                let start = due.trailing_zeros() as usize;
                let pairs = (due >> start).trailing_ones() as usize;
                due &= due.wrapping_add(1 << start);
                let first = page * PAGE + start;
                let cells = self.lanes(0, first, (pairs + 1).min(PAIRS));
                if (pairs < 5) & (tile::population(&cells) == population) {
                    visit(&rows_at(first, &cells));
                }
            }
        }
    }

    /// Visits parts of the next generation that cover it, and may overlap.
    #[inline(always)]
    pub fn visit_next(&self, mut visit: impl FnMut(&Rows)) {
        self.any_part(
            0,
            #[inline(always)]
            |first, cells| {
                if !tile::is_empty(&cells) {
                    visit(&self.next_around(first));
                }
                false
            },
        );
    }

    /// The next generation of the seven lanes from `first`, and of the cells that touch them.
    #[inline(always)]
    fn next_around(&self, first: usize) -> Rows {
        let lanes = &self.halves[0].lanes;
        let mut block = Cells::zeroed();
        // The block starts two rows and columns before the lane.
        for (octet, (row, lane)) in
            [(2, first - 1), (3, first - 1), (0, first), (1, first)].into_iter().enumerate()
        {
            let west = octet_at(&lanes[row], lane + LANES - LANES_PER_COLUMN);
            let east = octet_at(&lanes[row], lane + LANES_PER_COLUMN);
            block[octet] = west >> 26 | octet_at(&lanes[row], lane) << 2 | east << 30;
        }
        let mut next = folded::life::<u32x8, UP>(block);
        for (octet, spoilt) in next.iter_mut().zip(ROWS_FROM[30]) {
            *octet &= !spoilt & u32x8::splat(u32::MAX >> 2);
        }
        let Rows { x, y, plane, rows } = rows_at(first, &next);
        Rows { x: x - 1, y: y - 1, plane, rows }
    }

    /// [`Field::any`] for either `half`, with the first lane and the cells of each part.
    #[inline(always)]
    fn any_part(&self, half: usize, mut test: impl FnMut(usize, Cells) -> bool) -> bool {
        let mut pages = self.used.occupied;
        while pages != 0 {
            let page = pages.trailing_zeros() as usize;
            pages &= pages - 1;
            let mut used = self.used.pages[page];
            while used != 0 {
                let start = take_block(&mut used);
                let first = page * PAGE + start;
                let cells = self.lanes(half, first, PAIRS.min(PAGE - start));
                if test(first, cells) {
                    return true;
                }
            }
        }
        false
    }

    /// The cells of `count` lanes from `first`.
    #[inline(always)]
    fn lanes(&self, half: usize, first: usize, count: usize) -> Cells {
        let mut cells = load(&self.halves[half].lanes, first);
        for (octet, beyond) in cells.iter_mut().zip(ROWS_FROM[4 * count]) {
            *octet &= !beyond;
        }
        cells
    }

    /// Sweeps the due pairs of one half into the other, and returns the number of blocks.
    #[inline(always)]
    fn sweep<V: Vector, const SLIDE: bool>(&mut self) -> usize {
        let [even, odd] = &mut *self.halves;
        let (from, to) = if SLIDE == DOWN { (even, odd) } else { (odd, even) };
        let mut pages = std::mem::take(&mut from.due.occupied);
        if pages == 0 {
            return 0;
        }
        self.used.occupied |= pages;
        let mut woken = 0;
        let mut blocks = 1;
        let mut first = from.take_block(&mut pages, &mut self.used);
        let mut halfway = life::<V, SLIDE>(gather::<V, SLIDE>(&from.lanes, first));
        let mut stored = Stored { first, changed: Zeroable::zeroed() };
        // One loop for all pages has only one exit to mispredict. A block alone is a chain too long
        // for the processor to see past, so each turn does a third of three.
        while pages != 0 {
            let next = from.take_block(&mut pages, &mut self.used);
            woken |= wake::<_, SLIDE>(&mut to.due, stored);
            let gathered = gather::<V, SLIDE>(&from.lanes, next);
            stored = store::<V, SLIDE>(&mut to.lanes, first, life::<V, SLIDE>(halfway));
            halfway = life::<V, SLIDE>(gathered);
            first = next;
            blocks += 1;
        }
        woken |= wake::<_, SLIDE>(&mut to.due, stored);
        stored = store::<V, SLIDE>(&mut to.lanes, first, life::<V, SLIDE>(halfway));
        woken |= wake::<_, SLIDE>(&mut to.due, stored);
        to.due.occupied |= woken;
        blocks
    }
}

struct Advance<'a, 'b> {
    fields: &'a mut [&'b mut Field],
    steps: usize,
    swept: &'a mut [usize],
}

impl Work for Advance<'_, '_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        for _ in 0..self.steps {
            for at in 0..self.fields.len() {
                self.swept[at] += self.fields[at].sweep::<V, DOWN>();
            }
            for at in 0..self.fields.len() {
                self.swept[at] += self.fields[at].sweep::<V, UP>();
            }
        }
    }
}

/// Takes the first block that is needed to cover the `pairs` of a page, and gives its start.
#[inline(always)]
fn take_block(pairs: &mut u64) -> usize {
    let start = pairs.trailing_zeros() as usize % PAGE;
    *pairs &= u64::MAX << PAIRS << start;
    start
}

/// The pairs that hold any of `lanes`, counted from one lane earlier.
#[inline(always)]
fn pairs_of(lanes: u32) -> u32 {
    lanes | lanes << 1
}

/// Eight words from the lane `first`, which wraps around.
#[inline(always)]
fn octet_at(words: &[u32; LANES + PADDING], first: usize) -> u32x8 {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[first % LANES..][..8]))
}

#[inline(always)]
fn load([a, b, c, d]: &Lanes, first: usize) -> Cells {
    [octet_at(a, first), octet_at(b, first), octet_at(c, first), octet_at(d, first)]
}

/// The same as a sweep holds them.
#[inline(always)]
fn load_block<V: Vector>(lanes: &Lanes, first: usize) -> Folded<V> {
    cast(alternating::<V, _>(load(lanes, first)))
}

#[inline(always)]
fn save(lanes: &mut Lanes, first: usize, cells: Cells) {
    for row in 0..4 {
        lanes[row][first % LANES..][..8].copy_from_slice(cells[row].as_array());
    }
}

/// The pages from a column to the one that a sweep borrows from and lends its result to. They wrap
/// around.
const fn across(slide: bool) -> usize {
    if slide == DOWN { PAGES_PER_COLUMN } else { PAGES - PAGES_PER_COLUMN }
}

/// The block from the lane `first`, with the columns that it borrows.
#[inline(always)]
fn gather<V: Vector, const SLIDE: bool>(lanes: &Lanes, first: usize) -> Folded<V> {
    let mut block = load_block::<V>(lanes, first);
    let across = load_block::<V>(lanes, first + across(SLIDE) * PAGE);
    for at in 0..4 / V::OCTETS {
        block[at] = block[at]
            | match SLIDE {
                DOWN => across[at].shift_left::<{ SIDE as i32 }>(),
                UP => across[at].shift_right::<{ SIDE as i32 }>(),
            };
    }
    block
}

/// A block that has been stored.
#[derive(Clone, Copy)]
struct Stored<V> {
    /// Its first lane.
    first: usize,
    /// The columns that changed in each lane.
    changed: V,
}

/// Stores the part of `block` that is right.
#[inline(always)]
fn store<V: Vector, const SLIDE: bool>(
    lanes: &mut Lanes,
    first: usize,
    block: Folded<V>,
) -> Stored<V::Octet> {
    let mut cells = load_block::<V>(lanes, first);
    let mut changed = V::zeroed();
    for at in 0..4 / V::OCTETS {
        let flipped = (block[at] ^ cells[at]) & right_part::<V, SLIDE>();
        cells[at] = cells[at] ^ flipped;
        changed = changed | flipped;
    }
    save(lanes, first, alternating::<V, _>(cast(cells)));
    Stored { first, changed: changed.merged() }
}

/// Makes due the pairs that hold what changed in a `block`. Returns pages that are yet to be marked as
/// occupied.
#[inline(always)]
fn wake<V: Octet, const SLIDE: bool>(due: &mut LaneSet, block: Stored<V>) -> u64 {
    let Stored { first, changed } = block;
    let own = pairs_of(changed.zero_lanes() ^ 0xff);
    let lent = pairs_of(tile::lent::<V, SLIDE>(changed).zero_lanes() ^ 0xff);
    let page = first / PAGE % PAGES;
    let shift = (first % PAGE).wrapping_sub(1);
    // Only seldom do the nine pairs that the block's lanes are part of lie in two pages.
    if shift > PAGE - 9 {
        due.insert(first - 1, own);
        due.insert(first - 1 + across(SLIDE) * PAGE, lent);
        return 0;
    }
    due.pages[page] |= u64::from(own) << shift;
    due.pages[(page + across(SLIDE)) % PAGES] |= u64::from(lent) << shift;
    let both = u64::from(own != 0) | u64::from(lent != 0) << across(SLIDE);
    both.rotate_left(page as u32)
}

/// `cells` as the lanes from `first` in half 0.
#[inline(always)]
fn rows_at(first: usize, cells: &Cells) -> Rows {
    let [x, _] = corner(((first / LANES_PER_COLUMN) as i64 - FIRST_COLUMN, 0));
    Rows::unfolded(x, (4 * (first % LANES_PER_COLUMN)) as i64 - FIRST_ROW, 0, cells)
}
