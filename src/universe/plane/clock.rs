//! Guesses the period of a machine's clock.
//!
//! A few squares are cut out and run alone for a while. They break at their edges, but the leaves in
//! their middles show which period drives them. Only its odd part matters to a [`Stride`]. The guess
//! is never trusted: [`stride`](super::stride) counts whether it pays.

use num_bigint::BigInt;

use crate::geometry::Point;
use crate::hashlife::{HashLife, Stride};
use crate::tree::{Level, Plane, Tree};

/// The squares that are run, and their level.
const SQUARES: u64 = 8;
const SQUARE_LEVEL: Level = Level(8);
/// The leaves that are watched, on each side of a square's centre.
const WATCHED: i64 = 4;
/// The generations between two looks, and the looks, which show the longest period twice.
const INTERVAL: u32 = 4;
const LOOKS: usize = 2 * LONGEST_LAG;
const LONGEST_LAG: usize = Stride::LONGEST_PERIOD as usize + 1;
/// A leaf follows a period if it does at this share of the looks. Data may change it at the others.
const REGULAR: f64 = 0.75;
/// A clock drives at least this many of the watched leaves.
const FEWEST_LEAVES: usize = 8;

/// What one leaf held at each look.
type History = Vec<Vec<Plane>>;

/// The stride that fits most leaves of `tree`, if it fits enough. `life` has the rule.
pub fn guess_stride(life: &HashLife, tree: &Tree) -> Option<Stride> {
    let mut votes = [0; LONGEST_LAG + 1];
    let mut engine = life.small_twin();
    for index in 1..=SQUARES {
        let square = some_square(tree, index.wrapping_mul(0x9e37_79b9_7f4a_7c15))?;
        for lag in watch(&mut engine, &square)?.iter().filter_map(least_lag) {
            votes[lag >> lag.trailing_zeros()] += 1;
        }
    }
    // A leaf that repeats after 3 or 5 looks does after 15 too. Of equals this takes the shortest.
    let driven = |period: usize| -> usize {
        (3..=period).filter(|&part| period.is_multiple_of(part)).map(|part| votes[part]).sum()
    };
    let periods = (3..=Stride::LONGEST_PERIOD as usize).rev().step_by(2);
    let period = periods.max_by_key(|&period| driven(period))?;
    (driven(period) >= FEWEST_LEAVES).then(|| Stride::fitting(period as u32))
}

/// A square of `tree` that has cells, as a tree of its own that is centred on (0, 0).
fn some_square(tree: &Tree, mut seed: u64) -> Option<Tree> {
    let (mut level, mut root) = (tree.level, tree.root);
    while level > SQUARE_LEVEL {
        let children = tree.nodes.children(level, root);
        let occupied = Vec::from_iter(children.into_iter().filter(|child| !child.is_empty()));
        // The high bits of a multiplicative generator are the random ones.
        seed = seed.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        root = *occupied.get((((seed >> 32) * occupied.len() as u64) >> 32) as usize)?;
        level = level.down();
    }
    let corner = -(BigInt::from(1) << level.down().0);
    let origin = Point { x: corner.clone(), y: corner };
    let square = Tree { nodes: tree.nodes.clone(), level, root, origin };
    // That still holds all the nodes of the whole tree, and this only its own.
    square.crop(&square.extent()).ok()?.centred_on(&Point::default(), u64::MAX).ok()
}

/// The histories of the leaves in the middle of `square`, unless those are still.
fn watch(engine: &mut HashLife, square: &Tree) -> Option<Vec<History>> {
    let lines = || -WATCHED..WATCHED;
    let places = Vec::from_iter(lines().flat_map(|y| lines().map(move |x| [x, y])));
    let mut histories = vec![History::new(); places.len()];
    engine.load(square).ok()?;
    for look in 0..LOOKS {
        for (history, &place) in histories.iter_mut().zip(&places) {
            history.push(engine.leaf_at(place));
        }
        if look == 1 && histories.iter().all(|history| history[0] == history[1]) {
            return Some(Vec::new());
        }
        engine.jump(&INTERVAL.into(), false, &mut |_| true).ok()?;
    }
    Some(histories)
}

/// The fewest looks after which a leaf mostly repeats.
fn least_lag(history: &History) -> Option<usize> {
    (1..=LONGEST_LAG).find(|&lag| {
        let pairs = history.iter().zip(&history[lag..]);
        let repeats = pairs.filter(|(earlier, later)| earlier == later).count();
        repeats as f64 >= REGULAR * (LOOKS - lag) as f64
    })
}
