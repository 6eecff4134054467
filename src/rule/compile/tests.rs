use proptest::prelude::*;

use super::*;
use crate::rule::Rule;
use crate::rule::{hensel, truth};
use crate::testing::seeded;

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

fn circuits(program: Program) -> Arc<Circuits> {
    match program {
        Program::Circuits(circuits) => circuits,
        other => panic!("not circuits: {other:?}"),
    }
}

fn evaluate(circuit: &Circuit, block: &[u8; 9]) -> u8 {
    let total = block.iter().filter(|&&state| state == 1).count();
    let mut values: Vec<bool> = Vec::new();
    for &gate in &circuit.gates {
        let value = |wire: Wire| values[usize::from(wire.0)];
        values.push(match gate {
            Gate::Zero => false,
            Gate::Alive(cell) => block[usize::from(cell)] == 1,
            Gate::Total(bit) => total >> bit & 1 == 1,
            Gate::State(bit) => block[4] >> bit & 1 == 1,
            Gate::Not(a) => !value(a),
            Gate::And(a, b) => value(a) && value(b),
            Gate::AndNot(a, b) => value(a) && !value(b),
            Gate::Or(a, b) => value(a) || value(b),
            Gate::Xor(a, b) => value(a) != value(b),
            Gate::Select(a, b, c) => value(if value(a) { b } else { c }),
        });
    }
    let bit = |wire: &Wire| u8::from(values[usize::from(wire.0)]);
    circuit.outputs.iter().rev().fold(0, |state, wire| state << 1 | bit(wire))
}

/// Every state of the centre with every set of live neighbours.
fn blocks(states: u16) -> impl Iterator<Item = [u8; 9]> {
    (0..states).flat_map(|centre| {
        (0..512).filter(|block| block & 16 == 0).map(move |block| {
            let mut cells = truth::cells(block);
            cells[4] = centre as u8;
            cells
        })
    })
}

/// Checks a rule's circuits against its definition on every input that they can tell apart.
pub fn assert_exact(rule: &Rule) {
    let circuits = match rule.program() {
        Program::Life => Circuits::new(Source::TwoState(vec![life()])),
        program => circuits(program),
    };
    assert_circuits_exact(rule, circuits.draft());
    assert_circuits_exact(rule, circuits.minimized());
}

fn assert_circuits_exact(rule: &Rule, circuits: &[Circuit]) {
    for generation in 0..2usize {
        let [before, after] =
            [generation, generation + 1].map(|g| u8::from(rule.background_is_alive(&g.into())));
        let circuit = &circuits[generation % circuits.len()];
        assert_eq!(circuit.outputs.len(), rule.planes());
        for block in blocks(rule.states()) {
            let expected = rule.next_state(&block.map(|state| state ^ before)) ^ after;
            assert_eq!(evaluate(circuit, &block), expected, "{rule} on {block:?}");
        }
    }
}

fn digits(bits: u16, most: usize) -> String {
    (0..=most).filter(|count| bits >> count & 1 == 1).map(|count| count.to_string()).collect()
}

fn hensel_side() -> impl Strategy<Value = String> {
    prop::array::uniform9(prop_oneof![Just(0), Just(!0), any::<u16>()]).prop_map(|shapes| {
        hensel::Conditions {
            shapes: std::array::from_fn(|n| shapes[n] & hensel::Conditions::default().all(n)),
            hexagonal: false,
        }
        .spelling()
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn totalistic_circuits_are_exact(birth: u16, survival: u16, neighbourhood in 0..3usize) {
        let (most, suffix) = [(8, ""), (6, "H"), (4, "V")][neighbourhood];
        assert_exact(&rule(&format!("B{}/S{}{suffix}", digits(birth, most), digits(survival, most))));
    }

    #[test]
    fn generations_circuits_are_exact(birth: u16, survival: u16, states in 2..=40) {
        assert_exact(&rule(&format!("{}/{}/{states}", digits(survival, 8), digits(birth & !1, 8))));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn hensel_circuits_are_exact(birth in hensel_side(), survival in hensel_side()) {
        let rule = rule(&format!("B{birth}/S{survival}"));
        assert!(rule.is_isotropic());
        assert_exact(&rule);
    }

    #[test]
    fn map_circuits_are_exact(digits in "[A-Za-z0-9+/]{86}") {
        for length in [86, 22, 6] {
            assert_exact(&rule(&format!("MAP{}", &digits[..length])));
        }
    }
}

#[test]
fn every_wolfram_circuit_is_exact() {
    (0..=254).step_by(2).for_each(|number| assert_exact(&rule(&format!("W{number}"))));
}

#[test]
fn extreme_rules_have_exact_circuits() {
    let rules = "B/S B/S012345678 B012345678/S B012345678/S012345678 B8/S B0/S8 //3 /2/255 \
                 345/2/256 345/2/129 2-a/2c3/5 34/2/4H 012345678/12345678/3 WireWorld";
    rules.split_whitespace().for_each(|text| assert_exact(&rule(text)));
}

#[test]
fn every_form_of_life_runs_on_its_own_kernel() {
    for text in ["B3/S23", "23/3/2", "B0123478/S01234678", "B3aceijknqry/S23:T9"] {
        assert_eq!(rule(text).program(), Program::Life, "{text}");
    }
}

#[test]
fn walls_never_change_and_count_as_background() {
    for text in ["B3/S23", "B03/S23", "B2-a/S12", "345/2/4", "/2/3", "WireWorld"] {
        let rule = rule(text);
        let wall = 1 << rule.planes();
        let circuits = circuits(rule.walled_program().unwrap());
        let drafts = circuits.draft().iter().enumerate();
        for (parity, walled) in drafts.chain(circuits.minimized().iter().enumerate()) {
            let [before, after] =
                [parity, parity + 1].map(|g| u8::from(rule.background_is_alive(&g.into())));
            for block in blocks(rule.states()) {
                let mut with_walls = block.map(|state| if state == 0 { wall } else { state });
                with_walls[4] = block[4];
                let expected = rule.next_state(&block.map(|state| state ^ before)) ^ after;
                assert_eq!(evaluate(walled, &with_walls), expected);
                with_walls[4] = wall;
                assert_eq!(evaluate(walled, &with_walls), wall);
            }
        }
    }
    assert_eq!(rule("/2/129").walled_program(), None);
}

#[test]
fn well_known_rules_take_few_gates() {
    let is_input = |gate: &&Gate| matches!(gate, Gate::Alive(_) | Gate::Total(_) | Gate::State(_));
    for (text, most) in [
        ("HighLife", 4),
        ("DayAndNight", 4),
        ("B2/S34H", 15),
        ("tlife", 17),
        ("BriansBrain", 4),
        ("StarWars", 7),
        ("WireWorld", 4),
    ] {
        let circuits = circuits(rule(text).program());
        let circuit = &circuits.minimized()[0];
        let gates = circuit.gates.iter().filter(|gate| !is_input(gate)).count();
        assert!(gates <= most, "{text} takes {gates} gates");
        let (expected, actual) = (circuits.expected_gates(), circuit.gates.len());
        assert!(3 * expected >= 2 * actual && 2 * expected <= 3 * actual + 4, "{text}: {expected}");
    }
}
