//! `identify`, `series`, `diff` and `soup`.

use serde_json::json;

use crate::support::{GLIDER, R_PENTOMINO, Sandbox, lifejump, piped};

#[test]
fn identify_gives_a_spaceships_keys_as_strings() {
    let object = piped("identify - --json", GLIDER).json();
    let keys = ["kind", "period", "dx", "dy", "speed", "apgcode", "lifespan", "population"];
    let expected = ["spaceship", "4", "1", "1", "c/4 diagonal", "xq4_153", "0", "5"];
    assert_eq!(keys.map(|key| object[key].as_str().unwrap()), expected);
    assert_eq!(object["census"], json!({"xq4_153": "1"}));
}

#[test]
fn identify_gives_the_figures_of_an_oscillator_that_it_first_advances_to() {
    let object = lifejump("identify 3o$bo! -g 9 --json").json();
    let keys = ["kind", "generation", "min_population", "max_population", "rotor", "stator", "mod"];
    let expected = ["oscillator", "9", "12", "12", "16", "4", "2"];
    assert_eq!(keys.map(|key| object[key].as_str().unwrap()), expected);
    assert_eq!([&object["heat"], &object["volatility"]], [16.0, 0.8]);
    assert!(object["emits"].is_null());
}

#[test]
fn identify_says_no_to_a_wrong_period() {
    assert_eq!(piped("identify - --period 10^40 --json", GLIDER).json()["period"], "4");
    let outcome = piped("identify - --period 6 --json", GLIDER);
    assert_eq!(outcome.status, 1);
    assert_eq!(outcome.json_lines()[0]["outlook"]["reason"], "period");
    piped("identify - --period 0", GLIDER).fails(2, "at least 1");
}

#[test]
fn objects_prints_a_line_for_each_and_refuses_too_many() {
    let objects = piped("objects - -g 1103 --json", R_PENTOMINO).json_lines();
    assert_eq!(objects.len(), 25);
    assert_eq!([&objects[0]["name"], &objects[0]["bounds"]["y"]], ["glider", "-258"]);
    piped("objects -", "5000000o!").fails(3, "5000000 cells");
}

#[test]
fn objects_gives_each_as_rle_and_adds_up_files() {
    let objects = piped("objects - --json", "x = 0, y = 0\n2o5b3o$2o!").json_lines();
    let rle = objects[1]["rle"].as_str().unwrap();
    assert_eq!(piped("objects - --json", rle).json(), objects[1]);
    let totals = lifejump("objects 2o5b3o$2o! xs4_33 o! --count --json").json();
    assert_eq!(totals, json!({"census": {"xs4_33": "2", "xp2_7": "1"}, "without_code": "1"}));
    lifejump("objects xs4_33 xp2_7").fails(2, "--count");
}

#[test]
fn identify_names_the_ash() {
    let outcome = piped("identify -", R_PENTOMINO);
    for words in ["lifespan    1103", "final cells 116", "8 xs4_33 (block)", "6 xq4_153 (glider)"] {
        assert!(outcome.ok().contains(words), "{}", outcome.stdout);
    }
}

#[test]
fn identify_says_how_far_it_looked_when_it_cannot_decide() {
    let outcome = piped("identify - --json --max-generations 1000", R_PENTOMINO);
    let object = outcome.json_lines().remove(0);
    assert_eq!((outcome.status, &object["kind"]), (1, &json!("unknown")));
    assert_eq!(object["outlook"]["generations"], "1000");
    assert_eq!(object["outlook"]["population"], "156");
    assert!(object["lifespan"].is_null());
}

#[test]
fn identify_does_not_search_while_ships_fly_to_a_collision_past_the_limit() {
    let gliders = "x = 0, y = 0\nbo$2bo$3o100000000$100000002b3o$100000002bo$100000003bo!";
    let object = piped("identify - --json --max-work 150000", gliders).json_lines().remove(0);
    assert_eq!(object["outlook"]["reason"], "generations");
    assert_eq!(object["outlook"]["generations"], "16777216");
    assert_eq!(object["outlook"]["population"], "10");
}

#[test]
fn identify_still_reports_when_the_time_is_up() {
    let outcome = lifejump("identify xs4_33 --json --rule B2/S --time-limit 0.2s");
    assert_eq!(outcome.status, 3);
    assert_eq!(outcome.json_lines()[0]["outlook"]["reason"], "time");
}

#[test]
fn a_series_ends_on_its_last_generation() {
    let header = "generation,population,x,y,width,height\n";
    let rows = "0,5,0,0,3,3\n8,5,2,2,3,3\n12,5,3,3,3,3\n";
    assert_eq!(piped("series - -g 12 --every 8", GLIDER).ok(), [header, rows].concat());
    let rows = "0,1,0,0,1,1\n1,0,,,0,0\n2,0,,,0,0\n4,0,,,0,0\n5,0,,,0,0\n";
    assert_eq!(piped("series - -g 5 --log", "o!").ok(), [header, rows].concat());
}

#[test]
fn a_series_that_cannot_be_made_is_refused_before_it_starts() {
    piped("series -", GLIDER).fails(2, "-g N");
    piped("series - -g 9 --every 0", GLIDER).fails(2, "--every");
    piped("series - -g 9 --plot chart.jpg", GLIDER).fails(2, ".svg or .png");
    piped("series - -g 1e30", GLIDER).fails(3, "--log");
}

#[test]
fn a_chart_has_labelled_axes_and_keeps_a_name_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("g.rle", format!("#N <b>&\n{GLIDER}"));
    sandbox.run("series g.rle -g 1e30 --log --plot g.svg").ok();
    let svg = sandbox.read("g.svg");
    for text in [">&lt;b&gt;&amp; (B3/S23)<", ">generation (log scale)<", ">1e30<"] {
        assert!(svg.contains(text), "{svg}");
    }
    sandbox.run("series g.rle -g 0 --plot g.png").ok();
    assert!(sandbox.bytes("g.png").starts_with(b"\x89PNG"));
}

#[test]
fn diff_tells_where_cells_differ_or_how_far_they_moved() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", GLIDER);
    sandbox.run("run a.rle -g 4e20 -o b.mc").ok();
    assert_eq!(sandbox.run("diff a.rle a.rle").ok(), "same cells\n");
    let far = "100000000000000000000";
    let moved = format!("same cells, moved by ({far}, {far})\n");
    assert_eq!(sandbox.run("diff a.rle b.mc --ignore-position").ok(), moved);

    let outcome = sandbox.piped("diff a.rle - --json -o d.rle", "x = 3, y = 3\nbo$obo$2o!");
    let object = outcome.json_lines().remove(0);
    assert_eq!(outcome.status, 1);
    assert_eq!(["differing", "only_in_a", "only_in_b"].map(|key| &object[key]), ["2", "1", "1"]);
    assert_eq!(sandbox.run("run d.rle").ok(), "o\n  o\n");
}

#[test]
fn a_seed_gives_the_same_soup_in_every_release() {
    assert_eq!(lifejump("soup 8x3 --seed 1 --to text").ok(), "o o o  o\noo  o  o\n  oo o\n");
}

#[test]
fn a_soup_carries_its_rule_through_a_pipe() {
    let soup = lifejump("soup 9x7 --density 1 --rule B36/S23:T9,7");
    let object = piped("info - --json", soup.ok()).json();
    assert_eq!([&object["rule"], &object["population"]], ["B36/S23:T9,7", "63"]);
}

#[test]
fn a_soup_that_makes_no_sense_is_refused() {
    lifejump("soup 16").fails(2, "such as 16x16");
    lifejump("soup 4x4 --density 50").fails(2, "from 0 to 1");
    lifejump("soup 9x9 --rule B3/S23:T8,8").fails(2, "does not fit");
    lifejump("soup 100000x100000").fails(3, "2^32 cells");
}
