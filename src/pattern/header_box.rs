//! The rectangle that an RLE's header draws around the cells, which may include empty space.

use std::sync::Arc;

use super::Pattern;
use crate::geometry::{Point, Rect};
use crate::tree::Transform;

impl Pattern {
    /// The box of the RLE header that the pattern was read with, if that is larger than its bounds
    /// and still holds them. It moves and turns with the cells, and a crop drops it.
    ///
    /// ```
    /// use lifejump::{Pattern, Rect};
    ///
    /// let blinker: Pattern = "x = 5, y = 5\n2$b3o!".parse()?;
    /// assert_eq!(blinker.header_box(), Some(&Rect::new(0, 0, 5, 5)));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn header_box(&self) -> Option<&Rect> {
        let rect = self.header_box.as_deref()?;
        match self.bounds() {
            Some(bounds) if bounds == *rect || rect.enclosing(&bounds) != *rect => None,
            _ => Some(rect),
        }
    }

    /// The same pattern with this [`header_box`](Self::header_box), enlarged to hold the cells.
    #[must_use]
    pub fn with_header_box(self, rect: Rect) -> Self {
        let header_box = match self.bounds() {
            Some(bounds) => Some(rect.enclosing(&bounds)).filter(|rect| *rect != bounds),
            None => Some(rect),
        };
        Self { header_box: header_box.map(Arc::new), ..self }
    }

    pub(super) fn shifted_box(&self, offset: &Point) -> Option<Arc<Rect>> {
        let mut rect = self.header_box.as_deref()?.clone();
        rect.x += &offset.x;
        rect.y += &offset.y;
        Some(Arc::new(rect))
    }

    pub(super) fn transformed_box(&self, transform: Transform) -> Option<Arc<Rect>> {
        let mut rect = self.header_box.as_deref()?.clone();
        let [swap, flip_x, flip_y] = transform.steps();
        if swap {
            rect = Rect { x: rect.y, y: rect.x, width: rect.height, height: rect.width };
        }
        if flip_x {
            rect.x = 1 - rect.right();
        }
        if flip_y {
            rect.y = 1 - rect.bottom();
        }
        Some(Arc::new(rect))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn box_of(text: &str) -> Option<Rect> {
        text.parse::<Pattern>().unwrap().header_box().cloned()
    }

    #[test]
    fn the_box_lies_where_the_file_puts_its_cells() {
        assert_eq!(box_of("#CXRLE Pos=-7,2\nx = 5, y = 4\n$bo!"), Some(Rect::new(-7, 2, 5, 4)));
        assert_eq!(box_of("x = 5, y = 4, rule = B3/S23:T0,9\no!"), Some(Rect::new(-2, -2, 5, 4)));
        assert_eq!(box_of("x = 2, y = 4\n3o!"), Some(Rect::new(0, 0, 3, 4)));
        assert_eq!(box_of("x = 2, y = 4\n!"), Some(Rect::new(0, 0, 2, 4)));
        for tight in ["x = 3, y = 1\n3o!", "x = 0, y = 0\n2$b3o!", "2$b3o!"] {
            assert_eq!(box_of(tight), None, "{tight}");
        }
    }

    #[test]
    fn the_box_follows_the_cells_while_it_holds_them() {
        let glider: Pattern = "x = 9, y = 6\n$2bo$3bo$b3o!".parse().unwrap();
        let corners: Pattern = "o5$8bo!".parse().unwrap();
        for turn in Transform::ALL {
            let moved = |pattern: &Pattern| pattern.shifted(4, -20).transformed(turn).unwrap();
            assert_eq!(moved(&glider).header_box(), moved(&corners).bounds().as_ref());
        }
        assert_eq!(glider.union(&corners).unwrap().header_box(), None);
        assert_eq!(glider.xor(&glider).unwrap().header_box(), glider.header_box());
        assert_eq!(glider.crop(&Rect::new(0, 0, 5, 5)).unwrap().header_box(), None);
        assert_eq!(glider.advanced(4).unwrap().header_box(), glider.header_box());
        assert_eq!(glider.advanced(40).unwrap().header_box(), None);
    }
}
