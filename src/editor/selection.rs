//! Edits of an area: the selection, or cells that float above the pattern until they are put down.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::engine::{Sent, Task};
use super::floating::Floating;
use super::jobs::Purpose;
use super::player::keeping_background;
use super::protocol::{Axis, Event};
use super::rules::has_state;
use super::scene::Scene;
use super::{Drag, Editor};
use crate::analysis::SoupOptions;
use crate::error::{Error, Result};
use crate::format::{Format, WriteOptions};
use crate::geometry::{Point, Rect};
use crate::pattern::{EditOptions, Pattern};
use crate::transform::{Orientation, Transform};
use crate::tree::{Combine, Tree};

/// The most text that goes to the system's clipboard.
const MAX_COPIED: u64 = 16 << 20;
/// The most cells that are filled at once, since the editor does that itself.
const MAX_FILLED: u64 = 1 << 26;

impl Editor {
    /// The selected cells, or with no selection the whole pattern.
    pub(super) fn selected(&self) -> Result<Pattern> {
        let pattern = self.pattern();
        match &self.selection {
            Some(area) => Ok(pattern.bare(self.edits().crop(pattern, area)?.tree)),
            None => Ok(pattern.clone()),
        }
    }

    /// The pattern without the [selected](Self::selected) cells, and those.
    pub(super) fn lift(&self) -> Result<(Pattern, Floating)> {
        let area = self.selected_area()?;
        Ok((self.without(&area)?, Floating::new(Scene::of(self.selected()?), area)))
    }

    /// Makes `cells` float under the pointer, or else in the middle of the view.
    pub(super) fn float(&mut self, mut cells: Floating) {
        self.drop_hidden_pointer();
        cells.carry_to(self.pointer.as_ref().unwrap_or(self.camera.centre()));
        self.floating = Some(cells);
    }

    /// Puts down the floating cells, and selects them.
    pub(super) fn place(&mut self, label: &'static str) -> Result<()> {
        let Some(floating) = &self.floating else { return Ok(()) };
        let pattern = self.pasted(self.scene.pattern(), &floating.cells())?;
        self.commit_edit(label, pattern, Some(floating.area()));
        self.floating = None;
        Ok(())
    }

    pub(super) fn deselect(&mut self) {
        if self.drag.as_ref().is_some_and(|drag| !matches!(drag, Drag::Place)) {
            self.abort();
        } else if self.floating.take().is_none() {
            self.selection = None;
        }
    }

    pub(super) fn copy(&mut self) -> Result<()> {
        let cells = self.selected()?;
        let area = self.selected_area()?;
        let options = WriteOptions::new(Format::Rle).context(self.context.clone());
        // Where a part was cut from means nothing to those who get it.
        let written = if self.selection.is_some() { cells.at(0, 0) } else { cells.clone() };
        let mut text = Vec::new();
        if options.max_bytes(MAX_COPIED).write(&written, &mut text).is_err() {
            text.clear();
        }
        self.tell(Event::Copied { text: String::from_utf8_lossy(&text).into() });
        self.clipboard = Some(Floating::new(Scene::of(cells), area));
        Ok(())
    }

    pub(super) fn cut(&mut self) -> Result<()> {
        self.selection()?;
        self.copy()?;
        self.clear("cut")
    }

    pub(super) fn clear(&mut self, label: &'static str) -> Result<()> {
        let pattern = self.without(self.selection()?)?;
        self.commit_edit(label, pattern, self.selection.clone());
        Ok(())
    }

    pub(super) fn crop(&mut self) -> Result<()> {
        let pattern = self.edits().crop(self.pattern(), self.selection()?)?;
        self.commit_edit("crop", pattern, self.selection.clone());
        Ok(())
    }

    pub(super) fn paste_clipboard(&mut self) -> Result<()> {
        let nothing = || Error::Invalid("nothing has been copied".into());
        let copied = self.clipboard.as_ref().ok_or_else(nothing)?;
        let cells = copied.cells().with_rule(self.start.rule.clone())?;
        self.float(Floating::new(Scene::of(cells), copied.area()));
        Ok(())
    }

    pub(super) fn turn(&mut self, clockwise: bool) -> Result<()> {
        let orientation = match (self.start.rule.is_hexagonal(), clockwise) {
            (false, true) => Transform::Rotate90.into(),
            (false, false) => Transform::Rotate270.into(),
            (true, true) => Orientation::Rotate60,
            (true, false) => Orientation::Rotate300,
        };
        self.rearrange("turn", |cells, edits| cells.orient(orientation, edits))
    }

    pub(super) fn flip(&mut self, axis: Axis) -> Result<()> {
        let orientation = match (self.start.rule.is_hexagonal(), axis) {
            (false, Axis::X) => Transform::FlipX.into(),
            (false, Axis::Y) => Transform::FlipY.into(),
            (true, Axis::X) => Orientation::Flip90,
            (true, Axis::Y) => Orientation::Flip0,
        };
        self.rearrange("flip", |cells, edits| cells.orient(orientation, edits))
    }

    pub(super) fn shift(&mut self, dx: i32, dy: i32) -> Result<()> {
        self.rearrange("move", |cells, _| {
            cells.shift(dx, dy);
            Ok(())
        })
    }

    /// Makes the selection a soup of `state`, or of all states.
    pub(super) fn fill(&mut self, density: f64, state: Option<u8>, seed: i64) -> Result<()> {
        let area = self.selection()?;
        let is_small = &area.width * &area.height <= MAX_FILLED.into();
        let Some((width, height)) =
            area.width.to_u32().zip(area.height.to_u32()).filter(|_| is_small)
        else {
            return Err(Error::Limit("at most 8192 by 8192 cells can be filled at once".into()));
        };
        let rule = &self.start.rule;
        let options = SoupOptions::default().context(self.context.clone());
        let options = options.seed(seed.cast_unsigned()).density(density);
        let mut soup = match state {
            None => options.rule(rule.unbounded()).generate(width, height)?.tree,
            Some(state) if state == 0 || !has_state(rule, state) => {
                return Err(Error::Invalid(format!("{rule} has no live state {state}")));
            }
            Some(state) => {
                let soup = options.generate(width, height)?.tree;
                soup.map_states(rule.planes(), &self.context, |alive| alive.min(1) * state)?
            }
        };
        soup.origin = Point::new(area.x.clone(), area.y.clone());
        let pattern = self.pasted(&self.without(area)?, &self.pattern().bare(soup))?;
        self.commit_edit("fill", pattern, self.selection.clone());
        Ok(())
    }

    pub(super) fn advance_selection(&mut self, count: BigUint) -> Result<()> {
        self.selection()?;
        let cells = self.selected()?;
        // The cells come back onto the background that they left.
        let count = keeping_background(&cells, count);
        self.pause();
        self.jobs.push(Purpose::Selection, Task::Advance { from: Some(Sent(cells)), count });
        Ok(())
    }

    /// Puts `cells` in place of the selected ones. The selection grows to hold them.
    pub(super) fn replace_selected(&mut self, cells: &Scene) -> Result<()> {
        let area = self.selection()?;
        let pattern = self.pasted(&self.without(area)?, cells.pattern())?;
        let area = cells.bounds().map_or(area.clone(), |bounds| bounds.enclosing(area));
        self.commit_edit("advance the selection", pattern, Some(area));
        Ok(())
    }

    fn selection(&self) -> Result<&Rect> {
        self.selection.as_ref().ok_or_else(|| Error::Invalid("nothing is selected".into()))
    }

    fn selected_area(&self) -> Result<Rect> {
        let area = self.selection.as_ref().or(self.scene.bounds());
        area.cloned().ok_or_else(|| Error::Invalid("there are no cells".into()))
    }

    /// Applies `change` to the floating cells, or else to the selected ones in one step.
    fn rearrange(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Floating, &EditOptions) -> Result<()>,
    ) -> Result<()> {
        let edits = self.edits();
        if let Some(floating) = &mut self.floating {
            return change(floating, &edits);
        }
        self.release()?;
        let (rest, mut lifted) = self.lift()?;
        change(&mut lifted, &edits)?;
        let pattern = self.pasted(&rest, &lifted.cells())?;
        let selection = self.selection.as_ref().map(|_| lifted.area());
        self.commit_edit(label, pattern, selection);
        Ok(())
    }

    fn without(&self, area: &Rect) -> Result<Pattern> {
        let pattern = self.pattern();
        let inside = Tree::filled(area, 1, 1)?;
        let context = self.edits().operation();
        Ok(pattern.with_tree(pattern.tree.combine_within(
            &inside,
            Combine::Difference,
            &context,
        )?))
    }

    /// `onto` with the states of `cells` wherever those are not 0.
    fn pasted(&self, onto: &Pattern, cells: &Pattern) -> Result<Pattern> {
        debug_assert_eq!(onto.rule.planes(), cells.rule.planes());
        if onto.is_empty() {
            return Ok(onto.with_tree(cells.tree.clone()));
        }
        let edits = self.edits();
        let rest = match onto.rule.states() {
            2 => onto.clone(),
            _ => edits.combine(onto, cells, Combine::Difference)?,
        };
        edits.combine(&rest, cells, Combine::Union)
    }
}
