//! The edges of an area to which the cells keep: a bounded grid, or one part of a symmetric pattern.
//!
//! A sweep stores only what lies inside the area. Beyond the edges lie either walls, or *images* of
//! the area itself. A step sees [`STEP`] cells of them, so before each step that rim is copied from
//! whichever of its sources changed.

use wide::u32x8;

use super::tile::{Cells, SIDE, STEP};
use crate::geometry::Area;
use crate::tree::Transform;

/// For each y up to 32, the rows of a block from y on.
pub(super) static ROWS_FROM: [Cells; 33] = {
    let mut masks = [[u32x8::ZERO; 4]; 33];
    let mut at = 0;
    while at < 33 * 32 {
        let first = at / 32;
        let y = at % 32;
        masks[first][y % 4].as_mut_array()[y / 4] = if y >= first { u32::MAX } else { 0 };
        at += 1;
    }
    masks
};

impl Area {
    /// Its cells in the 32x32 block from `corner`.
    #[inline(always)]
    pub(super) fn mask(&self, [x, y]: [i64; 2]) -> Cells {
        let line = |offset: i64| offset.clamp(0, 32) as usize;
        let columns = u64::MAX << line(self.start[0] - x) & !(u64::MAX << line(self.end[0] - x));
        let from = &ROWS_FROM[line(self.start[1] - y)];
        let beyond = &ROWS_FROM[line(self.end[1] - y)];
        let mut mask = [u32x8::splat(columns as u32); 4];
        for at in 0..4 {
            mask[at] &= from[at] & !beyond[at];
        }
        mask
    }
}

/// A copy of the cells: they are transformed about the cell (0, 0), and then moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub transform: Transform,
    pub offset: [i64; 2],
}

impl Image {
    /// Where the copy of `area` lies.
    #[inline(always)]
    pub(super) fn of(&self, area: &Area) -> Area {
        let [swap, flips @ ..] = self.transform.steps();
        let mut image = *area;
        for (axis, flips) in flips.into_iter().enumerate() {
            let (start, end) =
                (area.start[axis ^ usize::from(swap)], area.end[axis ^ usize::from(swap)]);
            let (start, end) = if flips { (1 - end, 1 - start) } else { (start, end) };
            (image.start[axis], image.end[axis]) =
                (start + self.offset[axis], end + self.offset[axis]);
        }
        image
    }

    /// The image that undoes this one.
    fn inverse(&self) -> Self {
        let transform = match self.transform {
            Transform::Rotate90 => Transform::Rotate270,
            Transform::Rotate270 => Transform::Rotate90,
            own_inverse => own_inverse,
        };
        let back = Self { transform, offset: [0; 2] }.of(&Area::square(self.offset, 1));
        Self { transform, offset: back.start.map(|at| -at) }
    }
}

/// An area, and what lies beyond it.
#[derive(Clone, Debug)]
pub struct Edges {
    pub(super) area: Area,
    /// The images that reach the rim, each with the cells that it copies there. None means walls.
    pub(super) images: Vec<(Image, Area)>,
    /// The most generations in a step.
    pub(super) longest_step: usize,
}

impl Edges {
    /// Nothing lives beyond `area`.
    pub fn walled(area: Area) -> Self {
        Self { area, images: Vec::new(), longest_step: STEP }
    }

    /// The `images` of `area` lie around it, and must cover the [`STEP`] cells beyond each edge that
    /// is not [`Area::FAR`]. Unless they `keep_step`, because the rule acts on them as it does on
    /// the area, they are copied afresh for every generation.
    pub fn joined(area: Area, images: impl IntoIterator<Item = Image>, keep_step: bool) -> Self {
        let longest_step = if keep_step { STEP } else { 1 };
        let in_rim = |image: Image| {
            let source = image.inverse().of(&area.grown(longest_step)).meet(&area)?;
            Some((image, source))
        };
        Self { area, images: images.into_iter().filter_map(in_rim).collect(), longest_step }
    }

    #[inline(always)]
    pub(super) fn is_walled(&self) -> bool {
        self.images.is_empty()
    }

    /// Whether a step of the tile at `corner` could see an edge.
    pub(super) fn are_near(&self, corner: [i64; 2]) -> bool {
        let seen = Area::square(corner, SIDE).grown(STEP);
        seen.meet(&self.area) != Some(seen)
    }
}
