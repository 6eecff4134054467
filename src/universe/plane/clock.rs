//! Guesses the period of a machine's clock.
//!
//! A few squares are cut out and run alone for a while. They break at their edges, but the leaves in
//! their middles show which period drives them. Only its odd part matters to a [`Stride`].
//!
//! A machine of wires may have no quick clock. But its signals go a cell a generation, so if it is
//! built of equal blocks, they all keep time with the blocks' side.
//!
//! The guess is never trusted: [`stride`](super::stride) counts whether it pays.

use num_bigint::BigInt;

use crate::context::Context;
use crate::geometry::Point;
use crate::hashlife::{HashLife, Stride};
use crate::tree::{LEAF_SIDE, Level, Plane, Tree, leaf};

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
/// The widest block that shows in a row of two leaves.
const LONGEST_PITCH: usize = LEAF_SIDE;
/// Cells lie a block's side apart this many times as often as a cell more or less.
const CLEAR_PEAK: f64 = 1.1;

/// What one leaf held at each look.
type History = Vec<Vec<Plane>>;

/// The stride that is most likely to fit `tree`, if any is. `life` has the rule.
pub fn guess_stride(life: &HashLife, tree: &Tree) -> Option<Stride> {
    let seeds = (1..=SQUARES).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let squares = seeds.map(|seed| some_square(tree, seed)).collect::<Option<Vec<_>>>()?;
    let has_wires = tree.nodes.planes() > 1;
    let period = match clock_period(life, &squares) {
        None if has_wires => pitch(&squares)?,
        period => period?,
    };
    Some(Stride::fitting(odd_part(period) as u32))
}

fn odd_part(number: usize) -> usize {
    number >> number.trailing_zeros()
}

/// The odd period that drives most leaves in the middles of `squares`, if it drives enough.
fn clock_period(life: &HashLife, squares: &[Tree]) -> Option<usize> {
    let mut votes = [0; LONGEST_LAG + 1];
    let mut engine = life.small_twin();
    for square in squares {
        for lag in watch(&mut engine, square)?.iter().filter_map(least_lag) {
            votes[odd_part(lag)] += 1;
        }
    }
    // A leaf that repeats after 3 or 5 looks does after 15 too. Of equals this takes the shortest.
    let driven = |period: usize| -> usize {
        (3..=period).filter(|&part| period.is_multiple_of(part)).map(|part| votes[part]).sum()
    };
    let periods = (3..=Stride::LONGEST_PERIOD as usize).rev().step_by(2);
    let period = periods.max_by_key(|&period| driven(period))?;
    (driven(period) >= FEWEST_LEAVES).then_some(period)
}

/// The side of the blocks of which `squares` are built, if they clearly are, and it is no power of two.
fn pitch(squares: &[Tree]) -> Option<usize> {
    // For each distance, the pairs of cells that lie so far apart in a row of two leaves.
    let mut pairs = [0; LONGEST_PITCH + 2];
    for square in squares {
        for quad in square.nodes.quads(Level::LEAF.up()).iter() {
            let [nw, ne, sw, se] = quad.map(|id| leaf::occupied(square.nodes.leaf(id)));
            for (west, east) in nw.into_iter().zip(ne).chain(sw.into_iter().zip(se)) {
                let row = u32::from(west) | u32::from(east) << LEAF_SIDE;
                for (distance, pairs) in pairs.iter_mut().enumerate() {
                    *pairs += u64::from((row & row >> distance).count_ones());
                }
            }
        }
    }
    let peak =
        |pitch: usize| pairs[pitch] as f64 / (pairs[pitch - 1].max(pairs[pitch + 1]) + 1) as f64;
    let pitch = (3..=LONGEST_PITCH).max_by(|&a, &b| peak(a).total_cmp(&peak(b)))?;
    (peak(pitch) > CLEAR_PEAK && !pitch.is_power_of_two()).then_some(pitch)
}

/// A square of `tree` that has cells, as a tree of its own that is centred on (0, 0).
fn some_square(tree: &Tree, mut seed: u64) -> Option<Tree> {
    let mut level = tree.level;
    let mut root = tree.root;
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
    square.crop(&square.extent()).ok()?.centred_on(&Point::default(), &Context::unlimited()).ok()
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
