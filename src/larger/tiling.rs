//! Plans a generation: which tiles can have cells, and which patches each has to read.
//!
//! The tiles are cut afresh from the pattern's bounds, so an object that fits one tile gets one.

use super::patch::Patch;
use crate::geometry::Area;

/// Smaller tiles skip more empty space, and larger ones read less beyond their edges.
const LEAST_SIDE: i64 = 128;
const SIDE_IN_REACHES: i64 = 4;

/// Where cells can be.
#[derive(Clone, Copy)]
pub struct Space {
    pub area: Area,
    /// Whether its opposite edges are joined. Then it starts at (0, 0).
    pub wraps: bool,
}

/// A patch as a tile sees it: on a torus, perhaps moved by the torus's sides.
#[derive(Clone, Copy)]
pub struct Source {
    tile: [i64; 2],
    pub patch: usize,
    pub shift: [i64; 2],
}

/// The work for one tile.
pub struct TileJob<'a> {
    pub sources: &'a [Source],
    /// The part of the tile in which cells can be next.
    pub output: Area,
    /// Holds all the cells within reach of that.
    pub input: Area,
}

/// The tiles of one generation, and their sources.
pub struct Tiling {
    extent: Area,
    side: [i64; 2],
    reach: [i64; 2],
    growth: [i64; 2],
    /// Sorted by tile.
    sources: Vec<Source>,
}

impl Tiling {
    /// A cell sees as far as `reach`, and is born no further than `growth` from the bounds of what
    /// it sees. `None` if there are no cells.
    pub fn new(patches: &[Patch], space: Space, reach: [i64; 2], growth: [i64; 2]) -> Option<Self> {
        let bounds = Area::around(patches.iter().map(|patch| patch.bounds))?;
        let extent =
            if space.wraps { space.area } else { bounds.with_margins(growth).meet(&space.area)? };
        let side = [0, 1].map(|axis| {
            let length = extent.end[axis] - extent.start[axis];
            let usual = LEAST_SIDE.max(SIDE_IN_REACHES * reach[axis]);
            let tiles = ((length + usual / 2) / usual).max(1);
            (length + tiles - 1) / tiles
        });
        let laps: &[i64] = if space.wraps { &[-1, 0, 1] } else { &[0] };
        let [width, height] = space.area.end;
        let shifts = laps.iter().flat_map(|y| laps.iter().map(move |x| [x * width, y * height]));

        let mut sources = Vec::new();
        for shift in shifts {
            for (patch, Patch { bounds, .. }) in patches.iter().enumerate() {
                let Some(seen) = bounds.moved(shift).with_margins(reach).meet(&extent) else {
                    continue;
                };
                let [columns, rows] = [0, 1].map(|axis| {
                    let tile = |at: i64| (at - extent.start[axis]) / side[axis];
                    tile(seen.start[axis])..tile(seen.end[axis] - 1) + 1
                });
                for y in rows {
                    sources.extend(columns.clone().map(|x| Source { tile: [x, y], patch, shift }));
                }
            }
        }
        sources.sort_unstable_by_key(|source| (source.tile[1], source.tile[0]));
        Some(Self { extent, side, reach, growth, sources })
    }

    pub fn jobs<'a>(&'a self, patches: &[Patch]) -> impl Iterator<Item = TileJob<'a>> {
        self.sources.chunk_by(|a, b| a.tile == b.tile).filter_map(move |sources| {
            let seen_from = |area: Area| {
                let area = area.with_margins(self.reach);
                let moved = sources.iter();
                Area::around(
                    moved.filter_map(|it| patches[it.patch].bounds.moved(it.shift).meet(&area)),
                )
            };
            let corner = [0, 1]
                .map(|axis| self.extent.start[axis] + sources[0].tile[axis] * self.side[axis]);
            let tile = Area { start: [0, 0], end: self.side }.moved(corner).meet(&self.extent)?;
            let output = seen_from(tile)?.with_margins(self.growth).meet(&tile)?;
            Some(TileJob { sources, output, input: seen_from(output)? })
        })
    }
}
