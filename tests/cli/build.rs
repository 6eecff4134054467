//! `compose`, `find` and `metafy`.

use serde_json::json;

use crate::support::{Sandbox, lifejump, piped};

const HIGHLIFE_BLOCK: &str = "x = 2, y = 2, rule = B36/S23\n2o$2o!\n";

#[test]
fn edits_belong_to_the_part_before_them_and_keep_their_order() {
    let composed =
        lifejump("compose 3o! --shift 4,0 --turn rot90 3o! --turn rot90 --shift 2,3 --to text");
    assert_eq!(composed.ok(), "  o\no o\no o\no\n");
    let ring = lifejump(
        "compose 3o$3o$3o! xs4_33 --at -7,-7 --window -7,-7,1,1 --at 1,1 --mode xor --to text",
    );
    assert_eq!(ring.ok(), "ooo\no o\nooo\n");
    lifejump("compose -g 1 3o!").fails(2, "before the first PART");
    lifejump("compose 3o! --mode subtract").fails(2, "nothing before it");
}

#[test]
fn parts_share_one_rule() {
    assert!(piped("compose xq4_153 - --shift 9,9", HIGHLIFE_BLOCK).ok().contains("rule = B36/S23"));
    let brain = piped("compose B2A! - --shift 3,0", "x = 1, y = 1, rule = /2/3\nA!\n");
    assert!(brain.ok().contains("B3A!"), "{brain:?}");
    piped("compose patterns/glider.rle -", HIGHLIFE_BLOCK)
        .fails(2, "B3/S23 for patterns/glider.rle, and B36/S23 for standard input");
    piped("compose patterns/glider.rle - --rule B3/S238", HIGHLIFE_BLOCK).ok();
    piped("compose - -", HIGHLIFE_BLOCK).fails(2, "only once");
}

#[test]
fn find_lists_counts_and_says_no() {
    let cells = "2o3b3o$2o3$4bo$4bo$4bo$4bo!";
    assert_eq!(lifejump(&format!("find o$o$o! {cells}")).ok(), "5 0 rot90 0\n");
    assert_eq!(
        lifejump(&format!("find xs4_33 {cells} --json")).json(),
        json!({"x": "0", "y": "0", "orientation": "identity", "phase": "0"})
    );
    assert_eq!(lifejump(&format!("find 3o! {cells} --count --touching")).ok(), "3\n");
    let nowhere = lifejump(&format!("find 3o! {cells} --count --orientation identity --phase 1"));
    assert_eq!((nowhere.status, &*nowhere.stdout), (1, "0\n"));
    lifejump(&format!("find b! {cells}")).fails(2, "no cells");
}

#[test]
fn a_list_that_is_too_long_is_refused_with_its_size() {
    let gliders = "find xq4_153 patterns/gosper-glider-gun.rle";
    lifejump(&format!("{gliders} -g 3e20")).fails(3, "10000000000000000000 matches");
    lifejump(&format!("{gliders} -g 3000 --max-output 1K")).fails(3, "100 matches");
}

#[test]
fn a_replacement_can_overwrite_its_own_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", HIGHLIFE_BLOCK);
    sandbox.run("find xs4_33 a.rle --replace b2o$o2bo$b2o! -o a.rle").ok();
    assert!(sandbox.read("a.rle").contains("rule = B36/S23\nb2o$o2bo$b2o!"));
}

#[test]
fn the_tiles_give_a_metafied_pattern_its_rule() {
    let tiled = piped("metafy obo! --dead o! --alive - --pitch 3", HIGHLIFE_BLOCK);
    assert!(tiled.ok().contains("rule = B36/S23\n2obo2b2o$2o4b2o!"), "{tiled:?}");
    lifejump("metafy o! --dead o! --alive o! --pitch 0").fails(2, "from 1");
}
