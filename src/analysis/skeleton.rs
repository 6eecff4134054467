//! The shape of a pattern that grows linearly, seen from far away: a few hubs, each moving at its
//! own velocity, and straight streams between them. The shape only scales up as time passes.
//!
//! A hub is known by its shift, the movement in one period. Which hubs are in line and where streams
//! cross is decided in integers; only distances are floats.

use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::tree::{Level, NodeId, Tree, leaf};

/// A movement in one period, along x and y.
pub type Shift = [i64; 2];

/// The indexes of the hubs at the two ends of a stream. A hub alone is a stream from itself to itself.
pub type Stream = [usize; 2];

/// A place, measured from where the pattern started.
pub type Place = [f64; 2];

/// Hubs and the streams between them, at one time.
pub struct Skeleton {
    pub hubs: Vec<Shift>,
    pub streams: Vec<Stream>,
    /// The number of periods since the start.
    pub age: f64,
}

/// A point of a stream, `part` out of `whole` of the way along, in lowest terms.
struct Crossing {
    stream: Stream,
    part: i128,
    whole: i128,
}

impl Skeleton {
    /// The point that is `fraction` of the way along `stream`.
    pub fn along(&self, [a, b]: Stream, fraction: f64) -> Place {
        let (a, b) = (self.hubs[a], self.hubs[b]);
        [0, 1].map(|i| (a[i] as f64 + (b[i] - a[i]) as f64 * fraction) * self.age)
    }

    pub fn place(&self, hub: usize) -> Place {
        self.along([hub, hub], 0.0)
    }

    pub fn distance(&self, [x, y]: Place, [a, b]: Stream) -> f64 {
        let ([ax, ay], [bx, by]) = (self.place(a), self.place(b));
        let (dx, dy, x, y) = (bx - ax, by - ay, x - ax, y - ay);
        let fraction = if a == b { 0.0 } else { (x * dx + y * dy) / (dx * dx + dy * dy) };
        let fraction = fraction.clamp(0.0, 1.0);
        length(x - dx * fraction, y - dy * fraction)
    }

    /// The hubs and the streams.
    pub fn parts(&self) -> impl Iterator<Item = Stream> {
        (0..self.hubs.len()).map(|hub| [hub, hub]).chain(self.streams.iter().copied())
    }

    /// The hubs other than `hub`, and the streams that do not end at it.
    pub fn parts_apart_from(&self, hub: usize) -> impl Iterator<Item = Stream> {
        self.parts().filter(move |part| !part.contains(&hub))
    }

    /// The least distance from a hub to a part that is apart from it. Unless streams cross, no two
    /// parts without a common hub are closer.
    pub fn clearance(&self) -> f64 {
        let distances =
            |hub| self.parts_apart_from(hub).map(move |part| self.distance(self.place(hub), part));
        (0..self.hubs.len()).flat_map(distances).fold(f64::INFINITY, f64::min)
    }

    /// The most by which a shift differs from another, or from standing still.
    pub fn spread(&self) -> f64 {
        let all = || self.hubs.iter().chain([&[0, 0]]);
        let gap = |a: &Shift, b: &Shift| length((a[0] - b[0]) as f64, (a[1] - b[1]) as f64);
        all().flat_map(|a| all().map(move |b| gap(a, b))).fold(0.0, f64::max)
    }

    /// Every pair of hubs.
    pub fn pairs(&self) -> impl Iterator<Item = Stream> + use<> {
        (0..self.hubs.len()).flat_map(|b| (0..b).map(move |a| [a, b]))
    }

    /// A number of periods after which every crossing, and every hub that lies in a stream, has
    /// moved along that stream by whole repeats of it. `None` if it is over `most`.
    pub fn common_multiple(&self, most: u64) -> Option<u64> {
        let crossings = self.crossings().into_iter().map(|crossing| crossing.whole);
        let within = |&stream: &Stream| {
            (0..self.hubs.len()).filter_map(move |hub| self.fraction(stream, hub)).map(|it| it.1)
        };
        let mut wholes = crossings.chain(self.streams.iter().flat_map(within));
        wholes.try_fold(1, |multiple: u64, whole| {
            let whole = whole.to_u64().filter(|&whole| whole <= most)?;
            Some(multiple.lcm(&whole)).filter(|&multiple| multiple <= most)
        })
    }

    /// The same shape for a period `multiple` times as long, with a hub at each crossing and each
    /// stream cut at every hub on it. `None` if a crossing does not move by whole cells in that time.
    pub fn subdivided(&self, multiple: u64) -> Option<Self> {
        let multiple = multiple as i64;
        let mut hubs: Vec<Shift> =
            self.hubs.iter().map(|hub| hub.map(|it| it * multiple)).collect();
        for Crossing { stream: [a, b], part, whole } in self.crossings() {
            let step = |i: usize| {
                let (step, rest) = (i128::from(hubs[b][i] - hubs[a][i]) * part).div_rem(&whole);
                (rest == 0).then(|| hubs[a][i] + step as i64)
            };
            let hub = [step(0)?, step(1)?];
            if !hubs.contains(&hub) {
                hubs.push(hub);
            }
        }
        let mut cut = Self { hubs, streams: Vec::new(), age: self.age / multiple as f64 };
        let on = |stream: Stream, hub| stream.contains(&hub) || cut.fraction(stream, hub).is_some();
        let covered = |[a, b]: Stream| self.streams.iter().any(|&it| on(it, a) && on(it, b));
        let direct = |pair| (0..cut.hubs.len()).all(|hub| cut.fraction(pair, hub).is_none());
        cut.streams = cut.pairs().filter(|&pair| covered(pair) && direct(pair)).collect();
        Some(cut)
    }

    /// The movement from the first hub of `stream` to the second.
    fn step(&self, [a, b]: Stream) -> [i128; 2] {
        [0, 1].map(|i| i128::from(self.hubs[b][i] - self.hubs[a][i]))
    }

    /// How far along `stream` the hub lies, in lowest terms, if it is strictly between the ends.
    fn fraction(&self, stream: Stream, hub: usize) -> Option<(i128, i128)> {
        let (along, out) = (self.step(stream), self.step([stream[0], hub]));
        if cross(along, out) != 0 {
            return None;
        }
        let axis = usize::from(along[0] == 0);
        proper(out[axis], along[axis])
    }

    /// Each point at which two streams cross, once for each of them.
    fn crossings(&self) -> Vec<Crossing> {
        let crossing = |stream: Stream, other: Stream| {
            let (u, v, gap) =
                (self.step(stream), self.step(other), self.step([stream[0], other[0]]));
            proper(cross(gap, u), cross(u, v))?;
            let (part, whole) = proper(cross(gap, v), cross(u, v))?;
            Some(Crossing { stream, part, whole })
        };
        let all = || self.streams.iter().copied();
        all().flat_map(|stream| all().filter_map(move |other| crossing(stream, other))).collect()
    }

    /// Whether every cell of `tree` is within `width` of one of `parts`. Only the nodes on the edge
    /// of that region are opened, so the number of cells does not matter.
    pub fn covers(&self, parts: &[Stream], width: f64, tree: &Tree) -> bool {
        let float = |n: &num_bigint::BigInt| n.to_f64().unwrap_or(f64::INFINITY);
        let distance = |place| {
            parts.iter().map(|&part| self.distance(place, part)).fold(f64::INFINITY, f64::min)
        };
        let corner = [float(&tree.origin.x), float(&tree.origin.y)];
        let mut stack: Vec<(Level, NodeId, Place)> = vec![(tree.level, tree.root, corner)];
        while let Some((level, id, [x, y])) = stack.pop() {
            let half = 2f64.powi(level.0 as i32 - 1);
            if id.is_empty() || distance([x + half, y + half]) + 1.5 * half <= width {
                continue;
            }
            if level == Level::LEAF {
                let rows = leaf::occupied(tree.nodes.leaf(id));
                let mut cells = (0..256).filter(|cell| rows[cell / 16] >> (cell % 16) & 1 == 1);
                if cells.any(|i| distance([x + (i % 16) as f64, y + (i / 16) as f64]) > width) {
                    return false;
                }
                continue;
            }
            for (i, child) in tree.nodes.children(level, id).into_iter().enumerate() {
                let corner = [x + (i % 2) as f64 * half, y + (i / 2) as f64 * half];
                stack.push((level.down(), child, corner));
            }
        }
        true
    }
}

/// Unlike `hypot`, this rounds alike on every machine.
pub fn length(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

fn cross(a: [i128; 2], b: [i128; 2]) -> i128 {
    a[0] * b[1] - a[1] * b[0]
}

/// `part / whole` in lowest terms, if it is strictly between 0 and 1.
fn proper(part: i128, whole: i128) -> Option<(i128, i128)> {
    let (part, whole) = (part * whole.signum(), whole.abs());
    (0 < part && part < whole).then(|| (part / part.gcd(&whole), whole / part.gcd(&whole)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crossing_becomes_a_hub_once_it_moves_by_whole_cells() {
        let hubs = vec![[0, 0], [3, 0], [1, -1], [2, 1]];
        let skeleton = Skeleton { hubs, streams: vec![[0, 1], [2, 3]], age: 100.0 };
        assert_eq!(skeleton.common_multiple(100), Some(2));
        assert!(skeleton.subdivided(1).is_none());
        let cut = skeleton.subdivided(2).unwrap();
        assert_eq!((cut.hubs[4], cut.place(4)), ([3, 0], [150.0, 0.0]));
        assert_eq!(cut.streams, [[0, 4], [1, 4], [2, 4], [3, 4]]);
    }
}
