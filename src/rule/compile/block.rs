//! A small circuit for a function of which cells of the block are alive.
//!
//! A function of a count, or of few cells, is left to [`formula`]. Any other is built in several
//! ways, and the cheapest is shrunk further.

use super::net::{Goal, Net, Signal};
use super::shrink::shrink;
use super::shuffler::Shuffler;
use super::{formula, split};
use crate::rule::notation::Neighbourhood;
use crate::rule::truth::{CENTRE, Truth};

/// Orders in which to ask about the cells: around the ring, and in opposite pairs.
const ORDERS: [[u8; 9]; 4] = [
    [4, 1, 2, 5, 8, 7, 6, 3, 0],
    [4, 1, 7, 3, 5, 0, 8, 2, 6],
    [0, 8, 2, 6, 1, 7, 3, 5, 4],
    [0, 1, 2, 5, 8, 7, 6, 3, 4],
];

/// How many random orders are tried: of the cells, for all shapes together, and of the total's bits.
const SHAPE_ORDERS: usize = 96;
const TOTAL_ORDERS: usize = 8;

/// Adds a wire that meets `goal` to `net`.
pub fn build(net: &mut Net, goal: &Goal) -> Signal {
    let matters = |cell: u8| {
        let twins = (0..512).map(|block| [block, block ^ 1 << cell]);
        let mut twins = twins.filter(|twins| twins.iter().all(|&block| goal.care.get(block)));
        twins.any(|[a, b]| goal.truth.get(a) != goal.truth.get(b))
    };
    let cells: Vec<u8> = (0..9).filter(|&cell| cell == CENTRE || matters(cell)).collect();
    let in_order = |net: &mut Net, order: &[u8]| -> Vec<Signal> {
        order.iter().filter(|cell| cells.contains(cell)).map(|&cell| net.alive(cell)).collect()
    };

    let mut best = Best::from(net);
    best.consider(|net| {
        let totals = net.totals();
        formula::build(net, &totals, goal)
    });
    if cells.len() <= formula::MAX_INPUTS {
        best.consider(|net| {
            let inputs = in_order(net, &cells);
            formula::build(net, &inputs, goal)
        });
    } else if best.found.is_some() {
        return best.adopt(net);
    }
    for neighbourhood in [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal] {
        best.consider(|net| {
            let inputs = partial_sums(net, neighbourhood.ring());
            formula::build(net, &inputs, goal)
        });
    }
    if best.found.is_none() {
        for order in ORDERS {
            best.consider(|net| {
                let pivots = in_order(net, &order);
                Some(split::build(net, &pivots, goal))
            });
        }
        best.consider(|net| with_exceptions(net, goal));
    }
    let mut built = Net::default();
    let output = best.adopt(&mut built);
    shrink(net, &built.finish(&[output]), goal)
}

/// The cheapest of several extensions of one net.
struct Best {
    start: Net,
    found: Option<(usize, Net, Signal)>,
}

impl Best {
    fn from(start: &Net) -> Self {
        Self { start: start.clone(), found: None }
    }

    fn consider(&mut self, build: impl FnOnce(&mut Net) -> Option<Signal>) {
        let mut net = self.start.clone();
        if let Some(signal) = build(&mut net) {
            // What was there before is paid for already.
            let cost = net.cost(&[&self.start.signals[..], &[signal]].concat());
            if self.found.as_ref().is_none_or(|(least, ..)| cost < *least) {
                self.found = Some((cost, net, signal));
            }
        }
    }

    fn adopt(self, net: &mut Net) -> Signal {
        let (_, built, signal) = self.found.expect("splitting on every cell builds any function");
        *net = built;
        signal
    }
}

/// The centre, and wires that give the number of live cells in `ring`: a full adder for each three.
fn partial_sums(net: &mut Net, ring: &[u8]) -> Vec<Signal> {
    let mut sums = vec![net.alive(CENTRE)];
    for cells in ring.chunks(3) {
        let cells: Vec<_> = cells.iter().map(|&cell| net.alive(cell)).collect();
        if let [a, b, c] = cells[..] {
            let differ = net.xor(a, b);
            sums.extend([net.xor(differ, c), net.select(differ, c, a)]);
        } else {
            sums.extend(cells);
        }
    }
    sums
}

/// A totalistic rule, except for those counts at which the shape matters. Knowing the count makes
/// a shape cheap to tell, so each has a circuit of its own, under the best of many orders.
fn with_exceptions(net: &mut Net, goal: &Goal) -> Option<Signal> {
    let totals = net.totals();
    let mut cells: Vec<_> = (0..9).map(|cell| net.alive(cell)).collect();
    let mut shuffler = Shuffler::default();
    let count = |block: usize| block.count_ones() * 2 + u32::from(block >> CENTRE & 1 == 1);
    let counts = (0..20).map(|n| goal.within(Truth::from_fn(|block| count(block) == n)));
    let is_mixed = |part: &Goal| !part.is_met_by(&Truth::NEVER) && !part.is_met_by(&Truth::ALWAYS);
    let parts: Vec<_> = counts.filter(is_mixed).collect();
    for part in &parts {
        let mut best = Best::from(net);
        for _ in 0..SHAPE_ORDERS / parts.len() {
            shuffler.shuffle(&mut cells);
            best.consider(|net| Some(split::build(net, &cells, part)));
        }
        best.adopt(net);
    }

    let mut best = Best::from(net);
    let mut pivots = totals;
    for _ in 0..TOTAL_ORDERS {
        shuffler.shuffle(&mut pivots);
        best.consider(|net| Some(split::build(net, &pivots, goal)));
    }
    let mixed = parts.iter().fold(Truth::NEVER, |all, part| all | part.care);
    let is_mixed = formula::build(net, &totals, &Goal { truth: mixed, care: goal.care })?;
    let by_total = formula::build(net, &totals, &goal.within(!mixed))?;
    best.consider(|candidate| {
        candidate.clone_from(net);
        let by_shape = split::build(candidate, &totals, &goal.within(mixed));
        Some(candidate.select(is_mixed, by_shape, by_total))
    });
    Some(best.adopt(net))
}
