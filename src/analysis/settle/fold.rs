//! Steps only a half or a quarter of a soup that turns into itself.
//!
//! Such soups last longest and spread furthest. Those with a mirror end sooner than asymmetric ones,
//! and keep so near the mirror that copying across it would cost what it saves.

use crate::geometry::Area;
use crate::tiles::{Edges, Image, SIDE, Tiles};
use crate::tree::Transform;

/// The turns that map a soup to itself.
#[derive(Clone, Copy)]
pub struct Rotation {
    pub twice_centre: [i64; 2],
    /// If not, there is only the half turn.
    pub quarter_turns: bool,
}

/// The part of the plane that is stepped, and the images of it that make up the rest.
pub struct Fold {
    area: Area,
    images: Vec<Image>,
}

impl Fold {
    /// What lies below the centre, and for quarter turns also to its right, in a soup that is moved
    /// `shift` cells right and down. A line of cells through the centre is included.
    pub fn new(Rotation { twice_centre, quarter_turns }: Rotation, shift: i64) -> Self {
        let [a, b] = twice_centre.map(|twice| twice + 2 * shift);
        let mut area = Area { start: [-Area::FAR, (b + 1).div_euclid(2)], end: [Area::FAR; 2] };
        let mut images = vec![Image { transform: Transform::Rotate180, offset: [a, b] }];
        if quarter_turns {
            area.start[0] = (a + 1).div_euclid(2);
            images.push(Image { transform: Transform::Rotate90, offset: [a, 0] });
            images.push(Image { transform: Transform::Rotate270, offset: [0, b] });
        }
        Self { area, images }
    }

    pub fn images(&self) -> &[Image] {
        &self.images
    }

    pub fn edges(&self) -> Edges {
        Edges::joined(self.area, self.images.iter().copied(), true)
    }

    /// Whether the cell at (`x`, `y`) and all beyond it have no image in the stepped part.
    #[inline(always)]
    pub fn is_inside(&self, x: i64, y: i64) -> bool {
        x > self.area.start[0] && y > self.area.start[1]
    }

    /// The `bits` of a row from (`x`, `y`) that lie in the stepped part.
    #[inline(always)]
    pub fn keep(&self, x: i64, y: i64, bits: u32) -> u32 {
        let columns = u64::MAX << (self.area.start[0] - x).clamp(0, 32);
        if y >= self.area.start[1] { bits & columns as u32 } else { 0 }
    }

    /// Draws the whole pattern, of which `part` is the stepped part, on `whole`.
    pub fn unfold(&self, part: &Tiles, planes: usize, whole: &mut Tiles) {
        const LAST: i64 = SIDE as i64 - 1;
        let itself = Image { transform: Transform::Identity, offset: [0; 2] };
        whole.clear();
        for (patch, plane) in
            part.patches().flat_map(|it| (0..planes).map(move |plane| (it, plane)))
        {
            for image in self.images.iter().chain([&itself]) {
                let [near, far] = [0, LAST].map(|by| moved(image, [patch.x + by, patch.y + by]));
                let (left, top) = (near[0].min(far[0]), near[1].min(far[1]));
                let (mut rows, drawn) = ([0; SIDE], whole.window(left, top, plane));
                for (y, row) in (patch.y..).zip(patch.rows(plane)) {
                    let mut row = self.keep(patch.x, y, row);
                    while row != 0 {
                        let [x, y] = moved(image, [patch.x + i64::from(row.trailing_zeros()), y]);
                        rows[(y - top) as usize] |= 1 << (x - left) & !drawn[(y - top) as usize];
                        row &= row - 1;
                    }
                }
                whole.flip(left, top, plane, &rows);
            }
        }
    }
}

/// Where `image` puts a cell.
#[inline(always)]
pub fn moved(image: &Image, [x, y]: [i64; 2]) -> [i64; 2] {
    let [swap, flip_x, flip_y] = image.transform.steps();
    let (x, y) = if swap { (y, x) } else { (x, y) };
    [image.offset[0] + if flip_x { -x } else { x }, image.offset[1] + if flip_y { -y } else { y }]
}
