//! Hexagons lie where the rule's neighbourhood puts them.

use super::*;

fn hexagonal(cells: &Cells) -> Pattern {
    pattern_of(cells, &rule("B2/S34H"))
}

fn draw(pattern: &Pattern, framing: &Framing) -> Image {
    Painter::new(pattern).paint(&framing.of(pattern).unwrap(), &Style::default().grid(false))
}

#[test]
fn a_cell_touches_its_six_neighbours_and_no_other_cell() {
    for side in [2, 4, 7, 24] {
        let framing =
            Framing::default().window(Rect::new(-2, -2, 5, 5)).scale(Scale::pixels_per_cell(side));
        let pixels = |at| lit(&draw(&hexagonal(&[(at, 1)].into()), &framing));
        let centre = pixels((0, 0));
        let around = (-2..=2).flat_map(|y| (-2..=2).map(move |x| (x, y)));
        let touching = around.filter(|&at| at != (0, 0)).filter(|&at| {
            let other = pixels(at);
            assert!(other.len() == centre.len() && other.is_disjoint(&centre), "{side} {at:?}");
            let beside = |&(x, y): &(u32, u32)| [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
            centre.iter().flat_map(beside).any(|pixel| other.contains(&pixel))
        });
        let touching: Vec<_> = touching.collect();
        assert_eq!(touching, [(-1, -1), (0, -1), (-1, 0), (1, 0), (0, 1), (1, 1)], "{side}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_picture_without_a_margin_holds_every_hexagon_and_no_more(
        seed: u64, x in -99..99i64, y in -99..99i64, half in 1..6u16, height in 1..300i64,
    ) {
        let cells = soup(seed, 9, height, 2);
        let framing = Framing::default().margin(false).scale(Scale::pixels_per_cell(2 * half));
        let one = lit(&draw(&hexagonal(&[((0, 0), 1)].into()), &framing)).len();
        let image = draw(&hexagonal(&cells).shifted(x, y), &framing);
        let shown = lit(&image);
        prop_assert_eq!(shown.len(), one * cells.len());
        prop_assert!(shown.iter().any(|at| at.0 == 0));
        prop_assert!(shown.iter().any(|at| at.0 == image.width() - 1));
        prop_assert!(decoded_png(&image) == colors(&image));
    }
}

#[test]
fn a_vast_hexagonal_pattern_is_slanted_too() {
    let far = 1i64 << 40;
    let triangle = hexagonal(&[((0, 0), 1), ((0, -far), 1), ((far, 0), 1)].into());
    let image = draw(&triangle, &Framing::default().size(200, 200));
    let lit = lit(&image);
    let (left, right) = (lit.first().unwrap().0, lit.last().unwrap().0);
    let apex = lit.iter().min_by_key(|at| at.1).unwrap().0;
    assert!(right - left > 170 && apex.abs_diff((left + right) / 2) <= 2, "{lit:?}");
}

#[test]
fn a_camera_that_moves_with_a_pattern_sees_the_same() {
    let pattern = hexagonal(&soup(1, 6, 6, 2));
    let viewport = Framing::default().size(120, 90).of(&pattern).unwrap();
    let moved = paint(&pattern.shifted(3, -7), &viewport.shifted(6, -14, 2u8));
    assert!(colors(&moved) == colors(&paint(&pattern, &viewport)));
}

#[test]
fn an_svg_has_a_hexagon_for_each_cell_unless_squares_are_asked_for() {
    let pair = hexagonal(&[((0, 0), 1), ((1, 1), 1)].into());
    let framing = Framing::default().margin(false).scale(Scale::pixels_per_cell(8));
    assert_eq!(svg(&draw(&pair, &framing)).matches("l4-2 4 2v5l-4 2-4-2z").count(), 2);
    assert!(svg(&draw(&pair, &framing.squares(true))).contains("M0 0h1v1H0zM1 1h1v1H1z"));
}
