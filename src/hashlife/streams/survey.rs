//! Samples the squares that the plain engine misses, to see whether it is two-way traffic that
//! defeats it.

use super::motion::{self, Block, Heading, PERIOD};
use crate::hashlife::HashLife;
use crate::hashlife::frame::IDLE;
use crate::hashlife::store::Key;
use crate::kernel::Scratch;

/// The squares that are looked at before a verdict.
const SQUARES: u32 = 96;
/// The squares that are looked at in one call.
const AT_ONCE: usize = 8;
/// The 32x32 windows that stand for a square.
const WINDOWS: usize = 8;

/// See the module.
#[derive(Default)]
pub struct Survey {
    squares: u32,
    /// For each axis, the squares that held only ships along it, going both ways.
    two_way: [u32; Heading::AXES.len()],
    random: u64,
    scratch: Scratch,
}

impl Survey {
    /// Looks at a few of the squares that `life` is working on. Once it has seen enough, it starts
    /// afresh, and names the heading if many were two-way traffic along one axis.
    pub fn sample(&mut self, life: &HashLife) -> Option<Heading> {
        let kernel = life.kernel().filter(|kernel| kernel.planes() == 1)?;
        let stack = life.stacks.iter().find(|stack| stack.tier != IDLE)?;
        let (tier, frame) = (stack.tier, &stack.frames[stack.tier]);
        if life.posed.tier > super::TOP_TIER {
            return None;
        }
        for _ in 0..AT_ONCE {
            let miss = frame.unfinished().get(self.below(frame.unfinished().len()))?;
            let square = life.store.tiers()[tier + 1].nodes.children(*miss);
            let before: [Block; WINDOWS] = std::array::from_fn(|_| self.window(life, tier, square));
            let mut after = before;
            kernel.step_small_blocks(&mut self.scratch, &mut after, PERIOD, false);
            for (axis, votes) in Heading::AXES.into_iter().zip(&mut self.two_way) {
                *votes += u32::from(is_two_way(axis, &before, &after));
            }
            self.squares += 1;
        }
        if self.squares < SQUARES {
            return None;
        }
        let (squares, votes) =
            (std::mem::take(&mut self.squares), std::mem::take(&mut self.two_way));
        Some(Heading::AXES[votes.iter().position(|&votes| 5 * votes > 2 * squares)?])
    }

    /// A random window with cells in it.
    fn window(&mut self, life: &HashLife, tier: usize, mut square: Key) -> Block {
        let tiers = life.store.tiers();
        for tier in tiers[1..=tier].iter().rev() {
            let nine = Key::nine(square.quad().map(|id| tier.nodes.children(id)));
            let mut parts = nine.into_iter().filter(|part| !part.is_empty());
            square = parts.nth(self.below(parts.clone().count())).unwrap_or_default();
        }
        motion::block(&tiers[0].nodes, square)
    }

    fn below(&mut self, end: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.random >> 32) * end as u64) >> 32) as usize
    }
}

fn is_two_way(axis: Heading, before: &[Block], after: &[Block]) -> bool {
    let (rows, columns) = motion::inner(6);
    let (mut forth, mut back, mut neither) = (0, 0, 0);
    for (before, after) in before.iter().zip(after) {
        let [one_way, other_way] = [1, -1].map(|sign| axis.times(sign).followers(before, after));
        for y in rows.clone() {
            (forth, back) = (forth | one_way[y], back | other_way[y]);
            neither |= after[y] & !one_way[y] & !other_way[y];
        }
    }
    forth & columns != 0 && back & columns != 0 && neither & columns == 0
}
