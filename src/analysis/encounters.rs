//! Which bodies come close to each other, and when, without trying every pair.
//!
//! Seen from one velocity, the boxes of another all fly one way, each along a *lane*. They are
//! sorted by lane and kept in a binary tree of hulls, so a box is compared only with those in its own
//! lane that it can reach in time.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, RangeInclusive};

use num_integer::Integer;

use super::bodies::Body;
use super::cells::{self, Sets};
use super::envelope;
use super::period::Motion;
use super::runner::Runner;
use crate::error::Result;
use crate::geometry::Area;
use crate::rule::Rule;

/// This many comparisons of two boxes are a unit of work.
const COMPARISONS_PER_UNIT: usize = 16;

/// Generations, counted from now.
pub type Times = RangeInclusive<i128>;

/// One box of a body's envelope.
#[derive(Clone, Copy)]
struct Member {
    area: Area,
    body: usize,
}

/// The boxes of all bodies of one velocity.
struct Group {
    velocity: Motion,
    members: Vec<Member>,
    hull: Area,
}

/// The boxes of some bodies, which are known by their places in the list.
pub struct Envelopes {
    groups: Vec<Group>,
    bodies: usize,
    reach: i64,
}

impl Envelopes {
    pub fn new<'a>(bodies: impl IntoIterator<Item = &'a Body>, rule: &Rule) -> Self {
        let mut by_velocity = BTreeMap::<Motion, Vec<Member>>::new();
        let mut count = 0;
        for Body { prototype, at } in bodies {
            let member = |area: &Area| Member { area: area.moved([at.0, at.1]), body: count };
            let members = by_velocity.entry(prototype.motion.velocity()).or_default();
            members.extend(prototype.envelope.iter().map(member));
            count += 1;
        }
        let group = |(velocity, members): (Motion, Vec<Member>)| {
            let hull = Area::around(members.iter().map(|member| member.area))?;
            Some(Group { velocity, members, hull })
        };
        let groups = by_velocity.into_iter().filter_map(group).collect();
        Self { groups, bodies: count, reach: cells::reach(rule) }
    }

    /// The sets of bodies of one velocity whose boxes touch, unless no two do.
    pub fn neighbours(&self, runner: &mut Runner) -> Result<Option<Sets>> {
        let mut sets = Sets::new(self.bodies);
        let mut any_joined = false;
        for group in &self.groups {
            self.compare(runner, group, group, &(0..=0), |body, other, _| {
                any_joined |= sets.join(body, other);
                ControlFlow::Continue(())
            })?;
        }
        Ok(any_joined.then_some(sets))
    }

    /// For each body, whether it is close to one of another velocity at some time `during`.
    pub fn colliding(&self, runner: &mut Runner, during: Times) -> Result<Vec<bool>> {
        let mut collides = vec![false; self.bodies];
        for group in &self.groups {
            for others in self.groups.iter().filter(|it| it.velocity != group.velocity) {
                // Two streams that meet head on have far more pairs than ships.
                self.compare(runner, group, others, &during, |body, _, _| {
                    collides[body] = true;
                    ControlFlow::Break(())
                })?;
            }
        }
        Ok(collides)
    }

    /// The times `during` at which each pair of boxes of different velocities is close.
    pub fn encounters(&self, runner: &mut Runner, during: Times) -> Result<Vec<Times>> {
        let mut encounters = Vec::new();
        for (place, group) in self.groups.iter().enumerate() {
            for others in &self.groups[place + 1..] {
                self.compare(runner, group, others, &during, |_, _, times| {
                    encounters.push(times);
                    ControlFlow::Continue(())
                })?;
            }
        }
        Ok(encounters)
    }

    /// For each box of `group`, reports its body with that of each box of `others` which is close to
    /// it `during` these times, until `report` has had enough of that box.
    fn compare(
        &self,
        runner: &mut Runner,
        group: &Group,
        others: &Group,
        during: &Times,
        mut report: impl FnMut(usize, usize, Times) -> ControlFlow<()>,
    ) -> Result<()> {
        let meeting = |own: Area, other: Area| {
            let close =
                envelope::encounter((own, group.velocity), (other, others.velocity), self.reach);
            let times = *close.start().max(during.start())..=*close.end().min(during.end());
            (!times.is_empty()).then_some(times)
        };
        if meeting(group.hull, others.hull).is_none() {
            return Ok(());
        }
        let direction = Direction::between(group.velocity, others.velocity);
        let tree = LaneTree::new(&others.members, direction);
        runner.spend(others.members.len() / 4)?;
        let mut stack = Vec::new();
        for member in &group.members {
            let lanes = direction.lanes(member.area, self.reach);
            let mut comparisons = 0;
            stack.clear();
            stack.push(LaneTree::ROOT);
            while let Some(node) = stack.pop() {
                comparisons += 1;
                let hull = &tree.hulls[node];
                if !hull.lanes.overlap(lanes) {
                    continue;
                }
                let Some(times) = meeting(member.area, hull.area) else { continue };
                match tree.body_at(node) {
                    None => stack.extend([2 * node + 1, 2 * node]),
                    Some(other) if report(member.body, other, times).is_break() => break,
                    Some(_) => {}
                }
            }
            runner.spend(1 + comparisons / COMPARISONS_PER_UNIT)?;
        }
        Ok(())
    }
}

/// The way that one velocity goes as seen from another, in lowest terms.
#[derive(Clone, Copy)]
struct Direction {
    dx: i128,
    dy: i128,
}

impl Direction {
    fn between(a: Motion, b: Motion) -> Self {
        let relative = |a_step: i64, b_step: i64| {
            i128::from(a_step) * i128::from(b.period) - i128::from(b_step) * i128::from(a.period)
        };
        let (dx, dy) = (relative(a.dx, b.dx), relative(a.dy, b.dy));
        let common = dx.gcd(&dy);
        if common == 0 {
            // Boxes that move alike keep to their lanes whichever way those run.
            return Self { dx: 0, dy: 1 };
        }
        match (i64::try_from(dx / common), i64::try_from(dy / common)) {
            (Ok(dx), Ok(dy)) => Self { dx: dx.into(), dy: dy.into() },
            // The lanes' numbers would overflow, so the whole plane is one lane.
            _ => Self { dx: 0, dy: 0 },
        }
    }

    /// The lanes of the points within `margin` of `area`. The lane of (x, y) is x dy - y dx.
    fn lanes(self, area: Area, margin: i64) -> Lanes {
        let span = |axis: usize, factor: i128| {
            let low = i128::from(area.start[axis] - margin) * factor;
            let high = i128::from(area.last()[axis] + margin) * factor;
            Lanes { first: low.min(high), last: low.max(high) }
        };
        let (across, down) = (span(0, self.dy), span(1, -self.dx));
        Lanes { first: across.first + down.first, last: across.last + down.last }
    }
}

#[derive(Clone, Copy)]
struct Lanes {
    first: i128,
    last: i128,
}

impl Lanes {
    fn overlap(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

/// All the places and all the lanes of some boxes.
#[derive(Clone, Copy)]
struct Hull {
    area: Area,
    lanes: Lanes,
}

/// Boxes in the order of their lanes, as the leaves of a tree in which node n has the children 2n and
/// 2n + 1.
struct LaneTree {
    hulls: Vec<Hull>,
    /// The body of each leaf. The first leaf is the node with as high a number as there are leaves.
    bodies: Vec<usize>,
}

impl LaneTree {
    const ROOT: usize = 1;

    fn new(members: &[Member], direction: Direction) -> Self {
        let mut members = members.to_vec();
        members.sort_unstable_by_key(|it| (direction.lanes(it.area, 0).first, it.area.start));
        let leaf = |it: &Member| Hull { area: it.area, lanes: direction.lanes(it.area, 0) };
        // The first half is overwritten with the inner nodes.
        let mut hulls = Vec::from_iter(members.iter().chain(&members).map(leaf));
        for node in (Self::ROOT..members.len()).rev() {
            let (left, right) = (hulls[2 * node], hulls[2 * node + 1]);
            let lanes = Lanes {
                first: left.lanes.first.min(right.lanes.first),
                last: left.lanes.last.max(right.lanes.last),
            };
            hulls[node] = Hull { area: left.area.enclosing(right.area), lanes };
        }
        Self { hulls, bodies: members.iter().map(|member| member.body).collect() }
    }

    /// `None` unless `node` is a leaf.
    fn body_at(&self, node: usize) -> Option<usize> {
        node.checked_sub(self.bodies.len()).map(|leaf| self.bodies[leaf])
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use proptest::prelude::*;

    use super::*;
    use crate::analysis::bodies::Prototype;
    use crate::testing::seeded;
    use crate::{Context, Pattern};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn the_encounters_are_those_of_trying_every_pair(
            boxes in prop::collection::vec((-90..90i64, -90..90i64, 0..9i64, 0..9i64, 0..6usize), 1..40),
            first in -300..300i128,
            length in 0..300i128,
        ) {
            let motions = [(1, 0, 0), (4, 1, 1), (4, -1, -1), (4, 1, -1), (2, 0, 1), (6, 2, 1)];
            let bodies = Vec::from_iter(boxes.into_iter().map(|(x, y, width, height, way)| {
                let (period, dx, dy) = motions[way];
                let envelope = vec![Area { start: [0, 0], end: [width + 1, height + 1] }];
                let prototype = Prototype { cells: Vec::new(), motion: Motion { period, dx, dy }, envelope };
                Body { prototype: Rc::new(prototype), at: (x, y) }
            }));
            let moving = |it: &Body| (it.prototype.envelope[0].moved([it.at.0, it.at.1]), it.prototype.motion);
            let mut expected = Vec::new();
            let mut collides = vec![false; bodies.len()];
            let mut neighbours = Sets::new(bodies.len());
            for (i, j) in (0..bodies.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let (a, b) = (moving(&bodies[i]), moving(&bodies[j]));
                let close = envelope::encounter(a, b, 2);
                let (from, to) = (first.max(*close.start()), (first + length).min(*close.end()));
                if from <= to && a.1 == b.1 {
                    neighbours.join(i, j);
                } else if from <= to {
                    expected.push((from, to));
                    collides[i] = true;
                    collides[j] = true;
                }
            }

            let runner = &mut Runner::new(&Pattern::default(), &Context::default());
            let envelopes = Envelopes::new(&bodies, &Rule::life());
            let during = first..=first + length;
            let found = envelopes.encounters(runner, during.clone()).unwrap();
            let mut found = Vec::from_iter(found.into_iter().map(Times::into_inner));
            found.sort_unstable();
            expected.sort_unstable();
            prop_assert_eq!(found, expected);
            prop_assert_eq!(envelopes.colliding(runner, during).unwrap(), collides);
            let sets = envelopes.neighbours(runner).unwrap().unwrap_or(Sets::new(bodies.len()));
            prop_assert_eq!(sets.group(0..bodies.len()), neighbours.group(0..bodies.len()));
        }
    }
}
