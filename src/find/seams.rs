//! Matches on a grid whose edges are joined.
//!
//! The grid is *unfolded*: it gets a rim of what lies beyond its seams, as wide as the object. A copy
//! that crosses a seam is then whole, but occurs once on each side, and only one of those is kept.

use hashbrown::HashSet;
use num_bigint::{BigInt, BigUint};

use super::forms::Form;
use crate::context::{Context, CurrentContext};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::rule::{Grid, Rule, Topology};
use crate::tree::{Combine, Tree};
use crate::universe::Surface;

/// The most matches across seams that are compared one by one.
const MAX_COMPARED: u32 = 1 << 22;

/// The memory that one of them takes meanwhile.
const COMPARED_BYTES: u64 = 512;

/// A grid with at least one pair of joined edges.
pub struct Seams {
    grid: Grid,
    /// It counts from the grid's top-left cell.
    surface: Surface,
}

impl Seams {
    /// `None` if the rule's grid has no seams.
    pub fn of(rule: &Rule, context: &Context) -> Option<Self> {
        let grid = rule.grid().filter(|grid| grid.topology != Topology::Plane)?;
        let memory = context.limits.max_memory();
        let surface =
            Surface::new(grid, rule.is_isotropic(), &CurrentContext::new(context), memory);
        Some(Self { grid, surface })
    }

    /// Whether `copies` of something with these bounds, side by side, fit between the seams.
    pub fn has_room_for(&self, copies: u8, bounds: &Rect) -> bool {
        let fits = |length: &BigUint, side: u64| side == 0 || length * copies <= side.into();
        fits(&bounds.width, self.grid.width) && fits(&bounds.height, self.grid.height)
    }

    /// The cells of the grid, with a rim that holds any of `forms` and the cells that touch it.
    pub fn unfold(&self, tree: &Tree, forms: &[Form]) -> Result<Tree> {
        let lengths = forms.iter().flat_map(|Form { bounds, .. }| {
            [(&bounds.width, self.grid.width), (&bounds.height, self.grid.height)]
        });
        let margin = lengths.filter(|&(_, side)| side != 0).map(|(length, _)| length).max();
        let margin = BigInt::from(margin.cloned().unwrap_or_default());
        self.on_surface(tree, |tree| self.surface.unfold(&self.surface.clip(tree)?, &margin))
    }

    /// Each cell of `tree` in its place on the grid.
    pub fn fold(&self, tree: &Tree) -> Result<Tree> {
        self.on_surface(tree, |tree| self.surface.roll(tree, &Point::default()))
    }

    fn on_surface(&self, tree: &Tree, change: impl Fn(&Tree) -> Result<Tree>) -> Result<Tree> {
        let (left, top) = (self.grid.left(), self.grid.top());
        Ok(change(&tree.shifted(&Point::new(-left, -top)))?.shifted(&Point::new(left, top)))
    }

    /// Leaves one move for each copy on the grid, given all those on the unfolded grid.
    pub fn keep_each_once(&self, forms: &mut [Form], context: &Context) -> Result<()> {
        // On a torus the occurrences of a copy are of one form, and just one starts on the grid. But
        // a form that reaches over halfway round may fit the same cells in a second way.
        let is_plain = matches!(self.grid.topology, Topology::Torus { .. })
            && forms.iter().all(|form| self.has_room_for(2, &form.bounds));
        if !is_plain {
            return self.compare_crossing(forms, context);
        }
        for form in forms {
            form.moves = self.moves_that(Placement::Starts, form, context)?;
        }
        Ok(())
    }

    /// Tells the matches that cross a seam apart by the cells of the grid that they cover.
    fn compare_crossing(&self, forms: &mut [Form], context: &Context) -> Result<()> {
        let mut crossing = Vec::new();
        for (index, form) in forms.iter_mut().enumerate() {
            let inside = self.moves_that(Placement::Inside, form, context)?;
            let starting = self.moves_that(Placement::Starts, form, context)?;
            let across = self.moves_that(Placement::Overlaps, form, context)?;
            let across = across.combine_within(&inside, Combine::Difference, context)?;
            if across.population() + crossing.len() > MAX_COMPARED.into() {
                let cause = format!("over {MAX_COMPARED} matches lie across the grid's seams");
                return Err(Error::Limit(cause));
            }
            for (offset, _) in across.cells_in(&across.extent()) {
                let starts_outside = starting.get(&offset) == 0;
                crossing.push((form.phase, starts_outside, index, offset));
                context.afford(crossing.len() as u64 * COMPARED_BYTES)?;
            }
            form.moves = inside;
        }
        crossing.sort_by_key(|&(phase, starts_outside, index, _)| (phase, starts_outside, index));

        let whole = HashSet::<_>::from_iter(forms.iter().map(|form| form.shape.digest()));
        let mut covered = HashSet::new();
        for (_, _, index, offset) in crossing {
            context.afford(0)?;
            let form = &mut forms[index];
            let cells = self.fold(&form.shape.tree.shifted(&offset))?;
            let digest = cells.digest();
            // Round a corner of a sphere or a cross-surface, a shape can cover a cell twice.
            let covers_each_once = cells.population() == form.shape.population();
            // Cells that have a form's shape on the grid itself are a match that crosses no seam.
            if covers_each_once
                && !whole.contains(&digest)
                && covered.insert((cells.bounds(), digest))
            {
                form.moves.set(&offset, 1)?;
            }
        }
        Ok(())
    }

    /// The moves of `form` after which its bounds have this placement.
    fn moves_that(&self, placement: Placement, form: &Form, context: &Context) -> Result<Tree> {
        let Form { bounds, moves, .. } = form;
        let all = moves.extent();
        // The first move along an axis, and the number of them.
        let span = |edge: i64, side: u64, start: &BigInt, length: &BigUint| {
            let overhang = BigInt::from(length - 1u8);
            let to_edge = edge - start;
            (side != 0).then(|| match placement {
                Placement::Inside => (to_edge, side - overhang),
                Placement::Starts => (to_edge, side.into()),
                Placement::Overlaps => (to_edge - &overhang, side + overhang),
            })
        };
        let across = span(self.grid.left(), self.grid.width, &bounds.x, &bounds.width);
        let down = span(self.grid.top(), self.grid.height, &bounds.y, &bounds.height);
        let (x, width) = across.unwrap_or((all.x, all.width.into()));
        let (y, height) = down.unwrap_or((all.y, all.height.into()));
        moves.crop_within(&Rect::new(x, y, width, height), context)
    }
}

/// How a rectangle lies on the grid.
#[derive(Clone, Copy)]
enum Placement {
    Inside,
    /// Its top-left cell is on the grid.
    Starts,
    Overlaps,
}
