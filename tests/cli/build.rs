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

#[test]
fn metafy_says_when_the_pattern_will_leave_the_tiles() {
    let metafy = |flags: &str, text: &str| {
        let done = piped(&format!("metafy - --dead o! --alive 2o! --pitch 3 {flags}"), text);
        assert_eq!(done.status, 0, "{done:?}");
        done.stderr
    };
    assert!(metafy("", "3o!").contains("leave the 3 x 1 tiles after 1 generation;"));
    assert_eq!(metafy("", "x = 3, y = 3\n$3o!"), "");
    assert_eq!(metafy("--margin 1", "3o!"), "");
    assert_eq!(metafy("--window 0,-1,3,3", "3o!"), "");
    assert!(metafy("--margin 2 --rule B/S:T99,99", "bo$2bo$3o!").contains("7 x 7 tiles after 9"));
    lifejump("metafy o! --dead o! --alive o! --pitch 1 --margin 1 --window 0,0,1,1")
        .fails(2, "cannot be used with");
}

/// A unit cell for Life of side 2 and period 2. Its corner is dead (1) or alive (2). Each space
/// between corners first takes their parity (3 or 4), from which they work out their neighbours.
fn unit_cell_rule() -> String {
    let mut rule =
        "@RULE Unit\n@TABLE\nn_states:5\nneighborhood:Moore\nsymmetries:none\n".to_owned();
    for name in 'a'..='h' {
        rule += &format!("var {name}={{0,1,2,3,4}}\n");
    }
    rule += "3,a,b,c,d,e,f,g,h,0\n4,a,b,c,d,e,f,g,h,0\n";
    let mut row = |centre: u32, around: [u32; 8], next: u32| {
        let around = around.map(|state| state.to_string()).join(",");
        rule += &format!("{centre},{around},{next}\n");
    };
    for digits in 1..81u32 {
        let [a, b, c, d] = [1, 3, 9, 27].map(|unit| digits / unit % 3);
        let parity = 3 + (a / 2 + b / 2 + c / 2 + d / 2) % 2;
        row(0, [0, a, 0, b, 0, c, 0, d], parity);
        if digits < 9 {
            row(0, [a, 0, 0, 0, b, 0, 0, 0], parity);
            row(0, [0, 0, a, 0, 0, 0, b, 0], parity);
        }
    }
    for cells in 0..512u32 {
        // The neighbours go clockwise from the north.
        let (centre, neighbour) = (cells >> 8, |at: usize| cells >> (at % 8) & 1);
        let parities = std::array::from_fn(|at| match at % 2 {
            0 => 3 + (centre ^ neighbour(at)),
            _ => 3 + (centre ^ neighbour(at - 1) ^ neighbour(at) ^ neighbour(at + 1)),
        });
        let lives = matches!((centre, (cells & 255).count_ones()), (_, 3) | (1, 2));
        row(1 + centre, parities, 1 + u32::from(lives));
    }
    rule
}

#[test]
fn a_metafied_glider_flies_as_far_as_it_has_tiles() {
    let sandbox = Sandbox::new();
    sandbox.write("Unit.rule", unit_cell_rule());
    let metafy = |flags: &str, glider: &str| {
        let tiles = "--dead A! --alive B! --pitch 2 --rule Unit --quiet";
        sandbox.piped(&format!("metafy - {tiles} {flags} -o meta.rle"), glider).ok();
    };
    let cells_after = |generations: u32| {
        let info = sandbox.run(&format!("info meta.rle -g {generations} --json")).json();
        (info["digest"].clone(), info["bounds"].clone())
    };
    metafy("--window -5,-5,13,13", "#CXRLE Pos=5,5\nx = 3, y = 3\nbo$2bo$3o!");
    let arrived = cells_after(0);
    metafy("--margin 5", "bo$2bo$3o!");
    assert_ne!(cells_after(0), arrived);
    assert_eq!(cells_after(2 * 20), arrived);
}

#[test]
fn the_block_rule_in_the_help_of_metafy_follows_life() {
    let tiles = "--dead b! --alive xs4_33 --pitch 2 -r R2,C2,S2-3,B3,N@A82415";
    let blocks = lifejump(&format!("metafy bo$2bo$3o! {tiles}"));
    let start = piped("info - --json", blocks.ok()).json();
    let later = piped("info - -g 40 --json", blocks.ok()).json();
    assert_eq!(later["digest"], start["digest"]);
    assert_eq!(later["bounds"], json!({"x": "20", "y": "20", "width": "6", "height": "6"}));
}
