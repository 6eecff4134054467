//! Pictures are decoded and compared with the cells that they were drawn from.

mod hexagons;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::time::Duration;

use num_bigint::{BigInt, BigUint};
use proptest::prelude::*;

use super::palette::Rgb;
use super::sample::{Axis, sample};
use super::summary::Summaries;
use super::*;
use crate::testing::{Cells, pattern_of, picture, seeded, soup};
use crate::tree::{Forest, Level, NodeId};
use crate::{ErrorKind, Pattern, Point, Rect, Rule};

fn glider() -> Pattern {
    picture([" o ", "  o", "ooo"])
}

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

fn view(x: i64, y: i64, scale: Scale, width: u32, height: u32) -> Viewport {
    Viewport::new(&Point::new(x, y), scale, width, height).unwrap()
}

fn paint(pattern: &Pattern, viewport: &Viewport) -> Image {
    Painter::new(pattern).paint(viewport, &Style::default().mark_specks(false))
}

fn fitted(pattern: &Pattern) -> Viewport {
    Framing::default().size(96, 64).around(&pattern.bounds().unwrap()).unwrap()
}

fn places(image: &Image) -> impl Iterator<Item = (u32, u32)> {
    (0..image.height()).flat_map(|y| (0..image.width()).map(move |x| (x, y)))
}

fn colors(image: &Image) -> Vec<Rgb> {
    places(image).map(|(x, y)| image.color(x, y)).collect()
}

fn lit(image: &Image) -> BTreeSet<(u32, u32)> {
    places(image).filter(|&(x, y)| image.shows_cells(x, y)).collect()
}

fn brightness(color: Rgb) -> u32 {
    color.map(u32::from).iter().sum()
}

fn decoded_png(image: &Image) -> Vec<Rgb> {
    let mut bytes = Vec::new();
    image.write_png(&mut bytes).unwrap();
    decoded(bytes, image.width())
}

fn decoded(bytes: Vec<u8>, width: u32) -> Vec<Rgb> {
    let mut decoder = ::png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(::png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut pixels).unwrap().width, width);
    pixels.as_chunks().0.to_vec()
}

fn svg(image: &Image) -> String {
    let mut bytes = Vec::new();
    image.write_svg(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Every cell alive, in a square of `level` at the origin.
fn solid(level: u32) -> Pattern {
    let mut forest = Forest::new(1, u64::MAX);
    let mut id = forest.leaf(&[[u16::MAX; 16]]).unwrap();
    for level in Level::LEAF.up().0..=level {
        id = forest.join(Level(level), [id; 4]).unwrap();
    }
    assert_ne!(id, NodeId::EMPTY);
    Pattern::from_tree(forest.into_tree(Level(level), id, Point::default()), Rule::life())
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn each_pixel_of_a_png_has_the_colour_of_its_cell(
        seed: u64, x in -20..40i64, y in -20..40i64, cell in 1..9u16, many_states: bool,
    ) {
        let rule = rule(if many_states { "345/2/7" } else { "B3/S23" });
        let cells = soup(seed, 45, 37, rule.states());
        let viewport = view(x, y, Scale::pixels_per_cell(cell), 53, 41);
        let image = Painter::new(&pattern_of(&cells, &rule))
            .paint(&viewport, &Style::default().grid(false));
        let mut color_of_state = BTreeMap::from([(0, image.background())]);
        for ((across, down), color) in places(&image).zip(decoded_png(&image)) {
            let [across, down] = [across, down].map(|pixel| i64::from(pixel / u32::from(cell)));
            let state = cells.get(&(x + across, y + down)).copied().unwrap_or(0);
            prop_assert_eq!(*color_of_state.entry(state).or_insert(color), color);
        }
        let distinct: BTreeSet<_> = color_of_state.values().collect();
        prop_assert_eq!(distinct.len(), color_of_state.len());
    }

    #[test]
    fn below_32_cells_a_pixel_weights_are_exact_counts_and_states_are_present(
        seed: u64, x in -40..40i64, y in -40..40i64, tile in 2..32i64, many_states: bool,
    ) {
        let rule = rule(if many_states { "345/2/7" } else { "B3/S23" });
        let cells = soup(seed, 70, 50, rule.states());
        let tree = pattern_of(&cells, &rule).tree;
        let scale = Scale::cells_per_pixel(tile as u64);
        let axes = [(x, 9), (y, 7)].map(|(start, tiles)| Axis { start: start.into(), tiles });
        let samples = sample(&tree, &Summaries::of(&tree, &crate::Context::default()).unwrap(), &axes, &scale.cells);
        for (i, (&weight, state)) in (0..).zip(samples.weights.iter().zip(&samples.states)) {
            let inside = |at: &(i64, i64)| {
                ((at.0 - x).div_euclid(tile), (at.1 - y).div_euclid(tile)) == (i % 9, i / 9)
            };
            let states: Vec<_> = cells.iter().filter(|(at, _)| inside(at)).map(|c| c.1).collect();
            prop_assert_eq!(weight, states.len() as f32);
            prop_assert!(states.contains(&state) || (states.is_empty() && *state == 0));
        }
    }

    #[test]
    fn far_out_a_pixel_is_lit_only_at_or_beside_a_cell_and_every_cell_shows(
        dots in prop::collection::vec((0..1i64 << 20, 0..1i64 << 20), 1..20),
        tile in 32..1i64 << 20, magnify in 0..35u32, corner in -1000..0i64,
    ) {
        let tile = tile << magnify;
        let spread = |at: i64| (i128::from(at) * i128::from(30 * tile) / (1 << 20)) as i64;
        let cells: Cells = dots.iter().map(|&(x, y)| ((spread(x), spread(y)), 1)).collect();
        let viewport = view(corner, corner, Scale::cells_per_pixel(tile as u64), 64, 64);
        let shown = lit(&paint(&pattern_of(&cells, &Rule::life()), &viewport));
        let pixel = |at: i64| ((at - corner) / tile) as u32;
        let held: BTreeSet<_> = cells.keys().map(|&(x, y)| (pixel(x), pixel(y))).collect();
        for (these, those) in [(&shown, &held), (&held, &shown)] {
            for (x, y) in these {
                prop_assert!(those.iter().any(|(u, v)| x.abs_diff(*u).max(y.abs_diff(*v)) <= 1));
            }
        }
    }
}

#[test]
fn a_picture_written_in_strips_is_the_same_as_one_painted_whole() {
    let dust = (0..900).map(|i| ((i * 7919 % 9000, i % 300), 1));
    let cells = dust.chain(soup(5, 40, 300, 2)).collect();
    for (name, scale) in [
        ("B3/S23:T8000,500", Scale::cells_per_pixel(2u8)),
        ("B2/S34H", Scale::cells_per_pixel(2u8)),
        ("B2/S34H", Scale::pixels_per_cell(3)),
    ] {
        let (pattern, style) = (pattern_of(&cells, &rule(name)), Style::default());
        let (width, height) = if scale.pixels == 1 { (8000, 160) } else { (27_000, 200) };
        let viewport = Framing::default().size(width, height).scale(scale).of(&pattern).unwrap();
        let (painter, mut png, mut text) = (Painter::new(&pattern), Vec::new(), Vec::new());
        painter.write_png(&viewport, &style, &mut png).unwrap();
        painter.write_svg(&viewport, &style, &mut text).unwrap();
        let whole = painter.paint(&viewport, &style);
        assert!(decoded(png, width) == decoded_png(&whole), "{name}");
        assert!(text == svg(&whole).as_bytes(), "{name}");
    }
}

#[test]
fn a_pattern_looks_the_same_wherever_it_lies() {
    let far = BigInt::from(10).pow(300);
    let moved = glider().shifted(far.clone(), -far);
    assert_eq!(paint(&moved, &fitted(&moved)), paint(&glider(), &fitted(&glider())));
}

#[test]
fn a_tree_of_sixty_thousand_levels_is_drawn_whole_and_close_up() {
    let square = solid(60_000);
    let painter = Painter::new(&square);
    let whole = painter.paint(&fitted(&square), &Style::default());
    assert!((48 * 48..=50 * 50).contains(&lit(&whole).len()));
    let last = (BigInt::from(1) << 60_000) - 2;
    let corner = Viewport::new(&Point::new(last, -3), Scale::pixels_per_cell(1), 4, 4).unwrap();
    assert_eq!(lit(&painter.paint(&corner, &Style::default())), [(0, 3), (1, 3)].into());
}

#[test]
fn one_glider_stays_visible_beside_a_vast_dense_square() {
    let pattern = solid(200).union(&glider().shifted(BigInt::from(1) << 202, 0)).unwrap();
    let image = Painter::new(&pattern).paint(&fitted(&pattern), &Style::default());
    let speck: Vec<_> = lit(&image).into_iter().filter(|(x, _)| *x > 60).collect();
    assert_eq!(speck.len(), 9);
    assert!(brightness(image.color(speck[0].0, speck[0].1)) > brightness(image.background()) + 300);
}

#[test]
fn denser_pixels_are_brighter() {
    let block = |x: i64, side: i64| (0..side * side).map(move |i| ((x + i % side, i / side), 1));
    let cells = block(0, 2).chain(block(64, 8)).chain(block(128, 30)).collect();
    let viewport = view(0, 0, Scale::cells_per_pixel(64u8), 4, 1);
    let row = colors(&paint(&pattern_of(&cells, &Rule::life()), &viewport));
    assert!([3, 0, 1, 2].map(|x| brightness(row[x])).is_sorted_by(|a, b| a < b));
}

#[test]
fn an_even_density_has_an_even_shade_at_a_scale_that_is_no_power_of_two() {
    let image = paint(&solid(40), &view(12_345, 6_789, Scale::cells_per_pixel(1_000u32), 40, 40));
    assert_eq!(colors(&image).into_iter().collect::<BTreeSet<_>>().len(), 1);
}

#[test]
fn a_viewport_far_from_the_pattern_is_blank() {
    for scale in [Scale::pixels_per_cell(3), Scale::cells_per_pixel(1u64 << 40)] {
        for sign in [-1, 1] {
            let corner = Point::new(BigInt::from(sign) << 90, 0);
            let viewport = Viewport::new(&corner, scale.clone(), 8, 8).unwrap();
            assert_eq!(lit(&paint(&solid(50), &viewport)), [].into());
        }
    }
}

#[test]
fn large_cells_get_a_grid_that_moves_with_a_fraction_of_a_cell() {
    let viewport = view(1, 0, Scale::pixels_per_cell(8), 10, 10).shifted(1, 0, 4u8);
    let image = paint(&glider(), &viewport);
    let top_cell: BTreeSet<_> = (0..5).flat_map(|x| (0..7).map(move |y| (x, y))).collect();
    assert_eq!(lit(&image).into_iter().filter(|(_, y)| *y < 8).collect::<BTreeSet<_>>(), top_cell);
    assert_ne!(image.color(5, 0), image.background());
    assert_eq!(decoded_png(&image), colors(&image));
}

#[test]
fn a_live_background_has_the_colour_of_live_cells() {
    let even = glider().with_rule(rule("B03/S23")).unwrap();
    let odd = even.clone().with_generation(1).unwrap();
    let [even, odd] = [even, odd].map(|p| paint(&p, &view(0, 0, Scale::pixels_per_cell(1), 3, 3)));
    assert!(brightness(even.color(1, 0)) > brightness(even.background()));
    assert!(brightness(odd.color(1, 0)) < brightness(odd.background()));
}

#[test]
fn the_outside_of_a_bounded_grid_is_shaded() {
    let torus = Pattern::new(rule("B3/S23:T4,2"));
    let image = paint(&torus, &view(-4, -4, Scale::pixels_per_cell(1), 8, 8));
    let inside = places(&image).filter(|&(x, y)| image.color(x, y) == image.background());
    assert!(inside.eq((3..5).flat_map(|y| (2..6).map(move |x| (x, y)))));
}

#[test]
fn all_256_states_show_in_both_themes_at_any_scale() {
    let cells = (1..=255).map(|state| ((2 * i64::from(state), 0), state)).collect();
    let painter = Painter::new(&pattern_of(&cells, &rule("23/3/256")));
    for theme in [Theme::Dark, Theme::Light] {
        for scale in [1u8, 2].map(Scale::cells_per_pixel) {
            let image = painter.paint(&view(0, 0, scale, 512, 1), &Style::default().theme(theme));
            let seen = decoded_png(&image).into_iter().filter(|&color| color != image.background());
            assert_eq!(seen.count(), 255);
        }
    }
}

#[test]
fn a_default_picture_holds_the_whole_pattern_within_its_room() {
    for side in [1u64, 37, 40, 311, 936, 937, 1256, 5000, 1 << 50] {
        let corners = [(0, 0), (side as i64, side as i64 / 2)].map(|at| (at, 1)).into();
        let pattern = pattern_of(&corners, &Rule::life());
        let viewport = Framing::default().around(&pattern.bounds().unwrap()).unwrap();
        assert!(viewport.width() <= 1280 && viewport.height() <= 960, "{side}: {viewport:?}");
        let image = paint(&pattern, &viewport);
        assert_eq!(image.tiles.iter().filter(|&&tile| tile != 0).count(), 2, "{side}");
    }
}

#[test]
fn an_absurd_size_is_refused() {
    let vast = Rect::new(0, 0, BigUint::from(10u8).pow(100), 1);
    let kind = |framing: Framing| framing.around(&vast).unwrap_err().kind();
    assert_eq!(kind(Framing::default().scale(Scale::pixels_per_cell(1))), ErrorKind::Limit);
    assert_eq!(kind(Framing::default().size(u32::MAX, u32::MAX)), ErrorKind::Limit);
    assert_eq!(kind(Framing::default().size(10_000, 10_000)), ErrorKind::Limit);
    assert_eq!(kind(Framing::default().size(0, 10)), ErrorKind::Input);
}

#[test]
fn an_svg_has_a_rectangle_for_each_run_of_cells() {
    let text = svg(&paint(&glider(), &view(0, 0, Scale::pixels_per_cell(5), 15, 15)));
    assert!(text.contains(r#"viewBox="0 0 15 15""#) && text.contains("scale(5)"));
    assert!(text.contains(r#"d="M1 0h1v1H1zM2 1h1v1H2zM0 2h3v1H0z""#));
}

#[test]
fn a_name_or_comment_in_an_svg_stays_text() {
    let pattern = glider().with_name("</title><script>&").with_comments(["]]>\u{1}\u{ffff}<a>"]);
    let text = svg(&paint(&pattern, &fitted(&pattern)));
    assert!(text.contains("<title>&lt;/title&gt;&lt;script&gt;&amp;</title>"));
    assert!(text.contains("<desc>]]&gt;\u{fffd}\u{fffd}&lt;a&gt;</desc>"));
}

#[test]
fn the_frames_of_a_gif_add_up_to_the_images() {
    let viewport = view(-1, -1, Scale::pixels_per_cell(6), 50, 40);
    let inverted = glider().with_rule(rule("B03/S23")).unwrap().with_generation(1).unwrap();
    let patterns = [glider(), glider().shifted(2, 1), glider().shifted(2, 1), inverted, glider()];
    let images = patterns.map(|pattern| paint(&pattern, &viewport));
    let mut animation = Animation::new(Vec::new(), &images[0], Duration::from_millis(70)).unwrap();
    images[1..].iter().for_each(|image| animation.push(image).unwrap());
    assert!(animation.push(&paint(&glider(), &fitted(&glider()))).is_err());

    let mut options = ::gif::DecodeOptions::new();
    options.set_color_output(::gif::ColorOutput::RGBA);
    let decoder = options.read_info(Cursor::new(animation.finish().unwrap())).unwrap();
    let mut screen = vec![[0; 3]; 50 * 40];
    let shown = decoder.into_iter().map(|frame| {
        let frame = frame.unwrap();
        assert_eq!(frame.delay, 7);
        for (i, rgba) in (0..).zip(frame.buffer.chunks(4)) {
            let (x, y) = (frame.left + i % frame.width, frame.top + i / frame.width);
            screen[usize::from(y * 50 + x)].copy_from_slice(&rgba[..3]);
        }
        screen.clone()
    });
    assert!(shown.eq(images.iter().map(colors)));
}
