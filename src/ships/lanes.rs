//! Finds when two bodies that move in straight lines first come near each other.
//!
//! Bodies of one velocity form a *group*, within which they keep their places. Seen from a group, a
//! body of another velocity travels along a line. So the group is indexed for that direction: by
//! *lane*, the distance across the direction, and then by the distance along it. The body can meet
//! only those in the few lanes beside its own, and in each lane the nearest one first. One look-up
//! for each such lane answers the question, however long the streams are.

use std::collections::BTreeSet;

use num_integer::Integer;

use super::shapes::{CLEARANCE, Catalogue, NEAR, Shape, ShapeId, Xy};
use crate::geometry::Area;

/// A time, counted in steps.
pub type Time = i64;

/// About the memory of one entry in an index.
const ENTRY_BYTES: u64 = 24;
/// The entries that a search passes over before it looks up where to go on.
const MOST_SKIPPED: u32 = 6;

/// A ship in flight, or a tile that may have cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Body {
    /// Where the top-left corner of its box is, or would have been, at step 0.
    pub origin: Xy,
    pub shape: ShapeId,
}

impl Body {
    /// The body whose box is at `place` at step `now`.
    pub fn new(catalogue: &Catalogue, shape: ShapeId, place: Xy, now: Time) -> Self {
        Self { origin: moved(place, catalogue[shape].velocity, -now), shape }
    }

    /// The top-left corner of its box at step `now`.
    pub fn place(self, catalogue: &Catalogue, now: Time) -> Xy {
        moved(self.origin, catalogue[self.shape].velocity, now)
    }

    /// The area from which cells could come near it in step `now`.
    #[inline(always)]
    pub fn surroundings(self, catalogue: &Catalogue, now: Time) -> Area {
        let start = self.place(catalogue, now);
        Area { start, end: moved(start, catalogue[self.shape].size, 1) }.grown(CLEARANCE as usize)
    }
}

fn moved([x, y]: Xy, [dx, dy]: Xy, steps: Time) -> Xy {
    [x + dx * steps, y + dy * steps]
}

/// The bodies of one velocity.
pub struct Group {
    pub velocity: Xy,
    /// One for each direction that was asked about. There is always a first.
    indexes: Vec<Index>,
}

impl Group {
    pub fn new(catalogue: &Catalogue, velocity: Xy) -> Self {
        // Tiles will ask about the opposite direction.
        let first = if velocity == [0; 2] { [1, 1] } else { direction(velocity.map(|at| -at)) };
        Self { velocity, indexes: vec![Index::new(catalogue, velocity, first)] }
    }

    pub fn len(&self) -> usize {
        self.indexes[0].entries.len()
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        (self.len() * self.indexes.len()) as u64 * ENTRY_BYTES
    }

    /// Gives back the memory of all indexes but one. They are made again when they are needed.
    pub fn drop_indexes(&mut self) {
        self.indexes.truncate(1);
    }

    pub fn bodies(&self) -> impl Iterator<Item = Body> {
        self.indexes[0].entries.iter().map(|&entry| self.indexes[0].body(entry))
    }

    pub fn contains(&self, body: Body) -> bool {
        self.indexes[0].entries.contains(&self.indexes[0].entry(body))
    }

    /// Adds `body`, and says whether it is new.
    pub fn insert(&mut self, body: Body) -> bool {
        self.indexes.iter_mut().all(|index| index.entries.insert(index.entry(body)))
    }

    /// Removes `body`, and says whether it was there.
    pub fn remove(&mut self, body: Body) -> bool {
        self.indexes.iter_mut().all(|index| index.entries.remove(&index.entry(body)))
    }

    /// Whether `ship`, which has the group's velocity, ever shares a neighbour with one of the group.
    pub fn touches(&self, catalogue: &Catalogue, ship: Body) -> bool {
        let index = &self.indexes[0];
        let mut touches = false;
        index.meetings(catalogue, ship, index.direction, |other| {
            let offset = moved(other.origin, ship.origin, -1);
            touches |= catalogue[ship.shape].touches(&catalogue[other.shape], offset);
        });
        touches
    }

    /// Shows `near` each body that `mover`, which has another velocity, may come near to in step
    /// `now`. Returns the first later step in which it may come near to another.
    pub fn meetings(
        &mut self,
        catalogue: &Catalogue,
        mover: Body,
        now: Time,
        near: impl FnMut(Body),
    ) -> Option<Time> {
        if self.len() == 0 {
            return None;
        }
        let velocity = moved(catalogue[mover.shape].velocity, self.velocity, -1);
        let mover = Body { origin: moved(mover.origin, velocity, now), ..mover };
        let wait =
            self.index(catalogue, direction(velocity)).meetings(catalogue, mover, velocity, near);
        wait.map(|wait| now + wait)
    }

    fn index(&mut self, catalogue: &Catalogue, direction: Xy) -> &Index {
        let found = self.indexes.iter().position(|index| index.direction == direction);
        if found.is_none() {
            let mut index = Index::new(catalogue, self.velocity, direction);
            index.entries = self.bodies().map(|body| index.entry(body)).collect();
            self.indexes.push(index);
        }
        &self.indexes[found.unwrap_or(self.indexes.len() - 1)]
    }
}

/// The shortest vector that points the way of `velocity`.
fn direction([x, y]: Xy) -> Xy {
    let divisor = x.gcd(&y);
    [x / divisor, y / divisor]
}

/// The first lane that a body touches, then its least distance along the lanes with its shape in
/// the lowest byte.
type Entry = (i64, i64);

/// The least and the greatest lane and distance in a shape, counted from the corner of its box.
#[derive(Clone, Copy)]
struct Footprint {
    least: Xy,
    greatest: Xy,
}

/// A group in the order in which something that travels in `direction` would meet it.
struct Index {
    direction: Xy,
    /// For each shape.
    footprints: Vec<Footprint>,
    /// The most lanes, and the longest distance, that a shape of the group covers.
    widest: Xy,
    entries: BTreeSet<Entry>,
}

impl Index {
    fn new(catalogue: &Catalogue, velocity: Xy, direction: Xy) -> Self {
        let mut index =
            Self { direction, footprints: Vec::new(), widest: [0; 2], entries: BTreeSet::new() };
        for shape in catalogue.shapes() {
            let mut least = [i64::MAX; 2];
            let mut greatest = [i64::MIN; 2];
            for point in shape.outline.iter().map(|&cell| index.project(cell)) {
                least = [0, 1].map(|at| least[at].min(point[at]));
                greatest = [0, 1].map(|at| greatest[at].max(point[at]));
            }
            if shape.velocity == velocity {
                index.widest = [0, 1].map(|at| index.widest[at].max(greatest[at] - least[at]));
            }
            index.footprints.push(Footprint { least, greatest });
        }
        index
    }

    /// The lane of a point, and its distance along that.
    fn project(&self, [x, y]: Xy) -> Xy {
        let [dx, dy] = self.direction;
        [x * dy - y * dx, x * dx + y * dy]
    }

    fn entry(&self, Body { origin, shape }: Body) -> Entry {
        let [lane, distance] =
            moved(self.project(origin), self.footprints[usize::from(shape.0)].least, 1);
        (lane, distance << 8 | i64::from(shape.0))
    }

    fn body(&self, (lane, rest): Entry) -> Body {
        let shape = ShapeId(rest as u8);
        let [dx, dy] = self.direction;
        let [lane, distance] =
            moved([lane, rest >> 8], self.footprints[usize::from(shape.0)].least, -1);
        let origin = [distance * dx + lane * dy, distance * dy - lane * dx];
        Body { origin: origin.map(|at| at / (dx * dx + dy * dy)), shape }
    }

    /// As [`Group::meetings`], for a `mover` that is now at its origin, and in steps from now.
    fn meetings(
        &self,
        catalogue: &Catalogue,
        mover: Body,
        velocity: Xy,
        mut near: impl FnMut(Body),
    ) -> Option<Time> {
        let Footprint { least, greatest } = self.footprints[usize::from(mover.shape.0)];
        let place = self.project(mover.origin);
        let speed = self.project(velocity)[1];
        let margin = NEAR * (self.direction[0].abs() + self.direction[1].abs());
        let [first_lane, behind] =
            [0, 1].map(|at| place[at] + least[at] - margin - self.widest[at]);
        let [last_lane, front] = [0, 1].map(|at| place[at] + greatest[at] + margin);

        let from = |lane| self.entries.range((lane, behind << 8)..);
        let mut soonest = Time::MAX;
        let mut entries = from(first_lane);
        let mut skipped = 0;
        while let Some(&entry @ (lane, rest)) = entries.next()
            && lane <= last_lane
        {
            let is_behind = rest < behind << 8;
            let ahead = (rest >> 8) - front;
            if is_behind || ahead > (soonest - 1).saturating_mul(speed) {
                // Most lanes have few bodies, and passing those is quicker than a look-up.
                skipped += 1;
                if skipped > MOST_SKIPPED {
                    entries = from(lane + i64::from(!is_behind));
                    skipped = 0;
                }
                continue;
            }
            let body = self.body(entry);
            let offset = moved(mover.origin, body.origin, -1);
            let [first, last] =
                overlap(&catalogue[mover.shape], &catalogue[body.shape], offset, velocity);
            match Integer::div_ceil(&ahead, &speed).max(first) {
                wait @ 1.. => soonest = soonest.min(wait),
                _ if last >= 0 => near(body),
                _ => {}
            }
        }
        (soonest < Time::MAX).then_some(soonest)
    }
}

/// Bounds on the steps in which the box of `mover` is near that of `other`, if it is `offset` from
/// it at step 0. An axis along which it does not move gives no bound.
fn overlap(mover: &Shape, other: &Shape, offset: Xy, velocity: Xy) -> [Time; 2] {
    let mut first = Time::MIN;
    let mut last = Time::MAX;
    for axis in (0..2).filter(|&axis| velocity[axis] != 0) {
        let gaps = [1 - mover.size[axis] - NEAR, other.size[axis] - 1 + NEAR];
        let [a, b] = gaps.map(|gap| (gap - offset[axis]) * velocity[axis].signum());
        first = first.max(Integer::div_ceil(&a.min(b), &velocity[axis].abs()));
        last = last.min(Integer::div_floor(&a.max(b), &velocity[axis].abs()));
    }
    [first, last]
}
