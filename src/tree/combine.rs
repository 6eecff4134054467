//! Two trees, cell by cell. They need not line up: both are read through one root square.

use super::leaf::{self, MAX_PLANES};
use super::realign::View;
use super::rebuild::{Key, Square};
use super::{NodeId, Plane, Quad, Tree};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::Point;

/// Which cells of two patterns to keep. A cell that is in both keeps its state from the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Combine {
    /// Those in either.
    Union,
    /// Those in both.
    Intersection,
    /// Those in the first only.
    Difference,
    /// Those in exactly one.
    Xor,
    /// Those whose states differ. With two states, that is [`Combine::Xor`].
    Unlike,
}

impl Combine {
    /// Whether the result can have a cell that the first lacks.
    pub(crate) fn adds_cells(self) -> bool {
        matches!(self, Self::Union | Self::Xor | Self::Unlike)
    }

    /// Leaves in `first` the cells that are kept of two leaves.
    pub(super) fn apply(self, first: &mut [Plane], second: &[Plane]) {
        let in_first = leaf::occupied(first);
        let in_second = leaf::occupied(second);
        let unlike = leaf::unlike(first, second);
        for (first, second) in first.iter_mut().zip(second) {
            *first = std::array::from_fn(|y| match self {
                Self::Union => first[y] | second[y] & !in_first[y],
                Self::Intersection => first[y] & in_second[y],
                Self::Difference => first[y] & !in_second[y],
                Self::Xor => first[y] & !in_second[y] | second[y] & !in_first[y],
                Self::Unlike => first[y] & unlike[y] | second[y] & !in_first[y],
            });
        }
    }
}

/// The memory that lining up two trees may take, just to compare them.
const COMPARISON_LIMIT: u64 = 4 << 30;

/// A tree is patched with one that is this many times smaller.
const PATCH_RATIO: u64 = 8;

impl Key for [Quad; 2] {
    fn node(&self) -> Option<NodeId> {
        self[0].node().filter(|_| self[1] == Quad::default())
    }
}

impl Tree {
    /// The cells that `how` keeps, in the planes of `self`, which must fit any that come from `other`.
    pub fn combine_within(&self, other: &Self, how: Combine, context: &Context) -> Result<Self> {
        if how != Combine::Intersection && self.dwarfs(other) {
            let merge = |leaf: &mut [Plane], second: &[Plane]| how.apply(leaf, second);
            return self.patched(other, how.adds_cells(), context, merge);
        }
        if how.adds_cells() && self.nodes.planes() == other.nodes.planes() && other.dwarfs(self) {
            return other.patched(self, true, context, |leaf, first| {
                let kept = &mut [Plane::default(); MAX_PLANES][..leaf.len()];
                kept.copy_from_slice(first);
                how.apply(kept, leaf);
                leaf.copy_from_slice(kept);
            });
        }
        let needs = [!how.adds_cells(), how == Combine::Intersection];
        self.zip(other, needs, self.nodes.planes(), context, |first, second, leaf| {
            leaf.copy_from_slice(&first[..leaf.len()]);
            how.apply(leaf, second);
        })
    }

    /// Whether it is so much larger than `other` that it is better patched than made anew.
    fn dwarfs(&self, other: &Self) -> bool {
        !self.is_empty() && self.nodes.bytes() >= PATCH_RATIO * other.nodes.bytes()
    }

    /// Whether both have the same states in the same places. Trees too large to line up in memory
    /// are judged by their bounds and digests alone.
    pub fn same_cells(&self, other: &Self) -> bool {
        matches!(self.same_cells_within(other, &Context::unlimited()), Ok(true))
    }

    /// The same, unless `context` stops.
    pub fn same_cells_within(&self, other: &Self, context: &Context) -> Result<bool> {
        if self.is_clone_of(other) {
            return Ok(true);
        }
        if self.bounds() != other.bounds()
            || self.digest_within(context)? != other.digest_within(context)?
        {
            return Ok(false);
        }
        let mark = |first: &[Plane], second: &[Plane], leaf: &mut [Plane]| {
            leaf[0][0] = u16::from(first != second);
        };
        let context = context.clone().with_memory(COMPARISON_LIMIT);
        match self.zip(other, [false; 2], 1, &context, mark) {
            Ok(marks) => Ok(marks.is_empty()),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            Err(_) => Ok(true),
        }
    }

    /// The move that takes these cells onto those of `other`, if there is one.
    pub fn offset_to(&self, other: &Self) -> Option<Point> {
        let (from, to) = match (self.bounds(), other.bounds()) {
            (Some(from), Some(to)) if (&from.width, &from.height) == (&to.width, &to.height) => {
                (from, to)
            }
            (None, None) => return Some(Point::default()),
            _ => return None,
        };
        let offset = Point::new(to.x - from.x, to.y - from.y);
        self.shifted(&offset).same_cells(other).then_some(offset)
    }

    /// The one-plane tree of the places where the two have different states.
    pub fn unlike(&self, other: &Self, context: &Context) -> Result<Self> {
        self.zip(other, [false; 2], 1, context, |first, second, leaf| {
            leaf[0] = leaf::unlike(first, second);
        })
    }

    /// The tree of `planes` planes whose leaves `merge` makes from those of both. `needs` says for each of the two
    /// whether the result is empty wherever that one is.
    fn zip(
        &self,
        other: &Self,
        needs: [bool; 2],
        planes: usize,
        context: &Context,
        merge: impl Fn(&[Plane], &[Plane], &mut [Plane]),
    ) -> Result<Self> {
        // The root lines up with the larger tree, which then costs one key a node.
        let larger = if self.nodes.bytes() >= other.nodes.bytes() { self } else { other };
        let centre = if larger.is_empty() || needs[0] { &self.origin } else { &larger.origin };
        let mut level = self.level_around(centre);
        if !needs[0] {
            level = level.max(other.level_around(centre));
        }
        let square = Square { planes, ..self.square_around(centre, level) };
        let views = [self, other].map(|tree| View::new(tree, &square));
        let planes = self.nodes.planes().max(other.nodes.planes());
        let split = |level, &[first, second]: &[Quad; 2]| {
            let (first, second) = (views[0].split(level, first), views[1].split(level, second));
            std::array::from_fn(|quarter| {
                let pair = [first[quarter], second[quarter]];
                let lacking = (0..2).any(|i| needs[i] && pair[i] == Quad::default());
                if lacking { Default::default() } else { pair }
            })
        };
        let draw = |&[first, second]: &[Quad; 2], leaf: &mut [Plane]| {
            let mut leaves = [[Plane::default(); MAX_PLANES]; 2];
            views[0].draw(first, &mut leaves[0]);
            views[1].draw(second, &mut leaves[1]);
            merge(&leaves[0][..planes], &leaves[1][..planes], leaf);
        };
        square.build(context, [views[0].root, views[1].root], split, draw).map(Self::trimmed)
    }
}
