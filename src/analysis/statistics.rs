//! The figures of a periodic pattern: its population, rotor, heat, mod, and the rules it works in.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::cells;
use super::identity::{Cycle, Identity, Statistics};
use super::runner::Runner;
use crate::error::Result;
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::rule::hensel::Conditions;
use crate::transform::Orientation;
use crate::tree::{Combine, Transform};

/// The most nodes times generations for which a period is followed step by step.
const MAX_NODE_GENERATIONS: u64 = 1 << 22;

/// The most cells times generations in which the transitions are noted.
const MAX_CELL_GENERATIONS: u64 = 1 << 23;

/// The places in a 3x3 block of the neighbours, clockwise from north.
const RING: [usize; 8] = [1, 2, 5, 8, 7, 6, 3, 0];

/// Adds to `identity` the figures of `pattern`, which repeats by `cycle`, unless it is too large.
pub fn add(
    runner: &mut Runner,
    pattern: &Pattern,
    cycle: &Cycle,
    identity: &mut Identity,
) -> Result<()> {
    identity.modulus = modulus(runner, pattern, cycle)?;
    runner.work.measure(pattern);
    let affordable = |period: &u64| *period <= MAX_NODE_GENERATIONS / (runner.work.size.nodes + 32);
    let Some(period) = cycle.period.to_u64().filter(affordable) else { return Ok(()) };
    let rule = pattern.rule();
    let has_letters = rule.states() == 2 && rule.range() == 1 && rule.is_isotropic();
    let is_small = pattern.population() * period <= MAX_CELL_GENERATIONS.into();
    let mut used = (has_letters && rule.grid().is_none() && is_small)
        .then_some(Transitions([[false; 256]; 2]));

    let moves = !(cycle.dx.is_zero() && cycle.dy.is_zero());
    let mut least = pattern.population();
    let mut most = pattern.population();
    let mut phase = pattern.clone();
    let mut changes = BigUint::ZERO;
    let mut rotor = Pattern::default();
    runner.load(pattern);
    for _ in 0..period {
        if let Some(transitions) = &mut used
            && !transitions.note(runner, &phase)?
        {
            used = None;
        }
        runner.advance(1)?;
        let next = runner.snapshot()?;
        runner.spend_on_trees(2)?;
        let diff = runner.edits().diff(&phase, &next)?.cells;
        changes += diff.population();
        if !moves {
            rotor = runner.edits().combine(&rotor, &diff, Combine::Union)?;
        }
        let population = next.population();
        least = least.min(population.clone());
        most = most.max(population);
        phase = next;
    }
    let stator = runner.edits().combine(pattern, &rotor, Combine::Difference)?.population();
    identity.statistics = Some(Statistics {
        min_population: least,
        max_population: most,
        rotor: (!moves).then(|| rotor.population()),
        stator: (!moves).then_some(stator),
        heat: changes.to_f64().unwrap_or(f64::INFINITY) / period as f64,
    });
    identity.rule_range = used.map(|used| used.rules(rule)).transpose()?;
    Ok(())
}

/// The least time after which `pattern` recurs in any orientation that keeps the rule. A turn or a
/// flip undoes itself in 2, 3, 4 or 6 goes, so the period is that many times as long.
fn modulus(runner: &mut Runner, pattern: &Pattern, cycle: &Cycle) -> Result<Option<BigUint>> {
    let rule = pattern.rule();
    let mut orientations = rule.symmetries()[1..].to_vec();
    // What turns a spaceship into a later phase of itself keeps its heading.
    let heading = (cycle.dx.clone(), cycle.dy.clone());
    orientations.retain(|it| it.apply(cycle.dx.clone(), cycle.dy.clone()) == heading);
    let shears = orientations.iter().any(|it| it.square().is_none());
    if rule.grid().is_some() || (shears && pattern.population() > cells::MAX_CELLS.into()) {
        return Ok(None);
    }
    let mut least = cycle.period.clone();
    for (factor, is_possible) in [
        (2u8, !orientations.is_empty()),
        (2, orientations.contains(&Transform::Rotate90.into())),
        (3, orientations.contains(&Orientation::Rotate120)),
    ] {
        let (time, remainder) = least.div_rem(&factor.into());
        let has_same_background = time.is_even() || !rule.is_strobing();
        if is_possible
            && remainder.is_zero()
            && has_same_background
            && recurs_turned(runner, pattern, &time, &orientations)?
        {
            least = time;
        }
    }
    Ok(Some(least))
}

/// Whether after `time` generations `pattern` is itself in one of `orientations`.
fn recurs_turned(
    runner: &mut Runner,
    pattern: &Pattern,
    time: &BigUint,
    orientations: &[Orientation],
) -> Result<bool> {
    let later = runner.after_uncounted(pattern, time)?;
    if later.population() != pattern.population() {
        return Ok(false);
    }
    let keeps_rule =
        |offset: Point| !pattern.rule.is_checkered() || (offset.x + offset.y).is_even();
    for &orientation in orientations {
        let turned = runner.edits().oriented(pattern, orientation)?;
        if turned.offset_to(&later).is_some_and(keeps_rule) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Which rings of neighbours occur in a pattern: round dead cells, and round live ones.
struct Transitions([[bool; 256]; 2]);

impl Transitions {
    /// Adds those of `phase`, and tells whether it could be listed.
    fn note(&mut self, runner: &mut Runner, phase: &Pattern) -> Result<bool> {
        let room = runner.room() / size_of::<cells::Cell>() as u64;
        let Some(cells) = cells::list(phase, room.min(MAX_CELL_GENERATIONS) as usize) else {
            return Ok(false);
        };
        runner.spend(cells.len())?;
        let background = phase.background_is_alive();
        let mut note = |block: &cells::Block| {
            let alive = |place: usize| block[place].is_some() != background;
            let ring = RING.iter().rev().fold(0, |ring, &place| ring << 1 | u8::from(alive(place)));
            self.0[usize::from(alive(4))][usize::from(ring)] = true;
        };
        note(&[None; 9]);
        cells::for_each_block(&cells, note);
        // B0 decides what the background is, so it counts as used even where that is alive.
        self.0[0][0] = true;
        Ok(true)
    }

    /// The rules with the fewest and the most transitions that agree with `rule` on these.
    fn rules(&self, rule: &Rule) -> Result<(Rule, Rule)> {
        let side = |centre: u8, unused: bool| {
            let holds = |count: usize, letter: u16| {
                let mut shape = Conditions::default();
                shape.shapes[count] = letter;
                let mut rings = (0..=u8::MAX).filter(|&ring| shape.contains(ring));
                let Some(ring) = rings.find(|&it| self.0[usize::from(centre)][usize::from(it)])
                else {
                    return unused;
                };
                let mut block = [centre; 9];
                (0..8).for_each(|bit| block[RING[bit]] = ring >> bit & 1);
                rule.next_state(&block) == 1
            };
            let letters = |count| {
                let all = (0..Conditions::default().all(count).count_ones()).map(|bit| 1 << bit);
                all.filter(|&letter| holds(count, letter)).sum()
            };
            Conditions { shapes: std::array::from_fn(letters), hexagonal: false }.spelling()
        };
        let spelled = |unused| format!("B{}/S{}", side(0, unused), side(1, unused)).parse();
        Ok((spelled(false)?, spelled(true)?))
    }
}
