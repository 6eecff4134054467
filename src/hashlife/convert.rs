//! Copies cells between a [`Tree`] and the store, a level at a time.

use num_bigint::BigInt;

use super::base_case::{BaseCase, load, pack_bits, pack_bytes, unpack_bits, unpack_bytes};
use super::engine::{COPY_COST, HashLife, Root};
use super::store::{BATCH, Key, Marks, Ranks};
use crate::error::Result;
use crate::geometry::Point;
use crate::tree::{Level, NodeId, Nodes, Plane, Tree, leaf};

/// About the bytes of the store whose marks take a nanosecond.
const MARKED_BYTES: u64 = 1024;

/// The square of the nodes at four places in `ids`.
fn square_of(ids: &[NodeId], places: [usize; 4]) -> Key {
    Key::new(places.map(|place| ids[place]))
}

impl HashLife {
    /// Replaces the cells, and keeps what is remembered. After an error there are no cells.
    pub fn load(&mut self, tree: &Tree) -> Result<()> {
        self.clear();
        if tree.is_empty() {
            return Ok(());
        }
        let square = self.with_room(&mut 0, |life| life.import(tree))?;
        let level = tree.level.max(Level::LEAF.up());
        let half = BigInt::from(1) << level.down().0;
        let centre = Point { x: &tree.origin.x + &half, y: &tree.origin.y + half };
        self.root = Root { level, square, centre };
        Ok(())
    }

    /// Removes the cells.
    pub fn clear(&mut self) {
        self.root = Root::default();
    }

    /// The four quarters of the tree. One that is only a leaf becomes the north-west quarter.
    fn import(&mut self, tree: &Tree) -> Result<Key> {
        let nodes = &*tree.nodes;
        let count = nodes.leaves().len();
        let planes = |index: usize| nodes.leaf(NodeId(index as u32));
        let mut ids = match self.base_case {
            BaseCase::Bits(_) => self.intern_each(Level::LEAF, count, |index, words| {
                planes(index).iter().for_each(|plane| words.extend(pack_bits(plane)));
            })?,
            BaseCase::Bytes(_) => {
                let mut ids = self.intern_each(Level(2), 16 * count, |index, words| {
                    let (left, top) = small_leaf_corner(index % 16);
                    let state = |x, y| leaf::get(planes(index / 16), left + x, top + y);
                    words.extend(pack_bytes(state));
                })?;
                for level in [Level(3), Level::LEAF] {
                    ids = self.intern_each(level, ids.len() / 4, |index, words| {
                        words.extend(square_of(&ids, [0, 1, 2, 3].map(|at| 4 * index + at)).0);
                    })?;
                }
                ids
            }
        };
        if tree.level == Level::LEAF {
            return Ok(square_of(&ids, [tree.root.index(), 0, 0, 0]));
        }
        for level in (Level::LEAF.up().0..tree.level.0).map(Level) {
            let quads = nodes.quads(level);
            ids = self.intern_each(level, quads.len(), |index, words| {
                words.extend(square_of(&ids, quads[index].map(NodeId::index)).0);
            })?;
        }
        Ok(square_of(&ids, nodes.children(tree.level, tree.root).map(NodeId::index)))
    }

    /// Interns `count` nodes, each of whose words `write` appends.
    fn intern_each(
        &mut self,
        level: Level,
        count: usize,
        write: impl Fn(usize, &mut Vec<u64>),
    ) -> Result<Vec<NodeId>> {
        let mut ids = Vec::with_capacity(count);
        let mut words = Vec::new();
        for first in (0..count).step_by(BATCH) {
            if first > 0 {
                self.context.poll()?;
            }
            words.clear();
            (first..count.min(first + BATCH)).for_each(|index| write(index, &mut words));
            ids.extend(self.intern(level, &words)?);
        }
        self.work.cost += count as u64 * COPY_COST;
        Ok(ids)
    }

    /// A copy of the cells. The store first shrinks, if it must, to leave room for the copy and for
    /// the work of writing it out.
    pub fn tree(&mut self) -> Tree {
        if self.root.square.is_empty() {
            return Tree::empty(self.planes);
        }
        let mut live = self.live();
        let bytes = |level: Level| {
            live[self.store.height(level)].len() as u64 * self.store[level].node_bytes()
        };
        let bytes: u64 = self.levels_under_root().map(bytes).sum();
        let room = self.store.limit().saturating_sub(2 * bytes);
        if self.store.bytes() > room {
            self.shrink(room / 4 * 3);
            live = self.live();
        }
        // Marking passes over a bit for each node in the store.
        self.work.cost += self.store.bytes() / MARKED_BYTES;
        self.work.cost += live.iter().map(|live| live.len() as u64 * COPY_COST).sum::<u64>();
        self.export(&live)
    }

    fn levels_under_root(&self) -> impl Iterator<Item = Level> + use<> {
        (self.base_case.leaf_level().0..self.root.level.0).map(Level)
    }

    /// The nodes under the root, from the leaves up.
    fn live(&self) -> Vec<Ranks> {
        let none = |level| Marks::new(self.store[level].nodes.len());
        let mut marks = Vec::from_iter(self.levels_under_root().map(none));
        marks[self.store.height(self.root.level.down())].mark_key(self.root.square);
        let mut live = Vec::from_iter(self.store.close(marks));
        live.reverse();
        live
    }

    fn export(&self, live: &[Ranks]) -> Tree {
        let live = |level| &live[self.store.height(level)];
        let Root { level: top, square, .. } = &self.root;
        let mut nodes = Nodes::new(self.planes);
        let mut leaf = vec![Plane::default(); self.planes];
        // Pushed in order after the empty node, each node gets its rank among the live as its id.
        for id in live(Level::LEAF).ids().skip(1) {
            self.read_leaf(id, &mut leaf);
            nodes.push_leaf(&leaf);
        }
        for level in (Level::LEAF.up().0..top.0).map(Level) {
            for id in live(level).ids().skip(1) {
                let children = self.store[level].nodes.children(id);
                nodes.push(level, live(level.down()).renumber_key(children).quad());
            }
        }
        let root = nodes.push(*top, live(top.down()).renumber_key(*square).quad());
        Tree { nodes: nodes.shared(), level: *top, root, origin: self.root.origin() }
    }

    /// The bit planes of a node of 16x16 cells.
    pub(super) fn read_leaf(&self, id: NodeId, leaf: &mut [Plane]) {
        let nodes = |level| &self.store[Level(level)].nodes;
        if let BaseCase::Bits(_) = self.base_case {
            let words = self.store[Level::LEAF].nodes.words(id).chunks(4);
            return leaf
                .iter_mut()
                .zip(words)
                .for_each(|(plane, words)| *plane = unpack_bits(load(words)));
        }
        leaf.fill(Plane::default());
        let quarters = nodes(4).children(id).quad();
        let small = quarters.into_iter().flat_map(|quarter| nodes(3).children(quarter).quad());
        for (index, id) in small.enumerate().filter(|(_, id)| !id.is_empty()) {
            let (left, top) = small_leaf_corner(index);
            for (y, row) in (top..).zip(unpack_bytes(load(nodes(2).words(id)))) {
                for (bit, plane) in leaf.iter_mut().enumerate() {
                    let cells =
                        (left..).zip(row).map(|(x, state)| u16::from(state >> bit & 1) << x);
                    plane[y] |= cells.sum::<u16>();
                }
            }
        }
    }
}

/// The top-left cell of one of the sixteen 4x4 squares in a leaf, counted quarter by quarter.
fn small_leaf_corner(index: usize) -> (usize, usize) {
    (8 * (index >> 2 & 1) + 4 * (index & 1), 8 * (index >> 3) + 4 * (index >> 1 & 1))
}
