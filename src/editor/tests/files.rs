//! Opening, scripts, links, stored work and exports.

use super::*;

const FADE: &str =
    "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n";

fn restore(bytes: &[u8]) -> Page {
    let mut page = Page::of("o!");
    page.editor.obey(Command::Restore { data: Data::new(bytes) });
    page.work();
    page
}

#[test]
fn a_bad_file_gives_a_message_and_the_commands_for_it_are_dropped() {
    let mut page = Page::of(GLIDER);
    page.editor.obey(Command::Open {
        data: Data::new("x = 1, y = 1, rule = B9\no!"),
        name: Some("a.rle".into()),
    });
    assert!(page.ask("play").work().said().starts_with("a.rle: line 1"));
    let state = page.state();
    assert_eq!((&state["undo"], &state["playing"]), (&Value::Null, &json!(false)));
    assert_eq!(page.cells(), pattern(GLIDER));
}

#[test]
fn every_example_opens_as_a_new_document() {
    let mut page = Page::of(GLIDER);
    let Some(Event::Examples { examples }) = page.send("list_examples").events.pop() else {
        panic!()
    };
    for (number, example) in (1..).zip(&examples) {
        let state = page.send(json!({ "type": "open_example", "id": example.id })).state();
        assert_eq!((&state["name"], &state["document"]), (&json!(example.name), &json!(number)));
        assert!(example.description.ends_with('.'));
    }
    assert_eq!(page.send("undo").state()["document"], examples.len() - 1);
}

#[test]
fn a_file_lends_its_name_and_undo_looks_at_the_pattern_before_it() {
    let mut page = Page::of("#CXRLE Pos=900,0\nx = 1, y = 1\no!");
    page.editor.obey(Command::Open { data: Data::new(GLIDER), name: Some("p4.v2.rle.gz".into()) });
    assert_eq!(page.work().state()["name"], "p4.v2");
    assert_eq!(page.send("undo").state()["centre"]["x"], "900");
}

#[test]
fn a_rule_file_becomes_the_rule_and_serves_the_patterns_that_name_it() {
    let mut page = Page::of("o!");
    assert_eq!(page.open(FADE).send("step").cells().get(0, 0), 2);
    assert_eq!(page.open("x = 3, y = 1, rule = Fade\nA.B!").send("step").cells().get(0, 0), 2);
    let link = page.send("link").said();
    assert_eq!(
        Page::of("o!").send(json!({ "type": "open_link", "fragment": link })).cells(),
        page.cells()
    );
    assert_eq!(restore(&page.send("store").bytes()).cells(), page.cells());
}

#[test]
fn a_script_sets_the_view_and_the_speed_and_the_rest_is_named() {
    let script =
        "#C [[ ZOOM 5 X 10 Y -2 THEME 3 \"ZOOM 9\"\n#C GPS 12 STEP 3 AUTOSTART T 50 ZOOM -4 ]]\n";
    let mut page = Page::of("o!");
    assert!(
        page.open(format!("{script}x = 3, y = 3\n{GLIDER}"))
            .said()
            .ends_with("ignored: T, THEME, ZOOM")
    );
    let state = page.state();
    assert_eq!(state["centre"], json!({ "x": "11", "y": "-1" }));
    assert_eq!([&state["zoom"], &state["rate"]], [5f64.log2(), 12.0]);
    assert_eq!((&state["step"], &state["playing"]), (&json!("3"), &json!(true)));
    let state = page.open("#C [[ ZOOM -4 ]]\nx = 1, y = 1\no!").state();
    assert_eq!(
        [&state["zoom"], &state["step"], &state["playing"]],
        [&json!(-2.0), &json!("1"), &json!(false)]
    );
}

#[test]
fn a_link_brings_back_the_start_the_generation_and_the_comments() {
    let mut page = Page::of("#N a&b=c + 100%\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!");
    let fragment = page.go_to("10^20").send("link").said();
    let mut other = Page::of("o!");
    assert_eq!(
        other.send(json!({ "type": "open_link", "fragment": fragment })).cells(),
        page.cells()
    );
    assert_eq!(
        (other.generation(), other.cells().name()),
        (page.generation(), Some("a&b=c + 100%"))
    );
    assert_eq!(other.send("reset").cells(), page.send("reset").cells());
}

/// These must open in every release.
#[test]
fn links_of_version_1_open() {
    let moved = "x = 3, y = 3, rule = B36/S23\n2$3bo$4bo$2b3o!";
    for (fragment, expected) in [
        ("#pattern=bo$2bo$3o!&rule=B36%2FS23&generation=8", moved),
        (
            "#generation=2^3&other=1&pattern=x+%3D+3%2C+y+%3D+3%2C+rule+%3D+B36%2FS23%0Abo%242bo%243o%21",
            moved,
        ),
        (
            "#pattern=%23CXRLE%20Pos%3D2%2C2%0Ax%20%3D%203%2C%20y%20%3D%203%2C%20rule%20%3D%20B36/S23%0Abo$2bo$3o%21",
            moved,
        ),
        ("pattern=xs4_33&version=1", "2o$2o!"),
    ] {
        let mut page = Page::of("o!");
        assert_eq!(
            page.send(json!({ "type": "open_link", "fragment": fragment })).cells(),
            pattern(expected)
        );
    }
    let later = json!({ "type": "open_link", "fragment": "#version=2&pattern=3o!" });
    assert!(Page::of("o!").send(later).said().contains("later release"));
}

#[test]
fn stored_work_comes_back_under_any_rule() {
    for rule in [
        "B3/S23",
        "B03/S23",
        "LifeHistory",
        "WireWorld",
        "B2/S34H:T20,20",
        "R2,C0,M1,S2..4,B3..3,NM",
    ] {
        let mut page =
            Page::of(&format!("#N Name\n#C Comment\nx = 3, y = 3, rule = {rule}\n{GLIDER}"));
        page.drag("draw", [-3, -2], [-1, -2]).go_to("3").drag("select", [-1, 0], [4, 2]);
        let mut restored = restore(&page.send("store").bytes());
        let [before, after] = [&mut page, &mut restored].map(Page::state);
        for key in ["name", "comments", "generation", "edited", "zoom", "centre"] {
            assert_eq!(before[key], after[key], "{rule} {key}");
        }
        assert_eq!(
            (restored.cells(), &restored.editor.selection),
            (page.cells(), &page.editor.selection)
        );
        assert_eq!(restored.send("reset").cells(), page.send("reset").cells());
    }
}

#[test]
fn large_work_is_stored_although_a_jump_began_just_before() {
    let mut page = Page::of("o!");
    let soup = Pattern::soup(1536, 1536, 1).unwrap();
    page.editor.open(Scene::of(soup.clone()));
    let _never_run = page.ask("step").editor.take_job();
    page.ask("store");
    std::thread::sleep(jobs::LONG);
    page.editor.tick();
    assert_eq!(restore(&page.work().bytes()).cells(), soup);
}

/// This must open in every release.
#[test]
fn stored_work_of_version_1_opens() {
    let stored = include_str!("work-1.txt");
    let mut page = restore(stored.as_bytes());
    assert_eq!(page.cells(), pattern(GLIDER).shifted(2, 2));
    let state = page.state();
    assert_eq!([&state["name"], &state["generation"], &state["step"]], ["Glider", "8", "4"]);
    assert_eq!(
        (page.editor.selection.clone(), &state["edited"]),
        (Some(Rect::new(-1, 0, 6, 5)), &json!(true))
    );
    assert_eq!(page.send("reset").cells(), pattern(GLIDER));

    assert!(
        restore(stored.replace("\"version\":1", "\"version\":2").as_bytes())
            .said()
            .contains("later release")
    );
    assert!(restore(&stored.as_bytes()[..200]).said().contains("damaged"));
}

#[test]
fn it_exports_cells_and_pictures_of_the_view() {
    let mut page = Page::of("#N ../A glider\nx = 3, y = 3\nbo$2bo$3o!");
    let export = |format| json!({ "type": "export", "format": format, "frames": 5 });
    for format in ["rle", "mc", "cells", "life105", "life106", "mcell", "text"] {
        let text = String::from_utf8(page.send(export(format)).bytes()).unwrap();
        assert_eq!(pattern(&text).at(0, 0), page.cells(), "{format}");
    }
    assert!(
        matches!(&page.send(export("rle")).events[..], [.., Event::File { name, .. }] if name == "a-glider.rle")
    );
    assert_eq!(page.send(export("apgcode")).bytes(), b"xq4_153\n");

    let shown = page.frame().1;
    let png = std::io::Cursor::new(page.send(export("png")).bytes());
    let mut reader = png::Decoder::new(png).read_info().unwrap();
    let mut indexes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut indexes).unwrap();
    assert_eq!(indexes, shown);
    let gif = page.send(export("gif")).bytes();
    assert_eq!(gif::DecodeOptions::new().read_info(&gif[..]).unwrap().into_iter().count(), 5);
}

#[test]
fn a_whole_forum_post_opens() {
    let rle = "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";
    for post in [
        format!(
            "Re: Small ships\nby someone\n#12\nLook at this!\n\nCode: Select all\n\n{rle}\nNice.\n"
        ),
        format!(
            "Run [code]make[/code] first.\n[code]\nmake\n[/code]\nThen:\n[code]{rle}[/code]\nNice."
        ),
        format!("1000\r\nLook:\r\n```rle\r\n{rle}\r\n```\r\nNice."),
        format!("Look:\n{rle}"),
    ] {
        let mut page = Page::of("o!");
        assert!(page.open(post.as_str()).said().starts_with("the text above line"), "{post}");
        assert_eq!(
            (page.cells(), page.cells().name()),
            (pattern(GLIDER), Some("Glider")),
            "{post}"
        );
    }
    let mut page = Page::of("o!");
    assert_eq!(page.open("Look:\n[code]3o![/code]").cells(), pattern("3o!"));
    assert!(page.open("Look:\n\nx = 1, y = 1, rule = B9\no!").said().starts_with("line 3"));
    for post in [
        format!(
            "My rule:\n[code]{FADE}[/code]\nA dot:\n[code]x = 1, y = 1, rule = Fade\nA![/code]"
        ),
        format!("{FADE}\nx = 1, y = 1, rule = Fade\nA!"),
    ] {
        assert_eq!(Page::of("3o!").open(post).send("step").cells().get(0, 0), 2);
    }
}
