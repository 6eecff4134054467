//! Cells that are being pasted or moved, until they are put down.

use num_bigint::{BigInt, BigUint};

use super::scene::Scene;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::{EditOptions, Pattern};
use crate::rule::Rule;
use crate::transform::Orientation;

/// Cells in a rectangle, which are not part of the pattern.
pub struct Floating {
    /// The cells before they were moved, so that moving keeps their painter.
    pub scene: Scene,
    /// Their rectangle, also before they were moved.
    rect: Rect,
    /// How far they have been moved.
    pub offset: Point,
    /// The cell that is under the pointer, before they were moved.
    held: Point,
    is_turned: bool,
    /// The rule that they were pasted with, under which they would be opened.
    pub named_rule: Option<Rule>,
}

impl Floating {
    /// The cells of `scene` in `rect`, held by the middle.
    pub fn new(scene: Scene, rect: Rect) -> Self {
        let (held, offset) = (rect.middle(), Point::default());
        Self { scene, held, rect, offset, is_turned: false, named_rule: None }
    }

    pub fn area(&self) -> Rect {
        let Self { rect, offset, .. } = self;
        Rect { x: &rect.x + &offset.x, y: &rect.y + &offset.y, ..rect.clone() }
    }

    pub fn cells(&self) -> Pattern {
        self.scene.pattern().shifted(self.offset.x.clone(), self.offset.y.clone())
    }

    pub fn has_changed(&self) -> bool {
        self.is_turned || self.offset != Point::default()
    }

    pub fn hold_at(&mut self, cell: &Point) {
        self.held = Point::new(&cell.x - &self.offset.x, &cell.y - &self.offset.y);
    }

    /// Moves them so that the cell by which they are held is at `cell`.
    pub fn carry_to(&mut self, cell: &Point) {
        self.offset = Point::new(&cell.x - &self.held.x, &cell.y - &self.held.y);
    }

    pub fn shift(&mut self, dx: i32, dy: i32) {
        self.offset.x += dx;
        self.offset.y += dy;
        self.held.x -= dx;
        self.held.y -= dy;
    }

    /// Turns or flips them about the middle of their rectangle.
    pub fn orient(&mut self, orientation: Orientation, edits: &EditOptions) -> Result<()> {
        let old = &self.rect;
        let cells = edits.oriented(self.scene.pattern(), orientation)?;
        let corner = |x: BigInt, y: BigInt| {
            let (x, y) = orientation.apply(x, y);
            Rect::new(x, y, 1, 1)
        };
        let turned = match orientation.square() {
            Some(_) => {
                let first = corner(old.x.clone(), old.y.clone());
                first.enclosing(&corner(old.right() - 1, old.bottom() - 1))
            }
            // The rectangle around a turned one would grow with every turn.
            None => cells.bounds().unwrap_or_else(|| old.clone()),
        };
        // Halves round towards zero, so that turning back ends in the same place.
        let half = |from: &BigUint, to: &BigUint| {
            (BigInt::from(from.clone()) - BigInt::from(to.clone())) / 2
        };
        let x: BigInt = &old.x + half(&old.width, &turned.width);
        let y: BigInt = &old.y + half(&old.height, &turned.height);
        self.scene = Scene::of(cells.shifted(&x - &turned.x, &y - &turned.y));
        self.rect = Rect { x, y, ..turned };
        self.is_turned = true;
        Ok(())
    }
}
