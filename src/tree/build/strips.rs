//! Stacks rows of leaves into a tree.
//!
//! A strip is one row of nodes, kept as the columns at which the node changes, so a stretch of
//! equal nodes costs the same at any length. Two strips make one of the next level, as carries do
//! in a binary counter, and so at most one strip waits at each level.

use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::tree::span::Span;
use crate::tree::{Forest, Level, NodeId, Tree};

/// Below this, working memory is not worth counting.
const UNCOUNTED_BYTES: u64 = 1 << 20;

/// From each column on, up to the next, the node beside it. It starts and ends empty.
#[derive(Default)]
pub struct Strip {
    steps: Vec<(Span, NodeId)>,
    bytes: u64,
}

impl Strip {
    /// Makes `id` the node from `column` on. Columns must come from left to right.
    #[inline]
    pub fn step(&mut self, column: Span, id: NodeId) {
        if self.steps.last().map_or(NodeId::EMPTY, |last| last.1) != id {
            self.bytes += size_of::<(Span, NodeId)>() as u64 + column.heap_bytes();
            self.steps.push((column, id));
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}

/// Reads a strip from left to right.
struct Reader<'a> {
    ahead: &'a [(Span, NodeId)],
    id: NodeId,
}

impl Reader<'_> {
    #[inline]
    fn at(&mut self, column: &Span) -> NodeId {
        while let [(from, id), ahead @ ..] = self.ahead
            && from <= column
        {
            (self.id, self.ahead) = (*id, ahead);
        }
        self.id
    }
}

/// The column, one level up, of the next change in either strip.
#[inline]
fn next_change(north: &Reader, south: &Reader) -> Option<Span> {
    let column = match (north.ahead.first(), south.ahead.first()) {
        (Some(north), Some(south)) => (&north.0).min(&south.0),
        (north, south) => &north.or(south)?.0,
    };
    Some(column >> 1)
}

/// A tree that grows downwards, a strip of leaves at a time.
pub struct Stack {
    pub forest: Forest,
    limit: u64,
    /// Northern halves that wait for the southern, each with its height above the leaves.
    waiting: Vec<(u32, Strip)>,
    waiting_bytes: u64,
    /// The strip that holds the latest leaves, its height above them, and their row.
    latest: Strip,
    height: u32,
    row: Span,
}

impl Stack {
    pub fn new(planes: usize, limit: u64) -> Self {
        Self {
            forest: Forest::new(planes, limit),
            limit,
            waiting: Vec::new(),
            waiting_bytes: 0,
            latest: Strip::default(),
            height: 0,
            row: Span::ZERO,
        }
    }

    /// Adds the leaves of `row`, which lies below all that came before.
    pub fn push(&mut self, row: Span, leaves: Strip) -> Result<()> {
        if !self.latest.steps.is_empty() {
            let fork = self.row.differing_bits(&row) - 1;
            while self.height < fork {
                self.raise()?;
            }
            self.waiting_bytes += self.latest.bytes;
            self.waiting.push((fork, std::mem::take(&mut self.latest)));
        }
        (self.latest, self.height, self.row) = (leaves, 0, row);
        Ok(())
    }

    /// The tree whose first leaf has its top-left cell at `origin`.
    pub fn finish(mut self, origin: Point) -> Result<Tree> {
        let tall = self.row.differing_bits(&Span::ZERO);
        while self.height < tall || self.latest.steps.last().is_some_and(|end| end.0 > Span::ONE) {
            self.raise()?;
        }
        let root = self.latest.steps.first().map_or(NodeId::EMPTY, |step| step.1);
        Ok(self.forest.into_tree(Level(Level::LEAF.0 + self.height), root, origin))
    }

    /// Refuses to go on if `working` bytes do not fit beside the strips and the nodes.
    #[inline]
    pub fn afford(&self, working: u64) -> Result<()> {
        let working = working + self.waiting_bytes + self.latest.bytes;
        if working > UNCOUNTED_BYTES {
            let needed = working + self.forest.bytes();
            if needed > self.limit {
                return Err(Error::Memory { needed, limit: self.limit });
            }
        }
        Ok(())
    }

    /// Joins the latest strip with the other half of its parent.
    fn raise(&mut self) -> Result<()> {
        let level = Level(Level::LEAF.0 + self.height + 1);
        let other = self.waiting.pop_if(|(height, _)| *height == self.height).unwrap_or_default().1;
        let halves =
            if self.row.bit(self.height) { [&other, &self.latest] } else { [&self.latest, &other] };
        let [mut north, mut south] =
            halves.map(|half| Reader { ahead: &half.steps, id: NodeId::EMPTY });
        let mut parent = Strip::default();
        let mut next = next_change(&north, &south);
        while let Some(column) = next {
            let west = &column << 1;
            let (nw, sw) = (north.at(&west), south.at(&west));
            let east = &west + 1;
            let (ne, se) = (north.at(&east), south.at(&east));
            next =
                if nw == ne && sw == se { next_change(&north, &south) } else { Some(&column + 1) };
            parent.step(column, self.forest.join(level, [nw, ne, sw, se])?);
            self.afford(parent.bytes)?;
        }
        self.waiting_bytes -= other.bytes;
        (self.latest, self.height) = (parent, self.height + 1);
        Ok(())
    }
}
