//! HashLife as the textbooks have it, over the same store. The tests use it as an oracle for counts
//! that the naive stepper cannot reach.

use std::collections::HashMap;

use num_bigint::BigUint;

use super::base_case::{Leaves, Scratch};
use super::engine::HashLife;
use super::store::Key;
use crate::host::limits::Limits;
use crate::tree::{Level, NodeId};
use crate::{Pattern, Result};

/// The plain recursion, with a memo of its own.
struct Reference {
    life: HashLife,
    memo: HashMap<(Level, NodeId, BigUint), NodeId>,
}

impl Reference {
    /// The centre of `node` after `generations`, which are at most a quarter of its side.
    fn result(&mut self, level: Level, node: NodeId, generations: &BigUint) -> NodeId {
        if let Some(&result) = self.memo.get(&(level, node, generations.clone())) {
            return result;
        }
        let below = level.down();
        let square = self.life.store[level].nodes.children(node);
        let result = if below == self.life.base_case.leaf_level() {
            self.base_case(square, generations)
        } else {
            let first = generations.clone().min(BigUint::from(1u8) << (level.0 - 3));
            let second = generations - &first;
            let nine = Key::nine(self.life.store[below].nodes.grandchildren(square));
            let nine = nine.map(|square| self.result_of_square(below, square, &first));
            let four = Key::four(nine).map(|square| self.result_of_square(below, square, &second));
            self.join(below, Key::new(four))
        };
        self.memo.insert((level, node, generations.clone()), result);
        result
    }

    fn result_of_square(&mut self, level: Level, square: Key, generations: &BigUint) -> NodeId {
        let node = self.join(level, square);
        self.result(level, node, generations)
    }

    /// The node that is made of four smaller ones.
    fn join(&mut self, level: Level, square: Key) -> NodeId {
        self.life.intern(level, &square.0).unwrap()[0]
    }

    /// Steps a square of four leaves with the kernel.
    fn base_case(&mut self, square: Key, generations: &BigUint) -> NodeId {
        let life = &mut self.life;
        let mut scratch = Scratch::default();
        let level = life.base_case.leaf_level();
        let generations = generations.try_into().unwrap();
        let leaves = &life.store[level].nodes;
        let leaf =
            life.base_case.step(&mut scratch, leaves, &[square], Leaves::Four, generations, false);
        life.intern(level, leaf).unwrap()[0]
    }
}

/// `pattern`, which is at an even generation, `generations` later.
pub fn advanced(pattern: &Pattern, generations: &BigUint) -> Result<Pattern> {
    let rule = pattern.rule();
    let mut life = HashLife::new(&rule.program(), rule.planes(), &Limits::default().threads(1));
    life.load(&pattern.tree)?;
    let level = life.level_for(generations);
    let node = life.padded_root(level)?;
    let mut reference = Reference { life, memo: HashMap::new() };
    let result = reference.result(level, node, generations);
    reference.life.set_cropped_root(level.down(), result);
    let generation = pattern.generation() + generations;
    Ok(Pattern { tree: reference.life.tree(), generation, ..pattern.clone() })
}
