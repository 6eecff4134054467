//! The camera, frames, and the packets that they travel in.

use super::*;

#[test]
fn a_frame_comes_only_when_the_picture_has_changed() {
    let mut page = Page::of(GLIDER);
    let serial = |page: &mut Page, seen| match page.editor.reply(&VIEW, seen, None).events.pop() {
        Some(Event::Frame { serial, .. }) => Some(serial),
        _ => None,
    };
    let first = serial(&mut page, 0).unwrap();
    assert_eq!(serial(page.point(1, 1).send("select_all"), first), None);
    assert_eq!(serial(&mut page, 0), Some(first));
    assert_eq!(serial(page.send("step"), first), Some(first + 1));
}

#[test]
fn the_pointer_is_the_cell_that_shows_under_it_among_squares_and_hexagons() {
    for rule in ["B3/S23", "B2/S34H"] {
        let soup = Pattern::soup(40, 40, 1).unwrap().with_rule(rule.parse().unwrap()).unwrap();
        let mut page = Page::of(&soup.to_text(crate::Format::Rle).unwrap());
        for doublings in [0.0, 0.7, 1.3, 0.9] {
            page.send(json!({ "type": "zoom", "doublings": doublings, "at": [90, 71] }));
            page.send(json!({ "type": "pan", "dx": 7, "dy": -3 }));
            let pixels = page.frame().1;
            let viewport = page.editor.camera.viewport().unwrap();
            for (at, &index) in (0..).zip(&pixels).step_by(7).filter(|(_, index)| **index < 2) {
                let cell = viewport.cell_at([at % VIEW.width as i32, at / VIEW.width as i32]);
                assert_eq!(soup.tree.get(&cell), index, "{rule} {doublings} {cell:?}");
            }
            assert_eq!(page.point(20, 20).editor.pointer, Some(Point::new(20, 20)));
        }
    }
}

#[test]
fn panning_moves_the_picture_by_single_pixels() {
    for rule in ["B3/S23", "B2/S34H"] {
        let mut page = Page::of(&format!("x = 3, y = 3, rule = {rule}\n{GLIDER}"));
        page.send(json!({ "type": "zoom", "doublings": 1.2 }));
        let first_lit = |page: &mut Page| page.frame().1.iter().position(|&it| it == 1).unwrap();
        let start = first_lit(&mut page);
        for pixels in 1..20 {
            page.send(json!({ "type": "pan", "dx": -1, "dy": -1 }));
            assert_eq!(first_lit(&mut page), start + pixels * (VIEW.width as usize + 1));
        }
    }
}

#[test]
fn zooming_keeps_the_cell_under_the_pivot() {
    let mut page = Page::of(GLIDER);
    let under = |page: &Page| page.editor.camera.viewport().unwrap().cell_at([31, 97]);
    let cell = under(&page);
    for doublings in [0.25, 0.25, 3.0, -3400.0, 3400.0] {
        page.send(json!({ "type": "zoom", "doublings": doublings, "at": [31, 97] }));
        if page.editor.camera.zoom_level() < 0 {
            assert_eq!(under(&page), cell);
        }
    }
}

#[test]
fn it_fits_selects_and_edits_a_pattern_10_to_the_1000_wide() {
    let far = num_bigint::BigInt::from(10).pow(1000);
    let block = pattern("2o$2o!");
    let mut page = Page::of("o!");
    page.editor.open(Scene::of(block.union(&block.shifted(far.clone(), 0)).unwrap()));
    assert!(page.frame().1.iter().filter(|&&index| index != 0).count() >= 2);
    page.send(json!({ "type": "point", "at": [0, 0] }))
        .send(json!({ "type": "press", "tool": "select" }));
    page.send(json!({ "type": "point", "at": [100, 119] })).send("release");
    assert_eq!(page.state()["selection"]["outline"][2], json!([101.0, 120.0]));
    assert_eq!(page.send("clear").cells(), block.shifted(far, 0));
    assert!(page.send(json!({ "type": "press", "tool": "draw" })).said().starts_with("zoom in"));
}

#[test]
fn the_keyboard_moves_the_pointer_and_the_view_keeps_up() {
    let mut page = Page::of("o!");
    page.send(json!({ "type": "nudge", "dx": 1, "dy": 0 }))
        .send(json!({ "type": "press", "tool": "draw" }));
    page.send(json!({ "type": "nudge", "dx": 499, "dy": 0 })).send("release");
    assert_eq!(page.cells(), pattern("501o!"));
    assert_eq!(page.state()["centre"]["x"], "500");
}

#[test]
fn packets_carry_data_after_their_json() {
    let commands = json!([{ "type": "open", "data": 3 }, { "type": "paste", "data": 2 }]);
    let text = json!({ "view": VIEW, "seen": 0, "commands": commands }).to_string();
    let packet = [&(text.len() as u32).to_le_bytes(), text.as_bytes(), b"3o!o!"].concat();
    for length in 0..packet.len() {
        assert!(Request::unpack(&packet[..length]).is_err());
    }
    let mut page = Page::of(GLIDER);
    let reply = page.editor.exchange(Request::unpack(&packet).unwrap()).pack();
    let (json, pixels) =
        reply[4..].split_at(u32::from_le_bytes(reply[..4].try_into().unwrap()) as usize);
    let json: Value = serde_json::from_slice(json).unwrap();
    assert_eq!(
        (&json["state"]["busy"], &json["events"][0]["data"]),
        (&json!(true), &json!(200 * 120))
    );
    assert_eq!(pixels.len(), 200 * 120);
    // The paste has waited for the pattern that it is meant for.
    let state = page.work().state();
    assert_eq!([&state["population"], &state["floating"]["width"]], ["3", "1"]);
}
