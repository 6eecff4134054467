//! The rotations and reflections that leave a rule as it is.
//!
//! They are found from what the rule does, whatever its spelling or its table declares.

use hashbrown::HashMap;

use super::diagram::tabulate;
use super::family::Definition;
use super::isotropic::Transitions;
use super::larger::Larger;
use super::notation::{Counting, Neighbourhood};
use super::program::DecisionTree;
use crate::transform::Orientation;

/// The group of a rule on the infinite plane, in the order of [`Orientation::SQUARE`] or of
/// [`Orientation::HEXAGONAL`].
pub fn group(definition: &Definition) -> Vec<Orientation> {
    // The common case takes a hundredth of the time this way.
    if let Definition::Counting(counting) = definition
        && !definition.is_hexagonal()
        && Transitions::of_table(counting.lives).is_some()
    {
        return Orientation::SQUARE.into();
    }
    let mut kept = match definition {
        Definition::Counting(counting) => of_diagram(&live_cells_diagram(counting)),
        Definition::Marked(marked, _) => {
            // Marks act through the whole neighbourhood, whatever the base makes of it.
            let mut kept = of_diagram(&live_cells_diagram(&marked.base));
            kept.retain(|&orientation| keeps_neighbours(orientation, marked.base.neighbourhood));
            kept
        }
        Definition::Table(table) => of_diagram(&table.diagram),
        Definition::Larger(larger) => {
            Orientation::all().filter(|&it| keeps_weights(it, larger)).collect()
        }
    };
    // A tree or a MAP can be hexagonal without saying so. A rule that looks along one line at most
    // has symmetries of both lattices, which together make no finite group.
    let has_square_only =
        kept.iter().any(|orientation| !Orientation::HEXAGONAL.contains(orientation));
    let has_hexagonal_only = kept.iter().any(|orientation| orientation.square().is_none());
    if definition.is_hexagonal() || (has_hexagonal_only && !has_square_only) {
        return Orientation::HEXAGONAL.into_iter().filter(|it| kept.contains(it)).collect();
    }
    kept.retain(|orientation| orientation.square().is_some());
    kept
}

/// The offset from the centre of a place in a 3x3 block.
fn offset(place: u8) -> (i32, i32) {
    (i32::from(place % 3) - 1, i32::from(place / 3) - 1)
}

fn keeps_neighbours(orientation: Orientation, neighbourhood: Neighbourhood) -> bool {
    let ring = Vec::from_iter(neighbourhood.ring().iter().copied().map(offset));
    ring.iter().all(|&(dx, dy)| ring.contains(&orientation.apply(dx, dy)))
}

fn keeps_weights(orientation: Orientation, larger: &Larger) -> bool {
    let (across, down) = larger.reach();
    let weight = |(dx, dy): (i32, i32)| {
        let within = dx.abs() <= across && dy.abs() <= down;
        if within { larger.stencil.weight(larger.range, dx, dy) } else { 0 }
    };
    // Half of the cells of a checkered rule see the shape upside down.
    let keeps_upside_down = |dx: i32, dy: i32, own| {
        let (dx, dy) = orientation.apply(dx, -dy);
        weight((dx, -dy)) == own
    };
    if larger.checkered && orientation.square().is_none() {
        return false;
    }
    larger.weights().filter(|&(_, _, own)| own != 0).all(|(dx, dy, own)| {
        weight(orientation.apply(dx, dy)) == own
            && (!larger.checkered || keeps_upside_down(dx, dy, own))
    })
}

/// Whether the centre is born or survives, by which cells are alive.
fn live_cells_diagram(counting: &Counting) -> DecisionTree {
    let gather = |alive: usize, cell: u8, state: u8| alive | usize::from(state) << cell;
    let order = Neighbourhood::Moore.block();
    tabulate(2, &order, 0, gather, |alive| counting.lives.get(alive).into())
}

/// The orientations of either lattice that do not change what `diagram` decides.
fn of_diagram(diagram: &DecisionTree) -> Vec<Orientation> {
    let own = fingerprint(diagram, Orientation::IDENTITY);
    Orientation::all().filter(|&it| fingerprint(diagram, it) == own).collect()
}

const PRIME: u64 = (1 << 61) - 1;

fn multiply_add(a: u64, b: u64, c: u64) -> u64 {
    ((u128::from(a) * u128::from(b) + u128::from(c)) % u128::from(PRIME)) as u64
}

/// A number that depends only on what the transformed rule decides, and not on the order in which
/// its diagram asks. To put a diagram in another order could take 256^9 steps.
///
/// It is the mean next state when each cell takes its states with arbitrary "probabilities" modulo a
/// prime. That is a polynomial of degree 9 in them, so two different rules have the same number with
/// a chance of about 9 in 2^61.
fn fingerprint(diagram: &DecisionTree, orientation: Orientation) -> u64 {
    let mut reached = HashMap::from([(diagram.root, 1)]);
    for &place in &diagram.order {
        let (dx, dy) = offset(place);
        let chances = chances(orientation.apply(dx, dy), diagram.states);
        let mut next = HashMap::new();
        for (node, so_far) in reached {
            for (&branch, &chance) in diagram.branches[node as usize..].iter().zip(&chances) {
                let sum = next.entry(branch).or_insert(0);
                *sum = multiply_add(so_far, chance, *sum);
            }
        }
        reached = next;
    }
    reached.into_iter().fold(0, |sum, (state, chance)| multiply_add(state.into(), chance, sum))
}

/// A number for each state of the cell at an offset. They add up to 1, so a cell that makes no
/// difference counts like one that is never asked about.
fn chances((dx, dy): (i32, i32), states: u16) -> Vec<u64> {
    let cell = (5 * (dy + 2) + dx + 2) as u64;
    let scrambled = |state: u16| {
        let mut bits = cell << 8 | u64::from(state);
        for _ in 0..3 {
            bits = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            bits ^= bits >> 29;
        }
        bits % PRIME
    };
    let mut chances = Vec::from_iter((1..states).map(scrambled));
    let sum = chances.iter().fold(0, |sum, chance| (sum + chance) % PRIME);
    chances.push((PRIME + 1 - sum) % PRIME);
    chances
}

#[cfg(test)]
mod tests {
    use crate::{Orientation, Pattern, Point, Rule, RuleSearch};

    fn names(rule: &Rule) -> String {
        Vec::from_iter(rule.symmetries().iter().map(|orientation| orientation.name())).join(" ")
    }

    fn table(neighbourhood: &str, symmetries: &str, transition: &str) -> Rule {
        let text = format!(
            "@RULE T\n@TABLE\nn_states:3\nneighborhood:{neighbourhood}\n\
             symmetries:{symmetries}\n{transition}\n"
        );
        Rule::parse_with("T", &RuleSearch::default().inline(text, 1)).unwrap()
    }

    #[test]
    fn each_kind_of_rule_has_its_group() {
        for text in
            ["B3/S23", "B/S", "B2/S3V", "B2/S/C3", "LifeSuper", "WireWorld", "5,34,45,34,58"]
        {
            assert_eq!(text.parse::<Rule>().unwrap().symmetries(), Orientation::SQUARE, "{text}");
        }
        for text in ["B2/S34H", "B2o/S2m34H", "B2/S34HHistory", "R3,C0,S2,B3,NH", "R2,C0,S2,B3,NA"]
        {
            assert_eq!(
                text.parse::<Rule>().unwrap().symmetries(),
                Orientation::HEXAGONAL,
                "{text}"
            );
        }
        for (text, group) in [
            ("W110", "identity"),
            ("W90", "identity flip-x"),
            ("JvN29", "identity"),
            ("R2,C0,S2,B3,NL", "identity flip-x"),
            ("R2,C0,S2,B3,N3", "identity rot120 rot240 flip0 transpose flip120"),
        ] {
            assert_eq!(names(&text.parse().unwrap()), group, "{text}");
        }
    }

    #[test]
    fn a_table_has_the_symmetries_of_what_it_does() {
        let turning = table("vonNeumann", "rotate4", "0,1,2,0,0,1");
        assert_eq!(names(&turning), "identity rot90 rot180 rot270");
        let undeclared = table("vonNeumann", "none", "0,2,0,2,0,1");
        assert_eq!(names(&undeclared), "identity rot180 flip-x flip-y");
        let chiral = table("hexagonal", "rotate3", "0,1,2,0,0,0,0,1");
        assert_eq!(names(&chiral), "identity rot120 rot240");
        let hexagonal = table("hexagonal", "permute", "0,1,2,0,0,0,0,1");
        assert_eq!(hexagonal.symmetries(), Orientation::HEXAGONAL);
    }

    #[test]
    fn just_the_symmetries_commute_with_a_step() {
        for text in ["B3/S23", "B2/S34H", "B2/S2/C4H", "W90", "R2,C0,S2,B2,N3", "R1,C0,S2,B3,NL"] {
            let rule: Rule = text.parse().unwrap();
            let alive = (0..400u32).filter(|n| (n * n * n / 7) % 11 < 4);
            let cells = alive.map(|n| (Point::new(n % 20, n / 20), 1));
            let soup = Pattern::from_cells(rule.clone(), cells).unwrap();
            for orientation in Orientation::all() {
                let turned_first = soup.oriented(orientation).unwrap().advanced(2).unwrap();
                let turned_last = soup.advanced(2).unwrap().oriented(orientation).unwrap();
                let is_symmetry = rule.symmetries().contains(&orientation);
                // W90 looks along one row, so it also has a mirror of the other lattice.
                if text != "W90" || orientation.square().is_some() {
                    assert_eq!(turned_first == turned_last, is_symmetry, "{text} {orientation}");
                }
            }
        }
    }
}
