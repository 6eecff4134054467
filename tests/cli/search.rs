//! `search` and `soup --symmetry`.

use crate::support::{Sandbox, lifejump, piped};

#[test]
fn a_sample_names_a_soup_that_leaves_the_object() {
    let result = lifejump("search --symmetry D2_+1 --root a --first 7 --soups 30 --json").json();
    assert_eq!((&result["first"], &result["soups"]), (&"7".into(), &"30".into()));
    let (rarest, samples) = result["samples"].as_object().unwrap().iter().next_back().unwrap();
    let soup = lifejump(&format!("soup --symmetry D2_+1 --seed a{}", samples[0].as_str().unwrap()));
    assert!(piped("identify - --json", soup.ok()).ok().contains(&format!("\"{rarest}\"")));
}

#[test]
fn a_haul_is_laid_out_as_catagolue_expects() {
    let haul = lifejump("search --root lifejump_a --soups 1 --haul");
    let (version, rest) = haul.ok().split_once('\n').unwrap();
    assert!(version.starts_with("@VERSION "));
    assert_eq!(
        rest,
        "@MD5 40347f87e0378a07ab3e551ed4c6e1ab\n@ROOT lifejump_a\n@RULE b3s23\n@SYMMETRY C1\n\
         @NUM_SOUPS 1\n@NUM_OBJECTS 26\n\n@CENSUS TABLE\n\
         xp2_7 11\nxs4_33 10\nxq4_153 3\nxs7_2596 1\nxs6_356 1\n\n@SAMPLE_SOUPIDS\n\
         xp2_7 0\nxs4_33 0\nxq4_153 0\nxs7_2596 0\nxs6_356 0\n"
    );
}

#[test]
fn a_stopped_search_prints_what_it_has_and_resumes_to_the_same_census() {
    let sandbox = Sandbox::new();
    let stopped = sandbox.run("search --json --checkpoint work.json --time-limit 0.1s");
    assert_eq!((stopped.status, &stopped.stdout), (3, &sandbox.read("work.json")));
    let result = &stopped.json_lines()[0];
    let root = result["root"].as_str().unwrap();
    assert!(root.starts_with("k_") && root.len() == 14 && stopped.stderr.contains(root));

    let soups = result["soups"].as_str().unwrap().parse::<u64>().unwrap() + 50;
    let resumed = sandbox.run(&format!("search --json --checkpoint work.json --soups {soups}"));
    assert_eq!(
        resumed.ok(),
        sandbox.run(&format!("search --json --root {root} --soups {soups}")).ok()
    );
}

#[test]
fn the_checkpoint_of_another_search_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.run("search --root a --soups 5 --checkpoint work.json").ok();
    let saved = sandbox.read("work.json");
    for (flags, cause) in [
        ("--root b --soups 9", "another root"),
        ("--first 1 --soups 9", "starts at soup 0"),
        ("--soups 4", "already has 5 soups"),
        ("--rule B36/S23 --soups 9", "rules differ"),
        ("--soups 9 -o work.json", "overwrite the checkpoint"),
    ] {
        sandbox.run(&format!("search --checkpoint work.json {flags}")).fails(2, cause);
        assert_eq!(sandbox.read("work.json"), saved);
    }
}

#[test]
fn a_damaged_checkpoint_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.run("search --root a --soups 5 --checkpoint work.json").ok();
    let damaged = sandbox.read("work.json").replace("xs4_33", "xs4_32");
    sandbox.write("work.json", &damaged);
    sandbox.run("search --soups 9 --checkpoint work.json").fails(2, "damaged: its checksum");
    assert_eq!(sandbox.read("work.json"), damaged);
}

#[test]
fn a_census_that_outgrows_the_budget_is_kept_and_resumed() {
    // Nothing changes under this rule, so nearly every soup has a code of its own.
    let sandbox = Sandbox::new();
    let search = |flags: &str| {
        sandbox.run(&format!("search --rule B/S012345678 --root a --json -q {flags}"))
    };
    let stopped = search("--memory 2M --checkpoint work.json");
    assert_eq!((stopped.status, &stopped.stdout), (3, &sandbox.read("work.json")));
    assert!(stopped.stderr.contains("the search needs more memory"), "{}", stopped.stderr);
    let soups: u64 = stopped.json_lines()[0]["soups"].as_str().unwrap().parse().unwrap();
    assert!((1000..10_000).contains(&soups), "{soups}");

    let resumed = search(&format!("--soups {} --checkpoint work.json", soups + 10));
    search(&format!("--first {soups} --soups 10 -o rest.json")).ok();
    sandbox.write("first.json", &stopped.stdout);
    assert_eq!(sandbox.run("search --merge first.json rest.json --json").ok(), resumed.ok());

    search(&format!("--first {soups} --soups {soups} -o more.json")).ok();
    sandbox.run("search --merge first.json more.json --memory 1M").fails(3, "more memory");
}

#[test]
fn ranges_merge_exactly_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.run("search --root a --soups 20 -o one.json").ok();
    sandbox.run("search --root a --first 20 --soups 30 -o two.json").ok();
    let whole = sandbox.run("search --root a --soups 50 --json");
    assert_eq!(sandbox.run("search --merge two.json one.json --json").ok(), whole.ok());

    sandbox.write("cut.json", &sandbox.read("two.json")[..100]);
    sandbox
        .run("search --merge one.json cut.json -o sum.json")
        .fails(2, "cut.json: not the result");
    sandbox.run("search --merge one.json one.json -o sum.json").fails(2, "counted twice");
    assert!(!sandbox.path("sum.json").exists());
}

#[test]
fn a_search_that_makes_no_sense_is_refused() {
    lifejump("search --symmetry C3").fails(2, "D8_4");
    lifejump("search --first 2^64-2 --soups 5").fails(2, "below 2^64");
    lifejump("search --rule B3/S23:T8,8").fails(2, "does not fit");
    lifejump("soup --symmetry C1").fails(2, "--seed");
    lifejump("soup 16x16 --seed text").fails(2, "whole number");
}

#[test]
fn an_explosive_rule_is_called_so() {
    let outcome = lifejump("search --rule B2/S --root a --soups 5 --json");
    assert_eq!(outcome.json()["census"]["zz_EXPLOSIVE"], "5");
    assert!(outcome.stderr.contains("the rule explodes"));
}
