//! What we write, Golly loads to the same cells, position and generation.
//!
//! These need `bgolly` on the PATH: `cargo test --test cli -- --ignored golly`. bgolly saves each
//! file again as a macrocell, the only format in which it keeps position and generation.

use std::process::Command;

use lifejump::{BigUint, Format, Pattern, Point, ReadOptions, Rule, RuleSearch, WriteOptions};

use crate::support::{Outcome, Sandbox};

/// Two patches of noise on either side of the origin, wider than a line of any format.
fn noise(rule: Rule) -> Pattern {
    let states = u64::from(rule.states());
    let cell = |index: u64| {
        let (x, y) = ((index % 90) as i64, (index / 90) as i64);
        let point = if y < 12 { Point::new(x - 97, y - 30) } else { Point::new(x + 5, y + 11) };
        let random = (index * index + 7).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (point, (random % 2 * (1 + random / 2 % (states - 1))) as u8)
    };
    let pattern = Pattern::from_cells(rule, (0..90 * 20).map(cell)).unwrap();
    pattern.with_name("Noise").with_comments(["Author: nobody", "", "3o! is no part of it"])
}

/// `pattern` after a trip through `format` and bgolly's `algorithm`.
fn through_golly(
    sandbox: &Sandbox,
    pattern: &Pattern,
    options: &WriteOptions,
    algorithm: &str,
) -> Pattern {
    let mut bytes = Vec::new();
    options.write(pattern, &mut bytes).unwrap();
    sandbox.write("ours", bytes);
    // bgolly keeps the comments of a file that it replaces.
    sandbox.write("theirs.mc", "");
    let mut bgolly = Command::new("bgolly");
    bgolly.current_dir(sandbox.path("."));
    bgolly.args(["-a", algorithm, "-s", "./", "-m", "0", "-o", "theirs.mc", "ours"]);
    let outcome = Outcome::of(&mut bgolly, b"");
    assert!(outcome.status == 0 && !outcome.stdout.contains("Warning"), "{options:?}: {outcome:?}");
    ReadOptions::default().open(sandbox.path("theirs.mc")).unwrap().pattern
}

/// Checks the cells, and whatever the format does not say that it loses.
#[track_caller]
fn check(sandbox: &Sandbox, pattern: &Pattern, formats: &[Format], algorithm: &str) {
    for (&format, gzip) in formats.iter().flat_map(|format| [(format, false), (format, true)]) {
        let options = WriteOptions::new(format).gzip(gzip);
        let loaded = through_golly(sandbox, pattern, &options, algorithm);
        let (lost, case) =
            (options.losses(pattern).concat(), format!("{format}, {}", pattern.rule()));
        assert_eq!(loaded.digest(), pattern.digest(), "{case}");
        assert!(lost.contains("position") || loaded.bounds() == pattern.bounds(), "{case}");
        assert!(
            lost.contains("generation") || loaded.generation() == pattern.generation(),
            "{case}"
        );
        assert!(lost.contains("rule") || loaded.rule() == pattern.rule(), "{case}");

        let mut bytes = Vec::new();
        options.write(pattern, &mut bytes).unwrap();
        let ours = ReadOptions::default().rules(RuleSearch::default().folder(sandbox.path(".")));
        assert_eq!(ours.read(&bytes[..]).unwrap().pattern.bounds(), loaded.bounds(), "{case}");
    }
}

const MULTI_STATE: [Format; 3] = [Format::Rle, Format::Macrocell, Format::MCell];

#[test]
#[ignore = "needs bgolly"]
fn golly_loads_two_state_patterns_in_every_format() {
    use Format::*;
    let sandbox = Sandbox::new();
    for rule in ["B3/S23", "B36/S23", "B2-a/S12"] {
        let pattern =
            noise(rule.parse().unwrap()).with_generation(BigUint::from(10u8).pow(30)).unwrap();
        check(
            &sandbox,
            &pattern,
            &[Rle, Macrocell, Text, Cells, Life105, Life106, MCell],
            "HashLife",
        );
    }
}

#[test]
#[ignore = "needs bgolly"]
fn golly_loads_the_smallest_patterns_and_distant_ones() {
    let sandbox = Sandbox::new();
    let cell: Pattern = "o".parse().unwrap();
    for pattern in
        [Pattern::new(Rule::life()), cell.shifted(-900_000_000, 900_000_000), cell.clone()]
    {
        check(&sandbox, &pattern, &[Format::Rle, Format::Macrocell, Format::Life106], "HashLife");
    }
    check(&sandbox, &cell.shifted(1i128 << 100, -1i128 << 90), &[Format::Macrocell], "HashLife");
}

#[test]
#[ignore = "needs bgolly"]
fn golly_loads_multi_state_patterns() {
    let sandbox = Sandbox::new();
    for rule in ["/2/3", "345/2/26", "23/3/256"] {
        check(&sandbox, &noise(rule.parse().unwrap()), &MULTI_STATE, "Generations");
    }
    for states in [2, 5] {
        let table =
            format!("n_states:{states}\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0\n");
        sandbox.write("Lonely.rule", format!("@RULE Lonely\n@TABLE\n{table}"));
        let rule = Rule::parse_with("Lonely", &RuleSearch::default().folder(sandbox.path(".")));
        check(&sandbox, &noise(rule.unwrap()), &MULTI_STATE, "RuleLoader");

        let with_long_line = format!("@RULE Lonely\n{}\n@TABLE\n{table}", "3o! ".repeat(9000));
        let embedded = Rule::parse_with("Lonely", &RuleSearch::default().inline(with_long_line, 1));
        check(
            &sandbox,
            &noise(embedded.unwrap()),
            &[Format::Macrocell, Format::MCell],
            "RuleLoader",
        );
    }
}

#[test]
#[ignore = "needs bgolly"]
fn golly_puts_a_pattern_in_the_same_place_on_a_grid() {
    let sandbox = Sandbox::new();
    for rule in ["B3/S23:T200,81", "B3/S23:P201,80"] {
        check(&sandbox, &noise(rule.parse().unwrap()), &MULTI_STATE, "HashLife");
    }
    let bottle = noise("B3/S23:K200*,80".parse().unwrap());
    check(&sandbox, &bottle, &[Format::Rle, Format::Macrocell], "HashLife");
}
