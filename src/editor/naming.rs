//! The name of the object under the pointer. An idle engine takes apart a window around it.

use num_bigint::BigInt;

use super::Editor;
use super::engine::{Sent, Task};
use super::jobs::Purpose;
use super::scene::is_same;
use crate::analysis::IdentifyOptions;
use crate::context::Context;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;

/// The window reaches this far from the pointer, and serves while that stays within `SERVED`.
const WINDOW: u8 = 64;
const SERVED: u8 = 16;
/// What lies further out than this may be a part of something that the window has cut.
const WHOLE: u8 = 58;
/// No object is looked for unless a cell is this near.
const NEAR: u8 = 4;
const MAX_WORK: u64 = 1 << 21;

#[derive(Default)]
pub struct Names {
    /// The pattern that was last asked about, and the middle of the window.
    asked: Option<(Pattern, Point)>,
    /// The bounds and the name of each object there, once the engine has answered.
    objects: Option<Vec<(Rect, String)>>,
}

impl Names {
    pub fn learn(&mut self, objects: Vec<(Rect, String)>) {
        self.objects = Some(objects);
    }

    /// The smallest object whose bounds hold `cell`, if that is known.
    pub fn at(&self, pattern: &Pattern, cell: &Point) -> Option<&str> {
        let whole = around(self.window_for(pattern, cell)?, WHOLE);
        let is_there = |bounds: &Rect| bounds.contains(cell) && whole.enclosing(bounds) == whole;
        let there = self.objects.iter().flatten().filter(|(bounds, _)| is_there(bounds));
        there.min_by_key(|(bounds, _)| &bounds.width * &bounds.height).map(|(_, name)| &**name)
    }

    fn window_for(&self, pattern: &Pattern, cell: &Point) -> Option<&Point> {
        let (asked, middle) = self.asked.as_ref()?;
        (is_same(asked, pattern) && around(middle, SERVED).contains(cell)).then_some(middle)
    }
}

impl Editor {
    /// Asks for the objects around the pointer, if it rests near cells and nothing else goes on.
    pub(super) fn name_objects(&mut self) {
        let Some(cell) = &self.pointer else { return };
        let pattern = self.scene.pattern();
        let is_in_use = self.is_busy() || self.drag.is_some() || self.floating.is_some();
        let is_known =
            self.names.objects.is_some() && self.names.window_for(pattern, cell).is_some();
        if is_in_use || is_known || self.camera.zoom_level() > 0 {
            return;
        }
        if pattern.cells_in(&around(cell, NEAR)).next().is_some()
            && let Ok(window) = self.edits().crop(pattern, &around(cell, WINDOW))
        {
            self.names = Names { asked: Some((pattern.clone(), cell.clone())), objects: None };
            self.jobs.push(Purpose::Names, Task::Name(Sent(pattern.bare(window.tree))));
        }
    }
}

/// The bounds and the name or code of each periodic object. If they cannot be told apart, there are none.
pub fn names(pattern: Pattern, context: Context) -> Result<Vec<(Rect, String)>> {
    let pattern = pattern.unmarked(&context)?;
    let options = IdentifyOptions::default().max_work(MAX_WORK).context(context);
    let objects = options.objects(&pattern).unwrap_or_default();
    let named = objects.into_iter().filter_map(|object| {
        Some((object.bounds, object.name.map(String::from).or(object.apgcode)?))
    });
    Ok(named.collect())
}

fn around(cell: &Point, reach: u8) -> Rect {
    let side = BigInt::from(2 * u16::from(reach) + 1);
    Rect::new(&cell.x - reach, &cell.y - reach, side.clone(), side)
}
