//! The classics in `patterns/` do what they are known for.

use serde_json::Value;

use crate::support::lifejump;

fn after(name: &str, count: &str) -> Value {
    lifejump(&format!("info patterns/{name}.rle -g {count} --json")).json()
}

#[test]
fn each_has_its_known_population() {
    for (name, count, population) in [
        ("r-pentomino", "1103", "116"),
        ("acorn", "5206", "633"),
        ("rabbits", "17331", "1744"),
        ("lidka", "29055", "1625"),
        ("diehard", "130", "0"),
        ("gosper-glider-gun", "3e20", "50000000000000000036"),
        ("highlife-replicator", "12", "24"),
    ] {
        assert_eq!(after(name, count)["population"], population, "{name}");
    }
}

#[test]
fn the_periodic_ones_repeat() {
    for (name, period) in [("glider", 4), ("lwss", 4), ("pulsar", 3), ("pentadecathlon", 15)] {
        let start = &after(name, "0")["digest"];
        assert_ne!(&after(name, "1")["digest"], start, "{name}");
        assert_eq!(&after(name, &format!("{period}e30"))["digest"], start, "{name}");
    }
}

#[test]
fn ten_cells_grow_without_end() {
    assert_eq!(after("ten-cell-growth", "0")["population"], "10");
    assert!(after("ten-cell-growth", "1e20")["population"].as_str().unwrap().len() > 18);
}
