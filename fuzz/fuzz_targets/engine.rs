//! The engine against the naive stepper: any rule, grid and cells, by any method.
#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use lifejump::internals::{Cells, advance_naively, tuned};
use lifejump::{Limits, Pattern, Point, Rule, Universe};

/// The naive stepper is slow, so a run ends when it has stepped this many cells.
const MAX_WORK: usize = 5_000;

/// Rules that the numbers of neighbours alone do not give. Life has paths of its own, for its ships.
const NAMED: [&str; 6] = [
    "B3/S23",
    "B3/S2-i34q",
    "B2-ak3cn5j/S12ek4-tz6",
    "WireWorld",
    "LifeHistory",
    "R2,C3,M1,S5..9,B5..7,NM",
];

/// Some of the numbers from 0 to `most`.
fn totals(input: &mut Unstructured, most: u8) -> Result<String> {
    let bits: u16 = input.arbitrary()?;
    Ok((0..=most).filter(|total| bits >> total & 1 == 1).map(|total| total.to_string()).collect())
}

fn rule(input: &mut Unstructured) -> Result<String> {
    let (most, neighbourhood) = match input.int_in_range(0..=5)? {
        0..=2 => return Ok(input.choose(&NAMED)?.to_string()),
        3 => (8, ""),
        4 => (6, "H"),
        _ => (4, "V"),
    };
    let (birth, survival) = (totals(input, most)?, totals(input, most)?);
    Ok(match input.int_in_range(0..=9)? {
        0..=2 => format!("B{birth}/S{survival}{neighbourhood}"),
        states => format!("{survival}/{birth}/{states}{neighbourhood}"),
    })
}

fn grid(input: &mut Unstructured) -> Result<String> {
    let (width, height) = (input.int_in_range(0..=80)?, input.int_in_range(0..=80)?);
    Ok(match input.int_in_range(0..=11)? {
        0..=5 => String::new(),
        6 => format!(":P{width},{height}"),
        7 => format!(":T{width},{height}"),
        8 => format!(":T{width}+{},{height}", input.int_in_range(1..=9)?),
        9 => format!(":K{width}*,{height}"),
        10 => format!(":C{width},{height}"),
        _ => format!(":S{width}"),
    })
}

/// Patches of 4x4 cells, each of one state.
fn cells(input: &mut Unstructured, rule: &Rule) -> Result<Cells> {
    let mut cells = Cells::new();
    for _ in 0..input.int_in_range(1..=24)? {
        let (left, top) = (input.int_in_range(-40..=40)?, input.int_in_range(-40..=40)?);
        let state = input.int_in_range(1..=rule.states() - 1)? as u8;
        let bits: u16 = input.arbitrary()?;
        for bit in (0..16).filter(|bit| bits >> bit & 1 == 1) {
            cells.insert((left + bit % 4, top + bit / 4), state);
        }
    }
    Ok(cells)
}

fn cells_of(pattern: &Pattern) -> Cells {
    let small = |Point { x, y }| (x.try_into().unwrap(), y.try_into().unwrap());
    pattern.cells().map(|(point, state)| (small(point), state)).collect()
}

fn check(input: &mut Unstructured) -> Result<()> {
    let threads = input.int_in_range(1..=2)?;
    let limits = tuned(Limits::default().threads(threads).memory(64 << 20), input.arbitrary()?);
    let counts: [u8; 3] = input.arbitrary()?;
    // Not every rule may have B0, or every grid.
    let Ok(rule) = (rule(input)? + &grid(input)?).parse::<Rule>() else { return Ok(()) };
    let mut expected = cells(input, &rule)?;

    let points = expected.iter().map(|(&(x, y), &state)| (Point::new(x, y), state));
    let pattern = Pattern::from_cells(rule.clone(), points).unwrap();
    let mut universe = Universe::with_limits(pattern, limits);
    let mut generation = 0;
    let mut work = 0;
    for count in counts {
        let start = generation;
        while generation < start + u64::from(count) && work < MAX_WORK {
            work += expected.len();
            expected = advance_naively(&expected, &rule, generation, 1);
            generation += 1;
        }
        universe.advance(generation - start).unwrap();
        let actual = cells_of(&universe.pattern().unwrap());
        assert_eq!(actual, expected, "{rule} at generation {generation}, under {limits:?}");
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = check(&mut Unstructured::new(bytes));
});
