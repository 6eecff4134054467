//! Playing, stepping and jumping, and engines that fail.

use super::*;

#[test]
fn it_goes_to_any_generation_and_back() {
    let mut page = Page::of(R_PENTOMINO);
    assert_eq!(page.go_to("1,103").state()["population"], "116");
    assert_eq!(page.go_to("-1102").cells(), pattern(R_PENTOMINO).advanced(1).unwrap());
    assert_eq!(page.send("undo").generation(), "1103");
    assert_eq!(page.send("reset").cells(), pattern(R_PENTOMINO));
    assert_eq!(page.send("undo").generation(), "1103");
    assert!(page.events.is_empty());
}

#[test]
fn every_step_counts_while_the_engine_is_busy() {
    let mut page = Page::of(GLIDER);
    page.ask(json!({ "type": "set_step", "count": "4" })).ask("step").ask("step").ask("step");
    assert_eq!(page.ask("step_back").work().cells(), pattern(GLIDER).shifted(2, 2));
    assert_eq!(page.send(json!({ "type": "step_back", "count": "100" })).generation(), "0");
    assert_eq!(page.send("step_back").said(), "the pattern starts at generation 0");
}

#[test]
fn a_run_that_plays_is_one_step_of_the_history_and_an_edit_is_a_new_start() {
    let mut page = Page::of(GLIDER);
    assert_eq!(page.play(8).generation(), "8");
    let edited = page.drag("draw", [-5, 0], [-3, 0]).cells();
    assert_eq!(page.state()["playing"], true);
    assert_eq!(page.play(3).cells(), edited.advanced(3).unwrap());
    assert_eq!(page.send("reset").cells(), edited);
    for (generation, population) in [("11", "8"), ("8", "8"), ("8", "5"), ("0", "5")] {
        let state = page.send("undo").state();
        assert_eq!([&state["generation"], &state["population"]], [generation, population]);
    }
    assert_eq!(page.state()["undo"], Value::Null);
}

#[test]
fn the_step_doubles_by_itself_until_a_reset() {
    let mut page = Page::of(GLIDER);
    page.send(json!({ "type": "set_accelerating", "on": true })).play(48);
    assert_eq!(page.generation(), (16 * (1 + 2 + 4)).to_string());
    assert_eq!(page.state()["step"], "8");
    assert_eq!(page.send("reset").state()["step"], "1");
}

#[test]
fn an_alternating_background_never_flashes() {
    let mut page = Page::of("x = 3, y = 3, rule = B03/S23\nbo$2bo$3o!");
    let background = page.frame().0[0];
    assert_eq!(page.play(1).generation(), "2");
    assert_eq!(page.send("step").generation(), "3");
    assert_eq!(page.frame().0[0], background);
}

#[test]
fn the_answer_to_a_cancelled_jump_is_dropped_and_the_next_starts_from_what_shows() {
    let mut page = Page::of(GLIDER);
    page.go_to("4").ask(json!({ "type": "go_to", "generation": "400" }));
    let job = page.editor.take_job().unwrap();
    assert!(page.editor.wants_job());
    page.ask("cancel").ask("step");
    assert!(!page.editor.wants_job() && page.editor.take_job().is_none());
    let late = page.engine.run(sent(&job), |_| {});
    page.editor.report(late);
    assert_eq!(page.work().cells(), pattern(GLIDER).advanced(5).unwrap());
}

#[test]
fn a_lost_engine_leaves_the_pattern_and_its_history() {
    let mut page = Page::of(GLIDER);
    page.go_to("4").ask("play").editor.tick();
    let job = page.editor.take_job().unwrap();
    let late = page.engine.run(job, |_| {});
    page.engine = Engine::new(Options::default());
    page.editor.engine_lost("out of memory");
    assert_eq!(page.work().said(), "out of memory");
    assert!(!page.editor.is_busy());

    let job = page.ask(json!({ "type": "step", "count": "4" })).editor.take_job().unwrap();
    page.editor.report(late);
    assert_eq!(page.generation(), "4");
    let report = page.engine.run(job, |_| {});
    page.editor.report(report);
    assert_eq!(page.cells(), pattern(GLIDER).shifted(2, 2));
    assert_eq!(page.send("undo").send("undo").cells(), pattern(GLIDER));
}

#[test]
fn a_rule_that_explodes_gives_a_message_and_changes_nothing() {
    let seeds = "x = 3, y = 2, rule = B2/S\n2o$obo!";
    let mut page = Page::with(seeds, Options { largest_answer: 2000, ..Options::default() });
    let before = page.go_to("2").cells();
    assert!(page.go_to("200").said().contains("memory"));
    assert_eq!(page.cells(), before);
    assert_eq!(page.send("step").cells(), before.advanced(1).unwrap());
    assert_eq!(page.send("undo").send("undo").cells(), pattern(seeds));
}

#[test]
fn the_chart_has_what_has_shown_or_evenly_spaced_generations() {
    let mut page = Page::of(R_PENTOMINO);
    let chart =
        page.send(json!({ "type": "set_charting", "on": true })).play(2).state()["chart"].take();
    assert_eq!(chart["points"], json!([[0.0, 5.0 / 7.0], [0.5, 6.0 / 7.0], [1.0, 1.0]]));
    let chart = page.send(json!({ "type": "chart", "generation": "100" })).state()["chart"].take();
    assert_eq!(chart["points"].as_array().unwrap().len(), 101);
    assert_eq!((&chart["last"], page.generation()), (&json!("100"), "2".into()));
    assert_eq!(page.send("pause").drag("draw", [9, 9], [9, 9]).state()["chart"]["first"], "2");
}

#[test]
fn an_idle_engine_fills_the_chart_across_a_jump_and_gives_way_to_a_step() {
    let mut page = Page::of(R_PENTOMINO);
    page.send(json!({ "type": "chart", "generation": "3" })).go_to("100").editor.tick();
    assert!(page.editor.is_busy());
    page.ask("step");
    assert!(page.editor.jobs.purposes().all(Purpose::is_run));
    page.work().editor.tick();
    assert_eq!(page.work().state()["chart"]["points"].as_array().unwrap().len(), 102);
    page.editor.tick();
    assert!(!page.editor.is_busy());
}

#[test]
fn it_identifies_the_selection_and_names_the_object_under_the_pointer() {
    let mut page = Page::of("x = 12, y = 3, rule = LifeHistory\n.A8.2A$2.AB6.2A$3A!");
    assert_eq!(
        page.drag("select", [-1, -1], [4, 4]).send("identify").said(),
        "Spaceship of period 4, c/4 diagonal: glider"
    );
    for (x, name) in [(10, json!("block")), (1, json!("glider")), (6, Value::Null)] {
        page.point(x, 1).editor.tick();
        assert_eq!(page.work().state()["pointer"]["object"], name);
    }
    page.editor.tick();
    assert!(!page.editor.is_busy());
}
