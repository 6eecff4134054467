//! From a list of transitions to a decision diagram.
//!
//! After some cells have been read, all that matters is the list of transitions that still match,
//! each reduced to what it demands of the other cells. A node is built once for each such list.
//! Under `permute` a demand is a multiset of which a cell may meet any member, so the permutations
//! are never written out.

use bumpalo::Bump;
use hashbrown::HashMap;

use crate::error::{Error, Result};
use crate::rule::diagram::Nodes;
use crate::rule::program::DecisionTree;
use crate::rule::truth::CENTRE;

/// The limits on building a diagram: steps of work, and 32-bit words held.
const MAX_STEPS: usize = 1 << 29;
const MAX_WORDS: usize = 1 << 26;
/// The memory that a word takes, in tables that are growing.
const WORD_BYTES: u64 = 6;

/// A set of states. The first sets are the single states, in order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Set(u32);

impl Set {
    const UNUSED: Self = Self(u32::MAX);

    pub fn only(state: u8) -> Self {
        Self(state.into())
    }
}

/// What a transition demands of the cells that are still to be read.
struct Demand {
    /// If the next cell is in the set, the demand with that index remains.
    moves: Vec<(Set, u32)>,
    is_always_met: bool,
}

/// A demand's index and, in the low byte, the next state if it is met.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Candidate(u32);

impl Candidate {
    fn new(demand: u32, result: u8) -> Self {
        Self(demand << 8 | u32::from(result))
    }

    fn demand(self) -> usize {
        (self.0 >> 8) as usize
    }

    fn result(self) -> u8 {
        self.0 as u8
    }
}

#[derive(Default)]
struct Budget {
    steps: usize,
    words: usize,
    /// The bytes that the words may take.
    memory: u64,
}

impl Budget {
    fn spend(&mut self, steps: usize, words: usize) -> Result<()> {
        self.steps += steps;
        self.words += words;
        if self.steps > MAX_STEPS || self.words > MAX_WORDS {
            let limit = "the table is too intricate: compiling it passes the limit of 2^29 steps or \
                         256 MiB; write it as a @TREE instead";
            return Err(Error::Limit(limit.into()));
        }
        let needed = self.words as u64 * WORD_BYTES;
        if needed > self.memory {
            return Err(Error::Memory { needed, limit: self.memory });
        }
        Ok(())
    }
}

pub struct Matcher {
    states: usize,
    order: Vec<u8>,
    members: Vec<Vec<u8>>,
    sets: HashMap<Vec<u8>, Set>,
    demands: Vec<Demand>,
    demand_indices: HashMap<([Set; 9], bool), u32>,
    transitions: Vec<Candidate>,
    budget: Budget,
}

impl Matcher {
    /// A matcher for transitions that name the centre and then the cells of `ring`, which may take
    /// `memory` bytes.
    pub fn new(states: usize, ring: &[u8], memory: u64) -> Self {
        let members: Vec<_> = (0..states).map(|state| vec![state as u8]).collect();
        Self {
            states,
            order: [&[CENTRE], ring].concat(),
            sets: members.iter().cloned().zip((0..).map(Set)).collect(),
            members,
            demands: Vec::new(),
            demand_indices: HashMap::new(),
            transitions: Vec::new(),
            budget: Budget { memory, ..Budget::default() },
        }
    }

    /// The set of these distinct states.
    pub fn set(&mut self, states: &[u8]) -> Result<Set> {
        self.budget.spend(states.len(), states.len() + 32)?;
        let mut states = states.to_vec();
        states.sort_unstable();
        Ok(*self.sets.entry(states).or_insert_with_key(|states| {
            self.members.push(states.clone());
            Set(self.members.len() as u32 - 1)
        }))
    }

    /// Adds a transition, which applies where no earlier one does. With `permute`, the cells of its
    /// ring may come in any order.
    pub fn add(
        &mut self,
        centre: Set,
        ring: impl Iterator<Item = Set>,
        permute: bool,
        result: u8,
    ) -> Result<()> {
        let mut sets = [centre; 9];
        sets[1..].iter_mut().zip(ring).for_each(|(slot, set)| *slot = set);
        let sets = &mut sets[..self.order.len()];
        if permute {
            sets[1..].sort_unstable();
        }
        let demand = self.demand(sets, permute)?;
        self.transitions.push(Candidate::new(demand, result));
        self.budget.spend(0, 1)
    }

    fn demand(&mut self, sets: &[Set], permute: bool) -> Result<u32> {
        let mut key = [Set::UNUSED; 9];
        key[..sets.len()].copy_from_slice(sets);
        if let Some(&index) = self.demand_indices.get(&(key, permute)) {
            return Ok(index);
        }
        let any_order = permute && sets.len() < self.order.len();
        let mut moves = Vec::new();
        for i in 0..if any_order { sets.len() } else { sets.len().min(1) } {
            if i == 0 || sets[i] != sets[i - 1] {
                let mut rest = key;
                rest.copy_within(i + 1.., i);
                moves.push((sets[i], self.demand(&rest[..sets.len() - 1], permute)?));
            }
        }
        // This charge also keeps a demand's index within a candidate's 24 bits.
        self.budget.spend(0, 40 + 2 * moves.len())?;
        let is_always_met =
            sets.iter().all(|set| self.members[set.0 as usize].len() == self.states);
        let index = self.demands.len() as u32;
        self.demands.push(Demand { moves, is_always_met });
        self.demand_indices.insert((key, permute), index);
        Ok(index)
    }

    pub fn diagram(mut self) -> Result<DecisionTree> {
        // A cell that no transition matches stays as it is. So no list is ever empty.
        let every_state: Vec<_> = (0..self.states).map(|state| state as u8).collect();
        let any = self.set(&every_state)?;
        for state in every_state {
            self.add(Set::only(state), std::iter::repeat(any), false, state)?;
        }
        let arena = Bump::new();
        let mut builder = Builder {
            budget: std::mem::take(&mut self.budget),
            matcher: &self,
            arena: &arena,
            built: HashMap::new(),
            nodes: Nodes::default(),
            seen: vec![0; self.demands.len()],
            visit: 0,
        };
        let mut scratch = vec![vec![Vec::new(); self.states]; self.order.len()];
        let root = builder.node(&self.transitions, &mut scratch)?;
        Ok(builder.nodes.finish(self.states as u16, self.order.clone(), root))
    }
}

struct Builder<'a> {
    matcher: &'a Matcher,
    arena: &'a Bump,
    built: HashMap<&'a [Candidate], u32>,
    nodes: Nodes,
    /// For each demand, the last visit that met it.
    seen: Vec<u32>,
    visit: u32,
    budget: Budget,
}

impl Builder<'_> {
    /// The node for `list`. For each cell still to be read, `scratch` has a list for each state.
    fn node(&mut self, list: &[Candidate], scratch: &mut [Vec<Vec<Candidate>>]) -> Result<u32> {
        let Some((lists, scratch)) = scratch.split_first_mut() else {
            return Ok(list[0].result().into());
        };
        if let Some(&node) = self.built.get(list) {
            return Ok(node);
        }
        let Matcher { demands, members, .. } = self.matcher;
        lists.iter_mut().for_each(Vec::clear);
        let mut listed = 0;
        for &candidate in list {
            for &(set, rest) in &demands[candidate.demand()].moves {
                let members = &members[set.0 as usize];
                for &state in members {
                    lists[usize::from(state)].push(Candidate::new(rest, candidate.result()));
                }
                self.budget.spend(members.len(), members.len())?;
                listed += members.len();
            }
        }
        let mut branches = Vec::with_capacity(lists.len());
        for list in lists {
            self.simplify(list);
            branches.push(self.node(list, scratch)?);
        }
        self.budget.words -= listed;
        let size = self.nodes.size();
        let node = self.nodes.add(&branches);
        self.budget.spend(8 * branches.len(), 12 + list.len() + 2 * (self.nodes.size() - size))?;
        self.built.insert(self.arena.alloc_slice_copy(list), node);
        Ok(node)
    }

    /// Makes lists that decide alike more often equal.
    fn simplify(&mut self, list: &mut Vec<Candidate>) {
        // Nothing is reached after a demand that is always met, and nothing just before it matters
        // if it has the same result.
        let demands = &self.matcher.demands;
        if let Some(end) = list.iter().position(|c| demands[c.demand()].is_always_met) {
            let last = list[end];
            let differs = list[..end].iter().rposition(|other| other.result() != last.result());
            list.truncate(differs.map_or(0, |i| i + 1));
            list.push(last);
        }
        self.visit += 1;
        list.retain(|c| std::mem::replace(&mut self.seen[c.demand()], self.visit) != self.visit);
        list.chunk_by_mut(|a, b| a.result() == b.result()).for_each(<[_]>::sort_unstable);
    }
}
