//! `lifejump < input`.

use std::fs;

use crate::naive::{self, Random};
use crate::support::{ROOT, piped};

#[test]
fn the_fixed_runs_print_what_the_naive_stepper_does() {
    for name in ["grid-30", "gliders-201", "diehard-99", "spaceship-and-block-100"] {
        let read = |end| fs::read_to_string(format!("{ROOT}/patterns/challenge/{name}.{end}"));
        let (input, expected) = (read("in").unwrap(), read("out").unwrap());
        assert_eq!(naive::answer(&input), expected, "{name}");
        assert_eq!(piped("", &input).ok(), expected, "{name}");
    }
}

#[test]
fn random_runs_print_what_the_naive_stepper_does() {
    let mut random = Random(1);
    for _ in 0..100 {
        let (width, height) = (random.between(5, 25), random.between(5, 25));
        let input = format!("{}\n{}", random.between(5, 50), random.grid(width, height));
        assert_eq!(piped("", &input).ok(), naive::answer(&input), "{input}");
    }
}

#[test]
fn nothing_alive_prints_nothing() {
    assert_eq!(piped("", "1\no\n").ok(), "");
    assert_eq!(piped("", "7\n").ok(), "");
}

#[test]
fn a_glider_keeps_its_shape_for_any_multiple_of_four_generations() {
    let input = format!("4{}\n o\n  o\nooo\n", "0".repeat(100));
    assert_eq!(piped("", input).ok(), " o\n  o\nooo\n");
}

#[test]
fn input_saved_on_any_system_reads_alike() {
    let utf16: Vec<u8> = "\u{feff}1\r\nooo\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [&utf16[..], "\u{feff}1\nooo".as_bytes(), b"1\rooo\r", b"\n 1 \n.O*o.\n"] {
        assert_eq!(piped("", input).ok(), "o\no\no\n");
    }
}

#[test]
fn bad_input_is_refused_with_its_place() {
    piped("", "1\n o\no?o\n").fails(2, "line 3, column 2");
    piped("", "1\n\too\n").fails(2, "tab");
    piped("", " o\nooo\n").fails(2, "generation");
    piped("", "").fails(2, "standard input");
}

#[test]
fn a_result_too_large_to_print_is_refused_with_the_ways_out() {
    piped("", "1000000000000000\n oo\noo\n o\n").fails(3, "--window").fails(3, "--to rle");
}
