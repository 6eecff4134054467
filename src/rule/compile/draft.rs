//! A circuit for any function, read off its table at once.
//!
//! It is a decision diagram, with about half as many gates again as a search leaves.

use super::net::{Goal, Net, Signal};
use super::split::existing;
use crate::rule::truth::Truth;

/// The cells in opposite pairs, which leaves the fewest nodes for an isotropic rule.
const ORDER: [u8; 9] = [4, 1, 7, 3, 5, 0, 8, 2, 6];

/// Adds a wire that meets `goal`, a function of which cells of the block are alive.
pub fn of_block(net: &mut Net, goal: &Goal) -> Signal {
    let cells = ORDER.map(|cell| net.alive(cell));
    let [ones, twos, fours, eights, _] = net.totals();
    // Near a totalistic rule, the total settles most blocks. Far from one it only costs.
    let total_first = [&[eights, fours, twos, ones][..], &cells].concat();
    let mut other = net.clone();
    let by_total = build(net, &total_first, goal);
    let by_cells = build(&mut other, &cells, goal);
    if other.cost(&[by_cells]) < net.cost(&[by_total]) {
        *net = other;
        return by_cells;
    }
    by_total
}

/// Builds `goal`, splitting on `pivots` in order. Together they must determine it.
pub fn build(net: &mut Net, pivots: &[Signal], goal: &Goal) -> Signal {
    if goal.is_met_by(&Truth::NEVER) {
        return net.zero();
    }
    if let Some(signal) = existing(&net.signals, goal) {
        return signal;
    }
    if goal.is_met_by(&Truth::ALWAYS) {
        let zero = net.zero();
        return net.not(zero);
    }
    let (&pivot, rest) = pivots.split_first().expect("a goal that no pivot splits is constant");
    let inside = build(net, rest, &goal.within(pivot.truth));
    if goal.is_met_by(&inside.truth) {
        return inside;
    }
    let outside = build(net, rest, &goal.within(!pivot.truth));
    if goal.is_met_by(&outside.truth) {
        outside
    } else if outside.truth == Truth::NEVER {
        net.and(pivot, inside)
    } else if inside.truth == Truth::NEVER {
        net.and_not(outside, pivot)
    } else if inside.truth == Truth::ALWAYS {
        net.or(pivot, outside)
    } else {
        net.select(pivot, inside, outside)
    }
}
