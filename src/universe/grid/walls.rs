//! A bounded plane as a pattern on the infinite plane: its cells inside a ring of walls.
//!
//! A wall is a cell of an extra state, which never changes and which its neighbours take for
//! background. Whatever happens outside the ring stays outside.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::context::Context;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::rule::Rule;
use crate::rule::program::{DecisionTree, Program};
use crate::tree::{Combine, Forest, LEAF_SIDE, Level, Plane, Tree};

/// A rule with a state for walls.
pub struct Walls {
    pub program: Program,
    state: u8,
}

impl Walls {
    /// `None` if the rule leaves no state free.
    pub fn new(rule: &Rule) -> Option<Self> {
        if let Program::Table(table) = rule.program() {
            let state = u8::try_from(table.states).ok()?;
            return Some(Self { program: Program::Table(Arc::new(with_walls(&table)?)), state });
        }
        let state = 1u8.checked_shl(rule.planes() as u32)?;
        Some(Self { program: rule.walled_program()?, state })
    }

    /// The number of bits in a state.
    pub fn planes(&self) -> usize {
        self.state.ilog2() as usize + 1
    }

    /// The walls just outside `area`.
    pub fn around(&self, area: &Rect) -> Result<Tree> {
        let outer = Rect {
            x: &area.x - 1u8,
            y: &area.y - 1u8,
            width: &area.width + 2u8,
            height: &area.height + 2u8,
        };
        let reach = outer.width.bits().max(outer.height.bits());
        let level = Level::with_bits(reach + 1).max(Level::LEAF.up());
        level.check()?;

        let mut forest = Forest::new(self.planes(), u64::MAX);
        let plane = |bit| [if self.state >> bit & 1 == 1 { u16::MAX } else { 0 }; LEAF_SIDE];
        let mut root = forest.leaf(&(0..self.planes()).map(plane).collect::<Vec<Plane>>())?;
        for level in Level::LEAF.up().0..=level.0 {
            root = forest.join(Level(level), [root; 4])?;
        }
        let solid = forest.into_tree(level, root, Point { x: outer.x.clone(), y: outer.y.clone() });
        solid.crop(&outer)?.combine_within(
            &solid.crop(area)?,
            Combine::Difference,
            &Context::unlimited(),
        )
    }
}

/// `table` with one more state, for walls. `None` if it never asks about the centre.
fn with_walls(table: &DecisionTree) -> Option<DecisionTree> {
    let centre = table.order.iter().position(|&cell| cell == 4)?;
    let states = usize::from(table.states);
    let mut branches = Vec::new();
    // The old nodes that ask the current question. `None` has seen a wall in the centre.
    let mut layer = vec![Some(table.root)];
    for question in 0..table.order.len() {
        let next_layer_start = branches.len() + layer.len() * (states + 1);
        let mut next_layer = Vec::new();
        let mut starts = HashMap::new();
        for node in layer {
            for state in 0..=states {
                let is_wall = state >= states && question == centre;
                let node = if is_wall { None } else { node };
                let next = node.map(|node| table.branches[node as usize + state % states]);
                branches.push(if question + 1 == table.order.len() {
                    next.unwrap_or(table.states.into())
                } else {
                    let start = *starts.entry(next).or_insert_with(|| {
                        next_layer.push(next);
                        next_layer_start + (next_layer.len() - 1) * (states + 1)
                    });
                    u32::try_from(start).ok()?
                });
            }
        }
        layer = next_layer;
    }
    Some(DecisionTree { states: table.states + 1, order: table.order.clone(), root: 0, branches })
}
