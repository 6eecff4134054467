//! Drawing, selecting and pasting.

use super::*;

#[test]
fn a_drag_draws_a_line_in_one_step_and_erases_from_a_cell_that_is_set() {
    let mut page = Page::of("o!");
    assert_eq!(page.drag("draw", [1, 0], [5, 2]).cells().population(), 6u8.into());
    assert_eq!(page.send("undo").cells(), pattern("o!"));
    assert_eq!(page.drag("draw", [1, 0], [4, 0]).cells(), pattern("5o!"));
    assert_eq!(page.drag("draw", [3, 0], [9, 0]).cells(), pattern("3o!"));
    assert_eq!(page.drag("erase", [2, 5], [2, -5]).cells(), pattern("2o!"));
}

#[test]
fn it_draws_in_any_state_that_the_rule_has_and_only_on_the_grid() {
    let mut page = Page::of("x = 1, y = 1, rule = WireWorld:T4,4\nA!");
    let press = |state| json!({ "type": "press", "tool": "draw", "state": state });
    page.point(-9, 1).send(press(3)).point(9, 1).send("release");
    assert_eq!(page.cells().state_populations()[&3], 4u8.into());
    assert!(page.send(press(4)).said().ends_with("has no state 4"));
}

#[test]
fn a_drag_can_be_taken_back_and_is_not_stored_half_done() {
    let mut page = Page::of(GLIDER);
    page.send("select_all")
        .point(1, 0)
        .send(json!({ "type": "press", "tool": "select" }))
        .point(9, 9);
    assert_eq!(page.cells(), pattern(GLIDER));
    assert_eq!(page.state()["selection"]["x"], "8");
    let state = page.send("abort").state();
    assert_eq!((&state["population"], &state["undo"]), (&json!("5"), &Value::Null));
}

#[test]
fn a_selection_moves_by_dragging_and_a_click_outside_drops_it() {
    let mut page = Page::of("2o3b2o!");
    page.drag("select", [4, -1], [7, 1]).drag("select", [5, 0], [5, 2]);
    assert_eq!(page.cells(), pattern("2o2$5b2o!"));
    assert_eq!(page.state()["selection"]["y"], "1");
    assert_eq!(page.drag("select", [0, 0], [0, 0]).state()["selection"], Value::Null);
    assert_eq!(page.send("undo").state()["selection"]["y"], "-1");
}

#[test]
fn turns_and_flips_keep_the_middle_and_come_back() {
    let turn = |clockwise| json!({ "type": "turn", "clockwise": clockwise });
    let mut page = Page::of("3o$o!");
    assert_eq!(page.send(turn(true)).cells(), pattern("2o$bo$bo!"));
    assert_eq!(page.send(turn(true)).send(turn(true)).send(turn(true)).cells(), pattern("3o$o!"));
    assert_eq!(page.send(json!({ "type": "flip", "axis": "x" })).cells(), pattern("3o$2bo!"));

    let mut hexagons = Page::of("x = 3, y = 1, rule = B2/S34H\n3o!");
    let turned = hexagons.send(turn(true)).cells();
    assert_eq!(turned, pattern("x = 3, y = 3, rule = B2/S34H\no$bo$2bo!").shifted(0, -1));
}

#[test]
fn cut_cells_float_under_the_pointer_until_they_are_put_down() {
    let mut page = Page::of("3o3bo!");
    assert!(page.drag("select", [0, 0], [2, 0]).send("cut").said().ends_with("\n3o!\n"));
    let plain = page.frame();
    page.send("paste").point(6, 4).send(json!({ "type": "turn", "clockwise": true }));
    let (palette, pixels) = page.frame();
    assert_eq!(page.cells(), pattern("6bo!"));
    assert_eq!(palette.len(), plain.0.len() + 1);
    let side = page.editor.camera.magnification().exp2().round() as usize;
    assert_eq!(
        pixels.iter().filter(|&&it| usize::from(it) == plain.0.len()).count(),
        3 * side * side
    );
    page.send(json!({ "type": "press", "tool": "erase" })).send("release");
    assert_eq!(page.cells(), pattern("6bo3$6bo$6bo$6bo!"));
}

#[test]
fn pasted_text_floats_unless_there_is_nothing_to_paste_into_or_it_names_another_rule() {
    let mut page = Page::of("x = 0, y = 0, rule = B36/S23\n!");
    assert_eq!(page.paste(GLIDER).state()["population"], "5");
    assert_eq!(page.paste("xs4_33").state()["floating"]["width"], "2");
    assert_eq!(page.send("open_floating").state()["population"], "4");
    assert_eq!(page.state()["rule"], "B36/S23");
    assert_eq!(page.paste("x = 3, y = 1, rule = B3/S23\n3o!").cells(), pattern("3o!"));
}

#[test]
fn a_paste_after_everything_was_cut_keeps_the_name() {
    let mut page = Page::of("#N Mine\nx = 3, y = 1\n3o!");
    let text = page.send("select_all").send("cut").said();
    let state = page.paste(&text).send("place").state();
    assert_eq!([&state["name"], &state["population"]], ["Mine", "3"]);
}

#[test]
fn a_paste_that_is_opened_instead_has_the_rule_that_it_names() {
    let torus = "x = 3, y = 1, rule = B3/S23:T9,9\n3o!";
    assert_eq!(Page::of("o!").paste(torus).send("open_floating").cells(), pattern(torus));
}

#[test]
fn a_paste_floats_in_view_when_the_camera_has_left_the_pointer() {
    let mut page = Page::of("o!");
    page.point(0, 0).send(json!({ "type": "look_at", "cell": "900,0" }));
    assert_eq!(page.paste("o!").state()["floating"]["x"], "900");
}

#[test]
fn a_bounded_grid_takes_the_pattern_in_and_says_when_cells_leave_it() {
    let mut page = Page::of("#CXRLE Pos=500,500\nx = 3, y = 1\n3o!");
    page.send(json!({ "type": "set_rule", "rule": "B3/S23:T9,9" }));
    assert_eq!(page.cells().bounds(), Some(Rect::new(-1, 0, 3, 1)));
    assert!(page.send(json!({ "type": "move", "dx": 3, "dy": 0 })).events.is_empty());
    assert!(page.send(json!({ "type": "move", "dx": 1, "dy": 0 })).said().contains("outside"));
}

#[test]
fn typing_a_name_is_one_step_and_keeps_the_comments_that_a_page_is_not_told() {
    let comments = format!("#C {}\n", "long ".repeat(200)).repeat(300);
    let mut page = Page::of(&format!("{comments}x = 1, y = 1\no!"));
    let shown = page.state()["comments"].take();
    assert!(shown.as_str().unwrap().lines().count() < 300);
    for name in ["A", "Ab"] {
        page.send(json!({ "type": "describe", "name": name, "comments": shown }));
    }
    assert_eq!((page.cells().name(), page.cells().comments().len()), (Some("Ab"), 300));
    assert_eq!(page.send("undo").cells().name(), None);
}

#[test]
fn a_fill_replaces_the_selection_alone() {
    let mut page = Page::of("x = 4, y = 1, rule = WireWorld\n4A!");
    page.drag("select", [2, 0], [3, 1]);
    let fill = |density| json!({ "type": "fill", "density": density, "state": 3, "seed": -1 });
    assert_eq!(page.send(fill(1.0)).cells(), pattern("x = 4, y = 2, rule = WireWorld\n2A2C$2.2C!"));
    assert_eq!(page.send(fill(0.0)).cells(), pattern("x = 2, y = 1, rule = WireWorld\n2A!"));
}

#[test]
fn only_the_selection_advances() {
    let mut page = Page::of("3o3b3o!");
    page.drag("select", [0, 0], [2, 0]).send("advance_selection");
    assert_eq!(page.cells(), pattern("bo$bo4b3o$bo!").shifted(0, -1));
    assert_eq!(
        (page.state()["selection"]["height"].take(), page.generation()),
        (json!("3"), "0".into())
    );
}

#[test]
fn a_rule_with_fewer_states_keeps_the_live_cells() {
    let mut page = Page::of("x = 4, y = 1, rule = LifeHistory\nABCD!");
    assert_eq!(page.send(json!({ "type": "set_rule", "rule": "Life" })).cells(), pattern("obo!"));
    assert!(page.said().contains("fewer states"));
    page.send(json!({ "type": "set_rule", "rule": "B9" })).said();
    assert_eq!(page.send("undo").state()["rule"], "LifeHistory");
}

#[test]
fn the_history_forgets_its_oldest_steps_to_keep_within_its_memory() {
    let work = |seed| {
        let pattern = Pattern::soup(64, 64, seed).unwrap();
        Work { start: pattern.clone(), pattern, selection: None, document: Document::default() }
    };
    let mut history = History::new(Some(3 * work(0).pattern.memory()));
    for seed in 0..10 {
        history.push("fill", work(seed), &work(seed + 1).pattern);
    }
    let kept = std::iter::from_fn(|| history.undo(work(0))).map(|work| work.pattern);
    assert!(kept.eq([9, 8, 7].map(|seed| work(seed).pattern)));
}
