//! Steps an 8x8 block of a rule table, a byte to a cell.

use crate::rule::program::DecisionTree;

/// The cells of an 8x8 block in reading order.
pub type Block = [u8; 64];

/// Advances `block` by one or two generations. Only its middle 4x4 cells come out right.
pub fn step(rule: &DecisionTree, block: &mut Block, generations: usize) {
    if generations == 2 {
        step_middle::<6>(rule, block);
    }
    step_middle::<4>(rule, block);
}

/// Asks each question of all the cells in turn, so that their look-ups overlap.
fn step_middle<const SIDE: usize>(rule: &DecisionTree, block: &mut Block) {
    let margin = (8 - SIDE) / 2;
    let mut nodes = [[rule.root; SIDE]; SIDE];
    for &cell in &rule.order {
        let (dx, dy) = (usize::from(cell % 3), usize::from(cell / 3).min(2));
        let asked = &block[(margin + dy - 1) * 8 + margin + dx - 1..][..(SIDE - 1) * 8 + SIDE];
        for (y, row) in nodes.iter_mut().enumerate() {
            for (x, node) in row.iter_mut().enumerate() {
                *node = rule.branches[*node as usize + usize::from(asked[y * 8 + x])];
            }
        }
    }
    for (y, row) in nodes.iter().enumerate() {
        for (x, &state) in row.iter().enumerate() {
            block[(margin + y) * 8 + margin + x] = state as u8;
        }
    }
}
