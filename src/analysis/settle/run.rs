//! A pattern on its way to settling.

use super::fold::Fold;
use super::gliders::{self, Escaped};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tiles::{Field, Rows, STEP, Tiles};

/// The steps of one advance, and its generations.
const STEPS: usize = Field::MAX_STEPS;
const STRIDE: u64 = (STEPS * STEP) as u64;

/// The generations and the swept blocks after which a run is given up.
const MAX_GENERATIONS: u64 = 1 << 15;
const MAX_WORK: usize = 1 << 19;

/// Where the cells of a run are. They may move on to [`Place::Tiles`], but never back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Field,
    /// A part of them is on the tiles, and the rest are its images.
    Folded,
    Tiles,
}

/// A running pattern. Its memory serves one pattern after another.
pub struct Run {
    pub(super) place: Place,
    pub(super) tiles: Tiles,
    /// Only under Life.
    field: Option<Field>,
    /// The cells at generation 0, if the run began on the field.
    start: Option<Vec<Rows>>,
    pub(super) generation: u64,
    /// The blocks swept so far.
    pub(super) work: usize,
    pub(super) looks: u64,
    /// The proofs that found it not to be periodic.
    pub(super) failures: usize,
    /// The gliders that have been removed, in order of time.
    pub(super) escaped: Vec<Escaped>,
    /// The images of those that were removed while it was folded.
    pub(super) escaped_images: usize,
    /// The population at each count since the last proof was tried.
    pub(super) populations: Vec<u64>,
}

impl Run {
    pub(super) fn new(kernel: Kernel, is_life: bool) -> Self {
        Self {
            place: Place::Tiles,
            field: is_life.then(|| Field::new(kernel.cpu())),
            tiles: Tiles::new(kernel),
            start: None,
            generation: 0,
            work: 0,
            looks: 0,
            failures: 0,
            escaped: Vec::new(),
            escaped_images: 0,
            populations: Vec::new(),
        }
    }

    /// Starts the pattern of these `cells`, or the part of it that `fold` keeps.
    pub(super) fn start(&mut self, cells: Vec<Rows>, fold: Option<&Fold>) {
        match &mut self.field {
            Some(field) if fold.is_none() && cells.iter().all(|it| Field::holds(it.x, it.y)) => {
                field.clear();
                cells.iter().for_each(|it| field.flip(it.x, it.y, it.occupied_rows()));
                self.reset(Place::Field);
                self.start = Some(cells);
            }
            _ => self.start_on_tiles(cells, fold),
        }
    }

    /// Starts again on the tiles if it began on the field, and tells whether it did.
    pub(super) fn restart_on_tiles(&mut self) -> bool {
        let Some(cells) = self.start.take() else { return false };
        self.start_on_tiles(cells, None);
        true
    }

    fn start_on_tiles(&mut self, cells: Vec<Rows>, fold: Option<&Fold>) {
        self.reset(if fold.is_some() { Place::Folded } else { Place::Tiles });
        self.start = None;
        self.tiles.clear_within(fold.map(Fold::edges));
        for mut part in cells {
            if let Some(fold) = fold {
                let len = part.occupied_rows().len();
                for (y, row) in (part.y..).zip(&mut part.rows[..len]) {
                    *row = fold.keep(part.x, y, *row);
                }
            }
            self.tiles.flip(part.x, part.y, part.plane, part.occupied_rows());
        }
    }

    fn reset(&mut self, place: Place) {
        self.place = place;
        self.generation = 0;
        self.work = 0;
        self.looks = 0;
        self.failures = 0;
        self.escaped.clear();
        self.escaped_images = 0;
        self.populations.clear();
    }

    /// The field, if the cells are on it.
    #[inline(always)]
    pub(super) fn field(&self) -> Option<&Field> {
        if self.place == Place::Field { self.field.as_ref() } else { None }
    }

    fn field_mut(&mut self) -> Option<&mut Field> {
        if self.place == Place::Field { self.field.as_mut() } else { None }
    }

    /// Moves the cells to the tiles, if they are on the field.
    pub(super) fn leave_field(&mut self) {
        if let (Place::Field, Some(field)) = (self.place, &self.field) {
            self.tiles.clear();
            field.any(|cells| {
                self.tiles.flip(cells.x, cells.y, 0, cells.occupied_rows());
                false
            });
            self.place = Place::Tiles;
        }
    }

    fn make_room(&mut self) {
        if self.field().is_some_and(|field| !field.has_room()) {
            self.leave_field();
        }
    }

    /// Runs on to the next [look](super::Prover::look).
    pub fn advance(&mut self) {
        self.make_room();
        self.work += match self.field_mut() {
            Some(field) => Field::advance([field], STEPS)[0],
            None => self.tiles.step_alone(STRIDE as usize, false),
        };
        self.generation += STRIDE;
    }

    /// The same for two, which hides the stepper's latency. Neither has any effect on the other.
    pub fn advance_both(&mut self, other: &mut Self) {
        self.make_room();
        other.make_room();
        let work = match (self.field_mut(), other.field_mut()) {
            (Some(first), Some(second)) => Field::advance([first, second], STEPS),
            (None, None) => Tiles::step_both([&mut self.tiles, &mut other.tiles], STEPS),
            _ => return [self, other].into_iter().for_each(Self::advance),
        };
        for (run, work) in [self, other].into_iter().zip(work) {
            run.work += work;
            run.generation += STRIDE;
        }
    }

    /// Whether it has had its share of work.
    pub(super) fn is_spent(&self) -> bool {
        self.generation >= MAX_GENERATIONS || self.work >= MAX_WORK
    }

    /// Whether its period divides [`STEP`], as far as the last step shows.
    #[inline(always)]
    pub(super) fn is_quiet(&self) -> bool {
        self.field().map_or_else(|| self.tiles.is_quiet(), Field::is_quiet)
    }

    /// Whether any part of the cells passes `test`. No two parts overlap.
    #[inline(always)]
    pub(super) fn any(&self, mut test: impl FnMut(&Rows) -> bool) -> bool {
        if let Some(field) = self.field() {
            return field.any(test);
        }
        for patch in self.tiles.patches() {
            for plane in 0..self.tiles.kernel().planes() {
                if test(&patch.placed_rows(plane)) {
                    return true;
                }
            }
        }
        false
    }

    /// Visits parts of a pattern of two states that are changing, and hold `population` cells.
    #[inline(always)]
    pub(super) fn visit_changing(&self, population: u32, mut visit: impl FnMut(&Rows)) {
        if let Some(field) = self.field() {
            return field.visit_changing(population, visit);
        }
        for patch in self.tiles.active_patches() {
            if patch.population() == population {
                visit(&patch.placed_rows(0));
            }
        }
    }

    /// Flips the cells of a pattern of two states where `rows`, from (`x`, `y`), have ones.
    pub(super) fn flip(&mut self, x: i64, y: i64, rows: &[u32]) {
        match self.field_mut() {
            Some(field) => field.flip(x, y, rows),
            None => self.tiles.flip(x, y, 0, rows),
        }
    }

    /// The number of gliders that have escaped, and have been removed.
    #[inline(always)]
    pub fn escaped_gliders(&self) -> u64 {
        (self.escaped.len() + self.escaped_images) as u64
    }

    /// The number of their cells.
    #[inline(always)]
    pub fn escaped_cells(&self) -> u64 {
        gliders::CELLS * self.escaped_gliders()
    }

    /// The memory that it fills beyond a fixed amount.
    pub fn bytes(&self) -> u64 {
        if self.place == Place::Field { 0 } else { self.tiles.bytes() }
    }

    /// What it has become, but for the escaped gliders, in at most `limit` bytes. It must have had
    /// its verdict.
    pub fn pattern(&self, rule: &Rule, limit: u64) -> Result<Pattern> {
        debug_assert!(self.place == Place::Tiles);
        let like = Pattern::new(rule.clone()).with_generation(self.generation)?;
        Ok(Pattern { tree: self.tiles.to_tree(limit)?, ..like })
    }

    /// Its cells, with those of the escaped gliders.
    #[inline(always)]
    pub(super) fn population(&self) -> u64 {
        let mut population = self.escaped_cells();
        if let Some(field) = self.field() {
            return population + field.population(0);
        }
        for patch in self.tiles.patches() {
            population += u64::from(patch.population());
        }
        population
    }
}
