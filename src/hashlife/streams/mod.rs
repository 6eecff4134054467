//! HashLife for streams of ships that pass each other in opposite directions.
//!
//! A square that holds two such streams sees every piece of one beside every piece of the other,
//! so its memo grows with the product of their lengths and hardly ever hits. Here the cells are two
//! *layers*, each an ordinary tree in the store: the ships that go one way, and all the rest. If
//! each layer of a square only drifts, and in lanes that the other never comes near ([`lanes`]),
//! the layers are advanced apart by the plain engine. Any other square is divided as usual, down to
//! the leaves, where the layers are merged, stepped and sorted again ([`motion`]).
//!
//! The cells are always the union of the layers, however they are sorted: bad sorting costs only
//! time. The engine's own root is that union after every jump, so this can be dropped at any point,
//! and is as soon as a collection renumbers the nodes.

mod lanes;
mod memo;
mod motion;
mod survey;

use num_bigint::BigUint;

pub use motion::Heading;
pub use survey::Survey;

use super::leaves::{load, pack_bits};
use super::{HashLife, Root};
use crate::hashlife::store::{Key, NoRoom, Span};
use crate::tree::NodeId;
use lanes::Drifts;
use memo::{Found, Memo};
use motion::Stepper;

/// The deepest root. It bounds the recursion, and lets a lane's number fit a machine word.
const TOP_TIER: usize = 54;
/// The most squares that are divided at a time.
const WAVE: usize = 1024;
/// Below this tier a square without ships is divided unasked: it seldom drifts, and is soon done.
const LOWEST_ALONE: usize = 4;

/// One thing for the ships that follow the heading, and one for everything else.
type Layers<T> = [T; 2];

/// A jump was given up: on request, or for lack of room. The engine's root is as it was.
#[derive(Debug)]
pub struct GaveUp;

impl From<NoRoom> for GaveUp {
    fn from(_: NoRoom) -> Self {
        Self
    }
}

/// See the module.
pub struct Streams {
    stepper: Stepper,
    drifts: Drifts,
    /// The layers' roots, at one tier.
    tier: usize,
    squares: Layers<Key>,
    /// For each tier, the results of each span.
    memos: Vec<[Memo; 2]>,
    /// The engine's count of collections, for as long as the ids here hold.
    collections: u64,
}

/// The engine, and whether to go on.
struct Host<'a> {
    life: &'a mut HashLife,
    go_on: &'a mut dyn FnMut(u64) -> bool,
}

impl Streams {
    /// Takes over the cells of `life`, to separate the ships that follow `heading`. The first
    /// generations sort them out.
    pub fn new(life: &HashLife, heading: Heading) -> Option<Self> {
        Some(Self {
            stepper: Stepper::new(life.kernel()?.clone(), heading),
            drifts: Drifts::default(),
            tier: life.root.tier,
            squares: [Key::default(), life.root.square],
            memos: vec![Default::default(); TOP_TIER + 1],
            collections: life.work.collections,
        })
    }

    /// The memory that it fills, beside the store.
    pub fn bytes(&self) -> u64 {
        let memos = self.memos.iter().flatten().map(Memo::bytes);
        (memos.sum::<usize>() + self.drifts.bytes()) as u64
    }

    /// Advances `life` by `generations`. Every so often it tells `go_on` the memory in use, and asks
    /// whether to continue. It must not be used again after giving up.
    pub fn jump(
        &mut self,
        life: &mut HashLife,
        generations: &BigUint,
        go_on: &mut dyn FnMut(u64) -> bool,
    ) -> Result<(), GaveUp> {
        let top = life.top_for(self.tier, generations);
        if top > TOP_TIER || life.work.collections != self.collections {
            return Err(GaveUp);
        }
        if life.count.generations != *generations {
            self.memos.iter_mut().for_each(|memos| memos[Span::Partial as usize] = Memo::default());
        }
        life.set_count(generations, false);
        let mut padded = self.squares;
        for square in &mut padded {
            *square = life.padded(self.tier, *square, top)?;
        }
        let host = &mut Host { life, go_on };
        let squares = host.life.squares(top, &padded)?;
        let result = self.results(host, top, Span::Partial, squares.as_chunks().0)?[0];
        (self.tier, self.squares) = host.life.shrunk(top, result);
        let union = Self::unions(host, self.tier, &[self.squares])?[0];
        life.root = Root { tier: self.tier, square: union, centre: life.root.centre.clone() };
        Ok(())
    }

    /// The results of a wave of squares of `tier`.
    fn results(
        &mut self,
        host: &mut Host,
        tier: usize,
        span: Span,
        squares: &[Layers<NodeId>],
    ) -> Result<Vec<Layers<NodeId>>, GaveUp> {
        let ids = host.life.store.tiers()[tier + 1].nodes.len();
        let (mut apart, mut together) = (Vec::new(), Vec::new());
        let Found { mut results, open, misses } =
            self.memos[tier][span as usize].look_up(squares, ids);
        for square in misses {
            let worth_proving = tier >= if square[0].is_empty() { LOWEST_ALONE } else { 1 };
            if worth_proving
                && self.drifts.never_meet(host.life, &mut self.stepper, tier, square)?
            {
                apart.push(square);
            } else {
                together.push(square);
            }
        }
        for wave in apart.chunks(WAVE) {
            let plain = host.life.results(tier, span, wave.as_flattened(), host.go_on);
            self.remember(host, tier, span, wave, &plain.ok_or(GaveUp)?)?;
        }
        for wave in together.chunks(WAVE) {
            let contents = match tier {
                0 => self.step_leaves(host.life, span, wave),
                _ => bytemuck::cast_slice(&self.divide(host, tier, span, wave)?).to_vec(),
            };
            let nodes = host.life.intern(tier, &contents)?;
            self.remember(host, tier, span, wave, &nodes)?;
        }
        let memo = &mut self.memos[tier][span as usize];
        open.into_iter().for_each(|at| results[at] = *memo.result(squares[at]));
        Ok(results)
    }

    /// The children of the results of `wave`, by the two stages of the RESULT function.
    fn divide(
        &mut self,
        host: &mut Host,
        tier: usize,
        span: Span,
        wave: &[Layers<NodeId>],
    ) -> Result<Vec<Layers<Key>>, GaveUp> {
        let (first, second) = host.life.count.stages(tier, span);
        let nines = host.life.nines(tier, wave.as_flattened())?;
        let nines: Vec<_> = nines.as_chunks().0.iter().map(|&layers| zip(layers)).collect();
        let nines = self.results(host, tier - 1, first, nines.as_flattened())?;
        let four = |nine: &[Layers<NodeId>; 9]| zip(unzip(nine).map(Key::four));
        let fours: Vec<_> = nines.as_chunks().0.iter().map(four).collect();
        let fours = fours.as_flattened().as_flattened();
        let quarters = match second {
            Some(span) => {
                let squares = host.life.squares(tier - 1, fours)?;
                self.results(host, tier - 1, span, squares.as_chunks().0)?
            }
            None => host.life.centres(tier - 1, fours)?.as_chunks().0.to_vec(),
        };
        Ok(quarters.as_chunks().0.iter().map(|four| unzip(four).map(Key::new)).collect())
    }

    /// The words of the results of squares of leaves, layer by layer.
    fn step_leaves(&mut self, life: &HashLife, span: Span, wave: &[Layers<NodeId>]) -> Vec<u64> {
        let [leaves, squares] = [0, 1].map(|tier| &life.store.tiers()[tier].nodes);
        let merged = |square: &Layers<NodeId>| {
            let [ships, rest] = square.map(|id| motion::block(leaves, squares.children(id)));
            std::array::from_fn(|y| ships[y] | rest[y])
        };
        let generations = life.count.leaf_generations(span);
        let sorted = self.stepper.sort(wave.iter().map(merged).collect(), generations);
        sorted.iter().flatten().flat_map(pack_bits).collect()
    }

    /// Stores the results of `wave`, and checks that there is room and leave to go on.
    fn remember(
        &mut self,
        host: &mut Host,
        tier: usize,
        span: Span,
        wave: &[Layers<NodeId>],
        results: &[NodeId],
    ) -> Result<(), GaveUp> {
        for (&square, &result) in wave.iter().zip(results.as_chunks().0) {
            *self.memos[tier][span as usize].result(square) = result;
        }
        let life = &mut *host.life;
        if life.work.collections != self.collections {
            return Err(GaveUp);
        }
        if life.is_poll_due(wave.len()) {
            // A table that doubles holds both its sizes for a moment.
            let (own, store) = (self.bytes(), life.store.bytes());
            if store + 3 * own > life.store.limit_near(3 * own) || !(host.go_on)(store + own) {
                return Err(GaveUp);
            }
        }
        Ok(())
    }

    /// The union of the two layers of each square.
    fn unions(host: &mut Host, tier: usize, squares: &[Layers<Key>]) -> Result<Vec<Key>, GaveUp> {
        let pairs = |square: &Layers<Key>| zip(square.map(Key::quad));
        let mut mixed: Vec<_> = squares.iter().flat_map(pairs).collect();
        mixed.retain(|pair| !pair.contains(&NodeId::EMPTY));
        mixed.sort_unstable();
        mixed.dedup();
        let nodes = &host.life.store.tiers()[tier].nodes;
        let contents: Vec<u64> = if tier == 0 {
            let merge = |pair: &Layers<NodeId>| zip(pair.map(|id| load::<4>(nodes.words(id))));
            mixed.iter().flat_map(merge).map(|[ships, rest]| ships | rest).collect()
        } else {
            let children: Vec<_> =
                mixed.iter().map(|pair| pair.map(|id| nodes.children(id))).collect();
            Self::unions(host, tier - 1, &children)?.iter().flat_map(|key| key.0).collect()
        };
        let merged = host.life.intern(tier, &contents)?;
        let union = |pair: Layers<NodeId>| {
            mixed.binary_search(&pair).map_or(pair[0].max(pair[1]), |at| merged[at])
        };
        Ok(squares.iter().map(|square| Key::new(pairs(square).map(union))).collect())
    }
}

fn zip<T: Copy, const N: usize>(layers: Layers<[T; N]>) -> [Layers<T>; N] {
    std::array::from_fn(|at| [layers[0][at], layers[1][at]])
}

fn unzip<T: Copy, const N: usize>(items: &[Layers<T>; N]) -> Layers<[T; N]> {
    [0, 1].map(|layer| items.map(|item| item[layer]))
}

#[cfg(test)]
mod tests;
