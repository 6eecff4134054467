//! The pointer, and what dragging it does.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::Editor;
use super::history::Work;
use super::protocol::{Event, Pixel, Tool};
use super::rules::has_state;
use super::scene::{Scene, is_same};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;

/// The pointer is at most this many pixels from the frame's corner, and a line this many cells long.
const REACH: i32 = 1 << 14;

pub enum Drag {
    /// Gives `state` to the cells that it crosses.
    Draw { before: Work, state: u8 },
    /// Selects from the cell `anchor`, in place of `former`.
    Select { anchor: Point, former: Option<Rect> },
    /// Moves the selected cells, which float meanwhile.
    Move { before: Work },
    /// Ends by putting down the cells that float.
    Place,
}

#[derive(PartialEq)]
enum Seen {
    None,
    Some,
    All,
}

impl Drag {
    /// The work before it, if the scene shows it half done.
    pub fn before(&self) -> Option<&Work> {
        match self {
            Self::Draw { before, .. } | Self::Move { before } => Some(before),
            Self::Select { .. } | Self::Place => None,
        }
    }
}

impl Editor {
    pub(super) fn point(&mut self, at: Option<Pixel>) -> Result<()> {
        match at {
            Some(at) => {
                let pixel = at.map(|it| (it.floor() as i32).clamp(-REACH, REACH));
                self.move_pointer(self.camera.viewport()?.cell_at(pixel))
            }
            None => {
                self.pointer.take_if(|_| self.drag.is_none());
                Ok(())
            }
        }
    }

    /// Moves the pointer by cells, or zoomed out by pixels, and keeps it in view.
    pub(super) fn nudge(&mut self, [dx, dy]: [i32; 2]) -> Result<()> {
        let from = self.pointer.as_ref().unwrap_or(self.camera.centre());
        let tile = self.tile();
        let cell = Point::new(&from.x + &tile * dx, &from.y + &tile * dy);
        if self.corners_in_view(&cell) != Seen::All {
            self.camera.look_at(cell.clone());
            self.following = false;
        }
        self.move_pointer(cell)
    }

    /// Takes the pointer away if the camera has left it behind, or a paste would float out of sight.
    pub(super) fn drop_hidden_pointer(&mut self) {
        let is_hidden = |cell: &Point| self.corners_in_view(cell) == Seen::None;
        if self.drag.is_none() && self.pointer.as_ref().is_some_and(is_hidden) {
            self.pointer = None;
        }
    }

    fn corners_in_view(&self, cell: &Point) -> Seen {
        let Ok(viewport) = self.camera.viewport() else { return Seen::None };
        let corners = viewport.outline(&self.tile_at(cell));
        let [width, height] = self.camera.size().map(f64::from);
        let shows = |[x, y]: &&Pixel| (0.0..=width).contains(x) && (0.0..=height).contains(y);
        match corners.iter().filter(shows).count() {
            0 => Seen::None,
            count if count == corners.len() => Seen::All,
            _ => Seen::Some,
        }
    }

    pub(super) fn press(&mut self, tool: Tool, state: Option<u8>) -> Result<()> {
        let Some(cell) = self.pointer.clone() else { return Ok(()) };
        if self.floating.is_some() {
            self.drag = Some(Drag::Place);
        } else if tool != Tool::Select {
            let state = if tool == Tool::Erase { 0 } else { state.unwrap_or(1) };
            self.begin_drawing(&cell, state)?;
        } else if self.is_pointer_in_selection() {
            let before = self.work();
            let (rest, mut lifted) = self.lift()?;
            lifted.hold_at(&cell);
            self.abandon_run();
            self.scene = Scene::of(rest);
            self.floating = Some(lifted);
            self.drag = Some(Drag::Move { before });
        } else {
            self.drag = Some(Drag::Select { anchor: cell, former: self.selection.take() });
        }
        Ok(())
    }

    pub(super) fn release(&mut self) -> Result<()> {
        match &self.drag {
            None | Some(Drag::Select { .. }) => self.drag = None,
            Some(Drag::Draw { before, state }) => {
                let drawn = self.scene.pattern().clone();
                if !is_same(&drawn, &before.pattern) {
                    let label = if *state == 0 { "erase" } else { "draw" };
                    self.commit_edit(label, drawn, self.selection.clone());
                }
                self.drag = None;
            }
            Some(Drag::Move { .. }) => {
                let has_moved = self.floating.as_ref().is_some_and(|cells| cells.has_changed());
                let placed = if has_moved { self.place("move") } else { Ok(()) };
                if has_moved && placed.is_ok() {
                    self.drag = None;
                }
                self.abort();
                placed?;
            }
            Some(Drag::Place) => {
                self.drag = None;
                self.place("paste")?;
            }
        }
        Ok(())
    }

    /// Takes back the drag that is under way.
    pub(super) fn abort(&mut self) {
        match self.drag.take() {
            None | Some(Drag::Place) => {}
            Some(Drag::Select { former, .. }) => self.selection = former,
            Some(Drag::Draw { before, .. } | Drag::Move { before }) => {
                self.floating = None;
                self.scene = Scene::of(before.pattern);
            }
        }
    }

    pub(super) fn is_pointer_in_selection(&self) -> bool {
        self.selection.iter().zip(&self.pointer).any(|(area, cell)| area.contains(cell))
    }

    /// The cells that the pointer stands for at `cell`: zoomed out, those of a whole pixel.
    pub(super) fn tile_at(&self, cell: &Point) -> Rect {
        Rect::new(cell.x.clone(), cell.y.clone(), self.tile(), self.tile())
    }

    fn tile(&self) -> BigInt {
        BigInt::from(1) << self.camera.zoom_level().max(0)
    }

    fn begin_drawing(&mut self, cell: &Point, state: u8) -> Result<()> {
        if self.camera.zoom_level() > 0 {
            self.tell(Event::note("zoom in to draw: a pixel is several cells here"));
            return Ok(());
        }
        let rule = &self.start.rule;
        if !has_state(rule, state) {
            return Err(Error::Invalid(format!("{rule} has no state {state}")));
        }
        let has_state = self.scene.pattern().tree.get(cell) == state;
        let state = if has_state { 0 } else { state };
        let drawn = with_line(self.scene.pattern(), cell, cell, state)?;
        self.abandon_run();
        self.drag = Some(Drag::Draw { before: self.work(), state });
        self.scene = Scene::of(drawn);
        Ok(())
    }

    fn move_pointer(&mut self, cell: Point) -> Result<()> {
        let from = self.pointer.replace(cell.clone());
        if from.as_ref() == Some(&cell) {
            return Ok(());
        }
        if let Some(floating) = &mut self.floating {
            floating.carry_to(&cell);
        }
        match &self.drag {
            Some(Drag::Draw { state, .. }) => {
                let from = from.as_ref().unwrap_or(&cell);
                self.scene = Scene::of(with_line(self.scene.pattern(), from, &cell, *state)?);
            }
            Some(Drag::Select { anchor, .. }) => {
                self.selection = Some(self.tile_at(anchor).enclosing(&self.tile_at(&cell)));
            }
            _ => {}
        }
        Ok(())
    }
}

/// `pattern` with a line of `state`. If the camera has leapt between its ends, only the last is set.
fn with_line(pattern: &Pattern, from: &Point, to: &Point, state: u8) -> Result<Pattern> {
    let near = |distance: BigInt| distance.to_i64().filter(|it| it.unsigned_abs() <= REACH as u64);
    let (dx, dy) = near(&from.x - &to.x).zip(near(&from.y - &to.y)).unwrap_or_default();
    let steps = dx.abs().max(dy.abs()).max(1);
    let mut drawn = pattern.clone();
    for step in 0..=steps {
        let rounded = |by: i64| Integer::div_floor(&(2 * by * step + steps), &(2 * steps));
        let cell = Point::new(&to.x + rounded(dx), &to.y + rounded(dy));
        let square = Rect::new(cell.x.clone(), cell.y.clone(), 1, 1);
        let is_on_grid = drawn.rule.grid().is_none_or(|grid| grid.holds(&square));
        if is_on_grid && drawn.tree.get(&cell) != state {
            drawn.tree.set(&cell, state)?;
        }
    }
    Ok(drawn)
}
