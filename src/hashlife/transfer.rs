//! Copies cells between a [`Tree`] and the store, a level at a time.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use num_bigint::BigInt;

use super::leaves::{Leaves, load, pack_bits, pack_bytes, unpack_bits, unpack_bytes};
use super::{HashLife, Root, Worker};
use crate::error::Result;
use crate::geometry::Point;
use crate::hashlife::store::{BATCH, Keep, Key, Marks, NoRoom, Ranks};
use crate::tree::{Level, NodeId, Nodes, Plane, Tree};

/// The nodes that are added between two reservations. A tree may repeat itself, so reserving for
/// a whole level at once could ask for far too much.
const SLICE: usize = 1 << 15;

/// The store's id for each of a tree's ids at one level.
struct Ids(Vec<AtomicU32>);

impl Ids {
    fn key(&self, quad: [usize; 4]) -> Key {
        Key::new(quad.map(|index| NodeId(self.0[index].load(Relaxed))))
    }
}

impl HashLife {
    /// Replaces the cells, and keeps what is remembered. After an error there are no cells.
    pub fn load(&mut self, tree: &Tree) -> Result<()> {
        self.clear();
        if tree.is_empty() {
            return Ok(());
        }
        let square = self.retrying(&mut 0, |life| life.import(tree))?;
        let level = tree.level.max(Level::LEAF.up()).down();
        let half = BigInt::from(1) << level.0;
        let centre = Point { x: &tree.origin.x + &half, y: &tree.origin.y + half };
        self.root = Root { tier: self.tier_of_level(level.0.into()), square, centre };
        Ok(())
    }

    /// Removes the cells.
    pub fn clear(&mut self) {
        self.root = Root::default();
    }

    /// The four quarters of the tree. One that is only a leaf becomes the north-west quarter.
    fn import(&mut self, tree: &Tree) -> Result<Key, NoRoom> {
        let nodes = &*tree.nodes;
        let count = nodes.leaves().len();
        let leaf = |index: usize| nodes.leaf(NodeId(index as u32));
        let mut ids = match self.leaves {
            Leaves::Bits(_) => self.intern_all(0, count, |index, contents| {
                leaf(index).iter().for_each(|plane| contents.extend(pack_bits(plane)));
            })?,
            Leaves::Bytes(_) => {
                let cells = self.intern_all(0, 16 * count, |index, contents| {
                    let (left, top) = small_leaf_corner(index % 16);
                    contents.extend(pack_bytes(|x, y| state(leaf(index / 16), left + x, top + y)));
                })?;
                let in_order = |index: usize| [0, 1, 2, 3].map(|at| 4 * index + at);
                let quarters = self.join_all(1, 4 * count, &cells, in_order)?;
                self.join_all(2, count, &quarters, in_order)?
            }
        };
        if tree.level == Level::LEAF {
            return Ok(ids.key([tree.root.index(), 0, 0, 0]));
        }
        for level in Level::LEAF.up().0..tree.level.0 {
            let (tier, quads) = (self.tier_of_level(level.into()), nodes.quads(Level(level)));
            ids =
                self.join_all(tier, quads.len(), &ids, |index| quads[index].map(NodeId::index))?;
        }
        Ok(ids.key(nodes.children(tree.level, tree.root).map(NodeId::index)))
    }

    fn join_all(
        &mut self,
        tier: usize,
        count: usize,
        below: &Ids,
        children: impl Fn(usize) -> [usize; 4] + Sync,
    ) -> Result<Ids, NoRoom> {
        self.intern_all(tier, count, |index, contents| {
            contents.extend(below.key(children(index)).0)
        })
    }

    /// Interns `count` nodes, each of whose words `write` appends.
    fn intern_all(
        &mut self,
        tier: usize,
        count: usize,
        write: impl Fn(usize, &mut Vec<u64>) + Sync,
    ) -> Result<Ids, NoRoom> {
        self.store.reserve_tiers(tier + 1)?;
        let ids: Vec<_> = std::iter::repeat_with(AtomicU32::default).take(count).collect();
        let slice = SLICE.min((self.store.limit() >> 12) as usize).max(16);
        let mut first = 0;
        while first < count {
            let split = self.pool.split(slice.min(count - first), BATCH, 512);
            self.store.reserve_nodes(tier, split.len(), split.shares())?;
            let (seats, short) = (self.store.seats(), AtomicBool::new(false));
            let nodes = &self.store.tiers()[tier].nodes;
            self.pool.run(split, |Worker { batch, contents, .. }, stretch| {
                let items = first + stretch.items.start..first + stretch.items.end;
                contents.clear();
                items.clone().for_each(|index| write(index, contents));
                let seat = stretch.thread.map(|thread| seats.seat(thread));
                if short.load(Relaxed) || nodes.intern_words(seat, batch, contents).is_none() {
                    return short.store(true, Relaxed);
                }
                ids[items]
                    .iter()
                    .zip(&batch.ids)
                    .for_each(|(id, found)| id.store(found.0, Relaxed));
            });
            if short.into_inner() {
                self.store.grow_index(tier, 3 * split.len())?;
            } else {
                first += split.len();
            }
        }
        Ok(Ids(ids))
    }

    /// A copy of the cells. The store first shrinks, if it must, to leave room for the copy and for
    /// the work of writing it out.
    pub fn tree(&mut self) -> Tree {
        if self.root.square.is_empty() {
            return Tree::empty(self.planes);
        }
        let mut live = self.live();
        let nodes = live.iter().zip(self.store.tiers());
        let bytes: u64 = nodes.map(|(live, tier)| live.len() as u64 * tier.node_bytes()).sum();
        let room = self.store.limit().saturating_sub(2 * bytes);
        if self.store.bytes() > room {
            self.collect(Keep::Within(room / 4 * 3));
            live = self.live();
        }
        self.export(&live)
    }

    /// About how many nodes of `tier` have cells, counting repeats.
    pub fn occupied(&self, tier: usize) -> f64 {
        if self.root.square.is_empty() || self.root.tier < tier {
            return 1.0;
        }
        let live = self.live();
        let mut counts: Vec<f32> = live[tier].ids().map(|id| f32::from(!id.is_empty())).collect();
        let sum = |counts: &[f32], below: &Ranks, key: Key| {
            key.quad().iter().map(|&id| counts[below.renumber(id).index()]).sum::<f32>()
        };
        for (tier, pair) in self.store.tiers()[tier + 1..].iter().zip(live[tier..].windows(2)) {
            counts =
                pair[1].ids().map(|id| sum(&counts, &pair[0], tier.nodes.children(id))).collect();
        }
        sum(&counts, &live[self.root.tier], self.root.square).into()
    }

    /// The nodes under the root.
    fn live(&self) -> Vec<Ranks> {
        let tiers = &self.store.tiers()[..=self.root.tier];
        let mut marks: Vec<_> = tiers.iter().map(|tier| Marks::new(tier.nodes.len())).collect();
        marks[self.root.tier].mark_key(self.root.square);
        self.store.close(marks)
    }

    fn export(&self, live: &[Ranks]) -> Tree {
        let tiers = self.store.tiers();
        let mut nodes = Nodes::new(self.planes);
        let mut leaf = vec![Plane::default(); self.planes];
        let leaf_tier = self.tier_of_level(Level::LEAF.0.into());
        for id in live[leaf_tier].ids().skip(1) {
            self.read_leaf(id, &mut leaf);
            nodes.push_leaf(&leaf);
        }
        let mut level = Level::LEAF.up();
        for (tier, pair) in tiers[leaf_tier + 1..].iter().zip(live[leaf_tier..].windows(2)) {
            for id in pair[1].ids().skip(1) {
                nodes.push(level, pair[0].renumber_key(tier.nodes.children(id)).quad());
            }
            level = level.up();
        }
        let root = nodes.push(level, live[self.root.tier].renumber_key(self.root.square).quad());
        let half = BigInt::from(1) << level.down().0;
        let origin = Point { x: &self.root.centre.x - &half, y: &self.root.centre.y - half };
        Tree { nodes: Arc::new(nodes), level, root, origin }
    }

    /// The bit planes of a node of 16x16 cells.
    fn read_leaf(&self, id: NodeId, leaf: &mut [Plane]) {
        let tiers = self.store.tiers();
        if let Leaves::Bits(_) = self.leaves {
            let words = tiers[0].nodes.words(id).chunks(4);
            return leaf
                .iter_mut()
                .zip(words)
                .for_each(|(plane, words)| *plane = unpack_bits(load(words)));
        }
        leaf.fill(Plane::default());
        let quarters = tiers[2].nodes.children(id).quad();
        let small =
            quarters.into_iter().flat_map(|quarter| tiers[1].nodes.children(quarter).quad());
        for (index, id) in small.enumerate().filter(|(_, id)| !id.is_empty()) {
            let (left, top) = small_leaf_corner(index);
            for (y, row) in (top..).zip(unpack_bytes(load(tiers[0].nodes.words(id)))) {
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

fn state(leaf: &[Plane], x: usize, y: usize) -> u8 {
    leaf.iter().rev().fold(0, |state, plane| state << 1 | (plane[y] >> x & 1) as u8)
}
