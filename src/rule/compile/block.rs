//! A small circuit for a function of which cells of the block are alive.
//!
//! Several constructions are tried, and the cheapest is kept.

use super::net::{Goal, Net, Signal};
use super::{formula, split};
use crate::rule::notation::Neighbourhood;
use crate::rule::truth::{CENTRE, Truth};

/// Orders in which to ask about the cells.
const ORDERS: [[u8; 9]; 4] = [
    [4, 1, 2, 5, 8, 7, 6, 3, 0],
    [4, 1, 7, 3, 5, 0, 8, 2, 6],
    [0, 8, 2, 6, 1, 7, 3, 5, 4],
    [0, 1, 2, 5, 8, 7, 6, 3, 4],
];

/// Adds a wire that meets `goal` to `net`.
pub fn build(net: &mut Net, goal: &Goal) -> Signal {
    let matters = |&cell: &u8| {
        let differs = |block: usize| goal.truth.get(block) != goal.truth.get(block ^ 1 << cell);
        (0..512)
            .any(|block| goal.care.get(block) && goal.care.get(block ^ 1 << cell) && differs(block))
    };
    let cells: Vec<u8> = (0..9).filter(|cell| *cell == CENTRE || matters(cell)).collect();
    let mut best = Best { start: net.clone(), found: None };

    best.consider(|net| {
        let totals = net.totals();
        formula::build(net, &totals, goal)
    });
    if cells.len() <= formula::MAX_INPUTS {
        best.consider(|net| {
            let inputs: Vec<_> = cells.iter().map(|&cell| net.alive(cell)).collect();
            formula::build(net, &inputs, goal)
        });
    }
    for neighbourhood in [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal] {
        best.consider(|net| {
            let inputs = partial_sums(net, neighbourhood.ring());
            formula::build(net, &inputs, goal)
        });
    }
    if best.found.is_none() {
        for order in ORDERS {
            let pivots = |net: &mut Net| -> Vec<Signal> {
                order.iter().filter(|cell| cells.contains(cell)).map(|&c| net.alive(c)).collect()
            };
            best.consider(|net| {
                let pivots = pivots(net);
                Some(split::build(net, &pivots, goal))
            });
            best.consider(|net| with_exceptions(net, goal, pivots));
        }
    }
    let (_, built, signal) = best.found.expect("splitting on every cell builds any function");
    *net = built;
    signal
}

/// The cheapest of several extensions of one net.
struct Best {
    start: Net,
    found: Option<(usize, Net, Signal)>,
}

impl Best {
    fn consider(&mut self, build: impl FnOnce(&mut Net) -> Option<Signal>) {
        let mut net = self.start.clone();
        if let Some(signal) = build(&mut net) {
            let cost = net.cost(&[signal]);
            if self.found.as_ref().is_none_or(|(least, ..)| cost < *least) {
                self.found = Some((cost, net, signal));
            }
        }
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

/// A totalistic rule, except at those totals where the shape matters.
fn with_exceptions(
    net: &mut Net,
    goal: &Goal,
    pivots: impl Fn(&mut Net) -> Vec<Signal>,
) -> Option<Signal> {
    let class = |block: usize| block.count_ones() as usize * 2 + (block >> CENTRE & 1);
    let mut seen = [[false; 2]; 20];
    for block in (0..512).filter(|&block| goal.care.get(block)) {
        seen[class(block)][usize::from(goal.truth.get(block))] = true;
    }
    let mixed = Truth::from_fn(|block| seen[class(block)] == [true; 2]);
    let totals = net.totals();
    let is_mixed = formula::build(net, &totals, &Goal { truth: mixed, care: goal.care })?;
    let by_total = formula::build(net, &totals, &goal.within(!mixed))?;
    let pivots = [&totals[..], &pivots(net)].concat();
    let by_shape = split::build(net, &pivots, &goal.within(mixed));
    Some(net.select(is_mixed, by_shape, by_total))
}
