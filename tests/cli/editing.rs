//! `--rewind`, `--until-change`, `info --canonical` and `series --states`.

use crate::support::{lifejump, piped};

#[test]
fn rewinding_is_an_edit_of_one_part_and_refuses_what_has_no_period() {
    let both = lifejump("compose xs4_33 bo$2bo$3o! --rewind 12 --to text");
    assert_eq!(both.ok(), " o\n  o\nooo\n   oo\n   oo\n");
    assert_eq!(lifejump("run 3o! --rewind 7").ok(), "o\no\no\n");
    lifejump("run b2o$2o$bo! --rewind 1").fails(2, "3 x 3 cells at (0, 0)");
    lifejump("run 3o! --rewind 1 -g 1").fails(2, "cannot be used with");
}

#[test]
fn a_run_stops_at_the_first_look_that_sees_a_change() {
    let reached = |flags: &str| {
        let command = format!("info bo$2bo$3o! --until-change 20,20,2,2 --json {flags}");
        lifejump(&command).json()["generation"].clone()
    };
    assert_eq!(reached(""), "72");
    assert_eq!(reached("--every 5 -g 75"), "75");
    assert_eq!(lifejump("run 3o! --until-change 1,-1,1,1").ok(), "o\no\no\n");
    lifejump("info 3o! --every 2").fails(2, "--until-change");
    lifejump("info 3o! --until-change 0,0,1,1 --every 0").fails(2, "at least 1");
}

#[test]
fn a_run_without_a_change_gives_its_last_generation_and_status_1() {
    let outcome = lifejump("run 3o! --until-change 9,9,2,2 -g 10^30+1");
    assert_eq!((outcome.status, &outcome.stdout[..]), (1, "o\no\no\n"));
}

#[test]
fn the_canonical_digest_ignores_only_the_orientations_that_the_rule_has() {
    let digest = |arguments: &str| {
        lifejump(&format!("info --canonical --json {arguments}")).json()["digest"].clone()
    };
    assert_eq!(digest("o$bo!"), digest("bo$o!"));
    assert_ne!(digest("o$bo! -r B2/S34H"), digest("bo$o! -r B2/S34H"));
    assert_eq!(digest("o$bo! -r B2/S34H"), digest("2o! -r B2/S34H"));
    assert_eq!(
        lifejump("info --canonical 2o$o!").ok().lines().last(),
        lifejump("info --canonical bo$2o!").ok().lines().last()
    );
}

#[test]
fn a_series_has_a_column_for_each_state() {
    let wire = "x = 4, y = 1, rule = WireWorld\nBA2C!\n";
    let rows = piped("series - -g 3 --every 3 --states --window 1,0,3,1", wire);
    let header = "generation,population,x,y,width,height,state1,state2,state3";
    assert_eq!(rows.ok(), format!("{header}\n0,3,1,0,3,1,1,0,2\n3,3,1,0,3,1,0,1,2\n"));
}
