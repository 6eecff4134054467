//! Chooses where to cut the plane into slabs: through wide gaps, and so as to divide the work evenly.

use super::shapes::Xy;
use crate::geometry::Area;
use crate::tiles::WINDOW;

/// The narrowest gap between tiles that is worth a cut.
pub const LEAST_GAP: i64 = 1024;

/// Parallel lines that divide the plane. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Cuts {
    /// The axis that they cross.
    pub axis: usize,
    /// Where each slab but the first starts, in order. No window lies in two slabs.
    lines: Vec<i64>,
}

impl Cuts {
    /// The cuts between `tiles` that best divide the `work` into at most `slabs` parts.
    pub fn through_gaps(tiles: Vec<Xy>, work: &[Xy], slabs: usize) -> Self {
        let across = |axis: usize| {
            let sorted = |places: &[Xy]| {
                let mut places = Vec::from_iter(places.iter().map(|place| place[axis]));
                places.sort_unstable();
                places
            };
            let tiles = sorted(&tiles);
            let work = sorted(work);
            let gaps = tiles.windows(2).filter(|pair| pair[1] - pair[0] >= LEAST_GAP);
            let gaps =
                Vec::from_iter(gaps.map(|pair| (pair[0].midpoint(pair[1]), pair[1] - pair[0])));
            // Of the gaps that divide the work about equally well, the widest lasts longest.
            let best_for = |slab: usize| {
                let error = |line| {
                    work.partition_point(|&at| at < line).abs_diff(work.len() * slab / slabs)
                };
                let score =
                    |&&(line, width): &&(i64, i64)| (16 * error(line) / work.len().max(1), -width);
                gaps.iter().min_by_key(score).map(|&(line, _)| line / WINDOW * WINDOW)
            };
            let mut lines = Vec::from_iter((1..slabs).filter_map(best_for));
            lines.sort_unstable();
            lines.dedup();
            Self { axis, lines }
        };
        let one = across(0);
        let other = across(1);
        if one.heaviest_share(work) <= other.heaviest_share(work) { one } else { other }
    }

    pub fn slabs(&self) -> usize {
        self.lines.len() + 1
    }

    /// The part of the plane that is one slab.
    pub fn slab(&self, slab: usize) -> Area {
        let mut area = Area { start: [-Area::FAR; 2], end: [Area::FAR; 2] };
        area.start[self.axis] = self.lines.get(slab.wrapping_sub(1)).copied().unwrap_or(-Area::FAR);
        area.end[self.axis] = self.lines.get(slab).copied().unwrap_or(Area::FAR);
        area
    }

    /// The slab that `place` is in.
    pub fn slab_of(&self, place: Xy) -> usize {
        self.lines.partition_point(|&line| line <= place[self.axis])
    }

    /// The share of the `work` that is in the slab with most of it.
    pub fn heaviest_share(&self, work: &[Xy]) -> f64 {
        let mut counts = vec![0; self.slabs()];
        work.iter().for_each(|&place| counts[self.slab_of(place)] += 1);
        f64::from(counts.into_iter().max().unwrap_or(0)) / work.len().max(1) as f64
    }
}
